//! The versions of rows and of patients' details that imports have replaced. A first import has none.

use notewright_chart::Patient;

use crate::entries::Entries;
use crate::sql::{Connection, params};
use crate::{Result, RowKey};

const MOST_WAITING: usize = 1 << 20;

#[derive(Default)]
pub(crate) struct ReplacedRows {
    /// Rows without ids share a key, and one that has lost its place may turn up at the next.
    waiting: Vec<(i64, RowKey, i64)>,
}

impl ReplacedRows {
    pub fn holds(connection: &Connection, patient: i64, key: RowKey, digest: i64) -> Result<bool> {
        let query = "SELECT 1 FROM replaced_rows WHERE patient = ? AND source_key = ? AND digest = ?";
        connection.exists(query, params![patient, key.number, digest])
    }

    /// For a version that is current again.
    pub fn remove(connection: &Connection, patient: i64, key: RowKey, digest: i64) -> Result<()> {
        let delete = "DELETE FROM replaced_rows WHERE patient = ? AND source_key = ? AND digest = ?";
        connection.execute(delete, params![patient, key.number, digest])?;
        Ok(())
    }

    pub fn add(&mut self, patient: i64, key: RowKey, digest: i64) {
        self.waiting.push((patient, key, digest));
    }

    pub fn is_full(&self) -> bool {
        self.waiting.len() >= MOST_WAITING
    }

    pub fn save(&mut self, connection: &Connection, entries: &Entries) -> Result<()> {
        let insert = "INSERT INTO replaced_rows VALUES (?, ?, ?) ON CONFLICT DO NOTHING";
        for (patient, key, digest) in self.waiting.drain(..) {
            if !entries.has_version(patient, key, digest)? {
                connection.execute(insert, params![patient, key.number, digest])?;
            }
        }
        Ok(())
    }
}

/// Gives `new` the stored value of each detail that `is_outdated`, or that it has in a version that was replaced.
/// Says whether there was any.
pub(crate) fn keep_corrections(
    connection: &Connection,
    key: i64,
    (old, new): (&Patient, &mut Patient),
    is_outdated: bool,
) -> Result<bool> {
    let query = "SELECT 1 FROM former_details WHERE patient = ? AND field = ? AND value = ?";
    let mut any = false;
    for ((field, stored, copy), (_, value, _)) in details(old).into_iter().zip(details(new)) {
        if stored.is_some()
            && value.is_some()
            && stored != value
            && (is_outdated || connection.exists(query, params![key, field, value])?)
        {
            copy(old, new);
            any = true;
        }
    }
    Ok(any)
}

pub(crate) fn add_former_details(
    connection: &Connection,
    key: i64,
    old: &Patient,
    new: &Patient,
) -> Result<()> {
    for ((field, stored, _), (_, value, _)) in details(old).into_iter().zip(details(new)) {
        if let Some(former) = stored.filter(|stored| Some(stored) != value.as_ref()) {
            add_former(connection, key, field, &former)?;
        }
    }
    Ok(())
}

pub(crate) fn add_former(connection: &Connection, key: i64, field: &str, value: &str) -> Result<()> {
    let insert = "INSERT INTO former_details VALUES (?, ?, ?) ON CONFLICT DO NOTHING";
    connection.execute(insert, params![key, field, value])?;
    Ok(())
}

/// Its name, its value, and how it is copied from one patient to another.
type Detail = (&'static str, Option<String>, fn(&Patient, &mut Patient));

fn details(patient: &Patient) -> [Detail; 6] {
    [
        ("name", patient.name.clone(), |from, to| to.name.clone_from(&from.name)),
        ("sex", patient.sex.map(|sex| crate::columns::sex_letter(sex).to_owned()), |from, to| {
            to.sex = from.sex
        }),
        ("pronouns", patient.pronouns.clone(), |from, to| to.pronouns.clone_from(&from.pronouns)),
        ("birth", patient.birth.map(|birth| birth.to_string()), |from, to| to.birth = from.birth),
        ("death", patient.death.map(|death| death.to_string()), |from, to| to.death = from.death),
        ("record_number", patient.record_number.clone(), |from, to| {
            to.record_number.clone_from(&from.record_number);
        }),
    ]
}
