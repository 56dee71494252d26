//! One all-or-nothing change to the records.

use std::collections::HashSet;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use notewright_chart::{Kind, Patient};
use rusqlite::{CachedStatement, Connection, OptionalExtension, params};

use crate::columns::{Columns, ENTRY_COLUMNS};
use crate::identity::Roster;
use crate::number_set::NumberSet;
use crate::tallies::Tallies;
use crate::workspace::ENTRY_INDEXES;
use crate::{Export, Matches, Outcome, Result, Row, RowKey, Workspace};

/// The `kind` of the trace that a retracted row leaves, so that an old export cannot bring it back.
const RETRACTED: i64 = 0;

/// Nothing shows until `commit`. Dropping the writer undoes everything.
pub struct Writer<'w> {
    connection: &'w Connection,
    insert: CachedStatement<'w>,
    roster: Roster,
    tallies: Tallies,
    /// The keys written so far, while an empty workspace is being filled without its indexes.
    unindexed: Option<NumberSet>,
    /// The last entry that was there before the current export.
    last_old_id: i64,
    /// The older entries that the current export holds too.
    seen: NumberSet,
    /// Older entries whose key and time the current export gives to another patient.
    refiled: Vec<i64>,
}

/// What the workspace holds under a row's key.
struct Old {
    id: i64,
    patient: i64,
    kind: i64,
    digest: i64,
    time: Option<i64>,
    version: Option<i64>,
}

impl Workspace {
    /// Others keep reading the workspace as it was until the writer commits.
    pub fn writer(&mut self) -> Result<Writer<'_>> {
        Writer::begin(&self.connection)
    }

    /// For gigabytes. An empty workspace that nobody else has open is filled directly, not through
    /// the log, which would write everything twice. It cannot be opened until the writer is done.
    pub fn bulk_writer(&mut self) -> Result<Writer<'_>> {
        if last_entry_id(&self.connection)? == 0 {
            match self.connection.execute_batch("PRAGMA journal_mode = DELETE").map_err(crate::Error::from) {
                Ok(()) | Err(crate::Error::Busy) => {}
                Err(error) => return Err(error),
            }
        }
        self.writer()
    }
}

impl<'w> Writer<'w> {
    /// Ends the export before it, if any, and says how that one's patients matched.
    pub fn begin_export(&mut self, export: Export) -> Result<Matches> {
        let matches = self.finish_export()?;
        self.last_old_id = last_entry_id(self.connection)?;
        if self.last_old_id > 0 {
            self.build_indexes()?;
        }
        self.roster = Roster::new(export);
        self.seen = NumberSet::default();
        Ok(matches)
    }

    /// Patients come before their rows.
    pub fn put_patient(&mut self, patient: &Patient) -> Result<Outcome> {
        self.roster.put(self.connection, patient)
    }

    /// Adds the row, or updates the one that an earlier export gave the same key.
    pub fn put(&mut self, row: &Row) -> Result<Outcome> {
        let Some(patient) = self.roster.key_of(self.connection, &row.patient)? else {
            return Ok(Outcome::UnknownPatient);
        };
        let new = Columns::of(&row.entry);
        let digest = new.digest();
        let (key, old) = match self.fresh_key(row.key)? {
            Some(key) => (key, None),
            None => self.place_of(row.key, patient, digest, new.time)?,
        };
        let outcome = match &old {
            Some(old) => self.compare(old, row, &new, digest)?,
            None if self.is_stored_note(patient, &new)? => {
                self.roster.confirm(&row.patient);
                Outcome::Repeated
            }
            None => Outcome::Added,
        };
        if let Outcome::Added | Outcome::Updated = outcome {
            let id = old.map(|old| self.delete(old.id)).transpose()?;
            let Columns { kind, known, time, until, abnormal, name, unit, frequency, value } = new;
            self.insert.execute(params![
                id,
                patient,
                kind,
                key.number,
                digest,
                row.version,
                known,
                time,
                until,
                abnormal,
                name,
                unit,
                frequency,
                value
            ])?;
            self.tallies.add(kind, name, 1);
        }
        Ok(outcome)
    }

    /// Takes a row off the record, and says whether it was there. Without a patient, the key must be
    /// only one patient's.
    pub fn retract(&mut self, patient: Option<&str>, key: RowKey, version: Option<i64>) -> Result<bool> {
        if self.unindexed.as_ref().is_some_and(|keys| !keys.contains(key.number)) {
            return Ok(false);
        }
        self.build_indexes()?;
        let mut olds = self.stored_under(key)?;
        if let Some(id) = patient {
            let patient = self.roster.key_of(self.connection, id)?;
            olds.retain(|old| Some(old.patient) == patient);
        }
        let [old] = &olds[..] else { return Ok(false) };
        // Without an id, a cancelled order and the one that replaced it have the same key.
        if is_older(version, old.version) || (key.derived && self.is_seen(old.id)) {
            return Ok(false);
        }
        self.roster.confirm(patient.unwrap_or_default());
        if old.kind == RETRACTED {
            return Ok(false);
        }
        self.delete(old.id)?;
        // An allergy that is asserted again must come back, whatever the order of the exports.
        if !key.derived && (old.kind != Kind::Allergy as i64 || version.is_some()) {
            self.connection
                .prepare_cached(
                    "INSERT INTO entries (id, patient, kind, known, source_key, digest, version)
                     VALUES (?, ?, ?, 0, ?, ?, ?)",
                )?
                .execute(params![old.id, old.patient, RETRACTED, key.number, old.digest, version])?;
        }
        Ok(true)
    }

    /// Files one patient's rows, past and future, under another, as the source system did.
    pub fn merge_patient(&mut self, replaced: &str, survivor: &str) -> Result<()> {
        let from = self.roster.key_of(self.connection, replaced)?;
        let to = self.roster.key_of(self.connection, survivor)?;
        let Some((from, to)) = from.zip(to).filter(|(from, to)| from != to) else { return Ok(()) };
        self.connection.execute("UPDATE entries SET patient = ?2 WHERE patient = ?1", [from, to])?;
        self.connection
            .execute("UPDATE patients SET merged_into = ?2 WHERE ?1 IN (key, merged_into)", [from, to])?;
        self.roster.redirect(from, to);
        Ok(())
    }

    pub fn put_drug_name(&mut self, name: &str, ingredients: &[String]) -> Result<Outcome> {
        let mut statement =
            self.connection.prepare_cached("INSERT OR IGNORE INTO drug_names VALUES (?, ?)")?;
        let added = statement.execute([name, &ingredients.join(";")])? > 0;
        Ok(if added { Outcome::Added } else { Outcome::Unchanged })
    }

    /// Fixes the zone of the hospital's clock, unless it is fixed already.
    pub fn fix_time_zone(&mut self, zone: &TimeZone) -> Result<()> {
        let offset = || zone.to_offset(Timestamp::now()).seconds().to_string();
        let name = zone.iana_name().map_or_else(offset, str::to_owned);
        self.connection.execute("INSERT OR IGNORE INTO settings VALUES ('time_zone', ?)", [name])?;
        Ok(())
    }

    /// Says how the last export's patients matched.
    pub fn commit(mut self) -> Result<Matches> {
        let matches = self.finish_export()?;
        self.build_indexes()?;
        self.tallies.save(self.connection)?;
        self.connection.execute_batch("COMMIT")?;
        Ok(matches)
    }

    fn begin(connection: &'w Connection) -> Result<Writer<'w>> {
        let insert = connection.prepare_cached(&format!(
            "INSERT INTO entries (id, patient, kind, source_key, digest, version, {ENTRY_COLUMNS})
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        ))?;
        connection.execute_batch("PRAGMA cache_size = -65536; PRAGMA threads = 2; BEGIN IMMEDIATE")?;
        let mut writer = Writer {
            connection,
            insert,
            roster: Roster::default(),
            tallies: Tallies::default(),
            unindexed: None,
            last_old_id: 0,
            seen: NumberSet::default(),
            refiled: Vec::new(),
        };
        writer.last_old_id = last_entry_id(connection)?;
        if writer.last_old_id == 0 {
            // Sorting once at the end is several times faster than keeping the indexes up to date.
            connection.execute_batch("DROP INDEX entries_by_time; DROP INDEX entries_by_source")?;
            writer.unindexed = Some(NumberSet::default());
        }
        Ok(writer)
    }

    fn build_indexes(&mut self) -> Result<()> {
        if self.unindexed.take().is_some() {
            self.connection.execute_batch(ENTRY_INDEXES)?;
        }
        Ok(())
    }

    /// While there are no indexes: the row's key, if it is sure to be new. Otherwise builds them.
    fn fresh_key(&mut self, mut key: RowKey) -> Result<Option<RowKey>> {
        if let Some(keys) = self.unindexed.as_mut().filter(|keys| !keys.is_full()) {
            while key.derived && keys.contains(key.number) {
                key = key.next();
            }
            if keys.insert(key.number) {
                return Ok(Some(key));
            }
        }
        self.build_indexes()?;
        Ok(None)
    }

    /// The key under which a row belongs, and what is stored there. Rows of one export that share a
    /// key but differ are all kept, each under the next key.
    fn place_of(
        &mut self,
        mut key: RowKey,
        patient: i64,
        digest: i64,
        time: Option<i64>,
    ) -> Result<(RowKey, Option<Old>)> {
        loop {
            let (own, others): (Vec<_>, Vec<_>) =
                self.stored_under(key)?.into_iter().partition(|old| old.patient == patient);
            match own.into_iter().next() {
                Some(old) if self.is_seen(old.id) && (key.derived || old.digest != digest) => {
                    key = key.next()
                }
                Some(old) => return Ok((key, Some(old))),
                None => {
                    self.refiled.extend(others.iter().filter(|old| old.time == time).map(|old| old.id));
                    return Ok((key, None));
                }
            }
        }
    }

    fn compare(&mut self, old: &Old, row: &Row, new: &Columns, digest: i64) -> Result<Outcome> {
        if self.is_seen(old.id) {
            return Ok(Outcome::Repeated);
        }
        self.seen.insert(old.id);
        if old.digest == digest || (old.time == new.time && self.resembles(old.id, new)?) {
            self.roster.confirm(&row.patient);
        }
        let newer = is_older(old.version, row.version);
        Ok(match (old.digest == digest, old.kind == RETRACTED) {
            _ if is_older(row.version, old.version) => Outcome::Outdated,
            (true, true) if !newer => Outcome::Outdated,
            (true, false) => {
                if newer {
                    let mut statement =
                        self.connection.prepare_cached("UPDATE entries SET version = ? WHERE id = ?")?;
                    statement.execute(params![row.version, old.id])?;
                }
                Outcome::Unchanged
            }
            _ => Outcome::Updated,
        })
    }

    /// Whether a changed row is a correction of the stored one, rather than something else under its id.
    fn resembles(&self, id: i64, new: &Columns) -> Result<bool> {
        let mut statement =
            self.connection.prepare_cached("SELECT value FROM entries WHERE id = ? AND name = ?")?;
        let old: Option<Option<String>> =
            statement.query_row(params![id, new.name], |row| row.get(0)).optional()?;
        let Some(old) = old.map(Option::unwrap_or_default) else { return Ok(false) };
        let old: HashSet<&str> = old.split_whitespace().collect();
        let new_words: HashSet<&str> = new.value.unwrap_or_default().split_whitespace().collect();
        Ok(new.kind != Kind::Note as i64 || 2 * old.intersection(&new_words).count() > old.len())
    }

    /// Whether an earlier export brought this note under another key, as a report and as a document.
    fn is_stored_note(&self, patient: i64, new: &Columns) -> Result<bool> {
        if self.last_old_id == 0 || new.kind != Kind::Note as i64 {
            return Ok(false);
        }
        let mut statement = self.connection.prepare_cached(
            "SELECT 1 FROM entries WHERE patient = ?1 AND kind = ?2 AND known BETWEEN ?3 - 86400 AND ?3 + 86400
             AND id <= ?4 AND time = ?5 AND value = ?6",
        )?;
        Ok(statement.exists(params![patient, new.kind, new.known, self.last_old_id, new.time, new.value])?)
    }

    fn stored_under(&self, key: RowKey) -> Result<Vec<Old>> {
        let mut statement = self.connection.prepare_cached(
            "SELECT id, patient, kind, digest, time, version FROM entries WHERE source_key = ?",
        )?;
        let olds = statement.query_map([key.number], |row| {
            let (id, patient, kind, digest, time, version) = row.try_into()?;
            Ok(Old { id, patient, kind, digest, time, version })
        })?;
        Ok(olds.collect::<Result<_, _>>()?)
    }

    fn is_seen(&self, id: i64) -> bool {
        id > self.last_old_id || self.seen.contains(id)
    }

    fn delete(&mut self, id: i64) -> Result<i64> {
        let mut statement =
            self.connection.prepare_cached("DELETE FROM entries WHERE id = ? RETURNING kind, name")?;
        let (kind, name): (i64, Option<String>) = statement.query_row([id], |row| row.try_into())?;
        if let Some(name) = name {
            self.tallies.add(kind, &name, -1);
        }
        // SQLite reuses the last ids, and a new row that gets one must count as this export's.
        self.seen.insert(id);
        Ok(id)
    }

    fn finish_export(&mut self) -> Result<Matches> {
        let matches = self.roster.finish()?;
        let cohorts = self.roster.cohorts();
        let query = "SELECT cohort FROM entries JOIN patients ON key = patient WHERE entries.id = ?";
        for id in std::mem::take(&mut self.refiled) {
            let cohort =
                self.connection.prepare_cached(query)?.query_row([id], |row| row.get(0)).optional()?;
            if !self.is_seen(id) && cohort.is_some_and(|cohort| cohorts.contains(&cohort)) {
                self.delete(id)?;
            }
        }
        Ok(matches)
    }
}

impl Drop for Writer<'_> {
    fn drop(&mut self) {
        // If either fails, SQLite has rolled back already or does so when the workspace is next opened.
        if !self.connection.is_autocommit() {
            let _ = self.connection.execute_batch("ROLLBACK");
        }
        let _ = self.connection.execute_batch("PRAGMA journal_mode = WAL");
    }
}

fn is_older(version: Option<i64>, other: Option<i64>) -> bool {
    version.zip(other).is_some_and(|(version, other)| version < other)
}

fn last_entry_id(connection: &Connection) -> Result<i64> {
    Ok(connection.query_row("SELECT coalesce(max(id), 0) FROM entries", [], |row| row.get(0))?)
}
