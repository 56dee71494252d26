//! What an import refuses, so that a damaged or hostile file cannot exhaust the computer.

use std::io::{self, Read};

const MIB: u64 = 1 << 20;

/// One row of a table, or one note. MIMIC-III's longest note has 56 KB.
pub const ROW_BYTES: u64 = 16 * MIB;
/// One FHIR resource, attachments included.
pub const RESOURCE_BYTES: u64 = 64 * MIB;
/// A file that has to be in memory whole: a JSON document, or Parquet inside an archive.
pub const DOCUMENT_BYTES: u64 = 512 * MIB;
const NESTING: usize = 100;

/// Real exports shrink 3 to 30 times.
pub fn check_expansion(packed: u64, unpacked: u64) -> io::Result<()> {
    if unpacked > 128 * MIB && unpacked / 500 > packed {
        return Err(io::Error::other("it unpacks to over 500 times its size, which is past the limit"));
    }
    Ok(())
}

pub fn too_large(what: &str, limit: u64) -> io::Error {
    io::Error::other(format!("{what} is larger than the limit of {} MiB", limit / MIB))
}

pub fn read_whole(reader: impl Read, what: &str, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if reader.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(too_large(what, limit));
    }
    Ok(bytes)
}

/// Raw JSON values are skipped without recursion, so the parser's own limit on nesting does not see them.
pub fn check_json(text: &str, most_bytes: u64) -> io::Result<()> {
    if text.len() as u64 > most_bytes {
        return Err(too_large("the row", most_bytes));
    }
    let (mut depth, mut in_string, mut bytes) = (0_usize, false, text.bytes());
    while let Some(byte) = bytes.next() {
        match (byte, in_string) {
            (b'\\', true) => drop(bytes.next()),
            (b'"', _) => in_string = !in_string,
            (b'[' | b'{', false) if depth == NESTING => return Err(too_deep()),
            (b'[' | b'{', false) => depth += 1,
            (b']' | b'}', false) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Ok(())
}

fn too_deep() -> io::Error {
    io::Error::other(format!("it is nested deeper than the limit of {NESTING} levels"))
}
