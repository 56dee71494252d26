//! Notes typed in the editor.

use jiff::Timestamp;
use notewright_chart::Patient;
use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};

use crate::columns::read_patient;
use crate::{PatientKey, Result, Workspace};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Draft {
    pub patient: PatientKey,
    pub note_type: String,
    pub text: String,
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
}

/// Someone else has changed or deleted the draft since that revision. Nothing was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DraftConflict;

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
            Some(stored) if stored.patient != draft.patient => return Ok(Err(DraftConflict)),
            Some(stored) if stored.text == draft.text && stored.note_type == draft.note_type => {
                return Ok(Ok(stored.revision));
            }
            Some(stored) if stored.revision == draft.revision => stored.revision + 1,
            _ => return Ok(Err(DraftConflict)),
        };
        let saved = Timestamp::now().as_millisecond();
        transaction.execute(
            "INSERT OR REPLACE INTO drafts VALUES (?, ?, ?, ?, ?, ?)",
            params![id, draft.patient.0, revision, saved, draft.note_type, draft.text],
        )?;
        transaction.commit()?;
        Ok(Ok(revision))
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
                    drafts.id, note_type, substr(text, 1, 120), saved
             FROM {DRAFTS_AND_PATIENTS} WHERE {filter} ORDER BY saved DESC, drafts.rowid DESC LIMIT ?2"
        ))?;
        let summaries = statement.query_map(params![patient.map(|key| key.0), most], |row| {
            Ok(DraftSummary {
                patient: read_patient(row)?,
                id: row.get(6)?,
                note_type: row.get(7)?,
                excerpt: row.get(8)?,
                saved: Timestamp::from_millisecond(row.get(9)?).unwrap_or_default(),
            })
        })?;
        Ok(summaries.collect::<Result<_, _>>()?)
    }

    /// Deletes a draft that is still at `revision`. One that is gone already is no conflict.
    pub fn delete_draft(&mut self, id: &str, revision: u32) -> Result<Result<(), DraftConflict>> {
        self.connection.execute("DELETE FROM drafts WHERE id = ? AND revision = ?", params![id, revision])?;
        Ok(if read(&self.connection, id)?.is_some() { Err(DraftConflict) } else { Ok(()) })
    }
}

fn read(connection: &Connection, id: &str) -> Result<Option<Draft>> {
    let query =
        format!("SELECT p.key, note_type, text, revision FROM {DRAFTS_AND_PATIENTS} WHERE drafts.id = ?");
    let draft = connection.prepare_cached(&query)?.query_row([id], |row| {
        Ok(Draft {
            patient: PatientKey(row.get(0)?),
            note_type: row.get(1)?,
            text: row.get(2)?,
            revision: row.get(3)?,
        })
    });
    Ok(draft.optional()?)
}
