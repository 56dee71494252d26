//! Records that may be one person's, although their source has not merged them.

use std::collections::{BTreeSet, HashMap, HashSet};

use notewright_chart::{MOST_COPIES, Patient, marks_of_identity, plain_number};

use crate::columns::{PATIENT_COLUMNS, read_patient};
use crate::database::BARE_NUMBER;
use crate::forgotten::Forgotten;
use crate::sql::{Connection, Row, params};
use crate::{PatientKey, Result, Workspace};

const SURVIVING_ID: &str = "coalesce((SELECT id FROM patients WHERE key = record.merged_into), id)";

impl Workspace {
    /// The ids of the other records with this patient's record number, or name and date of birth.
    pub fn probable_duplicates(&self, patient: PatientKey) -> Result<Vec<String>> {
        let _snapshot = self.connection.snapshot()?;
        let own = self.demographics(patient)?.id;
        let pairs = pairs_with(&self.connection, [patient.0])?;
        let with_own = pairs.into_iter().filter(|pair| pair.contains(&own));
        Ok(with_own.flatten().filter(|id| *id != own).collect())
    }

    /// The same for a patient who is deleted, as far as the hashes that are kept can tell. It scans the patients.
    pub fn probable_duplicates_of_forgotten(&self, id: &str) -> Result<Vec<String>> {
        let Some(forgotten) = Forgotten::open(&self.connection)? else { return Ok(Vec::new()) };
        let Some(person) = forgotten.find_id(id)? else { return Ok(Vec::new()) };
        self.ids_where(|patient| Ok(forgotten.find(patient)? == Some(person)))
    }

    /// Whatever its punctuation. It scans the patients.
    pub fn ids_with_record_number(&self, number: &str) -> Result<Vec<String>> {
        let Some(wanted) = plain_number(number) else { return Ok(Vec::new()) };
        self.ids_where(|it| Ok(it.record_number.as_deref().and_then(plain_number).as_ref() == Some(&wanted)))
    }

    fn ids_where(&self, holds: impl Fn(&Patient) -> Result<bool>) -> Result<Vec<String>> {
        let query = format!("SELECT {PATIENT_COLUMNS}, {SURVIVING_ID} FROM patients AS record");
        let mut ids = BTreeSet::new();
        for (patient, id) in self.connection.all(&query, &[], patient_and_text)? {
            ids.extend(holds(&patient)?.then_some(id));
        }
        Ok(ids.into_iter().collect())
    }
}

/// The pairs of ids that share a mark of these patients. Each birth date and number is looked up once, in an index.
pub(crate) fn pairs_with(
    connection: &Connection,
    keys: impl IntoIterator<Item = i64>,
) -> Result<BTreeSet<[String; 2]>> {
    let own = format!(
        "SELECT {PATIENT_COLUMNS}, {BARE_NUMBER} FROM patients
         WHERE (key = ?1 OR merged_into = ?1) AND (name IS NOT NULL OR record_number IS NOT NULL)"
    );
    let mut holders = HashMap::<u64, BTreeSet<String>>::new();
    let (mut births, mut numbers) = (HashSet::new(), HashSet::new());
    for key in keys {
        for (patient, number) in connection.all(&own, params![key], patient_and_text)? {
            holders.extend(marks_of_identity(&patient).into_iter().map(|mark| (mark, BTreeSet::new())));
            births.extend(patient.birth.filter(|it| it.day.is_some()).map(|it| it.to_string()));
            numbers.extend(patient.record_number.as_deref().and_then(plain_number).map(|_| number));
        }
    }
    for (indexed, values) in [("birth", births), (BARE_NUMBER, numbers)] {
        let alike =
            format!("SELECT {PATIENT_COLUMNS}, {SURVIVING_ID} FROM patients AS record WHERE {indexed} = ?");
        for value in values {
            for (patient, id) in connection.all(&alike, params![value], patient_and_text)? {
                for mark in marks_of_identity(&patient) {
                    holders.entry(mark).and_modify(|ids| ids.extend([id.clone()]));
                }
            }
        }
    }
    let mut pairs = BTreeSet::new();
    // What very many records share is a placeholder, such as "John Doe, 1900-01-01".
    for ids in holders.values().filter(|ids| ids.len() <= MOST_COPIES) {
        for (place, one) in ids.iter().enumerate() {
            pairs.extend(ids.iter().skip(place + 1).map(|other| [one.clone(), other.clone()]));
        }
    }
    Ok(pairs)
}

fn patient_and_text(row: &Row) -> Result<(Patient, String)> {
    Ok((read_patient(row)?, row.get::<Option<_>>(7)?.unwrap_or_default()))
}
