use notewright_chart::{Chart, Measurement, Medication, Note, Sex};
use notewright_model::context::{Focus, List, Passage};
use notewright_model::{Instructions, LanguageModel, Model, Priority, context};

use crate::tiny_decoder;

fn lab(name: &str, value: &str) -> Measurement {
    Measurement { name: name.into(), value: value.into(), ..Measurement::default() }
}

fn note(text: &str) -> Note {
    Note { note_type: "Nursing".into(), text: text.into(), ..Note::default() }
}

/// Also checks the budget.
fn encode(chart: &Chart, budget: usize) -> String {
    encode_with(chart, Focus::default(), budget)
}

fn encode_with(chart: &Chart, focus: Focus, budget: usize) -> String {
    let decoder = tiny_decoder(Instructions::best()).0;
    let text = context::encode(decoder.vocabulary(), "Progress", chart, focus, budget).unwrap();
    assert!(decoder.vocabulary().encode(&text).unwrap().len() <= budget);
    text
}

#[test]
fn gives_the_latest_value_of_each_lab_and_ends_with_the_note_type() {
    let chart = Chart {
        sex: Some(Sex::Female),
        age: Some(46),
        medications: vec![Medication {
            name: "Furosemide".into(),
            dose: Some("40 mg".into()),
            ..Medication::default()
        }],
        labs: vec![lab("Potassium", "3.2"), lab("Potassium", "4.1")],
        notes: vec![note("Slept well.")],
        ..Chart::default()
    };
    let expected = "Nursing note.\n\nSlept well.\n\nPatient: 46-year-old female.\nMedications: Furosemide 40 mg.\n\
                    Labs: Potassium 4.1.\n\nProgress note.\n\n";
    assert_eq!(encode(&chart, 1000), expected);
}

#[test]
fn an_infant_is_not_zero_years_old() {
    let infant =
        |age_in_days| Chart { sex: Some(Sex::Female), age: Some(0), age_in_days, ..Chart::default() };
    assert!(encode(&infant(Some(125)), 1000).starts_with("Patient: 4-month-old female.\n"));
    assert!(encode(&infant(None), 1000).starts_with("Patient: female infant.\n"));
}

#[test]
fn a_long_lab_list_cannot_push_out_the_last_note() {
    let chart = Chart {
        allergies: vec!["Penicillin".into()],
        labs: (0..5000).map(|number| lab(&format!("Test {number}"), "1.0")).collect(),
        notes: vec![note("An older note."), note(&"The last note goes on. ".repeat(500))],
        ..Chart::default()
    };
    let text = encode(&chart, 1000);
    assert!(
        text.contains("The last note goes on.") && text.contains("Penicillin") && text.contains("Test 4999")
    );
}

#[test]
fn any_focus_on_a_crowded_chart_keeps_the_budget_and_the_passage() {
    let names = || (0..500).map(|number| format!("Item {number}"));
    let chart = Chart {
        problems: names().collect(),
        allergies: names().collect(),
        medications: names().map(|name| Medication { name, ..Medication::default() }).collect(),
        labs: names().map(|name| lab(&name, "1.0")).collect(),
        vitals: names().map(|name| lab(&name, "1.0")).collect(),
        notes: vec![note(&format!("Opening. {}", "Plan goes on. ".repeat(500))), note("The newest.")],
        ..Chart::default()
    };
    for list in [None, Some(List::Problems), Some(List::Medications), Some(List::Labs)] {
        let text = encode_with(&chart, Focus { passage: Some(Passage { note: 0, from: 9 }), list }, 1000);
        assert!(text.starts_with("Nursing note.\n\nPlan goes on.") && !text.contains("newest"), "{list:?}");
    }
}

#[test]
fn a_note_longer_than_the_window_is_still_read() {
    let chart = Chart { notes: vec![note(&"é long chart ".repeat(900))], ..Chart::default() };
    let mut predictor = Model::new(tiny_decoder(Instructions::best()).0)
        .open("Progress", &chart, Priority::Keystroke)
        .unwrap();
    let trunk = predictor.encode(&"one two three four five six. ".repeat(80)).unwrap();
    assert!(predictor.forgotten(&trunk) > 0);
    let next = &predictor.predict(&trunk, &[&[]]).unwrap()[0];
    assert!((next.iter().sum::<f32>() - 1.0).abs() < 1e-3);
    assert!(
        next[predictor.model().vocabulary().token_of(b"o").unwrap() as usize] > 0.5,
        "the note repeats itself"
    );
}
