//! Notes typed in the editor.

use jiff::civil::DateTime;
use jiff::{SignedDuration, Timestamp};
use notewright_chart::{Entry, Fact, Note, Patient};
use rusqlite::{Connection, OptionalExtension, Transaction, TransactionBehavior, params};

use crate::columns::{Columns, from_seconds, read_patient};
use crate::entries::{Entries, Label};
use crate::{PatientKey, Result, RowKey, Workspace};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Draft {
    pub patient: PatientKey,
    pub note_type: String,
    pub text: String,
    /// The editor's marks on the text, as a JSON list.
    pub marks: String,
    /// On the hospital's clock. Only `sign_draft` sets it.
    pub signed: Option<DateTime>,
    /// Counts the saves. A draft on its way in carries the revision that it was edited from: 0 if new.
    pub revision: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct DraftSummary {
    pub id: String,
    pub patient: Patient,
    pub note_type: String,
    /// The text's first 120 characters.
    pub excerpt: String,
    pub saved: Timestamp,
    pub is_signed: bool,
}

/// Why nothing was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DraftConflict {
    /// Someone else has changed or deleted the draft since that revision.
    Changed,
    Signed,
}

/// A draft follows its patient when two records are merged.
const DRAFTS_AND_PATIENTS: &str = "drafts JOIN patients first ON first.key = drafts.patient
     JOIN patients p ON p.key = coalesce(first.merged_into, first.key)";

impl Workspace {
    /// Returns the new revision, once it is on the disk. Repeating a save, as a caller must when the
    /// answer was lost, is no conflict.
    pub fn save_draft(&mut self, id: &str, draft: &Draft) -> Result<Result<u32, DraftConflict>> {
        self.connection.pragma_update(None, "synchronous", "FULL")?;
        let transaction = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let revision = match read(&transaction, id)? {
            None if draft.revision == 0 => 1,
            Some(stored) if stored.patient != draft.patient => return Ok(Err(DraftConflict::Changed)),
            Some(stored) if stored.signed.is_some() => return Ok(Err(DraftConflict::Signed)),
            Some(stored) if stored == (Draft { revision: stored.revision, ..draft.clone() }) => {
                return Ok(Ok(stored.revision));
            }
            Some(stored) if stored.revision == draft.revision => stored.revision + 1,
            _ => return Ok(Err(DraftConflict::Changed)),
        };
        let saved = Timestamp::now().as_millisecond();
        transaction.execute(
            "INSERT OR REPLACE INTO drafts VALUES (?, ?, ?, ?, ?, ?, ?, NULL)",
            params![id, draft.patient.0, revision, saved, draft.note_type, draft.text, draft.marks],
        )?;
        transaction.commit()?;
        Ok(Ok(revision))
    }

    /// Makes a draft that is still at `revision` read-only, and adds it to its patient's record.
    /// Returns the time of signing. Signing again changes nothing.
    pub fn sign_draft(&mut self, id: &str, revision: u32) -> Result<Result<DateTime, DraftConflict>> {
        self.connection.pragma_update(None, "synchronous", "FULL")?;
        let transaction = Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)?;
        let Some(draft) = read(&transaction, id)?.filter(|draft| draft.revision == revision) else {
            return Ok(Err(DraftConflict::Changed));
        };
        if let Some(signed) = draft.signed {
            return Ok(Ok(signed));
        }
        // A de-identified record may lie in the future. The note must follow what its author saw.
        let (seen, now) = (self.default_time(draft.patient)?, self.now()?);
        let time = if seen > now { seen.saturating_add(SignedDuration::from_secs(1)) } else { now };
        let note = Note { note_type: draft.note_type, text: draft.text, time: None };
        let entry = Entry::at(time, Fact::Note(note));
        let columns = Columns::of(&entry);
        let (patient, key) = (draft.patient.0, RowKey::of("signed in the editor", id));
        let mut entries = Entries::new(&self.connection)?;
        entries
            .insert(Label { id: None, patient, key, digest: columns.digest(), version: None }, &columns)?;
        entries.save_tallies()?;
        let update = "UPDATE drafts SET signed = ?, marks = '[]' WHERE id = ?";
        transaction.execute(update, params![columns.known, id])?;
        transaction.commit()?;
        Ok(Ok(from_seconds(columns.known)))
    }

    /// A draft, with its patient's id in the export.
    pub fn draft(&self, id: &str) -> Result<Option<(Draft, String)>> {
        let Some(draft) = read(&self.connection, id)? else { return Ok(None) };
        let query = "SELECT id FROM patients WHERE key = ?";
        let patient = self.connection.query_row(query, [draft.patient.0], |row| row.get(0)).optional()?;
        Ok(patient.map(|patient| (draft, patient)))
    }

    /// One patient's drafts or everyone's, the last saved first.
    pub fn drafts(&self, patient: Option<PatientKey>, most: u32) -> Result<Vec<DraftSummary>> {
        let filter = match patient {
            Some(_) => "drafts.patient IN (SELECT key FROM patients WHERE key = ?1 OR merged_into = ?1)",
            None => "?1 IS NULL",
        };
        let mut statement = self.connection.prepare_cached(&format!(
            "SELECT p.id, p.name, p.sex, p.birth, p.death, p.record_number,
                    drafts.id, note_type, substr(text, 1, 120), saved, signed IS NOT NULL
             FROM {DRAFTS_AND_PATIENTS} WHERE {filter} ORDER BY saved DESC, drafts.rowid DESC LIMIT ?2"
        ))?;
        let summaries = statement.query_map(params![patient.map(|key| key.0), most], |row| {
            Ok(DraftSummary {
                patient: read_patient(row)?,
                id: row.get(6)?,
                note_type: row.get(7)?,
                excerpt: row.get(8)?,
                saved: Timestamp::from_millisecond(row.get(9)?).unwrap_or_default(),
                is_signed: row.get(10)?,
            })
        })?;
        Ok(summaries.collect::<Result<_, _>>()?)
    }

    /// Deletes an unsigned draft that is still at `revision`. One that is gone already is no conflict.
    pub fn delete_draft(&mut self, id: &str, revision: u32) -> Result<Result<(), DraftConflict>> {
        let delete = "DELETE FROM drafts WHERE id = ? AND revision = ? AND signed IS NULL";
        self.connection.execute(delete, params![id, revision])?;
        Ok(match read(&self.connection, id)? {
            None => Ok(()),
            Some(Draft { signed: None, .. }) => Err(DraftConflict::Changed),
            Some(_) => Err(DraftConflict::Signed),
        })
    }
}

fn read(connection: &Connection, id: &str) -> Result<Option<Draft>> {
    let query = format!(
        "SELECT p.key, note_type, text, revision, marks, signed FROM {DRAFTS_AND_PATIENTS} WHERE drafts.id = ?"
    );
    let draft = connection.prepare_cached(&query)?.query_row([id], |row| {
        Ok(Draft {
            patient: PatientKey(row.get(0)?),
            note_type: row.get(1)?,
            text: row.get(2)?,
            revision: row.get(3)?,
            marks: row.get(4)?,
            signed: row.get::<_, Option<i64>>(5)?.map(from_seconds),
        })
    });
    Ok(draft.optional()?)
}
