use std::fs::{DirBuilder, File, OpenOptions};
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::{Offset, TimeZone};
use notewright_chart::wall_clock;
use rusqlite::{Connection, OptionalExtension, TransactionBehavior};

use crate::{Error, Result};

pub(crate) const ENTRY_INDEXES: &str = include_str!("../migrations/entry_indexes.sql");

/// The scripts of each schema version, oldest first. A released version never changes.
const MIGRATIONS: &[&[&str]] =
    &[&[include_str!("../migrations/records.sql"), ENTRY_INDEXES, include_str!("../migrations/drafts.sql")]];

/// A folder that holds one site's records. Each thread opens its own.
pub struct Workspace {
    pub(crate) connection: Connection,
    folder: PathBuf,
}

impl Workspace {
    /// Creates the folder and the database if need be, and brings an older schema up to date.
    pub fn open(folder: impl AsRef<Path>) -> Result<Workspace> {
        let folder = folder.as_ref().to_owned();
        create_private_folder(&folder)?;
        let connection = open_database(&folder.join("workspace.sqlite"), MIGRATIONS)?;
        Ok(Workspace { connection, folder })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Where imports list the rows that they left out.
    pub fn reports_folder(&self) -> PathBuf {
        self.folder.join("reports")
    }

    /// The zone of the hospital's clock, once an import has fixed it.
    pub fn fixed_time_zone(&self) -> Result<Option<TimeZone>> {
        let query = "SELECT value FROM settings WHERE name = 'time_zone'";
        let name: Option<String> = self.connection.query_row(query, [], |row| row.get(0)).optional()?;
        let Some(name) = name else { return Ok(None) };
        let zone = match name.parse() {
            Ok(seconds) => Offset::from_seconds(seconds).map(TimeZone::fixed),
            Err(_) => TimeZone::get(&name),
        };
        zone.map(Some).map_err(|_| Error::UnknownTimeZone(name))
    }

    /// What the hospital's clock shows at an instant.
    pub fn wall_clock(&self, instant: Timestamp) -> Result<DateTime> {
        Ok(wall_clock(instant, &self.fixed_time_zone()?.unwrap_or_else(TimeZone::system)))
    }

    pub fn now(&self) -> Result<DateTime> {
        self.wall_clock(Timestamp::now())
    }
}

/// Creates a folder that only its owner can enter, or makes an existing one so.
pub fn create_private_folder(path: &Path) -> Result<()> {
    let failed = |cause| Error::File { path: path.to_owned(), cause };
    DirBuilder::new().recursive(true).create(path).map_err(failed)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let mode = path.metadata().map_err(failed)?.permissions().mode();
        // A sticky folder, such as the system's temporary one, is shared on purpose.
        if mode & 0o077 != 0 && mode & 0o1000 == 0 {
            std::fs::set_permissions(path, PermissionsExt::from_mode(0o700)).map_err(failed)?;
        }
    }
    Ok(())
}

/// Opens a file for appending. A new one can be read by its owner alone.
pub fn create_private_file(path: &Path) -> Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).append(true).open(path).map_err(|cause| Error::File { path: path.to_owned(), cause })
}

pub(crate) fn open_database(path: &Path, migrations: &[&[&str]]) -> Result<Connection> {
    // SQLite gives its journal files the database's permissions. An existing database is left
    // unopened, because closing any handle to it would drop this process's locks.
    if !path.exists() {
        create_private_file(path)?;
    }
    let mut connection = Connection::open(path)?;
    connection.busy_timeout(Duration::from_secs(5))?;
    connection.set_prepared_statement_cache_capacity(32);
    known_version(&connection, migrations)?;
    connection.execute_batch(
        "PRAGMA page_size = 8192; PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 0;
         PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;",
    )?;
    migrate(&mut connection, migrations)?;
    Ok(connection)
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
