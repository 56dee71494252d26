//! The workspace's databases: their versions, and how each is opened.

use std::time::Duration;

use jiff::Timestamp;
use rusqlite::{Connection, ErrorCode, TransactionBehavior};

use crate::{Error, Location, Result, create_private_file};

pub(crate) const ENTRY_INDEXES: &str = include_str!("../migrations/entry_indexes.sql");

pub(crate) const RECORDS: Database = Database {
    file: "workspace.sqlite",
    migrations: &[
        &[include_str!("../migrations/records.sql"), ENTRY_INDEXES],
        &[include_str!("../migrations/records_2.sql")],
        &[include_str!("../migrations/records_3.sql")],
    ],
};
pub(crate) const NOTEBOOK: Database =
    Database { file: "notes.sqlite", migrations: &[&[include_str!("../migrations/notebook.sql")]] };
pub(crate) const LEARNED: Database =
    Database { file: "learned.sqlite", migrations: &[&[include_str!("../migrations/learned.sql")]] };
pub(crate) const AUDIT: Database =
    Database { file: "audit.sqlite", migrations: &[&[include_str!("../migrations/audit.sql")]] };
pub(crate) const ACCESS: Database =
    Database { file: "access.sqlite", migrations: &[&[include_str!("../migrations/access.sql")]] };

/// SQLite has one writer per file, so what must go on during an import has a file of its own.
pub(crate) struct Database {
    pub file: &'static str,
    /// The scripts of each schema version, oldest first. A released version never changes.
    migrations: &'static [&'static [&'static str]],
}

impl Database {
    pub fn exists(&self, location: &Location) -> bool {
        location.folder.join(self.file).exists()
    }

    /// Creates it if need be, and brings an older schema up to date.
    pub fn open(&self, location: &Location) -> Result<Connection> {
        let mut connection = self.connect(location)?;
        known_version(&connection, self.migrations)?;
        connection.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 0; PRAGMA synchronous = FULL;
             PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;",
        )?;
        migrate(&mut connection, self.migrations)?;
        Ok(connection)
    }

    /// Checks the key, and changes nothing in the file.
    pub fn connect(&self, location: &Location) -> Result<Connection> {
        let path = location.folder.join(self.file);
        // SQLite gives its journal files the database's permissions. An existing database is left
        // unopened, because closing any handle to it would drop this process's locks.
        if !path.exists() {
            create_private_file(&path)?;
        }
        let connection = Connection::open(&path)?;
        connection.busy_timeout(Duration::from_secs(5))?;
        connection.set_prepared_statement_cache_capacity(32);
        connection.execute_batch("PRAGMA cipher_log_level = NONE")?;
        match &location.key {
            // Temporary files are not encrypted, so large sorts stay in memory.
            Some(key) => connection.pragma_update(None, "key", key.literal())?,
            None => connection.execute_batch("PRAGMA page_size = 8192; PRAGMA temp_store = FILE")?,
        }
        match connection.query_row("SELECT count(*) FROM sqlite_schema", [], |_| Ok(())) {
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::NotADatabase) => {
                Err(if location.key.is_some() { Error::WrongKey(path) } else { Error::NeedsKey(path) })
            }
            read => Ok(read.map(|()| connection)?),
        }
    }
}

pub(crate) fn instant(milliseconds: i64) -> Timestamp {
    Timestamp::from_millisecond(milliseconds).unwrap_or_default()
}

fn known_version(connection: &Connection, migrations: &[&[&str]]) -> Result<usize> {
    let found: i64 = connection.query_row("PRAGMA user_version", [], |row| row.get(0))?;
    let version = usize::try_from(found).ok().filter(|version| *version <= migrations.len());
    version.ok_or(Error::NewerVersion { found, known: migrations.len() as i64 })
}

fn migrate(connection: &mut Connection, migrations: &[&[&str]]) -> Result<()> {
    // Asking first keeps an up-to-date workspace readable while an import holds the write lock.
    if known_version(connection, migrations)? == migrations.len() {
        return Ok(());
    }
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    for script in migrations[known_version(&transaction, migrations)?..].iter().copied().flatten() {
        transaction.execute_batch(script)?;
    }
    transaction.pragma_update(None, "user_version", migrations.len() as i64)?;
    Ok(transaction.commit()?)
}
