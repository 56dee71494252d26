//! Erasing a patient. One transaction deletes the record and notes what remains to be done in other files.

use rusqlite::{OptionalExtension, Transaction, TransactionBehavior};

use crate::database::RECORDS;
pub(crate) use crate::database::scrub;
use crate::tallies::Tallies;
use crate::{Error, PatientKey, Result, Subject, Workspace};

/// A patient whose record is deleted, and who may still be in the other files.
pub struct Forgetting {
    /// Who asked for it.
    pub operator: String,
    pub subjects: Vec<Subject>,
}

impl Workspace {
    /// The steps below in one, where nothing has been learned or trained.
    pub fn forget(&mut self, patient: PatientKey) -> Result<()> {
        if let Some(forgetting) = self.begin_forgetting(&self.demographics(patient)?.id, "", || Ok(()))? {
            self.finish_forgetting(&forgetting)?;
        }
        self.scrub()
    }

    /// Deletes the record, if there is one. `before_deleting` is called once no import can get in the way.
    /// An earlier forgetting must have been finished.
    pub fn begin_forgetting(
        &self,
        id: &str,
        operator: &str,
        before_deleting: impl FnOnce() -> Result<()>,
    ) -> Result<Option<Forgetting>> {
        let transaction = Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)?;
        let Some(patient) = self.patient(id)?.map(|stored| stored.key) else { return Ok(None) };
        let subjects = self.subjects_of(patient)?;
        crate::forgotten::remember(&transaction, patient)?;
        let mut tallies = Tallies::default();
        {
            let mut statement = transaction.prepare("SELECT kind, name FROM entries WHERE patient = ?")?;
            let mut rows = statement.query([patient.0])?;
            while let Some(row) = rows.next()? {
                let (kind, name): (i64, String) = (row.get(0)?, row.get(1)?);
                tallies.add(kind, &name, -1);
            }
        }
        tallies.save(&transaction)?;
        transaction.execute("DELETE FROM entries WHERE patient = ?", [patient.0])?;
        transaction.execute("DELETE FROM patients WHERE key = ?", [patient.0])?;
        transaction.execute("INSERT OR IGNORE INTO settings VALUES ('needs_scrubbing', '')", [])?;
        let ids: Vec<_> = subjects.iter().map(|subject| &subject.patient).collect();
        let note = serde_json::json!([operator, ids]).to_string();
        transaction.execute("INSERT INTO settings VALUES ('forgetting', ?)", [note])?;
        before_deleting()?;
        transaction.commit()?;
        Ok(Some(Forgetting { operator: operator.to_owned(), subjects }))
    }

    pub fn unfinished_forgetting(&self) -> Result<Option<Forgetting>> {
        let mut statement =
            self.connection.prepare_cached("SELECT value FROM settings WHERE name = 'forgetting'")?;
        let Some(note) = statement.query_row([], |row| row.get::<_, String>(0)).optional()? else {
            return Ok(None);
        };
        let (operator, ids): (String, Vec<String>) = serde_json::from_str(&note)
            .map_err(|_| Error::damaged(&RECORDS.path(self.location()), "is damaged"))?;
        Ok(Some(Forgetting { operator, subjects: ids.into_iter().map(Subject::stored).collect() }))
    }

    /// Erases the patient's notes, and the imports' reports, whose file names may point to the patient.
    pub fn finish_forgetting(&self, forgetting: &Forgetting) -> Result<()> {
        self.notebook()?.forget(&forgetting.subjects)?;
        self.remove_reports()?;
        self.connection.execute("DELETE FROM settings WHERE name = 'forgetting'", [])?;
        Ok(())
    }

    /// Whether the records' file may hold traces of a deleted patient.
    pub fn needs_scrubbing(&self) -> Result<bool> {
        Ok(self.connection.prepare("SELECT 1 FROM settings WHERE name = 'needs_scrubbing'")?.exists([])?)
    }

    pub fn scrub(&self) -> Result<()> {
        scrub(&self.connection)?;
        self.connection.execute("DELETE FROM settings WHERE name = 'needs_scrubbing'", [])?;
        Ok(())
    }
}
