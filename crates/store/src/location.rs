//! Where a workspace is, and the locks that span the programs on it.

use std::fs::File;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use crate::database::{DATABASES, RECORDS};
use crate::postgres::{self, Link, SCHEMA};
use crate::private_files::lock;
use crate::{DatabaseUrl, Error, Key, Result};

pub(crate) const MODELS: &str = "models";
/// A file that marks a folder whose workspace has moved to PostgreSQL.
pub(crate) const MOVED: &str = "moved";
const CACHE: &str = "postgres-cache";

/// What it takes to open a workspace.
#[derive(Clone)]
pub struct Location {
    /// With a database, it holds only a cache.
    pub folder: PathBuf,
    /// A new workspace that is given one is encrypted. With a database, the cache is.
    pub key: Option<Key>,
    pub database: Option<DatabaseUrl>,
}

/// A lock, which ends when this is dropped or its program dies.
pub struct Held {
    _file: Option<File>,
    _link: Option<Link>,
}

impl Location {
    /// Or what is left of one.
    pub fn holds_workspace(&self) -> Result<bool> {
        self.refuse_if_elsewhere()?;
        if self.is_shared() { postgres::is_set_up(&RECORDS.open(self)?) } else { Ok(self.has_files()) }
    }

    /// Whether it is in PostgreSQL, where servers on other computers may be using it.
    pub fn is_shared(&self) -> bool {
        self.database.is_some()
    }

    /// Where `train` keeps its models.
    pub fn models_folder(&self) -> PathBuf {
        self.local().folder.join(MODELS)
    }

    /// The files on this computer. Each database has a cache of its own, apart from any workspace in the folder.
    pub(crate) fn local(&self) -> Location {
        let cache = |url: &DatabaseUrl| {
            self.folder.join(format!("{CACHE}/{:016x}", xxh3_64(url.to_string().as_bytes())))
        };
        Location {
            folder: self.database.as_ref().map_or(self.folder.clone(), cache),
            key: self.key.clone(),
            database: None,
        }
    }

    /// A forgotten `--database` must not lead to outdated records, or to an empty workspace beside the real one.
    pub(crate) fn refuse_if_elsewhere(&self) -> Result<()> {
        let cause = match self.database {
            None if self.folder.join(MOVED).exists() => {
                "has moved to PostgreSQL, and its files are out of date; to use it there, give --database"
            }
            None if self.folder.join(CACHE).exists() && !self.has_files() => {
                "is the cache of a workspace in PostgreSQL; give --database, or another folder for SQLite"
            }
            _ => return Ok(()),
        };
        Err(Error::refused(&self.folder, cause))
    }

    pub(crate) fn has_files(&self) -> bool {
        DATABASES.iter().any(|database| database.exists(self))
    }

    /// Waits until no other thread or program holds the lock of this name.
    pub(crate) fn hold(&self, name: &str) -> Result<Held> {
        let Some(url) = &self.database else {
            return Ok(Held { _file: Some(lock(&self.folder.join(format!("{name}.lock")))?), _link: None });
        };
        let link = Link::new(url, SCHEMA, "")?;
        link.hold(name).map(|()| Held { _file: None, _link: Some(link) })
    }
}

/// With no user and no password.
impl std::fmt::Display for Location {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.database {
            Some(url) => write!(out, "PostgreSQL at {url}"),
            None => write!(out, "{}", self.folder.display()),
        }
    }
}

impl<P: AsRef<Path>> From<P> for Location {
    fn from(folder: P) -> Location {
        Location { folder: folder.as_ref().to_owned(), key: None, database: None }
    }
}

impl From<&Location> for Location {
    fn from(location: &Location) -> Location {
        location.clone()
    }
}
