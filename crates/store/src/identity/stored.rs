//! The `patients` table, as an import reads and writes it.

use notewright_chart::Patient;

use crate::Result;
use crate::columns::{PATIENT_COLUMNS, read_patient, sex_letter, to_seconds};
use crate::sql::{Connection, Row, params};

pub struct Stored {
    pub patient: Patient,
    pub key: i64,
    /// Its own key, or that of the record it was merged into.
    pub survivor: i64,
    pub format: String,
    pub cohort: i64,
    pub listed: bool,
    pub version: Option<i64>,
}

pub fn find(connection: &Connection, id: &str) -> Result<Option<Stored>> {
    let query = format!(
        "SELECT {PATIENT_COLUMNS}, key, coalesce(merged_into, key), format, cohort, listed, version FROM patients WHERE id = ?"
    );
    let read = |row: &Row| {
        Ok(Stored {
            patient: read_patient(row)?,
            key: row.get(7)?,
            survivor: row.get(8)?,
            format: row.get(9)?,
            cohort: row.get(10)?,
            listed: row.get(11)?,
            version: row.get(12)?,
        })
    };
    connection.optional(&query, params![id], read)
}

pub fn has_entries(connection: &Connection, key: i64) -> Result<bool> {
    connection.exists("SELECT 1 FROM entries WHERE patient = ? AND kind > 0", params![key])
}

pub fn update(connection: &Connection, key: i64, patient: &Patient, listed: bool) -> Result<()> {
    let statement = "UPDATE patients SET name = ?, sex = ?, birth = ?, death = ?, record_number = ?,
                     pronouns = ?, listed = ? WHERE key = ?";
    connection.execute(
        statement,
        params![
            patient.name,
            patient.sex.map(sex_letter),
            patient.birth.map(|birth| birth.to_string()),
            patient.death.map(to_seconds),
            patient.record_number,
            patient.pronouns,
            listed,
            key,
        ],
    )?;
    Ok(())
}
