use std::sync::Arc;

use jiff::civil::date;
use notewright_assist::Assistant;
use notewright_chart::{Chart, DrugNames, Ending, Window};
use notewright_model::decoder::Decoder;
use notewright_model::{Instructions, Model, tiny};

use super::*;

const NOON: DateTime = date(2024, 2, 29).at(12, 0, 0, 0);

/// Calls `check` with each note, and the record and the chart as its author knew them.
fn check_notes(mut check: impl FnMut(&Note, &Record, &Chart)) {
    for record in records(NOON).unwrap() {
        for entry in &record.entries {
            let Fact::Note(note) = &entry.fact else { continue };
            let mut known = record.clone();
            known.entries.retain(|other| other.known <= entry.known && other != entry);
            check(note, &known, &known.chart_at(entry.known, Window::All));
        }
    }
}

#[test]
fn notes_name_only_drugs_and_doses_from_the_record() {
    let names = DrugNames::built_in();
    let mut doses = 0;
    check_notes(|Note { text, .. }, record, _| {
        for mention in names.mentions(text) {
            let after = text[mention.bytes.end..].trim_start();
            let has_dose = after.starts_with(char::is_numeric);
            doses += usize::from(has_dose);
            let agrees = |dose: &Option<String>| !has_dose || after.starts_with(dose.as_ref().unwrap());
            let supports = |entry: &Entry| {
                let ingredients = names.ingredients_of_order(entry.fact.name());
                mention.ingredients.iter().all(|ingredient| ingredients.contains(ingredient))
                    && match &entry.fact {
                        Fact::Medication(order) | Fact::HomeMedication(order) => agrees(&order.dose),
                        Fact::Regimen(held) => agrees(&held.steps[0].dose),
                        fact => matches!(fact, Fact::Allergy(_)) && !has_dose,
                    }
            };
            assert!(record.entries.iter().any(supports), "{}: {:?}", record.patient.id, mention.ingredients);
        }
    });
    assert!(doses > 50, "{doses}");
}

#[test]
fn notes_get_no_finding() {
    let folder = tempfile::tempdir().unwrap();
    tiny::write_checkpoint(folder.path(), &[]).unwrap();
    let network = Arc::new(Decoder::load(folder.path(), Instructions::best()).unwrap());
    let assistant = Assistant::new(Model::new(network), DrugNames::built_in());
    let (mut notes, mut findings) = (0, Vec::new());
    check_notes(|Note { note_type, text, .. }, record, chart| {
        notes += 1;
        for finding in assistant.reviewer(note_type, chart).unwrap().check_by_rules(text).findings {
            findings.push(format!("{}: {}: {}", record.patient.id, &text[finding.claim], finding.message));
        }
    });
    assert!(notes >= 12 && findings.is_empty(), "in {notes} notes: {findings:#?}");
}

#[test]
fn notes_give_the_patients_age_and_sex() {
    check_notes(|Note { text, .. }, record, chart| {
        let noun = if chart.sex == Some(Sex::Female) { "woman" } else { "man" };
        let phrase = format!(" {}-year-old {noun} ", chart.age.unwrap());
        assert_eq!(text.matches("-year-old").count(), text.matches(&phrase).count(), "{}", record.patient.id);
    });
}

#[test]
fn every_patient_is_in_a_stay_and_has_what_the_notes_tell() {
    let charts: Vec<_> = records(NOON).unwrap().iter().map(|it| it.chart_at(NOON, Window::Recent)).collect();
    for chart in &charts {
        assert!(
            chart.admitted.is_some() && !chart.home_medications.is_empty() && !chart.past_orders.is_empty()
        );
    }
    let held = charts.iter().flat_map(|it| &it.past_orders).filter(|it| it.status == Ending::Held);
    assert_eq!(held.map(|it| &it.order.name).collect::<Vec<_>>(), ["Lisinopril", "Metformin"]);
    assert_eq!(charts[3].procedures[0].name, "Left hip hemiarthroplasty");
    assert_eq!(charts[5].microbiology.iter().map(|it| it.susceptibilities.len()).collect::<Vec<_>>(), [5, 5]);
}

#[test]
fn the_ward_is_current_at_any_hour() {
    for now in (0..24).map(|hour| NOON + hour.hours()) {
        for record in records(now).unwrap() {
            let latest = record.entries.iter().map(|entry| entry.known).max().unwrap();
            assert!(now - 1.day() < latest && latest <= now, "{} at {now}", record.patient.id);
        }
    }
}

#[test]
fn a_second_run_moves_the_ward_and_adds_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let mut workspace = Workspace::open(folder.path()).unwrap();
    write(&mut workspace, NOON).unwrap();
    let counts = workspace.counts().unwrap();
    assert_eq!(counts.patients, 6);

    let later = NOON + 400.days();
    write(&mut workspace, later).unwrap();
    assert_eq!(workspace.counts().unwrap(), counts);
    for record in records(later).unwrap() {
        let key = workspace.patient(&record.patient.id).unwrap().unwrap().key;
        assert_eq!(workspace.chart(key, later, Window::All).unwrap(), record.chart_at(later, Window::All));
    }
}

#[test]
fn invented_patients_never_join_imported_ones() {
    let folder = tempfile::tempdir().unwrap();
    let mut workspace = Workspace::open(folder.path()).unwrap();
    let mut writer = workspace.writer().unwrap();
    writer.put_patient(&Patient { id: "7".to_owned(), ..Patient::default() }).unwrap();
    writer.commit().unwrap();

    let error = write(&mut workspace, NOON).unwrap_err();
    assert!(error.to_string().contains("holds imported patients"), "{error}");
    assert_eq!(workspace.counts().unwrap().patients, 1);
}
