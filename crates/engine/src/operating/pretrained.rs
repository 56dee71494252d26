//! The pretrained models that have a name, and what each costs.

use std::path::{Path, PathBuf};

use super::download::{Hub, PinnedFile, Repository};
use super::error::{Error, Result};
use super::folders;
use super::observer::Observer;

pub struct Pretrained {
    pub repository: &'static Repository,
    /// A keystroke's p95 in milliseconds, all on one computer. Only the ratios count.
    pub relative_wait: f64,
    pub gigabytes: f64,
    /// A full window of keys and values, at four bytes each.
    pub gigabytes_per_clinician: f64,
}

/// Smallest first.
pub static PRETRAINED: [Pretrained; 3] = [
    Pretrained {
        repository: &SMOLLM2_135M,
        relative_wait: 24.0,
        gigabytes: 0.4,
        gigabytes_per_clinician: 0.1,
    },
    Pretrained {
        repository: &SMOLLM2_360M,
        relative_wait: 51.0,
        gigabytes: 0.5,
        gigabytes_per_clinician: 0.17,
    },
    Pretrained {
        repository: &SMOLLM2_1_7B,
        relative_wait: 224.0,
        gigabytes: 2.0,
        gigabytes_per_clinician: 0.8,
    },
];
pub static SMALLEST: &Pretrained = &PRETRAINED[0];

impl Pretrained {
    pub fn named(name: &Path) -> Option<&'static Self> {
        PRETRAINED.iter().find(|model| name.as_os_str().eq_ignore_ascii_case(model.repository.name))
    }

    pub fn in_folder(folder: &Path) -> Option<&'static Self> {
        PRETRAINED.iter().find(|model| model.folder().is_ok_and(|it| it == folder))
    }

    /// It may not have been downloaded.
    pub fn folder(&self) -> Result<PathBuf> {
        folders::downloaded_model(self.repository.name)
    }

    pub fn folder_if_here(&self) -> Option<PathBuf> {
        self.folder().ok().filter(|folder| self.repository.files.iter().all(|file| file.has_its_size(folder)))
    }

    /// Uses the network only if it is not here yet.
    pub fn fetch(&self, observer: &dyn Observer) -> Result<PathBuf> {
        self.download(PinnedFile::has_its_size, observer)
    }

    pub fn download(
        &self,
        is_there: fn(&PinnedFile, &Path) -> bool,
        observer: &dyn Observer,
    ) -> Result<PathBuf> {
        let folder = self.folder()?;
        Hub::from_environment()
            .download(self.repository, &folder, is_there, observer)
            .map_err(|cause| Error::Download { model: self.repository.name, cause })?;
        Ok(folder)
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

static SMOLLM2_1_7B: Repository = Repository {
    owner: "HuggingFaceTB",
    name: "SmolLM2-1.7B",
    commit: "effd688a12921b4cc83e3312b6feb579f70f9c71",
    files: &[
        PinnedFile {
            name: "config.json",
            bytes: 635,
            sha256: "33397f6af8090f7290f27ce6fb1cd23a95fd0915a5c648dfd10b6002aaf7fc48",
        },
        SMOLLM2_TOKENIZER,
        PinnedFile {
            name: "model.safetensors",
            bytes: 3_422_777_952,
            sha256: "1193528982f4ac0c0b707ce36fd7dc03a0ef6f3e1a432deb886dce2e90c300c0",
        },
    ],
};

const SMOLLM2_TOKENIZER: PinnedFile = PinnedFile {
    name: "tokenizer.json",
    bytes: 2_104_556,
    sha256: "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c",
};
