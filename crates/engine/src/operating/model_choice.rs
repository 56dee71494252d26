//! Which model to use, and where it is on this computer.

use std::path::{Path, PathBuf};

use notewright_store::Workspace;

use super::download::{Hub, PinnedFile, Repository};
use super::error::{Error, Result};
use super::observer::Observer;
use super::{folders, trained_models};

/// A folder, or the name of a pretrained model. With neither: the workspace's tuned model, else SmolLM2-135M.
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
    pub(super) fn folder(&self, workspace: Option<&Workspace>, observer: &dyn Observer) -> Result<PathBuf> {
        match workspace.map(|it| trained_models::finished(it, trained_models::TUNED)) {
            Some(tuned) if self.0.is_none() && tuned.is_dir() => Ok(tuned),
            _ => self.pretrained(observer),
        }
    }

    /// It may not have been downloaded.
    pub(super) fn default_folder() -> Result<PathBuf> {
        folders::downloaded_model(SMOLLM2_135M.name)
    }

    pub(super) fn damaged_downloads() -> impl Iterator<Item = Error> {
        NAMED.into_iter().filter_map(|model| {
            let folder = folders::downloaded_model(model.name).ok()?;
            let is_damaged =
                |file: &&PinnedFile| folder.join(file.name).exists() && !file.has_its_checksum(&folder);
            let file = model.files.iter().find(is_damaged)?;
            Some(Error::damaged_model(&folder, format!("{} is damaged", file.name)))
        })
    }

    fn fetch(&self, is_there: fn(&PinnedFile, &Path) -> bool, observer: &dyn Observer) -> Result<PathBuf> {
        let repository = match &self.0 {
            None => &SMOLLM2_135M,
            Some(folder) if folder.is_dir() => return Ok(folder.clone()),
            Some(name) => named(name)?,
        };
        let folder = folders::downloaded_model(repository.name)?;
        Hub::from_environment()
            .download(repository, &folder, is_there, observer)
            .map_err(|cause| Error::Download { model: repository.name, cause })?;
        Ok(folder)
    }
}

fn named(name: &Path) -> Result<&'static Repository> {
    let model = NAMED.into_iter().find(|model| name.as_os_str().eq_ignore_ascii_case(model.name));
    model.ok_or_else(|| Error::UnknownModel(name.to_owned()))
}

static NAMED: [&Repository; 2] = [&SMOLLM2_135M, &SMOLLM2_360M];

static SMOLLM2_135M: Repository = Repository {
    owner: "HuggingFaceTB",
    name: "SmolLM2-135M",
    commit: "93efa2f097d58c2a74874c7e644dbc9b0cee75a2",
    files: &[
        PinnedFile {
            name: "config.json",
            bytes: 704,
            sha256: "1d556eab73b69c7f11f64c557a2f9c6f440bd4c6b89bb2584a6b498c92603843",
        },
        SMOLLM2_TOKENIZER,
        PinnedFile {
            name: "model.safetensors",
            bytes: 269_060_552,
            sha256: "80521b40281d6ce74e35c9282c22539e75aa0ac8578892b2a59955ef78d55da1",
        },
    ],
};

static SMOLLM2_360M: Repository = Repository {
    owner: "HuggingFaceTB",
    name: "SmolLM2-360M",
    commit: "f8027fd0eaeea54caa13c31d31b9fdc459c38b49",
    files: &[
        PinnedFile {
            name: "config.json",
            bytes: 689,
            sha256: "34f7801487078de7e434e19162c497e5cc6ff397080e40e8586627cb68a5168a",
        },
        SMOLLM2_TOKENIZER,
        PinnedFile {
            name: "model.safetensors",
            bytes: 723_674_912,
            sha256: "7aaff6661428bed033abba9522bec81938678642cca3181fe752b6ca9e1e540f",
        },
    ],
};

const SMOLLM2_TOKENIZER: PinnedFile = PinnedFile {
    name: "tokenizer.json",
    bytes: 2_104_556,
    sha256: "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c",
};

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
    fn only_the_two_names_stand_for_a_download() {
        assert_eq!(named(Path::new("smollm2-135m")).unwrap().name, "SmolLM2-135M");
        let error = named(Path::new("typo/SmolLM2-135M")).err().unwrap();
        assert!(error.to_string().contains("typo/SmolLM2-135M is neither a folder"), "{error}");
    }
}
