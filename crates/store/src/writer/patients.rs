//! Who joins the workspace, and who stays out.

use notewright_chart::{NamedPatient, Patient, PatientRow};

use super::Writer;
use crate::identity::find;
use crate::sql::params;
use crate::{Outcome, Result};

impl Writer<'_> {
    /// Patients come before their rows.
    pub fn put_patient(&mut self, patient: &Patient) -> Result<Outcome> {
        self.put_patient_row(&PatientRow { patient: patient.clone(), ..PatientRow::default() })
    }

    pub fn put_patient_row(&mut self, row: &PatientRow) -> Result<Outcome> {
        if self.leaves_out(&row.patient)? {
            return Ok(Outcome::Forgotten);
        }
        let Patient { id, record_number, .. } = &row.patient;
        self.connection.check_index_entry(&[id, record_number.as_deref().unwrap_or_default()])?;
        self.roster.put(self.connection, row)
    }

    /// Files one patient's rows, past and future, under another, as the source system did. A new record that is
    /// thereby shown to be a forgotten person's is taken back, which it says.
    pub fn merge_patient(&mut self, replaced: &str, survivor: &str) -> Result<bool> {
        for (one, other) in [(replaced, survivor), (survivor, replaced)] {
            if self.is_forgotten(one)? {
                let (Some(forgotten), Some(&person)) = (&self.forgotten, self.left_out.get(one)) else {
                    continue;
                };
                let Some(patient) = self.roster.take_back(self.connection, other)? else { return Ok(false) };
                forgotten.add(person, &patient)?;
                self.left_out.insert(patient.id, person);
                return Ok(true);
            }
        }
        let from = self.roster.key_of(self.connection, replaced)?;
        let to = self.roster.key_of(self.connection, survivor)?;
        let Some((from, to)) = from.zip(to).filter(|(from, to)| from != to) else { return Ok(false) };
        self.replaced.save(self.connection, &self.entries)?;
        for update in [
            "UPDATE entries SET patient = ?2 WHERE patient = ?1",
            "UPDATE signed_notes SET patient = ?2 WHERE patient = ?1",
            "UPDATE replaced_rows SET patient = ?2 WHERE patient = ?1
             AND (source_key, digest) NOT IN (SELECT source_key, digest FROM replaced_rows WHERE patient = ?2)",
            "UPDATE patients SET merged_into = ?2 WHERE key = ?1 OR merged_into = ?1",
        ] {
            self.connection.execute(update, params![from, to])?;
        }
        self.roster.redirect(from, to);
        Ok(false)
    }

    /// Whether a document that an export files under `id` is about somebody else. `prefix` starts the export's ids.
    pub fn is_about_another(&self, id: &str, named: &NamedPatient, prefix: &str) -> Result<bool> {
        let own = find(self.connection, id)?;
        let unlisted = Patient { id: id.to_owned(), ..Patient::default() };
        if let Some(is_same) = named.is(own.as_ref().map_or(&unlisted, |own| &own.patient)) {
            return Ok(!is_same);
        }
        for id in &named.ids {
            let other = find(self.connection, &format!("{prefix}{id}"))?;
            if other.is_some_and(|other| own.as_ref().is_none_or(|own| own.survivor != other.survivor)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Lets in again, under all their ids, the forgotten patient whom this id or record number means.
    pub fn readmit(&mut self, id: &str) -> Result<()> {
        let mut was_forgotten = false;
        while let Some(forgotten) = &self.forgotten
            && let Some(person) = forgotten.find_id(id)?
        {
            forgotten.readmit(person)?;
            was_forgotten = true;
        }
        *self.readmitted.entry(id.to_owned()).or_default() |= was_forgotten;
        Ok(())
    }

    /// How many of the ids given to `readmit` were those of forgotten patients, and how many were not.
    pub fn readmissions(&self) -> (u64, u64) {
        let count = |wanted| self.readmitted.values().filter(|it| **it == wanted).count() as u64;
        (count(true), count(false))
    }

    pub fn has_forgotten_anyone(&self) -> bool {
        self.forgotten.is_some()
    }

    /// Whether the word is an id or a record number of a forgotten patient.
    pub fn names_the_forgotten(&self, word: &str) -> Result<bool> {
        Ok(self.forgotten.as_ref().map(|it| it.find_id(word)).transpose()?.flatten().is_some())
    }

    pub(super) fn is_forgotten(&mut self, id: &str) -> Result<bool> {
        if self.forgotten.is_none() || self.roster.has(id) {
            return Ok(false);
        }
        self.leaves_out(&Patient { id: id.to_owned(), ..Patient::default() })
    }

    /// A patient who is stored is never taken for a forgotten one.
    fn leaves_out(&mut self, patient: &Patient) -> Result<bool> {
        let Some(forgotten) = &self.forgotten else { return Ok(false) };
        if self.left_out.contains_key(&patient.id) {
            return Ok(true);
        }
        if find(self.connection, &patient.id)?.is_some() {
            return Ok(false);
        }
        let Some(person) = forgotten.find(patient)? else { return Ok(false) };
        if let Some(was_forgotten) = self.readmitted.get_mut(&patient.id) {
            *was_forgotten = true;
            return forgotten.readmit(person).map(|()| false);
        }
        // A later export may have only rows under this id.
        forgotten.add(person, patient)?;
        self.left_out.insert(patient.id.clone(), person);
        Ok(true)
    }
}
