use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use serde_json::Value;

/// Keeps resources that are needed later on disk, in a private file that has no name.
#[derive(Default)]
pub struct Spool(Option<File>);

/// Where a resource starts, and its length.
pub type Ticket = (u64, u64);

impl Spool {
    pub fn put(&mut self, value: &Value) -> io::Result<Ticket> {
        let file = match &mut self.0 {
            Some(file) => file,
            None => self.0.insert(tempfile::tempfile()?),
        };
        let (start, bytes) = (file.seek(SeekFrom::End(0))?, serde_json::to_vec(value)?);
        file.write_all(&bytes)?;
        Ok((start, bytes.len() as u64))
    }

    pub fn get(&self, (start, length): Ticket) -> io::Result<Value> {
        let mut file = self.0.as_ref().ok_or(io::ErrorKind::NotFound)?;
        file.seek(SeekFrom::Start(start))?;
        let mut bytes = Vec::new();
        file.take(length).read_to_end(&mut bytes)?;
        Ok(serde_json::from_slice(&bytes)?)
    }
}
