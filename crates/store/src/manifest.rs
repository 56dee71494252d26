//! `manifest.json`: the files of a backup or a trained model, with their sizes and checksums.

use std::fs::File;
use std::io::{BufRead, BufReader, ErrorKind};
use std::path::{Component, Path, PathBuf};

use ring::digest::{Context, SHA256};
use serde::{Deserialize, Serialize};

use crate::new_folder::entries;
use crate::{Error, Result, write_private_file};

const FILE: &str = "manifest.json";
const FORMAT_VERSION: i64 = 1;

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    format_version: i64,
    files: Vec<Listed>,
}

#[derive(Serialize, Deserialize)]
struct Listed {
    /// Relative, with slashes.
    path: String,
    bytes: u64,
    sha256: String,
}

impl Manifest {
    /// Lists all that `folder` holds now.
    pub fn write(folder: &Path) -> Result<()> {
        let path = folder.join(FILE);
        let mut files = Vec::new();
        for name in lasting_files(folder, Path::new(""))?.into_iter().filter(|name| name != Path::new(FILE)) {
            let file = folder.join(&name);
            let parts: Option<Vec<_>> = name.iter().map(|part| part.to_str()).collect();
            files.push(Listed {
                path: parts.ok_or_else(|| Error::refused(&file, "is a path that is not UTF-8"))?.join("/"),
                bytes: file.metadata().map_err(Error::of_file(&file))?.len(),
                sha256: sha256_of(&file)?,
            });
        }
        let json = serde_json::to_vec_pretty(&Manifest { format_version: FORMAT_VERSION, files });
        write_private_file(&path, &*json.map_err(|cause| Error::of_file(&path)(cause.into()))?)
    }

    /// None if the folder has none.
    pub fn read(folder: &Path) -> Result<Option<Manifest>> {
        let path = folder.join(FILE);
        let json = match std::fs::read(&path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
            read => read.map_err(Error::of_file(&path))?,
        };
        let json: serde_json::Value = serde_json::from_slice(&json).unwrap_or_default();
        if let Some(found) = json["format_version"].as_i64().filter(|found| *found > FORMAT_VERSION) {
            return Err(Error::NewerVersion { path, found, known: FORMAT_VERSION });
        }
        let stays_inside = |name: &Path| name.components().all(|part| matches!(part, Component::Normal(_)));
        match serde_json::from_value::<Manifest>(json) {
            Ok(manifest) if manifest.names().all(stays_inside) => Ok(Some(manifest)),
            _ => Err(Error::damaged(&path, "is damaged")),
        }
    }

    /// Reads every listed file.
    pub fn check(&self, folder: &Path) -> Result<()> {
        for Listed { path, bytes, sha256 } in &self.files {
            let path = folder.join(path);
            let fault = match path.metadata().map(|found| found.len()) {
                Err(_) => "is missing",
                Ok(found) if found < *bytes => "is empty or cut short",
                Ok(found) if found > *bytes || sha256_of(&path)? != *sha256 => {
                    "is damaged or has been changed"
                }
                Ok(_) => continue,
            };
            return Err(Error::damaged(&path, fault));
        }
        Ok(())
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|file| Path::new(&file.path))
    }
}

/// In hexadecimal digits.
pub fn sha256_of(path: &Path) -> Result<String> {
    let mut reader = BufReader::with_capacity(1 << 20, File::open(path).map_err(Error::of_file(path))?);
    let mut hash = Context::new(&SHA256);
    while let chunk @ [_, ..] = reader.fill_buf().map_err(Error::of_file(path))? {
        hash.update(chunk);
        let length = chunk.len();
        reader.consume(length);
    }
    Ok(hex::encode(hash.finish()))
}

/// The files at or under `name`, relative to `root`. It leaves out locks, and models that are being trained
/// or removed.
pub(crate) fn lasting_files(root: &Path, name: &Path) -> Result<Vec<PathBuf>> {
    let path = root.join(name);
    let is_passing =
        [".lock", ".training", ".removing"].iter().any(|end| name.to_string_lossy().ends_with(end));
    if is_passing || !path.exists() {
        return Ok(Vec::new());
    }
    if !path.is_dir() {
        return Ok(vec![name.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in entries(&path)? {
        files.extend(lasting_files(root, &name.join(entry.file_name().unwrap_or_default()))?);
    }
    Ok(files)
}
