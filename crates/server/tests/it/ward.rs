//! Invented patients, for the tests of the interface and of the editor.

use jiff::civil::{DateTime, date};
use notewright_chart::{Culture, Entry, Fact, Measurement, Medication, Note, Patient, Sex};
use notewright_store::{Export, Result, Row, RowKey, Workspace};

const MARKUP: &str = "<img src=x onerror=\"document.title='hacked'\"><b>bold</b>";

pub fn fill(workspace: &mut Workspace) -> Result<()> {
    let mut writer = workspace.writer()?;
    writer.begin_export(Export { format: "test", same_patients: true, ..Export::default() })?;
    for (id, name, sex, birth, entries) in [
        ("1001", Some("Amara Okafor"), Some(Sex::Female), "2054-01-15", heart_failure()),
        ("1002", Some("José O'Brien"), Some(Sex::Male), "2029-02", vec![note(1, "Progress", "Stable.")]),
        ("1003", Some(MARKUP), None, "", markup()),
        ("100", None, None, "", Vec::new()),
    ] {
        let (name, birth) = (name.map(String::from), birth.parse().ok());
        writer.put_patient(&Patient { id: id.into(), name, sex, birth, ..Patient::default() })?;
        for (index, entry) in entries.into_iter().enumerate() {
            let key = RowKey::of(id, &index.to_string());
            writer.put(&Row { patient: id.into(), key, version: None, entry })?;
        }
    }
    writer.commit().map(drop)
}

fn heart_failure() -> Vec<Entry> {
    let culture =
        Culture { specimen: "Urine".into(), result: "Escherichia coli".into(), ..Culture::default() };
    let mut entries = vec![
        Entry::at(day(1), Fact::Allergy("Penicillin".into())),
        Entry::at(day(1), Fact::Problem("Heart failure".into())),
        Entry::at(day(1), drug("Furosemide", "40 mg")),
        Entry::at(day(2), Fact::Culture(culture)),
        Entry::at(day(1), Fact::Lab(measurement("Troponin", "<0.01", "ng/mL"))),
        note(1, "Admission", "Three days of breathlessness.\n\nAdmitted for diuresis."),
        note(2, "Progress", "Breathing is easier."),
    ];
    for (number, potassium, pressure) in [(1, "4.6", "162/94"), (2, "3.9", "140/85"), (4, "3.2", "128/78")] {
        let potassium = Measurement { abnormal: number == 4, ..measurement("Potassium", potassium, "mEq/L") };
        entries.push(Entry::at(day(number), Fact::Lab(potassium)));
        entries.push(Entry::at(day(number), Fact::Vital(measurement("Blood pressure", pressure, "mmHg"))));
    }
    entries
}

fn markup() -> Vec<Entry> {
    let facts = [
        Fact::Allergy(MARKUP.into()),
        Fact::Problem(MARKUP.into()),
        drug(MARKUP, MARKUP),
        Fact::Lab(measurement(MARKUP, MARKUP, MARKUP)),
    ];
    facts.into_iter().map(|fact| Entry::at(day(1), fact)).chain([note(1, MARKUP, MARKUP)]).collect()
}

/// Far ahead, as in de-identified records, so that the charts do not depend on today's date.
fn day(number: i8) -> DateTime {
    date(2100, 3, number).at(6, 10, 0, 0)
}

fn note(number: i8, note_type: &str, text: &str) -> Entry {
    Entry::at(
        day(number),
        Fact::Note(Note { note_type: note_type.into(), text: text.into(), ..Note::default() }),
    )
}

fn drug(name: &str, dose: &str) -> Fact {
    let (dose, route, frequency) = (Some(dose.into()), Some("IV".into()), Some("twice daily".into()));
    Fact::Medication(Medication { name: name.into(), dose, route, frequency, ..Medication::default() })
}

fn measurement(name: &str, value: &str, unit: &str) -> Measurement {
    Measurement { name: name.into(), value: value.into(), unit: Some(unit.into()), ..Measurement::default() }
}
