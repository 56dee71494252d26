//! Copies of a workspace. A backup is itself a workspace, under the same key.

use std::fs;
use std::path::Path;
use std::time::Duration;

use rusqlite::Connection;
use rusqlite::backup::Backup;

use crate::database::{Database, LEARNED, NOTEBOOK, RECORDS};
use crate::private_files::sync_folder;
use crate::{Error, Location, Result, Workspace, create_private_folder};

impl Workspace {
    /// Opens a workspace that must exist already.
    pub fn open_existing(location: &Location) -> Result<Workspace> {
        if !RECORDS.exists(location) {
            return Err(Error::refused(&location.folder, "holds no workspace"));
        }
        Workspace::open(location)
    }

    /// Others may go on reading and writing. `folder` appears only once the copy is whole and checked.
    ///
    /// Sessions and API tokens are left out, so that restoring brings no revoked one back.
    pub fn copy_to(&self, folder: &Path) -> Result<()> {
        if folder.is_file() || folder.read_dir().is_ok_and(|mut files| files.next().is_some()) {
            return Err(Error::refused(folder, "is not empty; name a new folder"));
        }
        let folder = std::path::absolute(folder).map_err(Error::of_file(folder))?;
        if std::path::absolute(self.folder()).is_ok_and(|own| folder.starts_with(own)) {
            return Err(Error::refused(&folder, "lies inside the workspace"));
        }
        let partial = folder.with_added_extension("partial");
        if partial.exists() {
            return Err(Error::refused(&partial, "is left from a copy that did not finish; remove it"));
        }
        create_private_folder(&partial)?;
        let copied = self.copy_files(&Location { folder: partial.clone(), ..self.location().clone() });
        if copied.is_err() {
            // The first failure is the one to report.
            let _ = fs::remove_dir_all(&partial);
        }
        copied?;
        fs::rename(&partial, &folder).map_err(Error::of_file(&folder))?;
        folder.parent().map_or(Ok(()), sync_folder)
    }

    fn copy_files(&self, to: &Location) -> Result<()> {
        {
            // Neither `learn` nor `forget` may fall between the files.
            let _learning = self.lock_learning()?;
            // The notebook and the records must agree on which notes have joined a chart.
            let filing = self.lock_filing()?;
            let snapshots =
                [NOTEBOOK, RECORDS, LEARNED].map(|database| Snapshot::take(database, self.location()));
            drop(filing);
            snapshots.into_iter().try_for_each(|snapshot| snapshot?.copy_to(to))?;
            copy_folder(&self.location().models_folder(), &to.models_folder())?;
        }
        self.copy_audit_log(to)?;
        Workspace::open(to)?.notebook()?.doubt_deliveries()
    }
}

/// A database as it was at one moment.
pub(crate) struct Snapshot {
    database: Database,
    connection: Connection,
}

impl Snapshot {
    pub fn take(database: Database, location: &Location) -> Result<Snapshot> {
        let connection = database.open(location)?;
        connection.execute_batch("BEGIN")?;
        connection.query_row("SELECT count(*) FROM sqlite_schema", [], |_| Ok(()))?;
        Ok(Snapshot { database, connection })
    }

    pub fn copy_to(self, location: &Location) -> Result<()> {
        let mut copy = self.database.connect(location)?;
        Backup::new(&self.connection, &mut copy)?.run_to_completion(
            i32::MAX,
            Duration::from_millis(50),
            None,
        )?;
        match copy.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0))?.as_str() {
            "ok" => Ok(()),
            _ => Err(Error::refused(self.database.file.as_ref(), "is damaged")),
        }
    }
}

pub(crate) fn copy_file(from: &Path, to: &Path) -> Result<()> {
    fs::copy(from, to).map_err(Error::of_file(from))?;
    fs::File::options().append(true).open(to).and_then(|file| file.sync_all()).map_err(Error::of_file(to))
}

fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    // A run that is under way changes as it is read, and can be repeated.
    if !from.exists() || from.extension().is_some_and(|it| it == "training") {
        return Ok(());
    }
    create_private_folder(to)?;
    for entry in from.read_dir().map_err(Error::of_file(from))? {
        let entry = entry.map_err(Error::of_file(from))?;
        let copy = if entry.path().is_dir() { copy_folder } else { copy_file };
        copy(&entry.path(), &to.join(entry.file_name()))?;
    }
    sync_folder(to)
}
