//! The types of the stored notes. A type may be a title such as "HIV disclosure plan", so the floor holds for it.

use notewright_chart::{FEWEST_PEOPLE, Kind, MOST_COPIES, Patient, Person, are_enough_people};

use crate::{PatientKey, Result, Workspace};

/// One note of each patient who has the type. The kind is written out, as the index `notes_by_type` needs it.
const HOLDERS: &str = "SELECT patient, min(id) FROM entries WHERE kind = 1 AND name = ? GROUP BY patient";
const _: () = assert!(Kind::Note as i64 == 1);

impl Workspace {
    /// The types that the notes of enough people have, the most frequent first.
    pub fn note_types(&self) -> Result<Vec<String>> {
        let mut frequent = self.connection.prepare_cached(
            "SELECT name FROM tallies WHERE kind = ? AND name <> '' AND entries >= ?
             ORDER BY entries DESC, name",
        )?;
        let (mut rows, mut types) = (frequent.query([Kind::Note as i64, FEWEST_PEOPLE as i64])?, Vec::new());
        while let Some(row) = rows.next()? {
            let note_type: String = row.get(0)?;
            types.extend(self.is_shared(&note_type)?.then_some(note_type));
        }
        Ok(types)
    }

    /// Reads no more holders than it takes.
    fn is_shared(&self, note_type: &str) -> Result<bool> {
        let mut statement = self.connection.prepare_cached(HOLDERS)?;
        let mut text_of = self.connection.prepare_cached("SELECT value FROM entries WHERE id = ?")?;
        let (mut rows, mut holders) = (statement.query([note_type])?, Vec::new());
        // Fewer could not tell a form from a note that was filed again, nor show who is joined by another holder.
        let mut next_count = MOST_COPIES + 1;
        while let Some(row) = rows.next()? {
            let text = text_of.query_row([row.get::<_, i64>(1)?], |row| row.get(0))?;
            holders.push((self.demographics(PatientKey(row.get(0)?))?, text));
            if holders.len() == next_count {
                if are_enough(&holders) {
                    return Ok(true);
                }
                next_count *= 2;
            }
        }
        Ok(are_enough(&holders))
    }
}

fn are_enough(holders: &[(Patient, String)]) -> bool {
    are_enough_people(&Person::of_each(holders.iter().map(|(patient, text)| (patient, [text.as_str()]))))
}

#[test]
fn the_holders_of_a_type_are_found_without_a_scan_or_a_sort() {
    let folder = tempfile::tempdir().unwrap();
    let workspace = Workspace::open(&folder).unwrap();
    let mut plan = workspace.connection.prepare(&format!("EXPLAIN QUERY PLAN {HOLDERS}")).unwrap();
    let steps: Vec<String> = plan.query_map([""], |row| row.get(3)).unwrap().map(|it| it.unwrap()).collect();
    assert!(
        matches!(&steps[..], [step] if step.starts_with("SEARCH") && step.contains("notes_by_type")),
        "{steps:?}"
    );
}
