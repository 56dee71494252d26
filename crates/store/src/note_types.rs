//! The types of the stored notes. A type may be a title such as "HIV disclosure plan", so the floor holds for it.

use notewright_chart::{FEWEST_PEOPLE, Kind, MOST_COPIES, Patient, Person, are_enough_people};

use crate::columns::{PATIENT_COLUMNS, read_patient};
use crate::sql::{Row, params};
use crate::{Result, Workspace};

/// One note of each patient who has the type. The kind is written out, as the index `notes_by_type` needs it.
const HOLDERS: &str =
    "SELECT patient, min(id) AS note FROM entries WHERE kind = 1 AND name = ? GROUP BY patient
    ORDER BY patient LIMIT ?";
const _: () = assert!(Kind::Note as i64 == 1);

impl Workspace {
    /// The types that the notes of enough people have, the most frequent first.
    pub fn note_types(&self) -> Result<Vec<String>> {
        let frequent = "SELECT name FROM tallies WHERE kind = ? AND name <> '' AND entries >= ? ORDER BY entries DESC, name";
        let mut types = Vec::new();
        for note_type in self.connection.all(
            frequent,
            params![Kind::Note as i64, FEWEST_PEOPLE as i64],
            Row::first::<String>,
        )? {
            types.extend(self.is_shared(&note_type)?.then_some(note_type));
        }
        Ok(types)
    }

    /// Reads no more holders than it takes.
    fn is_shared(&self, note_type: &str) -> Result<bool> {
        let query = format!(
            "SELECT {PATIENT_COLUMNS}, (SELECT value FROM entries WHERE entries.id = note)
             FROM ({HOLDERS}) AS holders JOIN patients ON key = patient"
        );
        // Fewer could not tell a form from a note that was filed again, nor show who is joined by another holder.
        let mut count = MOST_COPIES + 1;
        loop {
            let holders = self
                .connection
                .all(&query, params![note_type, count as i64], |row| Ok((read_patient(row)?, row.get(7)?)))?;
            let is_shared = are_enough(&holders);
            if is_shared || holders.len() < count {
                return Ok(is_shared);
            }
            count *= 2;
        }
    }
}

fn are_enough(holders: &[(Patient, String)]) -> bool {
    are_enough_people(&Person::of_each(holders.iter().map(|(patient, text)| (patient, [text.as_str()]))))
}

#[test]
fn the_holders_of_a_type_are_found_without_a_scan_or_a_sort() {
    let folder = tempfile::tempdir().unwrap();
    let workspace = Workspace::open(&folder).unwrap();
    let plan = format!("EXPLAIN QUERY PLAN {HOLDERS}");
    let steps: Vec<String> = workspace.connection.all(&plan, params!["", 1], |row| row.get(3)).unwrap();
    assert!(
        matches!(&steps[..], [step] if step.starts_with("SEARCH") && step.contains("notes_by_type")),
        "{steps:?}"
    );
}
