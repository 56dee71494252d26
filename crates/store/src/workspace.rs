use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::{Offset, TimeZone};
use notewright_chart::wall_clock;
use rusqlite::{Connection, OptionalExtension};

use crate::database::{DATABASES, RECORDS};
use crate::{Error, Key, Result, create_private_folder};

pub(crate) const MODELS: &str = "models";

/// A folder that holds one site's records. Each thread opens its own.
pub struct Workspace {
    pub(crate) connection: Connection,
    location: Location,
}

/// What it takes to open a workspace.
#[derive(Clone)]
pub struct Location {
    pub folder: PathBuf,
    /// A new workspace that is given one is encrypted.
    pub key: Option<Key>,
}

impl Workspace {
    /// Creates the folder and the database if need be, and brings an older schema up to date.
    pub fn open(location: impl Into<Location>) -> Result<Workspace> {
        let location = location.into();
        if location.holds_workspace() && !RECORDS.exists(&location) {
            return Err(Error::damaged(&RECORDS.path(&location), "is missing"));
        }
        create_private_folder(&location.folder)?;
        let workspace = Workspace { connection: RECORDS.open(&location)?, location };
        workspace.finish_upgrade()?;
        Ok(workspace)
    }

    /// Opens a workspace that must exist already.
    pub fn open_existing(location: &Location) -> Result<Workspace> {
        // A folder that may not be entered is another matter than one that is not there.
        RECORDS.path(location).try_exists().map_err(Error::of_file(&location.folder))?;
        if !location.holds_workspace() {
            return Err(Error::NoWorkspace(location.folder.clone()));
        }
        Workspace::open(location)
    }

    pub fn location(&self) -> &Location {
        &self.location
    }

    pub fn folder(&self) -> &Path {
        &self.location.folder
    }

    pub fn is_encrypted(&self) -> bool {
        self.location.key.is_some()
    }

    /// Where imports list the rows that they left out.
    pub fn reports_folder(&self) -> PathBuf {
        self.folder().join("reports")
    }

    pub(crate) fn remove_reports(&self) -> Result<()> {
        let reports = self.reports_folder();
        match std::fs::remove_dir_all(&reports) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(()),
            removed => removed.map_err(Error::of_file(&reports)),
        }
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

    pub fn time_zone(&self) -> Result<TimeZone> {
        Ok(self.fixed_time_zone()?.unwrap_or_else(TimeZone::system))
    }

    /// What the hospital's clock shows at an instant.
    pub fn wall_clock(&self, instant: Timestamp) -> Result<DateTime> {
        Ok(wall_clock(instant, &self.time_zone()?))
    }

    pub fn now(&self) -> Result<DateTime> {
        self.wall_clock(Timestamp::now())
    }
}

impl Location {
    /// Or what is left of one.
    pub fn holds_workspace(&self) -> bool {
        DATABASES.iter().any(|database| database.exists(self))
    }

    /// Where `train` keeps its models.
    pub fn models_folder(&self) -> PathBuf {
        self.folder.join(MODELS)
    }
}

impl<P: AsRef<Path>> From<P> for Location {
    fn from(folder: P) -> Location {
        Location { folder: folder.as_ref().to_owned(), key: None }
    }
}

impl From<&Location> for Location {
    fn from(location: &Location) -> Location {
        location.clone()
    }
}
