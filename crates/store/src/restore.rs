//! Making a workspace from a backup, which is only read.

use std::path::{Path, PathBuf};

use crate::audit::{KEY_FILE, SEAL_FILE};
use crate::database::{AUDIT, JOURNALS, LEARNED, NOTEBOOK, RECORDS};
use crate::location::MODELS;
use crate::manifest::lasting_files;
use crate::new_folder::NewFolder;
use crate::{Error, Event, Location, Manifest, Result, Workspace};

/// Every backup has these.
const REQUIRED: [&str; 5] = [RECORDS.file, NOTEBOOK.file, AUDIT.file, KEY_FILE, SEAL_FILE];

pub struct Backup {
    location: Location,
    /// The first release wrote none.
    manifest: Option<Manifest>,
    files: Vec<PathBuf>,
}

impl Backup {
    /// Checks that no file is missing or empty.
    pub fn open(location: Location) -> Result<Backup> {
        let folder = &location.folder;
        let manifest = Manifest::read(folder).map_err(|error| blame_backup(error, folder, folder))?;
        if !location.has_files() {
            return Err(Error::refused(folder, "holds no backup"));
        }
        let mut files = REQUIRED.map(PathBuf::from).to_vec();
        match &manifest {
            Some(manifest) => files.extend(manifest.names().map(Path::to_owned)),
            None => {
                files.push(LEARNED.file.into());
                files.extend(lasting_files(folder, MODELS.as_ref())?);
                // A backup that has served as a workspace may have its last changes in these.
                let journals = [RECORDS, NOTEBOOK, LEARNED, AUDIT].into_iter().flat_map(|database| {
                    JOURNALS.map(|suffix| PathBuf::from([database.file, suffix].concat()))
                });
                files.extend(
                    journals.filter(|name| folder.join(name).metadata().is_ok_and(|it| it.len() > 0)),
                );
            }
        }
        files.sort();
        files.dedup();
        for path in files.iter().map(|name| folder.join(name)) {
            let fault = match path.metadata() {
                Err(_) => "is missing",
                Ok(found) if found.len() == 0 && manifest.is_none() => "is empty",
                Ok(_) => continue,
            };
            return Err(Error::BadBackup { path, fault: fault.to_owned() });
        }
        Ok(Backup { location, manifest, files })
    }

    pub fn has_manifest(&self) -> bool {
        self.manifest.is_some()
    }

    /// `folder` appears only once it is whole and checked, with `event` in its audit log. If the log had been
    /// altered before the backup was made, that is returned.
    pub fn restore_to(&self, folder: &Path, event: Event) -> Result<Option<Error>> {
        let new = NewFolder::begin(folder, &self.location.folder)?;
        self.files.iter().try_for_each(|name| new.copy(&self.location.folder, name))?;
        // The copies are checked, since they are what will be used.
        let alteration = self
            .check(&Location { folder: new.partial.clone(), ..self.location.clone() }, event)
            .map_err(|error| blame_backup(error, &new.partial, &self.location.folder))?;
        new.finish().map(|()| alteration)
    }

    fn check(&self, copy: &Location, event: Event) -> Result<Option<Error>> {
        if let Some(manifest) = &self.manifest {
            manifest.check(&copy.folder)?;
        }
        let workspace = Workspace::open(copy)?;
        if !self.has_manifest() {
            [RECORDS, NOTEBOOK, LEARNED, AUDIT].iter().try_for_each(|database| database.check(copy))?;
        }
        workspace.notebook()?.doubt_deliveries()?;
        let mut log = workspace.audit_log()?;
        let alteration = match log.verify(&[]) {
            Err(altered @ Error::Altered(_)) if self.has_manifest() => Some(altered),
            verdict => verdict.map(|_| None).map_err(|error| error.in_database(&AUDIT.path(copy)))?,
        };
        log.record(event).map(|()| alteration)
    }
}

/// Turns a fault of a file in `copy` into one of the backup's own file.
fn blame_backup(error: Error, copy: &Path, backup: &Path) -> Error {
    let original = |path: PathBuf| path.strip_prefix(copy).map_or(path.clone(), |name| backup.join(name));
    let (path, fault) = match error {
        Error::Damaged { path, fault } => (original(path), fault.to_owned()),
        Error::Altered(how) => (backup.join(AUDIT.file), format!("has been altered: {how}")),
        Error::NeedsKey(path) => {
            return Error::refused(&original(path), "is damaged, or needs its key in --key-file");
        }
        Error::WrongKey(path) => {
            return Error::refused(&original(path), "is damaged, or was not encrypted with this key");
        }
        Error::NewerVersion { path, found, known } => {
            return Error::NewerVersion { path: original(path), found, known };
        }
        other => return other,
    };
    Error::BadBackup { path, fault }
}
