//! Erasing a patient. One transaction deletes the record and notes what remains to be done in other files.

use crate::database::RECORDS;
use crate::sql::{Lock, Row, params};
use crate::tallies::Tallies;
use crate::workspace::{set, setting, unset};
use crate::{Error, News, PatientKey, Result, Subject, Workspace};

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
        let transaction = self.connection.writing(Lock::Whole)?;
        let Some(patient) = self.patient(id)?.map(|stored| stored.key) else { return Ok(None) };
        let subjects = self.subjects_of(patient)?;
        crate::forgotten::remember(&transaction, patient)?;
        let mut tallies = Tallies::default();
        let delete = "DELETE FROM entries WHERE patient = ? RETURNING kind, name";
        for (kind, name) in transaction.all(delete, params![patient.0], Row::tuple::<(i64, String)>)? {
            tallies.add(kind, &name, -1);
        }
        tallies.save(&transaction)?;
        transaction.execute("DELETE FROM patients WHERE key = ?", params![patient.0])?;
        set(&transaction, "needs_scrubbing", "")?;
        let ids: Vec<_> = subjects.iter().map(|subject| &subject.patient).collect();
        let note = serde_json::json!([operator, ids]).to_string();
        set(&transaction, "forgetting", &note)?;
        set(&transaction, "forgettings", &(self.forgettings()? + 1).to_string())?;
        News::Records.tell(&transaction)?;
        before_deleting()?;
        transaction.commit()?;
        Ok(Some(Forgetting { operator: operator.to_owned(), subjects }))
    }

    /// How many there have been.
    pub fn forgettings(&self) -> Result<u64> {
        Ok(setting(&self.connection, "forgettings")?.and_then(|it| it.parse().ok()).unwrap_or(0))
    }

    pub fn unfinished_forgetting(&self) -> Result<Option<Forgetting>> {
        let Some(note) = setting(&self.connection, "forgetting")? else { return Ok(None) };
        let (operator, ids): (String, Vec<String>) = serde_json::from_str(&note)
            .map_err(|_| Error::damaged(&RECORDS.path(self.location()), "is damaged"))?;
        Ok(Some(Forgetting { operator, subjects: ids.into_iter().map(Subject::stored).collect() }))
    }

    /// Erases the patient's notes, and the imports' reports, whose file names may point to the patient.
    pub fn finish_forgetting(&self, forgetting: &Forgetting) -> Result<()> {
        self.notebook()?.forget(&forgetting.subjects)?;
        self.remove_reports()?;
        unset(&self.connection, "forgetting")
    }

    /// Whether the records' file may hold traces of a deleted patient.
    pub fn needs_scrubbing(&self) -> Result<bool> {
        Ok(setting(&self.connection, "needs_scrubbing")?.is_some())
    }

    pub fn scrub(&self) -> Result<()> {
        self.connection.scrub()?;
        unset(&self.connection, "needs_scrubbing")
    }
}
