//! Which model to use, and where it is on this computer.

use std::path::{Path, PathBuf};

use notewright_store::Workspace;

use super::download::PinnedFile;
use super::error::{Error, Result};
use super::observer::{Notice, Observer};
use super::pretrained::{PRETRAINED, Pretrained, SMALLEST};
use super::provenance::Provenance;
use super::trained_models;

/// A folder, or the name of a pretrained model. With neither: the workspace's tuned model, else the one
/// that `learn` chose, else SmolLM2-135M.
#[derive(Clone, Debug, Default)]
pub struct ModelChoice(pub Option<PathBuf>);

impl ModelChoice {
    /// Uses the network only for a named model that is not there yet.
    pub fn pretrained(&self, observer: &dyn Observer) -> Result<PathBuf> {
        self.fetch(PinnedFile::has_its_size, observer)
    }

    /// As `pretrained`, but reads the files that are there, and fetches a damaged one again.
    pub fn download(&self, observer: &dyn Observer) -> Result<PathBuf> {
        self.fetch(PinnedFile::has_its_checksum, observer)
    }

    /// The folder of the model that serves this workspace.
    pub(super) fn folder(&self, workspace: &Workspace, observer: &dyn Observer) -> Result<PathBuf> {
        self.tuned(workspace)?.map_or_else(|| self.untuned(workspace, observer), Ok)
    }

    pub(super) fn tuned(&self, workspace: &Workspace) -> Result<Option<PathBuf>> {
        workspace.fetch_models()?;
        Ok(Some(trained_models::finished(workspace, trained_models::TUNED))
            .filter(|it| self.0.is_none() && it.is_dir()))
    }

    /// If the model that `learn` chose cannot be had, as after a restore without a network, a smaller one that is here.
    pub(super) fn untuned(&self, workspace: &Workspace, observer: &dyn Observer) -> Result<PathBuf> {
        let Some(chosen) = self.0.is_none().then(|| Provenance::chosen(workspace)).flatten() else {
            return self.pretrained(observer);
        };
        chosen.fetch(observer).or_else(|error| {
            let mut smaller = PRETRAINED.iter().rev().filter(|it| it.gigabytes < chosen.gigabytes);
            let Some(folder) = smaller.find_map(Pretrained::folder_if_here) else { return Err(error) };
            observer
                .notice(Notice::ChosenModelMissing { model: chosen.repository.name, used: folder.clone() });
            Ok(folder)
        })
    }

    pub(super) fn damaged_downloads() -> impl Iterator<Item = Error> {
        PRETRAINED.iter().filter_map(|model| {
            let folder = model.folder().ok()?;
            let is_damaged =
                |file: &&PinnedFile| folder.join(file.name).exists() && !file.has_its_checksum(&folder);
            let file = model.repository.files.iter().find(is_damaged)?;
            Some(Error::damaged_model(&folder, format!("{} is damaged", file.name)))
        })
    }

    fn fetch(&self, is_there: fn(&PinnedFile, &Path) -> bool, observer: &dyn Observer) -> Result<PathBuf> {
        match &self.0 {
            None => SMALLEST.download(is_there, observer),
            Some(folder) if folder.is_dir() => Ok(folder.clone()),
            Some(name) => named(name)?.download(is_there, observer),
        }
    }
}

fn named(name: &Path) -> Result<&'static Pretrained> {
    Pretrained::named(name).ok_or_else(|| Error::UnknownModel(name.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::operating::observer::Quiet;

    #[test]
    fn a_folder_is_used_as_it_is() {
        let folder = tempfile::tempdir().unwrap();
        let choice = ModelChoice(Some(folder.path().to_owned()));
        assert_eq!(choice.pretrained(&Quiet).unwrap(), folder.path());
    }

    #[test]
    fn only_the_pinned_names_stand_for_a_download() {
        assert_eq!(named(Path::new("smollm2-135m")).unwrap().repository.name, "SmolLM2-135M");
        let error = named(Path::new("typo/SmolLM2-135M")).err().unwrap();
        assert!(error.to_string().contains("typo/SmolLM2-135M is neither a folder"), "{error}");
    }
}
