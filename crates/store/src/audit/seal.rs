//! The file that says where the log ends, so that cutting off its last events shows.

use std::fmt;
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use ring::hmac;

use crate::{Error, Result, create_private_file};

const VERSION: &str = "1";

/// An event's number and link. Kept elsewhere, it vouches for all events up to that one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Checkpoint {
    pub number: i64,
    pub(super) link: Vec<u8>,
}

/// Locked for as long as it lives. Every writer of the log holds it.
pub(super) struct Seal {
    file: File,
    path: PathBuf,
}

impl Seal {
    pub fn lock(path: &Path) -> Result<Seal> {
        if !path.exists() {
            create_private_file(path)?;
        }
        let file = File::options().read(true).write(true).open(path).map_err(Error::of_file(path))?;
        file.lock().map_err(Error::of_file(path))?;
        Ok(Seal { file, path: path.to_owned() })
    }

    /// None if it is empty, or was not written with this key.
    pub fn read(&mut self, key: &hmac::Key) -> Result<Option<Checkpoint>> {
        let mut bytes = Vec::new();
        (&self.file).take(1000).read_to_end(&mut bytes).map_err(Error::of_file(&self.path))?;
        let checkpoint = String::from_utf8_lossy(&bytes).split(' ').nth(1).and_then(|it| it.parse().ok());
        Ok(checkpoint.filter(|it| line(key, it).as_bytes() == bytes))
    }

    /// One small write in place, which a crash does not tear. After a power cut it may be an older one.
    pub fn write(&mut self, key: &hmac::Key, checkpoint: &Checkpoint) -> Result<()> {
        let (line, file) = (line(key, checkpoint), &mut self.file);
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
        write().map_err(Error::of_file(&self.path))
    }
}

fn line(key: &hmac::Key, checkpoint: &Checkpoint) -> String {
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
