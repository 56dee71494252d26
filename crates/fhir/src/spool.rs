use std::cell::RefCell;
use std::io::{self, Read, Seek, SeekFrom, Write};

use serde_json::Value;
use tempfile::SpooledTempFile;

/// Far more than one patient's notes, which thus stay off the disk.
const BYTES_IN_MEMORY: usize = 64 << 20;

/// Keeps resources that are needed later: a large export's in a private file that has no name.
pub struct Spool(RefCell<SpooledTempFile>);

/// Where a resource starts, and its length.
pub type Ticket = (u64, u64);

impl Spool {
    pub fn put(&mut self, value: &Value) -> io::Result<Ticket> {
        let file = self.0.get_mut();
        let (start, bytes) = (file.seek(SeekFrom::End(0))?, serde_json::to_vec(value)?);
        file.write_all(&bytes)?;
        Ok((start, bytes.len() as u64))
    }

    pub fn get(&self, (start, length): Ticket) -> io::Result<Value> {
        let (mut file, mut bytes) = (self.0.borrow_mut(), vec![0; length as usize]);
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(&mut bytes)?;
        Ok(serde_json::from_slice(&bytes)?)
    }
}

impl Default for Spool {
    fn default() -> Spool {
        Spool(RefCell::new(SpooledTempFile::new(BYTES_IN_MEMORY)))
    }
}
