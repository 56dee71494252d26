//! A note type is offered to all only if five people have it.

use jiff::civil::date;
use notewright_chart::{Entry, Fact, Note, Patient};
use notewright_store::{Export, Row, RowKey, Workspace};

/// Each record is a name, a record number, and the type and text of a note that it has twice.
fn types_of(records: impl IntoIterator<Item = [String; 4]>) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let mut workspace = Workspace::open(notewright_store::testing::location(&folder)).unwrap();
    let mut writer = workspace.writer().unwrap();
    writer.begin_export(Export::default()).unwrap();
    for (id, [name, number, note_type, text]) in records.into_iter().enumerate() {
        let [name, record_number] = [name, number].map(|it| Some(it).filter(|it| !it.is_empty()));
        let id = format!("p{id}");
        writer.put_patient(&Patient { id: id.clone(), name, record_number, ..Patient::default() }).unwrap();
        for day in [1, 2] {
            let note = Note { note_type: note_type.clone(), text: text.clone(), ..Note::default() };
            let entry = Entry::at(date(2020, 1, day).at(9, 0, 0, 0), Fact::Note(note));
            let key = RowKey::of(&id, &day.to_string());
            writer.put(&Row { patient: id.clone(), key, version: None, entry }).unwrap();
        }
    }
    writer.commit().unwrap();
    workspace.note_types().unwrap()
}

/// A "#" in the record becomes each copy's number.
fn many(count: usize, record: [&str; 4]) -> impl Iterator<Item = [String; 4]> {
    (0..count).map(move |copy| record.map(|field| field.replace('#', &copy.to_string())))
}

#[test]
fn only_the_types_of_five_people_are_listed_the_most_frequent_first() {
    let records = [
        many(5, ["Ann Quill#", "", "Clinic", "Well."]),
        many(40, ["", "", "Progress", "Day #."]),
        many(20, ["", "", "Form", "Consent given."]),
        many(4, ["Ann Orl#", "", "Four strangers", "Day #."]),
        many(6, ["", "12-34", "One man", "Day #."]),
        many(40, ["Kid# Tarn", "", "One family", "Day #."]),
        many(6, ["", "", "One note", "Father is in prison."]),
    ];
    assert_eq!(types_of(records.into_iter().flatten()), ["Progress", "Form", "Clinic"]);
}

#[test]
fn strangers_after_a_large_family_are_found() {
    let records =
        many(40, ["Kid# Tarn", "", "Clinic", "Well."]).chain(many(4, ["Ann Orl#", "", "Clinic", "Well."]));
    assert_eq!(types_of(records), ["Clinic"]);
}
