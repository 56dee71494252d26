//! Trained models in PostgreSQL, and their copies in each computer's cache. With SQLite they are only folders.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Component, Path};

use crate::manifest::lasting_files;
use crate::new_folder::entries;
use crate::private_files::remove_file;
use crate::sql::{Connection, Lock, Row, params};
use crate::{Error, Result, Workspace, create_private_file, create_private_folder};

const PART_BYTES: u64 = 4 << 20;
/// Of the file beside a model's folder that says which one it is a copy of.
const EDITION: &str = "edition";

impl Workspace {
    /// Puts the model in `folder` in the place of any with this name.
    pub fn publish_model(&self, name: &str, folder: &Path) -> Result<()> {
        let transaction = self.connection.writing(Lock::Part("models"))?;
        publish(&transaction, name, folder)?;
        transaction.commit()
    }

    pub fn withdraw_model(&self, name: &str) -> Result<()> {
        if self.location().is_shared() {
            self.connection.execute("DELETE FROM models WHERE name = ?", params![name])?;
        }
        Ok(())
    }

    /// Brings the models' folder in line with the database. It costs one query if nothing has changed.
    pub fn fetch_models(&self) -> Result<()> {
        if !self.location().is_shared() {
            return Ok(());
        }
        let (cache, models) = (self.location().local(), self.location().models_folder());
        create_private_folder(&models)?;
        let (_fetching, passing) = (cache.hold("models")?, cache.folder.join("passing"));
        let _snapshot = self.connection.snapshot()?;
        let published: Vec<(String, String)> =
            self.connection.all("SELECT name, edition FROM models", &[], Row::tuple)?;
        let mark_of = |name: &str| models.join(name).with_added_extension(EDITION);
        // A folder leaves by being renamed, so that half a model is never taken for one.
        let discard = |folder: &Path| {
            let clear = || if passing.exists() { fs::remove_dir_all(&passing) } else { Ok(()) };
            let rename = || if folder.exists() { fs::rename(folder, &passing) } else { Ok(()) };
            clear().and_then(|()| rename()).and_then(|()| clear()).map_err(Error::of_file(folder))
        };
        for mark in entries(&models)?.into_iter().filter(|it| it.extension().is_some_and(|it| it == EDITION))
        {
            if !published.iter().any(|(name, _)| mark_of(name) == mark) {
                discard(&mark.with_extension("")).and_then(|()| remove_file(&mark))?;
            }
        }
        for (name, edition) in &published {
            let (folder, mark) = (models.join(inner(name)?), mark_of(name));
            if !folder.exists() || fs::read_to_string(&mark).ok().as_ref() != Some(edition) {
                discard(&folder)?;
                fs::write(&mark, edition).map_err(Error::of_file(&mark))?;
                download(&self.connection, name, &passing)?;
                fs::rename(&passing, &folder).map_err(Error::of_file(&folder))?;
            }
        }
        Ok(())
    }
}

pub(crate) fn publish(connection: &Connection, name: &str, folder: &Path) -> Result<()> {
    connection.execute("DELETE FROM models WHERE name = ?", params![name])?;
    connection
        .execute("INSERT INTO models VALUES (?, ?)", params![name, uuid::Uuid::new_v4().to_string()])?;
    let mut appender = connection.appender("model_parts", "model, path, part, bytes")?;
    for relative in lasting_files(folder, Path::new(""))? {
        let (path, parts) =
            (folder.join(&relative), Vec::from_iter(relative.iter().map(|it| it.to_string_lossy())));
        let file = File::open(&path).map_err(Error::of_file(&path))?;
        for part in 0_i64.. {
            let mut bytes = Vec::new();
            (&file).take(PART_BYTES).read_to_end(&mut bytes).map_err(Error::of_file(&path))?;
            appender.append(params![name, parts.join("/"), part, bytes])?;
            if (bytes.len() as u64) < PART_BYTES {
                break;
            }
        }
    }
    Ok(())
}

pub(crate) fn download(connection: &Connection, name: &str, folder: &Path) -> Result<()> {
    connection.each(
        "SELECT path, bytes FROM model_parts WHERE model = ? ORDER BY path, part",
        params![name],
        |row| {
            let (relative, bytes): (String, Vec<u8>) = Row::tuple(row)?;
            let path = folder.join(inner(&relative)?);
            path.parent().map(create_private_folder).transpose()?;
            let mut file = create_private_file(&path)?;
            file.write_all(&bytes)
                .and_then(|()| file.sync_all())
                .map_err(Error::of_file(&path))
                .map(|()| true)
        },
    )
}

/// What the database names must not lead out of the folder.
pub(crate) fn inner(name: &str) -> Result<&Path> {
    let stays_inside = Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
    stays_inside
        .then_some(Path::new(name))
        .ok_or(Error::Unusable("a model's file has a name that is no plain path".into()))
}
