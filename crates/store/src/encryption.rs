//! Keys, and turning a plain workspace into an encrypted one.

use std::io::{ErrorKind, Write};
use std::path::Path;

use ring::rand::{SystemRandom, generate};

use crate::database::{DATABASES, Database, RECORDS, take_for_itself};
use crate::private_files::sync_folder;
use crate::{Error, Location, Result, Workspace, create_private_file};

/// 256 random bits, kept in a file as hexadecimal digits. It has no `Debug`, to keep it out of logs.
#[derive(Clone)]
pub struct Key(pub(crate) [u8; 32]);

impl Key {
    pub fn read(path: &Path) -> Result<Key> {
        let (text, mut key) = (std::fs::read(path).map_err(Error::of_file(path))?, Key([0; 32]));
        hex::decode_to_slice(text.trim_ascii(), &mut key.0)
            .map_err(|_| Error::refused(path, "is not a key, which is 64 hexadecimal digits"))?;
        Ok(key)
    }

    /// A new key is on the disk before anything can depend on it.
    pub fn read_or_create(path: &Path) -> Result<Key> {
        if path.metadata().map_or_else(|cause| cause.kind() == ErrorKind::NotFound, |file| file.len() == 0) {
            let mut file = create_private_file(path)?;
            let line = hex::encode(Key::random()?.0) + "\n";
            file.write_all(line.as_bytes()).and_then(|()| file.sync_all()).map_err(Error::of_file(path))?;
            std::path::absolute(path).map_err(Error::of_file(path))?.parent().map(sync_folder).transpose()?;
        }
        Key::read(path)
    }

    pub(crate) fn random() -> Result<Key> {
        Ok(Key(generate(&SystemRandom::new()).map_err(|_| Error::NoRandomness)?.expose()))
    }

    /// In this form SQLCipher takes it as it is, without stretching it as a password.
    pub(crate) fn literal(&self) -> String {
        format!("x'{}'", hex::encode(self.0))
    }
}

impl Workspace {
    /// Replaces each plain database by an encrypted copy. Repeating it finishes an interrupted run.
    pub fn encrypt(folder: &Path, key: &Key) -> Result<Workspace> {
        let (plain, encrypted) =
            (Location::from(folder), Location { key: Some(key.clone()), ..folder.into() });
        if plain.models_folder().read_dir().is_ok_and(|mut models| models.next().is_some()) {
            let cause =
                "holds trained models, which cannot be encrypted; move it to an encrypted volume first";
            return Err(Error::refused(&plain.models_folder(), cause));
        }
        // Damage that stopped it halfway could be mended neither with the key nor without.
        if RECORDS.connect(&plain).is_ok() {
            DATABASES.iter().filter(|it| it.exists(&plain)).try_for_each(|it| it.check(&plain))?;
        }
        // The records go first: from then on no program without the key opens the workspace.
        for database in DATABASES.iter().filter(|it| it.exists(&plain)) {
            match database.connect(&plain) {
                Err(Error::NeedsKey(_)) => drop(database.connect(&encrypted)?),
                connection => replace(database, connection?, folder, key)
                    .map_err(|error| error.in_database(&database.path(&plain)))?,
            }
        }
        let workspace = Workspace::open(encrypted)?;
        workspace.remove_reports()?;
        Ok(workspace)
    }
}

fn replace(database: &Database, connection: rusqlite::Connection, folder: &Path, key: &Key) -> Result<()> {
    let path = folder.join(database.file);
    take_for_itself(&connection, &path)?;
    let copy = path.with_added_extension("encrypting");
    create_private_file(&copy)?.set_len(0).map_err(Error::of_file(&copy))?;
    let name = copy.to_str().ok_or_else(|| Error::refused(&copy, "is a path that is not UTF-8"))?;
    let version: i64 = connection.query_row("PRAGMA user_version", [], |row| row.get(0))?;
    connection.execute("ATTACH ? AS encrypted KEY ?", [name, &key.literal()])?;
    connection.query_row("SELECT sqlcipher_export('encrypted')", [], |_| Ok(()))?;
    connection.execute_batch(&format!("PRAGMA encrypted.user_version = {version}; DETACH encrypted"))?;
    connection.close().map_err(|(_, cause)| cause)?;
    std::fs::rename(&copy, &path).map_err(Error::of_file(&path))?;
    sync_folder(folder)
}
