//! The workspace's databases: the versions of their SQLite files, and how each is opened.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior};

use crate::postgres::{AUDIT_SCHEMA, Link, SCHEMA};
use crate::private_files::{lock, remove_file, sync_folder};
use crate::sql::{self, PATIENCE};
use crate::{Error, Key, Location, Result, create_private_file};

pub(crate) const ENTRY_INDEXES: &str = include_str!("../migrations/entry_indexes.sql");

pub(crate) const BARE_NUMBER: &str = include_str!("../migrations/bare_number.sql");

pub(crate) const RECORDS: Database = Database {
    file: "workspace.sqlite",
    migrations: &[
        &[include_str!("../migrations/records.sql"), ENTRY_INDEXES],
        &[include_str!("../migrations/records_2.sql")],
        &[include_str!("../migrations/records_3.sql")],
        &[
            "CREATE INDEX patients_by_birth ON patients (birth)",
            concat!(
                "CREATE INDEX patients_by_number ON patients (",
                include_str!("../migrations/bare_number.sql"),
                ")"
            ),
        ],
    ],
};
pub(crate) const NOTEBOOK: Database =
    Database { file: "notes.sqlite", migrations: &[&[include_str!("../migrations/notebook.sql")]] };
pub(crate) const LEARNED: Database = Database {
    file: "learned.sqlite",
    migrations: &[
        &[include_str!("../migrations/learned.sql")],
        &[include_str!("../migrations/learned_2.sql")],
    ],
};
pub(crate) const AUDIT: Database =
    Database { file: "audit.sqlite", migrations: &[&[include_str!("../migrations/audit.sql")]] };
pub(crate) const ACCESS: Database =
    Database { file: "access.sqlite", migrations: &[&[include_str!("../migrations/access.sql")]] };

/// The records come first.
pub(crate) const DATABASES: [Database; 5] = [RECORDS, NOTEBOOK, LEARNED, AUDIT, ACCESS];
/// What SQLite adds to a database's name for the files that hold changes under way.
pub(crate) const JOURNALS: [&str; 2] = ["-wal", "-journal"];
const SMALLEST_PAGE: u64 = 512;

/// SQLite has one writer per file, so what must go on during an import has a file of its own.
pub(crate) struct Database {
    pub file: &'static str,
    /// The scripts of each schema version, oldest first. A released version never changes.
    migrations: &'static [&'static [&'static str]],
}

impl Database {
    pub fn path(&self, location: &Location) -> PathBuf {
        location.folder.join(self.file)
    }

    pub fn exists(&self, location: &Location) -> bool {
        self.path(location).exists()
    }

    /// Wherever it is.
    pub fn open(&self, location: &Location) -> Result<sql::Connection> {
        let Some(url) = &location.database else {
            return self.open_file(location).map(sql::Connection::Sqlite);
        };
        Ok(sql::Connection::Postgres(Box::new(Link::new(url, self.schema(), self.file)?)))
    }

    /// In PostgreSQL.
    pub fn schema(&self) -> &'static str {
        if self.file == AUDIT.file { AUDIT_SCHEMA } else { SCHEMA }
    }

    /// Creates it if need be, and brings an older schema up to date.
    pub fn open_file(&self, location: &Location) -> Result<Connection> {
        if !self.exists(location) {
            self.create(location)?;
        }
        let open = || {
            let (path, mut connection) = (self.path(location), self.connect(location)?);
            self.known_version(&connection, &path)?;
            connection.execute_batch(
                "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 0; PRAGMA synchronous = FULL;
                 PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;",
            )?;
            self.migrate(&mut connection, &path).map(|()| connection)
        };
        open().map_err(|error| match error {
            // The records are opened first, and have shown that the key is right.
            Error::NeedsKey(path) | Error::WrongKey(path)
                if self.file != RECORDS.file && connect(&path, None).is_err() =>
            {
                Error::damaged(&path, "is damaged")
            }
            other => other.in_database(&self.path(location)),
        })
    }

    /// Checks the key, and changes nothing in the file.
    pub fn connect(&self, location: &Location) -> Result<Connection> {
        let path = self.path(location);
        // SQLite would take it for a new database, and delete its log.
        if path.metadata().map_err(Error::of_file(&path))?.len() < SMALLEST_PAGE {
            return Err(Error::damaged(&path, "is empty or cut short"));
        }
        connect(&path, location.key.as_ref()).map_err(|error| error.in_database(&path))
    }

    /// Reads every page.
    pub fn check(&self, location: &Location) -> Result<()> {
        check(&self.open_file(location)?, &self.path(location))
    }

    pub fn remove(&self, location: &Location) -> Result<()> {
        let _creating = lock_creating(location)?;
        remove(&self.path(location))
    }

    /// It gets its name only once it has its tables, so that an empty file is always damage.
    fn create(&self, location: &Location) -> Result<()> {
        let (_creating, path) = (lock_creating(location)?, self.path(location));
        if path.exists() {
            return Ok(());
        }
        let new = path.with_added_extension("new");
        remove(&new)?;
        let mut connection = connect_to_new(&new, location.key.as_ref())?;
        connection.execute_batch("PRAGMA journal_mode = MEMORY")?;
        self.migrate(&mut connection, &new)?;
        connection.execute_batch("PRAGMA journal_mode = WAL")?;
        connection.close().map_err(|(_, cause)| cause)?;
        // SQLite would apply an earlier database's log to this one.
        remove(&path)?;
        std::fs::rename(&new, &path).map_err(Error::of_file(&path))?;
        sync_folder(&location.folder)
    }

    fn known_version(&self, connection: &Connection, path: &Path) -> Result<usize> {
        let found: i64 = connection.query_row("PRAGMA user_version", [], |row| row.get(0))?;
        let version = usize::try_from(found).ok().filter(|version| *version <= self.migrations.len());
        version.ok_or(Error::NewerVersion {
            path: path.to_owned(),
            found,
            known: self.migrations.len() as i64,
        })
    }

    fn migrate(&self, connection: &mut Connection, path: &Path) -> Result<()> {
        // Asking first keeps an up-to-date workspace readable while an import holds the write lock.
        if self.known_version(connection, path)? == self.migrations.len() {
            return Ok(());
        }
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        for script in self.migrations[self.known_version(&transaction, path)?..].iter().copied().flatten() {
            transaction.execute_batch(script)?;
        }
        transaction.pragma_update(None, "user_version", self.migrations.len() as i64)?;
        Ok(transaction.commit()?)
    }
}

pub(crate) fn instant(milliseconds: i64) -> Timestamp {
    Timestamp::from_millisecond(milliseconds).unwrap_or_default()
}

pub(crate) fn connect_to_new(path: &Path, key: Option<&Key>) -> Result<Connection> {
    // SQLite gives its journal files the database's permissions.
    create_private_file(path)?;
    connect(path, key)
}

/// Reads every page of the database that is, or was copied from, the file at `path`.
pub(crate) fn check(connection: &Connection, path: &Path) -> Result<()> {
    match connection.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0)) {
        Ok(verdict) if verdict == "ok" => Ok(()),
        Ok(_) => Err(Error::damaged(path, "is damaged")),
        Err(cause) => Err(Error::from(cause).in_database(path)),
    }
}

/// Fails if any other program has the database open, and keeps all others out until the connection ends.
pub(crate) fn take_for_itself(connection: &Connection, path: &Path) -> Result<()> {
    // SQLite leaves its log only if nobody else has the database open.
    let pragmas = "PRAGMA journal_mode = DELETE; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT";
    match connection.execute_batch(pragmas).map_err(Error::from) {
        Err(Error::Busy) => Err(Error::refused(path, "is in use; stop the server and other commands first")),
        other => other,
    }
}

/// Only SQLite may open an existing database: closing any other handle to it drops this process's locks.
fn connect(path: &Path, key: Option<&Key>) -> Result<Connection> {
    let connection = Connection::open_with_flags(path, OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE)?;
    connection.busy_timeout(PATIENCE)?;
    connection.set_prepared_statement_cache_capacity(64);
    connection.execute_batch("PRAGMA cipher_log_level = NONE")?;
    match key {
        // Temporary files are not encrypted, so large sorts stay in memory.
        Some(key) => connection.pragma_update(None, "key", key.literal())?,
        None => connection.execute_batch("PRAGMA page_size = 8192; PRAGMA temp_store = FILE")?,
    }
    match connection.query_row("SELECT count(*) FROM sqlite_schema", [], |_| Ok(())) {
        Err(error) if error.sqlite_error_code() == Some(ErrorCode::NotADatabase) => Err(if key.is_some() {
            Error::WrongKey(path.to_owned())
        } else {
            Error::NeedsKey(path.to_owned())
        }),
        read => Ok(read.map(|()| connection)?),
    }
}

fn lock_creating(location: &Location) -> Result<std::fs::File> {
    lock(&location.folder.join("creating.lock"))
}

fn remove(path: &Path) -> Result<()> {
    for suffix in JOURNALS.into_iter().chain(["-shm", ""]) {
        let mut name = path.as_os_str().to_owned();
        name.push(suffix);
        remove_file(name.as_ref())?;
    }
    Ok(())
}
