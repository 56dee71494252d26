//! How a note that was signed in the editor joins the workspace's chart.

use std::fs::File;
use std::time::Duration;

use jiff::SignedDuration;
use jiff::civil::DateTime;
use notewright_chart::{Entry, Fact, Note};
use rusqlite::{Transaction, TransactionBehavior};

use crate::columns::Columns;
use crate::entries::{Entries, Label};
use crate::private_files::lock;
use crate::{PatientKey, Result, RowKey, SignedNote, Subject, Workspace};

impl Workspace {
    /// A de-identified record may lie in the future, and a note must follow all that its author could see.
    pub fn signing_time(&self, patient: PatientKey) -> Result<DateTime> {
        let (seen, now) = (self.present(patient)?, self.now()?);
        Ok(if seen > now { seen.saturating_add(SignedDuration::from_secs(1)) } else { now })
    }

    /// The patient under each id that was merged into theirs.
    pub fn subjects_of(&self, patient: PatientKey) -> Result<Vec<Subject>> {
        let mut statement =
            self.connection.prepare_cached("SELECT id FROM patients WHERE key = ?1 OR merged_into = ?1")?;
        let ids = statement.query_map([patient.0], |row| row.get::<_, String>(0).map(Subject::stored))?;
        Ok(ids.collect::<Result<_, _>>()?)
    }

    /// Adds the note to its patient's record, unless it is there. False if the patient is not.
    pub fn file(&mut self, note: &SignedNote) -> Result<bool> {
        let _filing = self.lock_filing()?;
        // An import takes too long to wait for, and the note keeps its place in the queue.
        self.connection.busy_timeout(Duration::from_millis(100))?;
        let transaction = Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)?;
        let Some(patient) = self.patient(&note.content.subject.patient)? else { return Ok(false) };
        let (mut entries, key) =
            (Entries::new(&self.connection)?, RowKey::of("signed in the editor", &note.delivery.identifier));
        if entries.under(key)?.is_empty() {
            let entry = note.entry();
            let columns = Columns::of(&entry);
            let label =
                Label { id: None, patient: patient.key.0, key, digest: columns.digest(), version: None };
            entries.insert(label, &columns)?;
            entries.save_tallies()?;
        }
        transaction.commit()?;
        Ok(true)
    }

    pub(crate) fn lock_filing(&self) -> Result<File> {
        lock(&self.folder().join("filing.lock"))
    }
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
