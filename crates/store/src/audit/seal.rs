//! The line that says where the log ends, so that cutting off its last events shows.

use std::fmt;
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use ring::hmac;

use crate::sql::{Connection, Row, Transaction, params};
use crate::{Error, Result, create_private_file};

const VERSION: &str = "1";

/// An event's number and link. Kept elsewhere, it vouches for all events up to that one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Checkpoint {
    pub number: i64,
    pub(super) link: Vec<u8>,
}

#[derive(Clone)]
pub(super) enum Seal {
    File(PathBuf),
    /// In PostgreSQL's table `chain`.
    Row,
}

/// Every writer of the log holds it. A row is locked by the writer's transaction instead.
pub(super) enum LockedSeal<'a> {
    File(File, &'a Path),
    Row(&'a Connection),
}

impl Seal {
    pub fn lock<'a>(&'a self, connection: &'a Connection) -> Result<LockedSeal<'a>> {
        let Self::File(path) = self else { return Ok(LockedSeal::Row(connection)) };
        if !path.exists() {
            create_private_file(path)?;
        }
        let file = File::options().read(true).write(true).open(path).map_err(Error::of_file(path))?;
        file.lock().map_err(Error::of_file(path))?;
        Ok(LockedSeal::File(file, path))
    }

    pub fn broken(&self) -> Error {
        match self {
            Self::File(path) => Error::damaged(path, "is missing or damaged, or else audit.key is"),
            Self::Row => Error::Altered("its seal or its key is not as it was written".to_owned()),
        }
    }
}

impl LockedSeal<'_> {
    /// None if it is empty, or was not written with this key.
    pub fn read(&mut self, key: &hmac::Key) -> Result<Option<Checkpoint>> {
        let mut bytes = Vec::new();
        match self {
            Self::File(file, path) => {
                file.take(1000).read_to_end(&mut bytes).map_err(Error::of_file(path))?;
            }
            Self::Row(connection) => {
                bytes = connection
                    .optional("SELECT seal FROM chain", &[], Row::first::<String>)?
                    .unwrap_or_default()
                    .into();
            }
        }
        Ok(checkpoint_in(key, &bytes))
    }

    /// With the event that `transaction` has added. The seal may lag behind the log, but never lead it.
    pub fn commit(
        mut self,
        transaction: Transaction,
        key: &hmac::Key,
        checkpoint: &Checkpoint,
    ) -> Result<()> {
        match self {
            Self::File(..) => transaction.commit().and_then(|()| self.write(key, checkpoint)),
            Self::Row(_) => self.write(key, checkpoint).and_then(|()| transaction.commit()),
        }
    }

    /// To a file, one small write in place, which a crash does not tear. After a power cut it may be an older one.
    pub fn write(&mut self, key: &hmac::Key, checkpoint: &Checkpoint) -> Result<()> {
        let line = line(key, checkpoint);
        let (file, path) = match self {
            Self::File(file, path) => (file, path),
            Self::Row(connection) => {
                return connection.execute("UPDATE chain SET seal = ?", params![line]).map(drop);
            }
        };
        let mut write = || {
            let is_resized = file.metadata()?.len() != line.len() as u64;
            file.rewind()?;
            file.write_all(line.as_bytes())?;
            if is_resized {
                file.set_len(line.len() as u64)?;
                file.sync_all()?;
            }
            Ok(())
        };
        write().map_err(Error::of_file(path))
    }
}

pub(super) fn checkpoint_in(key: &hmac::Key, seal: &[u8]) -> Option<Checkpoint> {
    let checkpoint = String::from_utf8_lossy(seal).split(' ').nth(1)?.parse().ok();
    checkpoint.filter(|it| line(key, it).as_bytes() == seal)
}

pub(super) fn line(key: &hmac::Key, checkpoint: &Checkpoint) -> String {
    let claim = format!("{VERSION} {checkpoint:020}");
    format!("{claim} {}\n", hex::encode(hmac::sign(key, claim.as_bytes())))
}

impl fmt::Display for Checkpoint {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:01$}:{2}", self.number, formatter.width().unwrap_or(1), hex::encode(&self.link))
    }
}

impl FromStr for Checkpoint {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Checkpoint, &'static str> {
        let read = |(number, link): (&str, &str)| {
            Some(Checkpoint { number: number.parse().ok()?, link: hex::decode(link).ok()? })
        };
        text.split_once(':').and_then(read).ok_or("expected a checkpoint as `audit verify` prints it")
    }
}
