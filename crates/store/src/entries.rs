//! The statements with which a writer changes the `entries` table.

use std::collections::HashSet;

use notewright_chart::Kind;

use crate::columns::{Columns, ENTRY_COLUMNS};
use crate::database::ENTRY_INDEXES;
use crate::sql::{Appender, Connection, Row, params};
use crate::tallies::Tallies;
use crate::{Result, RowKey};

/// The `kind` of the trace that a retracted row leaves, so that an old export cannot bring it back.
pub(crate) const RETRACTED: i64 = 0;

pub(crate) struct Entries<'w> {
    connection: &'w Connection,
    insert: Appender<'w>,
    /// Whoever has this has the write lock, and so can number new rows.
    last_id: i64,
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
        let insert = connection.appender(
            "entries",
            &format!("id, patient, source_key, digest, version, kind, {ENTRY_COLUMNS}"),
        )?;
        Ok(Entries { connection, insert, last_id: last_id(connection)?, tallies: Tallies::default() })
    }

    /// Returns its id.
    pub fn insert(&mut self, label: Label, columns: &Columns) -> Result<i64> {
        let Label { id, patient, key, digest, version } = label;
        let Columns { kind, known, time, until, abnormal, name, unit, frequency, value, details } = columns;
        let (id, key) = (id.unwrap_or(self.last_id + 1), key.number);
        self.insert.append(params![
            id, patient, key, digest, version, kind, known, time, until, abnormal, name, unit, frequency,
            value, details,
        ])?;
        self.tallies.add(*kind, name, 1);
        self.last_id = self.last_id.max(id);
        Ok(id)
    }

    /// A trace has no end, so that column holds the hash of its reason.
    pub fn insert_trace(&mut self, label: Label, reason: Option<i64>) -> Result<()> {
        self.insert(label, &Columns { kind: RETRACTED, until: reason, ..Columns::default() }).map(drop)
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
        let delete = "DELETE FROM entries WHERE id = ? RETURNING kind, name";
        let (kind, name): (i64, String) = self.connection.one(delete, params![id], Row::tuple)?;
        self.tallies.add(kind, &name, -1);
        Ok(())
    }

    pub fn set_version(&self, id: i64, version: Option<i64>) -> Result<()> {
        self.connection.execute("UPDATE entries SET version = ? WHERE id = ?", params![version, id]).map(drop)
    }

    pub fn set_key(&self, id: i64, key: RowKey) -> Result<()> {
        self.connection
            .execute("UPDATE entries SET source_key = ? WHERE id = ?", params![key.number, id])
            .map(drop)
    }

    /// The oldest first.
    pub fn under(&self, key: RowKey) -> Result<Vec<Old>> {
        let query =
            "SELECT id, patient, kind, digest, time, version, CASE kind WHEN 0 THEN until ELSE digest END
                     FROM entries WHERE source_key = ?";
        let mut olds = self.connection.all(query, params![key.number], |row| {
            let (id, patient, kind, digest, time, version, state) = Row::tuple(row)?;
            Ok(Old { id, patient, kind, digest, time, version, state })
        })?;
        olds.sort_by_key(|old| old.id);
        Ok(olds)
    }

    /// Whether a changed row names the same thing as the stored one, or keeps most of a note's words.
    pub fn resembles(&self, id: i64, new: &Columns) -> Result<bool> {
        let query = "SELECT name, value FROM entries WHERE id = ?";
        let (name, value): (String, Option<String>) = self.connection.one(query, params![id], Row::tuple)?;
        if new.kind != Kind::Note as i64 {
            return Ok(name == new.name);
        }
        let [old_words, new_words] = [value.as_deref(), new.value]
            .map(|text| text.unwrap_or_default().split_whitespace().collect::<HashSet<_>>());
        Ok(2 * old_words.intersection(&new_words).count() > old_words.len())
    }

    /// The entry that holds this note under another key, as when a report follows its document.
    pub fn same_note(&self, patient: i64, note: &Columns, up_to_id: i64) -> Result<Option<i64>> {
        let query = "SELECT id FROM entries WHERE patient = ? AND kind = ? AND known BETWEEN ? AND ?
                     AND id <= ? AND time = ? AND value = ? ORDER BY known, id LIMIT 1";
        let (from, to) = (note.known - 86_400, note.known + 86_400);
        self.connection.optional(
            query,
            params![patient, note.kind, from, to, up_to_id, note.time, note.value],
            Row::first,
        )
    }

    pub fn cohort_of(&self, id: i64) -> Result<Option<i64>> {
        let query = "SELECT cohort FROM entries JOIN patients ON key = patient WHERE entries.id = ?";
        self.connection.optional(query, params![id], Row::first)
    }

    pub fn save_tallies(&self) -> Result<()> {
        self.tallies.save(self.connection)
    }
}

pub(crate) fn is_older(version: Option<i64>, other: Option<i64>) -> bool {
    version.zip(other).is_some_and(|(version, other)| version < other)
}

pub(crate) fn last_id(connection: &Connection) -> Result<i64> {
    connection.one("SELECT coalesce(max(id), 0) FROM entries", &[], Row::first)
}

/// For filling an empty table. Sorting once at the end is several times faster than keeping the indexes up to date.
pub(crate) fn drop_indexes(connection: &Connection) -> Result<()> {
    if let Connection::Postgres(_) = connection {
        connection.script("ALTER TABLE entries DROP CONSTRAINT entries_pkey")?;
    }
    connection.script("DROP INDEX entries_by_time; DROP INDEX entries_by_source")
}

pub(crate) fn build_indexes(connection: &Connection) -> Result<()> {
    if let Connection::Postgres(_) = connection {
        // Statistics of the other columns would keep samples of their text, which `forget` cannot reach.
        connection.script("ALTER TABLE entries ADD PRIMARY KEY (id); ANALYZE entries (id, patient, kind, known, source_key)")?;
    }
    connection.script(ENTRY_INDEXES)
}
