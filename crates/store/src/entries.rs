//! The statements with which a writer changes the `entries` table.

use std::collections::HashSet;

use notewright_chart::Kind;
use rusqlite::{CachedStatement, Connection, OptionalExtension, params};

use crate::columns::{Columns, ENTRY_COLUMNS};
use crate::tallies::Tallies;
use crate::{Result, RowKey};

/// The `kind` of the trace that a retracted row leaves, so that an old export cannot bring it back.
pub(crate) const RETRACTED: i64 = 0;

pub(crate) struct Entries<'w> {
    connection: &'w Connection,
    insert: CachedStatement<'w>,
    tallies: Tallies,
}

/// What the table holds under a key.
pub(crate) struct Old {
    pub id: i64,
    pub patient: i64,
    pub kind: i64,
    pub digest: i64,
    pub time: Option<i64>,
    pub version: Option<i64>,
    /// What tells this version of the row from others: its digest or, for a trace, the hash of its reason.
    pub state: Option<i64>,
}

/// The columns that say whose row an entry is and which.
pub(crate) struct Label {
    /// None for the next free one.
    pub id: Option<i64>,
    pub patient: i64,
    pub key: RowKey,
    pub digest: i64,
    pub version: Option<i64>,
}

impl<'w> Entries<'w> {
    pub fn new(connection: &'w Connection) -> Result<Entries<'w>> {
        let insert = connection.prepare_cached(&format!(
            "INSERT INTO entries (id, patient, source_key, digest, version, kind, {ENTRY_COLUMNS})
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        ))?;
        Ok(Entries { connection, insert, tallies: Tallies::default() })
    }

    pub fn insert(&mut self, label: Label, columns: &Columns) -> Result<()> {
        let Label { id, patient, key, digest, version } = label;
        let Columns { kind, known, time, until, abnormal, name, unit, frequency, value, ref details } =
            *columns;
        let key = key.number;
        self.insert.execute((
            id, patient, key, digest, version, kind, known, time, until, abnormal, name, unit, frequency,
            value, details,
        ))?;
        self.tallies.add(kind, name, 1);
        Ok(())
    }

    /// A trace has no end, so that column holds the hash of its reason.
    pub fn insert_trace(&mut self, label: Label, reason: Option<i64>) -> Result<()> {
        self.insert(label, &Columns { kind: RETRACTED, until: reason, ..Columns::default() })
    }

    /// Whether one of the patient's rows that came with this key is in this state.
    pub fn has_version(&self, patient: i64, mut key: RowKey, state: i64) -> Result<bool> {
        while let Some(old) = self.under(key)?.into_iter().find(|old| old.patient == patient) {
            if old.state == Some(state) {
                return Ok(true);
            }
            key = key.next();
        }
        Ok(false)
    }

    pub fn delete(&mut self, id: i64) -> Result<()> {
        let mut statement =
            self.connection.prepare_cached("DELETE FROM entries WHERE id = ? RETURNING kind, name")?;
        let (kind, name): (i64, String) = statement.query_row([id], |row| row.try_into())?;
        self.tallies.add(kind, &name, -1);
        Ok(())
    }

    pub fn set_version(&self, id: i64, version: Option<i64>) -> Result<()> {
        self.connection
            .prepare_cached("UPDATE entries SET version = ? WHERE id = ?")?
            .execute((version, id))?;
        Ok(())
    }

    pub fn set_key(&self, id: i64, key: RowKey) -> Result<()> {
        self.connection.execute("UPDATE entries SET source_key = ? WHERE id = ?", [key.number, id])?;
        Ok(())
    }

    pub fn under(&self, key: RowKey) -> Result<Vec<Old>> {
        let query = "SELECT id, patient, kind, digest, time, version, iif(kind = 0, until, digest)
                     FROM entries WHERE source_key = ?";
        let mut statement = self.connection.prepare_cached(query)?;
        let olds = statement.query_map([key.number], |row| {
            let (id, patient, kind, digest, time, version, state) = row.try_into()?;
            Ok(Old { id, patient, kind, digest, time, version, state })
        })?;
        Ok(olds.collect::<Result<_, _>>()?)
    }

    /// Whether a changed row names the same thing as the stored one, or keeps most of a note's words.
    pub fn resembles(&self, id: i64, new: &Columns) -> Result<bool> {
        let mut statement = self.connection.prepare_cached("SELECT name, value FROM entries WHERE id = ?")?;
        let (name, value): (String, Option<String>) = statement.query_row([id], |row| row.try_into())?;
        if new.kind != Kind::Note as i64 {
            return Ok(name == new.name);
        }
        let [old_words, new_words] = [value.as_deref(), new.value]
            .map(|text| text.unwrap_or_default().split_whitespace().collect::<HashSet<_>>());
        Ok(2 * old_words.intersection(&new_words).count() > old_words.len())
    }

    /// The entry that holds this note under another key, as when a report follows its document.
    pub fn same_note(&self, patient: i64, note: &Columns, up_to_id: i64) -> Result<Option<i64>> {
        let mut statement = self.connection.prepare_cached(
            "SELECT id FROM entries WHERE patient = ?1 AND kind = ?2 AND known BETWEEN ?3 - 86400 AND ?3 + 86400
             AND id <= ?4 AND time = ?5 AND value = ?6",
        )?;
        let parameters = params![patient, note.kind, note.known, up_to_id, note.time, note.value];
        Ok(statement.query_row(parameters, |row| row.get(0)).optional()?)
    }

    pub fn cohort_of(&self, id: i64) -> Result<Option<i64>> {
        let query = "SELECT cohort FROM entries JOIN patients ON key = patient WHERE entries.id = ?";
        Ok(self.connection.prepare_cached(query)?.query_row([id], |row| row.get(0)).optional()?)
    }

    pub fn save_tallies(&self) -> Result<()> {
        self.tallies.save(self.connection)
    }
}

pub(crate) fn is_older(version: Option<i64>, other: Option<i64>) -> bool {
    version.zip(other).is_some_and(|(version, other)| version < other)
}

pub(crate) fn last_id(connection: &Connection) -> Result<i64> {
    Ok(connection.query_row("SELECT coalesce(max(id), 0) FROM entries", [], |row| row.get(0))?)
}
