//! What a live source could not give is not called absent. Each case is tried on the whole chart too.

use notewright_assist::{Extent, Piece, expand};
use notewright_chart::{Chart, Culture, Measurement, NO_KNOWN_ALLERGIES, Part};

use crate::follow_up::{chart as stay, order, pieces, reviewer, text_of, time};
use crate::scripted::assistant;

fn chart(note: &str, unread: &[Part]) -> Chart {
    let result = |name: &str, value: &str, at| Measurement {
        name: name.into(),
        value: value.into(),
        time: time(at),
        ..Measurement::default()
    };
    let culture = Culture {
        specimen: "Blood".into(),
        result: "Escherichia coli".into(),
        time: time("01T15"),
        ..Culture::default()
    };
    Chart {
        labs: vec![result("Potassium", "3.2", "03T06"), result("Potassium", "4.1", "04T06")],
        vitals: vec![result("Temperature", "39.0", "04T02"), result("Heart rate", "88", "04T06")],
        microbiology: vec![culture],
        unread: unread.to_vec(),
        ..stay(note)
    }
}

fn is_flagged(text: &str, unread: &[Part]) -> bool {
    !reviewer("Progress", &chart("", unread)).check_by_rules(&format!("{text}\n")).findings.is_empty()
}

fn draft(note_type: &str, chart: &Chart) -> String {
    text_of(&pieces(&mut reviewer(note_type, chart), "", Extent::Note))
}

#[test]
fn check_drops_what_an_unread_row_could_explain() {
    for (text, part) in [
        ("Continue lisinopril.", Part::Orders),
        ("Continue lisinopril.", Part::HomeMedications),
        ("Continue vancomycin.", Part::Orders),
        ("Continue vancomycin.", Part::HomeMedications),
        ("Continue amlodipine 5 mg daily.", Part::Orders),
        ("Continue amlodipine 10 mg BID.", Part::Orders),
        ("Home medications: metoprolol 100 mg BID.", Part::HomeMedications),
        ("Potassium 5.0 today.", Part::Labs),
        ("Potassium 3.2 today.", Part::Labs),
        ("HR 120.", Part::Vitals),
        ("Blood cultures grew Klebsiella.", Part::Reports),
        ("Allergies: penicillin.", Part::Allergies),
    ] {
        assert!(is_flagged(text, &[]) && is_flagged(text, &[Part::Pronouns]), "{text}");
        assert!(!is_flagged(text, &[part]), "{text} without {part:?}");
    }
}

#[test]
fn check_keeps_what_holds_regardless() {
    let all = [Part::Allergies, Part::Orders, Part::HomeMedications, Part::Labs, Part::Vitals, Part::Reports];
    for text in ["Start codeine.", "NKDA.", "A 45-year-old woman.", "Tmax 37.2.", "No fever overnight."] {
        assert!(is_flagged(text, &all), "{text}");
    }
    assert!(is_flagged("Continue amlodipine 5 mg daily.", &[Part::HomeMedications]));
    assert!(is_flagged("Potassium 5.0 today.", &[Part::Vitals]));
}

#[test]
fn an_ended_order_is_no_omission_while_its_successor_may_be_unread() {
    let has_stopped = |unread| {
        let omissions = reviewer("Progress", &chart("", unread)).check_by_rules("Doing well.\n").omissions;
        omissions.iter().any(|it| it.kind == "stopped")
    };
    assert!(has_stopped(&[]) && !has_stopped(&[Part::Orders]));
}

#[test]
fn completion_does_not_answer_with_a_part_of_the_allergies() {
    let suggested = |unread: &[Part]| {
        let chart = Chart { allergies: vec!["Codeine".into()], unread: unread.to_vec(), ..Chart::default() };
        let mut note = assistant(&[]).open("Progress", &chart).unwrap();
        note.complete("Allergies: ", "").unwrap().map(|it| it.text).unwrap_or_default()
    };
    assert!(suggested(&[]).contains("Codeine"));
    assert_eq!(suggested(&[Part::Allergies]), "");
}

#[test]
fn a_list_from_an_unread_part_ends_in_a_blank() {
    let filled = |field, chart: &Chart| -> String {
        expand(field, chart).into_iter().map(|Piece { text, .. }| text).collect()
    };
    for (field, part) in
        [("{allergies}", Part::Allergies), ("{meds}", Part::Orders), ("{homemeds}", Part::HomeMedications)]
    {
        let (whole, partial) = (filled(field, &chart("", &[])), filled(field, &chart("", &[part])));
        assert!(
            !whole.contains("***") && partial.starts_with(&whole) && partial.ends_with("***"),
            "{partial}"
        );
    }
    let denied = Chart { allergies: vec![NO_KNOWN_ALLERGIES.into()], ..chart("", &[Part::Allergies]) };
    assert_eq!(filled("{allergies}", &denied), "***");
}

#[test]
fn a_follow_up_strikes_no_drug_and_leaves_its_lists_open() {
    let note = "Ward note\n\nAllergies: Codeine (rash).\n\nMedications: meropenem, vancomycin, metoprolol\n\n\
        Plan:\n- Continue vancomycin\n- Continue lisinopril";
    assert!(!draft("Progress", &chart(note, &[])).contains("Continue vancomycin"));
    let open = note.replace("(rash)", "(rash), ***").replace("metoprolol", "metoprolol, ***");
    let unread = [Part::Orders, Part::Allergies];
    assert!(
        draft("Progress", &chart(note, &unread)).starts_with(&open),
        "{}",
        draft("Progress", &chart(note, &unread))
    );
    let denial = Chart { allergies: Vec::new(), ..chart(&note.replace("Codeine (rash)", "NKDA"), &unread) };
    assert!(draft("Progress", &denial).contains("Allergies: ***."));
}

#[test]
fn a_discharge_summary_calls_no_drug_new_or_not_ordered() {
    let summary = |unread| {
        let home_medications = vec![order("Lisinopril|10 mg|PO|daily", "01T00")];
        draft("Discharge summary", &Chart { home_medications, ..chart("", unread) })
    };
    assert!(summary(&[]).contains("START:") && summary(&[]).contains("not ordered"));
    assert!(!summary(&[Part::HomeMedications]).contains("START:"));
    let partial = summary(&[Part::Orders, Part::Allergies]);
    assert!(
        !partial.contains("not ordered") && partial.contains("Lisinopril 10 mg PO daily: ***"),
        "{partial}"
    );
    assert!(partial.contains("Codeine (rash); ***") && partial.contains("\n***\n\nPending:"), "{partial}");
}
