//! Tells a running server that the records have changed.

use rusqlite::Connection;

use crate::database::RECORDS;
use crate::{Result, Workspace};

/// It has a connection of its own, since SQLite reports only what other connections wrote.
pub struct Changes {
    connection: Connection,
    data_version: Option<i64>,
    edition: u64,
}

impl Workspace {
    pub fn changes(&self) -> Result<Changes> {
        Ok(Changes { connection: RECORDS.open(self.location())?, data_version: None, edition: 0 })
    }
}

impl Changes {
    /// A number that rises whenever any program has written to the records. Asking reads no table.
    pub fn edition(&mut self) -> Result<u64> {
        let version =
            self.connection.prepare_cached("PRAGMA data_version")?.query_row([], |row| row.get(0))?;
        self.edition += u64::from(self.data_version.replace(version) != Some(version));
        Ok(self.edition)
    }
}
