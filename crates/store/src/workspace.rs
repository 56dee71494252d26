use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::{Offset, TimeZone};
use notewright_chart::wall_clock;

use crate::database::RECORDS;
use crate::sql::{Connection, Row, params};
use crate::{Error, Location, Result, create_private_folder, postgres};

/// One site's records. Each thread opens its own.
pub struct Workspace {
    pub(crate) connection: Connection,
    location: Location,
}

impl Workspace {
    /// Creates the folder and the database if need be, and brings an older schema up to date.
    pub fn open(location: impl Into<Location>) -> Result<Workspace> {
        let location = location.into();
        location.refuse_if_elsewhere()?;
        if !location.is_shared() && location.has_files() && !RECORDS.exists(&location) {
            return Err(Error::damaged(&RECORDS.path(&location), "is missing"));
        }
        create_private_folder(&location.folder)?;
        let workspace = Workspace { connection: RECORDS.open(&location)?, location };
        if workspace.location.is_shared() {
            postgres::migrate(&workspace.connection)?;
            create_private_folder(&workspace.location.local().folder)?;
        }
        workspace.finish_upgrade()?;
        Ok(workspace)
    }

    /// Opens a workspace that must exist already.
    pub fn open_existing(location: &Location) -> Result<Workspace> {
        // A folder that may not be entered is another matter than one that is not there.
        RECORDS.path(location).try_exists().map_err(Error::of_file(&location.folder))?;
        match &location.database {
            _ if location.holds_workspace()? => Workspace::open(location),
            Some(url) => Err(Error::EmptyDatabase(url.to_string())),
            None => Err(Error::NoWorkspace(location.folder.clone())),
        }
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
        let Some(name) = setting(&self.connection, "time_zone")? else { return Ok(None) };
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

pub(crate) fn setting(connection: &Connection, name: &str) -> Result<Option<String>> {
    connection.optional("SELECT value FROM settings WHERE name = ?", params![name], Row::first)
}

pub(crate) fn set(connection: &Connection, name: &str, value: &str) -> Result<()> {
    let upsert = "INSERT INTO settings VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value";
    connection.execute(upsert, params![name, value]).map(drop)
}

/// Unless it is set already.
pub(crate) fn set_once(connection: &Connection, name: &str, value: &str) -> Result<()> {
    connection
        .execute("INSERT INTO settings VALUES (?, ?) ON CONFLICT DO NOTHING", params![name, value])
        .map(drop)
}

pub(crate) fn unset(connection: &Connection, name: &str) -> Result<()> {
    connection.execute("DELETE FROM settings WHERE name = ?", params![name]).map(drop)
}
