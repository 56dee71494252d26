//! How a note that was signed in the editor joins the workspace's chart.

use std::collections::HashMap;
use std::time::Duration;

use jiff::civil::DateTime;
use notewright_chart::{Entry, Fact, Kind, Note};

use crate::columns::{Columns, ENTRY_COLUMNS, from_seconds, read_entry, to_seconds};
use crate::entries::{Entries, Label};
use crate::sql::{Lock, Row, params};
use crate::timeline::{self, Timeline};
use crate::{Held, News, PatientKey, Result, RowKey, SignedNote, Subject, Workspace};

impl Workspace {
    /// Now, but never before the end of the record: a note follows all that its author could see. In a
    /// date-shifted record, time stands still at that end.
    pub fn signing_time(&self, patient: PatientKey) -> Result<DateTime> {
        let timeline = Timeline::of(&self.connection, patient.0)?;
        let now = timeline::believed(&self.connection, self.now()?)?;
        Ok(timeline.shifted_end().unwrap_or(timeline.end.map_or(now, |end| from_seconds(end).max(now))))
    }

    /// The patient under each id that was merged into theirs.
    pub fn subjects_of(&self, patient: PatientKey) -> Result<Vec<Subject>> {
        let query = "SELECT id FROM patients WHERE key = ?1 OR merged_into = ?1 ORDER BY key <> ?1, key";
        self.connection.all(query, params![patient.0], |row| row.get::<String>(0).map(Subject::stored))
    }

    /// Adds the note to its patient's record, unless it is there. False if the patient is not.
    pub fn file(&mut self, note: &SignedNote) -> Result<bool> {
        let _filing = self.lock_filing()?;
        // An import takes too long to wait for, and the note keeps its place in the queue.
        let transaction = self.connection.writing_within(Lock::Whole, Duration::from_millis(100))?;
        let Some(patient) = self.patient(&note.content.subject.patient)? else { return Ok(false) };
        let (mut entries, key) = (Entries::new(&self.connection)?, key_of_signed(&note.delivery.identifier));
        if entries.under(key)?.is_empty() {
            let time = self.filing_time(patient.key, note.signed.0, self.wall_clock(note.signed.1)?)?;
            let entry = Entry::at(time, note.entry().fact);
            let columns = Columns::of(&entry);
            let label =
                Label { id: None, patient: patient.key.0, key, digest: columns.digest(), version: None };
            let id = entries.insert(label, &columns)?;
            transaction.execute("INSERT INTO signed_notes VALUES (?, ?)", params![id, patient.key.0])?;
            entries.save_tallies()?;
            // A note may be open under a key that has since been merged.
            let keys = "SELECT key FROM patients WHERE key = ?1 OR merged_into = ?1";
            for key in transaction.all(keys, params![patient.key.0], Row::first)? {
                News::Patient(key).tell(&transaction)?;
            }
        }
        transaction.commit()?;
        Ok(true)
    }

    /// When a note was `signed`, unless the chart has not come so far. `clock` is what the computer showed then.
    pub(crate) fn filing_time(
        &self,
        patient: PatientKey,
        signed: DateTime,
        clock: DateTime,
    ) -> Result<DateTime> {
        let latest = self.signing_time(patient)?;
        Ok(match Timeline::of(&self.connection, patient.0)?.shifted_end() {
            _ if signed <= latest => signed,
            Some(end) => end,
            None => clock.min(latest),
        })
    }

    /// The signed notes from after the patient's present, as after a death or under a wrong clock. A chart that
    /// stopped short of them would never show them.
    pub(crate) fn notes_signed_ahead(&self, patient: PatientKey, at: DateTime) -> Result<Vec<Entry>> {
        let query = format!(
            "SELECT {ENTRY_COLUMNS}, id FROM signed_notes CROSS JOIN entries
             WHERE id = entry AND signed_notes.patient = ? AND known > ? ORDER BY id"
        );
        let read = |row: &Row| Ok((read_entry(Kind::Note, row)?, row.get::<i64>("id")?));
        let later = self.connection.all(&query, params![patient.0, to_seconds(at)], read)?;
        if later.is_empty() {
            return Ok(Vec::new());
        }
        let (present, clock) = (self.present(patient)?, self.signing_time(patient)?);
        let mut notes = Vec::new();
        for (note, id) in later.into_iter().filter(|(note, _)| note.known > present) {
            notes.push(if note.known <= clock {
                Entry { known: present, ..note }
            } else {
                Entry::at(self.last_time_before(patient, id, present)?, note.fact)
            });
        }
        Ok(notes)
    }

    /// Notes that are signed in a date-shifted record share one time.
    pub(crate) fn put_in_order_of_signing(&self, patient: PatientKey, notes: &mut [Note]) -> Result<()> {
        let query = "SELECT max(entry) FROM signed_notes CROSS JOIN entries
                     WHERE id = entry AND signed_notes.patient = ? AND value = ?";
        for tied in notes.chunk_by_mut(|one, next| one.time == next.time).filter(|tied| tied.len() > 1) {
            let mut places = HashMap::new();
            for note in &*tied {
                let id: Option<i64> =
                    self.connection.one(query, params![patient.0, note.text], Row::first)?;
                places.extend(id.map(|id| (note.text.clone(), id)));
            }
            tied.sort_by_key(|note| places.get(&note.text).copied());
        }
        Ok(())
    }

    /// The newest of what was stored before an entry, which is all that is known of when that was written.
    fn last_time_before(&self, patient: PatientKey, id: i64, present: DateTime) -> Result<DateTime> {
        let query =
            "SELECT max(known) FROM entries WHERE patient = ? AND id < ? AND known <= ? AND time IS NOT NULL";
        let newest: Option<i64> =
            self.connection.one(query, params![patient.0, id, to_seconds(present)], Row::first)?;
        Ok(newest.or(timeline::last_import(&self.connection)?).map_or(present, from_seconds).min(present))
    }

    /// A backup holds it while it begins to read SQLite's files. PostgreSQL has one snapshot for all tables.
    pub(crate) fn lock_filing(&self) -> Result<Option<Held>> {
        (!self.location().is_shared()).then(|| self.location().hold("filing")).transpose()
    }
}

pub(crate) fn key_of_signed(identifier: &str) -> RowKey {
    RowKey::of("signed in the editor", identifier)
}

impl SignedNote {
    pub fn entry(&self) -> Entry {
        let note = Note {
            note_type: self.content.note_type.clone(),
            text: self.content.text.clone(),
            time: None,
            author: Some(self.content.author.name.clone()).filter(|name| !name.is_empty()),
            is_addendum: self.content.amends.is_some(),
        };
        Entry::at(self.signed.0, Fact::Note(note))
    }
}
