//! Keeping a workspace safe: backups, encryption, and the search for damage.

use std::path::Path;

use notewright_store::{
    Action, Backup, Counts, Error as StoreError, Key, Location, Moved, Workspace, create_private_folder,
};

use super::error::{Error, Result};
use super::model_choice::ModelChoice;
use super::observer::{Notice, Observer};
use super::{audit, network, opening, trained_models};

pub fn back_up(location: &Location, to: &Path, observer: &dyn Observer) -> Result<Counts> {
    let (counts, damage) = opening::open_for(location, "backup", observer)?.back_up(to)?;
    if let Some(damage) = damage {
        observer.notice(Notice::LessonLeftOut(damage));
    }
    Ok(counts)
}

/// Makes the workspace at `to`, under the backup's key, or else leaves nothing there.
pub fn restore(from: &Path, to: &Location, observer: &dyn Observer) -> Result<()> {
    if !to.is_shared() {
        return restore_files(from, to, observer);
    }
    // By way of files, which are checked first.
    let files = Location { folder: to.folder.join("restoring"), ..to.clone() };
    let clear = || if files.folder.exists() { std::fs::remove_dir_all(&files.folder) } else { Ok(()) };
    clear().map_err(Error::of_file(&files.folder))?;
    let restored =
        restore_files(from, &files, observer).and_then(|()| Ok(Workspace::move_into_database(&files)?));
    clear().map_err(Error::of_file(&files.folder)).and(restored).map(drop)
}

/// From the files in its folder.
pub fn move_into_database(to: &Location, observer: &dyn Observer) -> Result<Moved> {
    let from = Location { database: None, ..to.clone() };
    // It also finishes a `forget` that was interrupted.
    opening::open_for(&from, "move", observer)?;
    Ok(Workspace::move_into_database(to)?)
}

fn restore_files(from: &Path, to: &Location, observer: &dyn Observer) -> Result<()> {
    let from = Location { key: to.key.clone(), ..from.into() };
    let backup = Backup::open(from.clone())?;
    if !backup.has_manifest() {
        for path in trained_models::all_finished(&from)? {
            if let Err(error) = check_trained(&path) {
                let cause =
                    if let Error::DamagedModel { cause, .. } = error { cause } else { error.to_string() };
                return Err(StoreError::BadBackup { path, fault: format!("is damaged: {cause}") }.into());
            }
        }
    }
    let event = audit::event(&audit::operator(), Action::RunCommand, None, "restore");
    if let Some(alteration) = backup.restore_to(&to.folder, event)? {
        observer.notice(Notice::AlteredBeforeBackup(alteration));
    }
    if !backup.has_manifest() {
        observer.notice(Notice::NoManifest);
    }
    Ok(())
}

/// A new key is written to `key_file` if there is none.
pub fn encrypt(folder: &Path, key_file: &Path, observer: &dyn Observer) -> Result<()> {
    if !Location::from(folder).holds_workspace()? {
        observer.notice(Notice::NewWorkspace(folder.display().to_string()));
    }
    create_private_folder(folder)?;
    let key_folder = std::path::absolute(key_file).map_err(Error::of_file(key_file))?.with_file_name("");
    if key_folder.canonicalize().is_ok_and(|it| folder.canonicalize().is_ok_and(|own| it.starts_with(own))) {
        return Err(Error::KeyInsideWorkspace);
    }
    let workspace = Workspace::encrypt(folder, &Key::read_or_create(key_file)?)?;
    audit::record(&workspace, Action::RunCommand, None, "encrypt")
}

/// Reads every database and trained model of the workspace, and the downloaded models. Each error names a
/// damaged file and the way out.
pub fn verify(location: &Location) -> Result<Vec<Error>> {
    let mut found: Vec<Error> = location.damage()?.into_iter().map(Error::from).collect();
    Workspace::open_existing(location)?.fetch_models()?;
    found.extend(trained_models::all_finished(location)?.iter().filter_map(|it| check_trained(it).err()));
    found.extend(ModelChoice::damaged_downloads());
    Ok(found)
}

fn check_trained(folder: &Path) -> Result<()> {
    // Without it, `forget` could not tell whom the model has learned from.
    network::record(folder)?.ok_or_else(|| Error::damaged_model(folder, "notewright.json is missing"))?;
    network::load(folder).map(drop)
}
