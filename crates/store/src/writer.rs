//! One all-or-nothing change to the records.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use notewright_chart::{Kind, Patient};
use rusqlite::Connection;
use rustc_hash::FxHashMap;

use crate::columns::Columns;
use crate::database::ENTRY_INDEXES;
use crate::entries::{self, Entries, Label, Old, RETRACTED};
use crate::identity::{Evidence, Roster};
use crate::number_set::NumberSet;
use crate::{Export, Matches, Outcome, Result, Row, RowKey, Workspace};

/// Nothing shows until `commit`. Dropping the writer undoes everything.
pub struct Writer<'w> {
    connection: &'w Connection,
    entries: Entries<'w>,
    roster: Roster,
    /// The keys written so far, while an empty workspace is being filled without its indexes.
    unindexed: Option<NumberSet>,
    /// The last entry that was there before the current export.
    last_old_id: i64,
    /// The older entries that the current export holds too.
    seen: NumberSet,
    /// Older entries whose key and time the current export gives to another patient.
    refiled: Vec<i64>,
    /// Older notes that the current export repeats under another key, and that key.
    repeated_as: FxHashMap<i64, RowKey>,
    /// For a key that several rows of the current export share, the last key that one of them got.
    successors: FxHashMap<(i64, RowKey), RowKey>,
}

impl Workspace {
    /// Others keep reading the workspace as it was until the writer commits.
    pub fn writer(&mut self) -> Result<Writer<'_>> {
        Writer::begin(&self.connection)
    }

    /// For gigabytes. An empty workspace that nobody else has open is filled directly, not through
    /// the log, which would write everything twice. It cannot be opened until the writer is done.
    pub fn bulk_writer(&mut self) -> Result<Writer<'_>> {
        if entries::last_id(&self.connection)? == 0 {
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
        self.last_old_id = entries::last_id(self.connection)?;
        if self.last_old_id > 0 {
            self.build_indexes()?;
        }
        self.roster = Roster::new(export);
        self.seen = NumberSet::default();
        self.successors.clear();
        self.repeated_as.clear();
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
        let (key, old) =
            self.place_of(row.key, patient, new.time, |old| row.key.derived || old.digest != digest)?;
        let (outcome, evidence) = match &old {
            Some(old) if self.is_seen(old.id) => (Outcome::Repeated, None),
            Some(old) => self.compare(old, &new, digest, row.version)?,
            None if self.last_old_id > 0
                && new.kind == Kind::Note as i64
                && let Some(id) = self.entries.same_note(patient, &new, self.last_old_id)? =>
            {
                self.repeated_as.insert(id, key);
                (Outcome::Repeated, Some(Evidence::SharedRow))
            }
            None => (Outcome::Added, None),
        };
        let changes = matches!(outcome, Outcome::Added | Outcome::Updated);
        if self.last_old_id > 0 {
            self.roster.weigh(&row.patient, evidence, changes);
        }
        if changes {
            let id = old.map(|old| self.delete(old.id)).transpose()?;
            self.entries.insert(Label { id, patient, key, digest, version: row.version }, &new)?;
        }
        Ok(outcome)
    }

    /// Takes a row off the record, and says whether it was there. Without a patient, the key must be
    /// only one patient's.
    pub fn retract(&mut self, patient_id: Option<&str>, key: RowKey, version: Option<i64>) -> Result<bool> {
        let patient = match patient_id {
            Some(id) => self.roster.key_of(self.connection, id)?,
            None => self.sole_owner(key)?,
        };
        let Some(patient) = patient else { return Ok(false) };
        let (key, old) = self.place_of(key, patient, None, |_| key.derived)?;
        if let Some(old) = &old {
            self.seen.insert(old.id);
            self.roster.weigh(patient_id.unwrap_or_default(), Some(Evidence::SharedRow), false);
            if old.kind == RETRACTED || is_older(version, old.version) {
                return Ok(false);
            }
            // A note that was entered again word for word lives on as that copy.
            if let Some(copy) = self.repeated_as.remove(&old.id) {
                return self.entries.set_key(old.id, copy).map(|()| false);
            }
            self.delete(old.id)?;
        }
        // An allergy that is asserted again must come back, whatever the order of the exports.
        let digest = old.as_ref().filter(|old| old.kind != Kind::Allergy as i64).map_or(0, |old| old.digest);
        let id = old.map(|old| old.id);
        self.entries.insert(
            Label { id, patient, key, digest, version },
            &Columns { kind: RETRACTED, ..Columns::default() },
        )?;
        Ok(id.is_some())
    }

    /// Takes off the record the rows called `name` that earlier exports gave this key, which must be only one
    /// patient's, and counts them. Rows of the current export stay, and any export may bring the others back.
    pub fn supersede(&mut self, mut key: RowKey, name: &str, is_of_version_1: bool) -> Result<u64> {
        let mut count = 0;
        let last_id = if is_of_version_1 {
            self.connection
                .prepare_cached("SELECT last_entry FROM version_1")?
                .query_row([], |row| row.get(0))?
        } else {
            self.last_old_id
        };
        while self.last_old_id > 0
            && let Some(old) = self.entries.under(key)?.pop()
        {
            let is_stale = old.id <= last_id
                && old.kind != RETRACTED
                && !self.is_seen(old.id)
                && !self.repeated_as.contains_key(&old.id);
            if is_stale && self.entries.resembles(old.id, &Columns { name, ..Columns::default() })? {
                self.entries.delete(old.id)?;
                let label = Label { id: Some(old.id), patient: old.patient, key, digest: 0, version: None };
                self.entries.insert(label, &Columns { kind: RETRACTED, ..Columns::default() })?;
                count += 1;
            }
            key = key.next();
        }
        Ok(count)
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
        self.entries.save_tallies()?;
        self.connection.execute_batch("COMMIT")?;
        Ok(matches)
    }

    fn begin(connection: &'w Connection) -> Result<Writer<'w>> {
        let entries = Entries::new(connection)?;
        connection.execute_batch("PRAGMA cache_size = -65536; PRAGMA threads = 2; BEGIN IMMEDIATE")?;
        let mut writer = Writer {
            connection,
            entries,
            roster: Roster::default(),
            unindexed: None,
            last_old_id: 0,
            seen: NumberSet::default(),
            refiled: Vec::new(),
            repeated_as: FxHashMap::default(),
            successors: FxHashMap::default(),
        };
        writer.last_old_id = entries::last_id(connection)?;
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

    /// The key under which a row belongs, and what is stored there. If this export has used the key
    /// for what `is_another_row`, both rows are kept, this one under the next key.
    fn place_of(
        &mut self,
        first: RowKey,
        patient: i64,
        time: Option<i64>,
        is_another_row: impl Fn(&Old) -> bool,
    ) -> Result<(RowKey, Option<Old>)> {
        let mut key = first;
        loop {
            let is_new =
                self.unindexed.as_mut().filter(|keys| !keys.is_full()).map(|keys| keys.insert(key.number));
            match is_new {
                Some(true) => return Ok((key, None)),
                Some(false) if key.derived => {}
                _ => match self.stored(key, patient, time)? {
                    Some(old) if self.is_seen(old.id) && is_another_row(&old) => {}
                    old => return Ok((key, old)),
                },
            }
            let successor = self.successors.entry((patient, first)).or_insert(first);
            *successor = successor.next();
            key = *successor;
        }
    }

    fn stored(&mut self, key: RowKey, patient: i64, time: Option<i64>) -> Result<Option<Old>> {
        self.build_indexes()?;
        let mut olds = self.entries.under(key)?;
        if let Some(own) = olds.iter().position(|old| old.patient == patient) {
            return Ok(Some(olds.swap_remove(own)));
        }
        self.refiled.extend(olds.iter().filter(|old| time.is_some() && old.time == time).map(|old| old.id));
        Ok(None)
    }

    fn sole_owner(&mut self, key: RowKey) -> Result<Option<i64>> {
        if self.unindexed.as_ref().is_some_and(|keys| !keys.contains(key.number)) {
            return Ok(None);
        }
        self.build_indexes()?;
        let olds = self.entries.under(key)?;
        Ok(olds.first().filter(|_| olds.len() == 1).map(|old| old.patient))
    }

    fn compare(
        &mut self,
        old: &Old,
        new: &Columns,
        digest: i64,
        version: Option<i64>,
    ) -> Result<(Outcome, Option<Evidence>)> {
        self.seen.insert(old.id);
        let (same, newer) = (old.digest == digest, is_older(old.version, version));
        let outcome = match (same, old.kind) {
            _ if is_older(version, old.version) => Outcome::Outdated,
            (true, RETRACTED) if !newer => Outcome::Outdated,
            (false, _) | (true, RETRACTED) => Outcome::Updated,
            (true, _) => Outcome::Unchanged,
        };
        if outcome == Outcome::Unchanged && newer {
            self.entries.set_version(old.id, version)?;
        }
        let evidence = match (same || old.time == new.time, same || self.entries.resembles(old.id, new)?) {
            (true, true) => Some(Evidence::SharedRow),
            (false, false) if old.kind != RETRACTED => Some(Evidence::ReusedRowId),
            _ => None,
        };
        Ok((outcome, evidence))
    }

    fn is_seen(&self, id: i64) -> bool {
        id > self.last_old_id || self.seen.contains(id)
    }

    fn delete(&mut self, id: i64) -> Result<i64> {
        // SQLite reuses the last ids, and a new row that gets one must count as this export's.
        self.seen.insert(id);
        self.entries.delete(id).map(|()| id)
    }

    /// A row that was filed under the wrong patient, and now is under another, leaves the first.
    fn finish_export(&mut self) -> Result<Matches> {
        let matches = self.roster.finish()?;
        let cohorts = self.roster.cohorts();
        for id in std::mem::take(&mut self.refiled) {
            if !self.is_seen(id)
                && self.entries.cohort_of(id)?.is_some_and(|cohort| cohorts.contains(&cohort))
            {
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
