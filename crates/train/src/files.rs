//! Files that are whole or absent, whenever the process dies, and that only their owner can read.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::TrainError;

pub const CONFIG: &str = "config.json";
pub const TOKENIZER: &str = "tokenizer.json";
pub const WEIGHTS: &str = "model.safetensors";
const PARTIAL: &str = "partial";
const LOCK: &str = ".lock";

/// Takes its name only when it is finished.
pub struct NewFile {
    pub writer: BufWriter<File>,
    pub path: PathBuf,
}

impl NewFile {
    pub fn create(path: &Path) -> Result<Self, TrainError> {
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file = options.write(true).create(true).truncate(true).open(path.with_added_extension(PARTIAL));
        Ok(Self { writer: BufWriter::new(file.map_err(TrainError::file(path))?), path: path.to_owned() })
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<(), TrainError> {
        self.writer.write_all(bytes).map_err(TrainError::file(&self.path))
    }

    pub fn finish(mut self) -> Result<(), TrainError> {
        (self.writer.flush())
            .and_then(|()| self.writer.get_ref().sync_all())
            .and_then(|()| std::fs::rename(self.path.with_added_extension(PARTIAL), &self.path))
            .map_err(TrainError::file(&self.path))
    }
}

pub fn replace(path: &Path, bytes: &[u8]) -> Result<(), TrainError> {
    let mut file = NewFile::create(path)?;
    file.write(bytes)?;
    file.finish()
}

pub fn read(path: &Path) -> Result<Vec<u8>, TrainError> {
    std::fs::read(path).map_err(TrainError::file(path))
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<(), TrainError> {
    replace(path, &serde_json::to_vec_pretty(value).map_err(TrainError::damaged(path))?)
}

pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, TrainError> {
    serde_json::from_slice(&read(path)?).map_err(TrainError::damaged(path))
}

pub fn create_folder(path: &Path) -> Result<(), TrainError> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path).map_err(TrainError::file(path))
}

pub fn remove_folder(path: &Path) -> Result<(), TrainError> {
    if path.exists() { std::fs::remove_dir_all(path).map_err(TrainError::file(path)) } else { Ok(()) }
}

/// Locks a folder that is new, empty or holds the file `mark`, until the result is dropped.
pub fn claim(folder: &Path, mark: &str) -> Result<File, TrainError> {
    create_folder(folder)?;
    let is_ours = |name: &Path| name == LOCK || name == Path::new(mark).with_added_extension(PARTIAL);
    let mut entries = folder.read_dir().map_err(TrainError::file(folder))?.flatten();
    if !folder.join(mark).exists() && entries.any(|entry| !is_ours(entry.file_name().as_ref())) {
        return Err(TrainError::Occupied(folder.to_owned()));
    }
    let lock = File::create(folder.join(LOCK)).map_err(TrainError::file(folder))?;
    lock.try_lock().map_err(|_| TrainError::Busy(folder.to_owned()))?;
    Ok(lock)
}
