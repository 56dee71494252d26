//! The models that `train` keeps inside a workspace.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;
use notewright_eval::Split;
use notewright_store::Workspace;
use notewright_train::Record;

/// The one that is served in place of the default model.
pub const TUNED: &str = "tuned";

pub const NOT_ENCRYPTED: &str = "a trained model and its examples are patient data that the workspace's key does not \
    cover; name a folder on an encrypted volume with --out";

pub fn finished(workspace: &Workspace, name: &str) -> PathBuf {
    workspace.location().models_folder().join(name)
}

pub fn unfinished(workspace: &Workspace, name: &str) -> PathBuf {
    finished(workspace, name).with_added_extension("training")
}

/// Puts a run that has finished in the place of the earlier model.
pub fn install(workspace: &Workspace, name: &str) -> anyhow::Result<PathBuf> {
    let folder = finished(workspace, name);
    remove(&folder)?;
    fs::rename(unfinished(workspace, name), &folder)
        .with_context(|| format!("cannot replace {}", folder.display()))?;
    Ok(folder)
}

/// A model's folder, if it is there.
pub fn remove(folder: &Path) -> anyhow::Result<()> {
    let removed = if folder.exists() { fs::remove_dir_all(folder) } else { Ok(()) };
    removed.with_context(|| format!("cannot remove {}", folder.display()))
}

/// Removes the models that may hold something of the patient, and lists them.
pub fn remove_those_trained_on(workspace: &Workspace, patient_id: &str) -> anyhow::Result<Vec<PathBuf>> {
    let mut removed = Vec::new();
    for folder in finished(workspace, "").read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
    {
        let Some(Record { plan, scores, .. }) = Record::read(&folder)? else { continue };
        // An unfinished run also holds the validation patients' examples.
        if scores.is_none() || Split::of(patient_id, plan.selection.seed) == Split::Train {
            remove(&folder)?;
            removed.push(folder);
        }
    }
    Ok(removed)
}
