//! The models that `train` keeps inside a workspace.

use std::fs;
use std::path::{Path, PathBuf};

use notewright_learn::Split;
use notewright_store::{Location, Manifest, Subject, Workspace};
use notewright_train::Record;

use super::error::{Error, Result};

/// The one that is served in place of the default model.
pub const TUNED: &str = "tuned";
const TRAINING: &str = "training";
const REMOVING: &str = "removing";

pub fn finished(workspace: &Workspace, name: &str) -> PathBuf {
    workspace.location().models_folder().join(name)
}

pub fn unfinished(workspace: &Workspace, name: &str) -> PathBuf {
    finished(workspace, name).with_added_extension(TRAINING)
}

pub fn all_finished(location: &Location) -> Result<Vec<PathBuf>> {
    let mut folders = all(location)?;
    folders.retain(|folder| !folder.extension().is_some_and(|it| it == TRAINING || it == REMOVING));
    Ok(folders)
}

/// A `forget` on another computer cannot reach a run's folder. So a run that began before one is removed here,
/// which this says.
pub fn begin(workspace: &Workspace, name: &str) -> Result<bool> {
    if !workspace.location().is_shared() {
        return Ok(false);
    }
    workspace.fetch_models()?;
    let (mark, count) =
        (finished(workspace, name).with_added_extension("begun"), workspace.forgettings()?.to_string());
    let is_outdated = !fs::read_to_string(&mark).is_ok_and(|it| it == count);
    if is_outdated {
        remove(&unfinished(workspace, name))?;
        fs::write(&mark, count).map_err(Error::of_file(&mark))?;
    }
    Ok(is_outdated)
}

/// Puts a run that has finished in the place of the earlier model. Hold the learning lock.
pub fn install(workspace: &Workspace, name: &str) -> Result<PathBuf> {
    let (run, folder) = (unfinished(workspace, name), finished(workspace, name));
    Manifest::write(&run)?;
    if workspace.location().is_shared() {
        if begin(workspace, name)? {
            return Err(Error::ForgottenMeanwhile);
        }
        workspace.publish_model(name, &run)?;
        workspace.fetch_models()?;
        return remove(&run).map(|()| folder);
    }
    remove(&folder)?;
    fs::rename(run, &folder).map_err(Error::of_file(&folder))?;
    Ok(folder)
}

/// A model's folder, if it is there. It loses its name first, so that half a model is never taken for one.
pub fn remove(folder: &Path) -> Result<()> {
    let doomed = folder.with_added_extension(REMOVING);
    let clear = || if doomed.exists() { fs::remove_dir_all(&doomed) } else { Ok(()) };
    clear().map_err(Error::of_file(&doomed))?;
    if folder.exists() {
        fs::rename(folder, &doomed).map_err(Error::of_file(folder))?;
    }
    clear().map_err(Error::of_file(&doomed))
}

/// Removes the models that may hold something of a patient under any of these ids, and lists them.
pub fn remove_those_trained_on(workspace: &Workspace, subjects: &[Subject]) -> Result<Vec<PathBuf>> {
    workspace.fetch_models()?;
    let mut removed = Vec::new();
    for folder in all(workspace.location())? {
        if folder.extension().is_some_and(|it| it == REMOVING) {
            if folder.exists() {
                fs::remove_dir_all(&folder).map_err(Error::of_file(&folder))?;
            }
        } else if may_have_learned_from(&folder, subjects) {
            workspace.withdraw_model(&folder.file_name().unwrap_or_default().to_string_lossy())?;
            remove(&folder)?;
            removed.push(folder);
        }
    }
    Ok(removed)
}

fn may_have_learned_from(folder: &Path, subjects: &[Subject]) -> bool {
    match Record::read(folder) {
        // Not one that `train` made, unless it has lost its record.
        Ok(None) => !matches!(Manifest::read(folder), Ok(None)),
        Ok(Some(Record { plan, scores: Some(_), .. })) => {
            subjects.iter().any(|it| Split::of(&it.patient, plan.selection.seed) == Split::Train)
        }
        // An unfinished run also holds the validation patients' examples, and a damaged record cannot tell.
        Ok(Some(_)) | Err(_) => true,
    }
}

fn all(location: &Location) -> Result<Vec<PathBuf>> {
    let models = location.models_folder();
    if !models.exists() {
        return Ok(Vec::new());
    }
    let list = || models.read_dir()?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>();
    Ok(list().map_err(Error::of_file(&models))?.into_iter().filter(|path| path.is_dir()).collect())
}
