//! A database as it was at one moment.

use std::path::PathBuf;
use std::time::Duration;

use rusqlite::Connection;
use rusqlite::backup::Backup;

use crate::database::{Database, check, connect_to_new};
use crate::{Error, Location, Result};

pub(crate) struct Snapshot {
    database: Database,
    path: PathBuf,
    connection: Connection,
}

impl Snapshot {
    pub fn take(database: Database, location: &Location) -> Result<Snapshot> {
        let connection = database.open_file(location)?;
        connection.execute_batch("BEGIN")?;
        connection.query_row("SELECT count(*) FROM sqlite_schema", [], |_| Ok(()))?;
        Ok(Snapshot { path: database.path(location), database, connection })
    }

    pub fn copy_to(self, location: &Location) -> Result<()> {
        let mut copy = connect_to_new(&self.database.path(location), location.key.as_ref())?;
        Backup::new(&self.connection, &mut copy)
            .and_then(|backup| backup.run_to_completion(i32::MAX, Duration::from_millis(50), None))
            .map_err(|cause| Error::from(cause).in_database(&self.path))?;
        check(&copy, &self.path)?;
        // As the first program to read it would, which must leave its checksum right.
        Ok(copy.execute_batch("PRAGMA journal_mode = WAL")?)
    }
}
