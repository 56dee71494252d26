//! An invented patient with two stays and a long record, for the tests of the chart's overview and pane.

use jiff::SignedDuration;
use jiff::civil::{DateTime, date};
use notewright_chart::{
    Culture, Entry, Fact, Measurement, Medication, Note, Patient, Procedure, Regimen, Sensitivity, Step,
    Susceptibility,
};
use notewright_store::{Export, Result, Row, RowKey, Workspace};

/// Ingrid is in hospital from 1 to 4 March 2100, and was in May 2096. Lars has only results from long ago.
pub fn fill(workspace: &mut Workspace) -> Result<()> {
    let mut writer = workspace.writer()?;
    writer.begin_export(Export { format: "test", same_patients: true, ..Export::default() })?;
    let lars = vec![lab(long_ago(2), "Sodium", "141"), Entry::at(day(1, 9), Fact::Problem("Gout".into()))];
    let ingrid = [stays(), orders(), results(), notes()].concat();
    for (id, name, entries) in [("2001", "Ingrid Voss", ingrid), ("2002", "Lars Holm", lars)] {
        let (name, birth, pronouns) =
            (Some(name.into()), "2030-06-01".parse().ok(), Some("they/them".into()));
        writer.put_patient(&Patient { id: id.into(), name, birth, pronouns, ..Patient::default() })?;
        for (index, entry) in entries.into_iter().enumerate() {
            writer.put(&Row {
                patient: id.into(),
                key: RowKey::of(id, &index.to_string()),
                version: None,
                entry,
            })?;
        }
    }
    writer.commit().map(drop)
}

fn stays() -> Vec<Entry> {
    let procedure = Procedure { name: "Left thoracentesis".into(), time: None };
    vec![
        until(long_ago(5), Entry::at(long_ago(1), Fact::Stay)),
        until(day(4, 15), Entry::at(day(1, 8), Fact::Stay)),
        Entry::at(day(1, 8), Fact::Allergy("Penicillin (hives)".into())),
        Entry::at(day(1, 8), Fact::Problem("Heart failure".into())),
        Entry::at(day(3, 14), Fact::Procedure(procedure)),
    ]
}

/// Those that run to the end are closed three hours before the discharge.
fn orders() -> Vec<Entry> {
    let order = |name: &str, dosing, start, end| {
        until(end, Entry::at(start, Fact::Medication(step(dosing).medication(name))))
    };
    let held =
        Regimen { name: "Metformin".into(), steps: vec![step(["500 mg", "PO", "BID"])], is_held: true };
    let sig = Some("Take with food, and never on an empty stomach".into());
    let prednisone = Medication { sig, ..step(["20 mg", "PO", "daily"]).medication("Prednisone") };
    vec![
        order("Cefazolin", ["2 g", "IV", "q8h"], long_ago(1), long_ago(5)),
        order("Cefazolin", ["1 g", "IV", "daily"], long_ago(1), long_ago(3)),
        order("Furosemide", ["80 mg", "IV", "BID"], day(1, 9), day(3, 16)),
        order("Furosemide", ["40 mg", "PO", "daily"], day(3, 17), day(4, 12)),
        order("Heparin", ["900 units/h", "IV", "continuous"], day(3, 20), day(4, 12)),
        order("Oxycodone", ["5 mg", "PO", "q4h PRN"], day(1, 9), day(4, 12)),
        order("Lisinopril", ["10 mg", "PO", "daily"], day(1, 9), day(4, 7)),
        order("Magnesium sulfate", ["2 g", "IV", "once"], day(3, 22), day(3, 23)),
        until(day(4, 12), Entry::at(day(1, 9), Fact::Medication(prednisone))),
        until(day(3, 18), Entry::at(day(1, 9), Fact::Regimen(held))),
        Entry::at(day(1, 9), Fact::HomeMedication(step(["81 mg", "PO", "daily"]).medication("Aspirin"))),
    ]
}

fn results() -> Vec<Entry> {
    let mut entries = vec![
        lab(long_ago(2), "Potassium", "4.4"),
        lab(day(1, 9), "TSH", "2.1"),
        // At a visit after the stay.
        lab(day(20, 9), "Potassium", "4.8"),
    ];
    for (name, values) in [
        ("Hemoglobin", ["11.0", "11.1", "10.9", "11.0"]),
        ("Creatinine", ["1.0", "1.0", "1.1", "1.9"]),
        ("Potassium", ["4.0", "4.2", "4.9", "6.3"]),
        ("Sodium", ["139", "138", "139", "138"]),
    ] {
        entries.extend((1..).zip(values).map(|(number, value)| lab(day(number, 9), name, value)));
    }
    // Hourly, so that the recent window's twelve leave out the highest.
    entries.extend((0..20).map(|hour| {
        let value = (if hour == 0 { 128 } else { 70 + hour }).to_string();
        let pulse = Measurement {
            name: "Heart rate".into(),
            value,
            unit: Some("/min".into()),
            ..Measurement::default()
        };
        Entry::at(day(3, 16) + SignedDuration::from_hours(hour), Fact::Vital(pulse))
    }));
    let tested = [("Ceftriaxone", Sensitivity::Susceptible), ("Ampicillin", Sensitivity::Resistant)];
    let susceptibilities = tested.map(|(drug, result)| Susceptibility { drug: drug.into(), result }).into();
    let culture =
        Culture { specimen: "Urine".into(), result: "Escherichia coli".into(), time: None, susceptibilities };
    entries.push(Entry { known: day(4, 5), ..Entry::at(day(2, 5), Fact::Culture(culture)) });
    entries
}

fn notes() -> Vec<Entry> {
    let note = |time, note_type: &str, author: &str, text: &str| {
        let (note_type, author, is_addendum) =
            (note_type.into(), Some(author.into()), text.starts_with("Also"));
        Entry::at(time, Fact::Note(Note { note_type, text: text.into(), time: None, author, is_addendum }))
    };
    let old = (0..20).map(|hour| {
        note(long_ago(2) + SignedDuration::from_hours(hour), "Nursing", "Kim Ode, RN", "Resting.")
    });
    old.chain([
        note(day(3, 10), "Progress", "Ada Reyes, MD", "Breathing is easier.\n\nContinue diuresis."),
        note(day(3, 21), "Progress", "Ada Reyes, MD", "Also spoke with the family."),
        note(day(4, 6), "Nursing", "Kim Ode, RN", "Slept well."),
    ])
    .collect()
}

fn day(number: i8, hour: i8) -> DateTime {
    date(2100, 3, number).at(hour, 0, 0, 0)
}

fn long_ago(number: i8) -> DateTime {
    date(2096, 5, number).at(10, 0, 0, 0)
}

fn until(end: DateTime, entry: Entry) -> Entry {
    Entry { until: Some(end), ..entry }
}

fn step(dosing: [&str; 3]) -> Step {
    let [dose, route, frequency] = dosing.map(|it| Some(it.to_owned()));
    Step { dose, route, frequency, ..Step::default() }
}

fn lab(time: DateTime, name: &str, value: &str) -> Entry {
    let abnormal = ["6.3", "1.9"].contains(&value);
    Entry::at(
        time,
        Fact::Lab(Measurement { name: name.into(), value: value.into(), abnormal, ..Measurement::default() }),
    )
}
