//! An entry with what identifies it in its source.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{Entry, Patient};

/// An entry on its way into the workspace.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// The patient's id in the export.
    pub patient: String,
    pub key: RowKey,
    /// When the source system last changed the row, in seconds. An older version never replaces a newer one.
    pub version: Option<i64>,
    pub entry: Entry,
}

/// A patient on the way into the workspace.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PatientRow {
    pub patient: Patient,
    /// As a row's.
    pub version: Option<i64>,
    /// Such as a maiden name.
    pub other_names: Vec<String>,
}

/// How a later export names the same row again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RowKey {
    pub number: i64,
    /// Made from the row's content, so that equal keys in one export are separate rows.
    pub derived: bool,
}

impl RowKey {
    /// For a row that has an id in its table.
    pub fn of(table: &str, id: &str) -> RowKey {
        // Consecutive ids get consecutive keys, which keeps the index's writes and look-ups local.
        let number = match id.parse::<u32>() {
            Ok(number) if !id.starts_with(['0', '+']) => stable_hash(&[table]) << 32 | i64::from(number),
            _ => stable_hash(&[table, id]),
        };
        RowKey { number, derived: false }
    }

    /// For a row without an id: its table, its patient, and the fields that a correction would not change.
    pub fn derived(parts: &[&str]) -> RowKey {
        RowKey { number: stable_hash(parts), derived: true }
    }

    /// The key of the next row that came with the same key.
    pub fn next(self) -> RowKey {
        RowKey { number: xxh3_64_with_seed(&self.number.to_le_bytes(), 0).cast_signed(), ..self }
    }
}

/// Stored in workspaces, so it must not change.
pub fn stable_hash(parts: &[&str]) -> i64 {
    parts.iter().fold(0, |seed, part| xxh3_64_with_seed(part.as_bytes(), seed)).cast_signed()
}
