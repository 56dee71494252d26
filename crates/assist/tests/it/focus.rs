//! The network reads the part of the last note and of the chart that bears on the present section.

use notewright_assist::{Assistant, Backlog};
use notewright_chart::{Chart, Medication, Note};

use crate::counted::counted;
use crate::{random_network, scripted};

fn note(note_type: &str, text: String) -> Note {
    Note { note_type: note_type.into(), text, ..Note::default() }
}

/// The context can hold one of its sections, and not two.
fn long_note(note_type: &str) -> Note {
    let section = |(heading, word): (&str, &str)| {
        let lines: String =
            (0..20).map(|number| format!("{word} line {number} of the last note\n")).collect();
        format!("{heading}\n{lines}\n")
    };
    let sections = [("SUBJECTIVE:", "story"), ("EXAM:", "finding"), ("ASSESSMENT AND PLAN:", "intent")];
    note(note_type, sections.map(section).concat())
}

/// The context that the network reads before each text, on one open note.
fn contexts<const N: usize>(chart: &Chart, texts: [&str; N]) -> [String; N] {
    let plain = scripted::assistant(&[]);
    let (model, rows) = counted(plain.model.network.clone());
    let mut open = Assistant { model: model.clone(), ..plain }.open("Progress", chart).unwrap();
    texts.map(|before| {
        open.complete(before, "").unwrap();
        let read = model.vocabulary().decode(&rows.last_trunk.lock().unwrap());
        read.rsplit_once("Progress note.\n\n").unwrap().0.to_owned()
    })
}

#[test]
fn a_heading_brings_its_section_of_the_last_note_under_any_wording() {
    let chart = Chart { notes: vec![long_note("Progress")], ..Chart::default() };
    let [opening, plan, reworded, under_a_new_heading, back] = contexts(
        &chart,
        [
            "SUBJECTIVE:\nFeels we",
            "SUBJECTIVE:\nWell.\nASSESSMENT AND PLAN:\nGo on wi",
            "Plan: go on wi",
            "Plan: go on.\nDiet: as be",
            "SUBJECTIVE:\nFeels wo",
        ],
    );
    assert!(opening.contains("story line 19") && !opening.contains("intent"));
    assert!(plan.contains("intent line 19") && !plan.contains("story"));
    assert_eq!([&reworded, &under_a_new_heading, &back], [&plan, &plan, &opening]);
}

#[test]
fn the_last_note_of_the_type_comes_before_a_newer_one() {
    let newer = note("Nursing", "EXAM:\nTurned in bed. ".repeat(100));
    let chart = Chart { notes: vec![long_note("Progress"), newer], ..Chart::default() };
    let [opening, examination] = contexts(&chart, ["Seen to", "EXAM:\nLooks we"]);
    assert!(opening.contains("Turned") && !opening.contains("finding"));
    assert!(examination.contains("finding line 19") && !examination.contains("Turned"));
}

#[test]
fn a_context_that_holds_everything_never_changes() {
    let chart =
        Chart { notes: vec![note("Progress", "EXAM:\nWell.\nPLAN:\nRest.".into())], ..Chart::default() };
    let [opening, plan, drugs] = contexts(&chart, ["Seen to", "PLAN:\nRest mo", "MEDICATIONS:\nNo ne"]);
    assert_eq!([&plan, &drugs], [&opening, &opening]);
}

#[test]
fn a_list_that_was_cut_is_whole_under_its_heading() {
    let drug = |number| Medication { name: format!("Trial drug {number}"), ..Medication::default() };
    let chart = Chart {
        medications: (0..20).map(drug).collect(),
        notes: vec![long_note("Progress")],
        ..Chart::default()
    };
    let [opening, drugs] = contexts(&chart, ["Seen to", "Medications:\nTr"]);
    assert!(!opening.contains("Trial drug 19"));
    assert!(drugs.contains("Trial drug 0,") && drugs.contains("Trial drug 19"));
}

#[test]
fn under_a_deadline_a_new_section_is_read_in_the_background() {
    let (assistant, chart) =
        (random_network(), Chart { notes: vec![long_note("Progress")], ..Chart::default() });
    let mut open = assistant.open_with_deadline("Progress", &chart).unwrap();
    let story = format!("SUBJECTIVE:\n{}Rests often and", "Rests often and walks with a cane. ".repeat(3));
    let plan = format!("{story} walks with a cane.\nPLAN:\nAs before. Rests often and");
    for before in [&story, &plan] {
        open.complete(before, "").unwrap();
        assert_eq!(open.backlog(), Backlog::BeforeCursor);
        (0..30).for_each(|_| open.catch_up().unwrap());
        let exact = assistant.open("Progress", &chart).unwrap().complete(before, "").unwrap();
        assert!(exact.is_some());
        assert_eq!(open.complete(before, "").unwrap(), exact);
    }
}
