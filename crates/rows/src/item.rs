//! What a reader makes of a source row.

use std::borrow::Cow;

use notewright_chart::{Entry, NamedPatient, Patient, PatientRow, Row, RowKey};

/// Why a row was left out. Never holds anything of a patient.
pub type Reason = Cow<'static, str>;

pub const UNDATED_NOTES: &str = "Some notes have no date. Charts show them from the time of this import.";

pub const NO_PATIENT_ID: &str = "no patient id";
pub const NO_TIME: &str = "no date";
pub const NO_TEXT: &str = "note without text";
pub const ANOTHER_PATIENTS: &str = "a note whose CDA header names another patient than its row does";
pub const NO_NAME: &str = "nothing names the drug, test, allergy or problem";
pub const NO_DRUG: &str = "the drug is not named, or its Medication is not in the export";
pub const MALFORMED: &str = "a value that cannot be read";
pub const IN_ERROR: &str = "entered in error";
pub const CANCELLED: &str = "cancelled";

/// What became of one source row.
pub enum Item {
    Patient(PatientRow),
    Row(Row),
    /// A note that says itself whom it is about, which must be the row's patient.
    Document(Row, Box<NamedPatient>),
    /// Left out, and taken off the record if an earlier export brought it.
    Retraction {
        patient: Option<String>,
        key: RowKey,
        version: Option<i64>,
        reason: Reason,
    },
    DrugName {
        name: String,
        ingredients: Vec<String>,
    },
    /// Gave other rows their names or times.
    Lookup,
    Skipped(Reason),
}

impl Item {
    pub fn skipped(reason: &'static str) -> Item {
        Item::Skipped(reason.into())
    }

    /// An entry that lacks a time cannot be placed on any chart.
    pub fn row(patient: &str, key: RowKey, entry: Option<Entry>) -> Item {
        match entry {
            _ if patient.is_empty() => Item::skipped(NO_PATIENT_ID),
            Some(entry) => Item::Row(Row { patient: patient.to_owned(), key, version: None, entry }),
            None => Item::skipped(NO_TIME),
        }
    }

    pub fn retraction(patient: &str, key: RowKey, reason: impl Into<Reason>) -> Item {
        Item::Retraction { patient: crate::facts::some(patient), key, version: None, reason: reason.into() }
    }

    pub fn patient(patient: Patient) -> Item {
        Item::patient_row(PatientRow { patient, ..PatientRow::default() })
    }

    pub fn patient_row(row: PatientRow) -> Item {
        if row.patient.id.is_empty() { Item::skipped(NO_PATIENT_ID) } else { Item::Patient(row) }
    }

    pub fn about(self, named: Option<NamedPatient>) -> Item {
        match (self, named) {
            (Item::Row(row), Some(named)) => Item::Document(row, Box::new(named)),
            (item, _) => item,
        }
    }
}
