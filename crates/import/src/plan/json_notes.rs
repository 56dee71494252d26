//! Notes that are a JSON file each.

use std::collections::BTreeMap;
use std::path::Path;

use crate::error::Result;
use crate::options::Options;
use crate::plain;
use crate::source::SourceFile;
use crate::table::{Role, Table};

/// Makes one table of all files under a path that have the same keys.
pub fn gather(notes: Vec<(Role, Table)>, options: &Options) -> Result<Vec<(Role, Table)>> {
    let mut alike: BTreeMap<_, (Role, Vec<Table>)> = BTreeMap::new();
    for (role, note) in notes {
        let headers: Vec<String> = note.columns().map(|(_, header)| header.to_owned()).collect();
        let top = Path::new(&note.file.path).ancestors().nth(note.file.folders.len() + 1);
        let top = top.unwrap_or(Path::new("")).join("*.json").display().to_string();
        alike.entry((top, headers)).or_insert((role, Vec::new())).1.push(note);
    }
    let mut tables = Vec::new();
    for ((path, _), (role, notes)) in alike {
        let needs_patient = !plain::names_patient_of_notes(&notes[0], options);
        let patients = needs_patient.then(|| notes.iter().map(|note| patient_folder(&note.file)).collect());
        tables.extend(Table::of_json_objects(path, notes, patients.transpose()?).map(|table| (role, table)));
    }
    Ok(tables)
}

/// A folder such as "notes" or "2031-03" is no patient, and of two that might be, neither is taken.
fn patient_folder(file: &SourceFile) -> Result<String> {
    let may_be_id = |folder: &&String| {
        folder.contains(|letter: char| letter.is_ascii_digit())
            && (folder.len() == 4 || crate::time::parse(folder, None).is_err())
    };
    match file.folders.iter().filter(may_be_id).collect::<Vec<_>>()[..] {
        [folder] => Ok(folder.trim().to_owned()),
        _ => Err(file.error(
            "nothing says for certain which patient this note is about. Give it a \"patient\" key, or import a folder \
             that holds one folder of notes per patient, named after the patient's id",
        )),
    }
}
