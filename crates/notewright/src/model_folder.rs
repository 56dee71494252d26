//! Which model to use, and where it is on this computer.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use notewright_store::Workspace;

use crate::download::{Hub, PinnedFile, Repository};
use crate::trained_models;

#[derive(Clone, Debug, clap::Args)]
pub struct ModelOptions {
    /// A folder with config.json, tokenizer.json and model.safetensors, or SmolLM2-135M or SmolLM2-360M,
    /// which are downloaded once [default: the workspace's tuned model, else SmolLM2-135M]
    #[arg(long, env = "NOTEWRIGHT_MODEL", value_name = "DIR")]
    model: Option<PathBuf>,
}

impl ModelOptions {
    /// The folder of the model that serves this workspace.
    pub fn folder(&self, workspace: &Workspace) -> anyhow::Result<PathBuf> {
        let tuned = trained_models::finished(workspace, trained_models::TUNED);
        if self.model.is_none() && tuned.is_dir() { Ok(tuned) } else { self.pretrained() }
    }

    /// Uses the network only for a named model that is not there yet.
    pub fn pretrained(&self) -> anyhow::Result<PathBuf> {
        let repository = match &self.model {
            None => &SMOLLM2_135M,
            Some(folder) if folder.is_dir() => return Ok(folder.clone()),
            Some(name) => named(name)?,
        };
        let folder = crate::data_folder()?.join("models").join(repository.name);
        Hub::from_environment().download(repository, &folder).with_context(|| {
            format!(
                "could not download the model {name}. Without a network, run `notewright download` on another \
                 computer, copy the folder it prints, and pass it as `--model DIR`. The cause",
                name = repository.name
            )
        })?;
        Ok(folder)
    }
}

fn named(name: &Path) -> anyhow::Result<&'static Repository> {
    match [&SMOLLM2_135M, &SMOLLM2_360M]
        .into_iter()
        .find(|model| name.as_os_str().eq_ignore_ascii_case(model.name))
    {
        Some(repository) => Ok(repository),
        None => bail!("--model {} is neither a folder nor SmolLM2-135M or SmolLM2-360M", name.display()),
    }
}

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

    #[test]
    fn a_folder_is_used_as_it_is() {
        let folder = tempfile::tempdir().unwrap();
        let options = ModelOptions { model: Some(folder.path().to_owned()) };
        assert_eq!(options.pretrained().unwrap(), folder.path());
    }

    #[test]
    fn only_the_two_names_stand_for_a_download() {
        assert_eq!(named(Path::new("smollm2-135m")).unwrap().name, "SmolLM2-135M");
        let error = named(Path::new("typo/SmolLM2-135M")).err().unwrap();
        assert!(error.to_string().contains("typo/SmolLM2-135M is neither a folder"), "{error}");
    }
}
