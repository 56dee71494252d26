//! Follow-up notes and pasted text, on an invented stay. It is 4 March, and the last note is of the 3rd.

use jiff::civil::DateTime;
use notewright_assist::{Extent, Origin, Piece, Reviewer};
use notewright_chart::{
    Chart, Culture, Ending, Medication, Note, PastOrder, Procedure, Sensitivity, Susceptibility,
};
use proptest::prelude::*;

use crate::scripted::assistant;

const NOTE: &str = "Ward note\n\nSubjective: 72-year-old woman with urosepsis. Slept well. No pain.\n\n\
    Exam: Lungs clear. No edema.\n\nPlan:\n# Sepsis\n- Continue meropenem 1 g IV q12h\n\n\
    # Hypertension\n- Continue amlodipine 10 mg daily\n- Hold apixaban";

pub fn time(day_and_hour: &str) -> Option<DateTime> {
    format!("2031-03-{day_and_hour}:00").parse().ok()
}

pub fn order(text: &str, start: &str) -> Medication {
    let mut parts = text.split('|').map(str::to_owned);
    let (name, dose, route, frequency) = (parts.next().unwrap(), parts.next(), parts.next(), parts.next());
    Medication { name, dose, route, frequency, start: time(start), ..Medication::default() }
}

fn note(note_type: &str, at: &str, author: &str, text: &str) -> Note {
    Note {
        note_type: note_type.into(),
        text: text.into(),
        time: time(at),
        author: Some(author.into()),
        is_addendum: false,
    }
}

pub fn chart(text: &str) -> Chart {
    let past = |text, status, end| PastOrder { order: order(text, "01T14"), status, end: time(end) };
    Chart {
        age: Some(72),
        at: time("04T09"),
        admitted: time("01T13"),
        medications: vec![
            order("Meropenem|1 g|IV|q12h", "01T14"),
            order("Amlodipine|10 mg|PO|daily", "01T14"),
            order("Metoprolol|25 mg|PO|TID", "03T15"),
            order("Senna|8.6 mg|PO|daily PRN", "01T14"),
        ],
        past_orders: vec![
            past("Vancomycin|1 g|IV|q24h", Ending::Stopped, "03T15"),
            past("Metoprolol|12.5 mg|PO|BID", Ending::Stopped, "03T15"),
            past("Apixaban|5 mg|PO|BID", Ending::Held, "01T15"),
        ],
        home_medications: vec![order("Metoprolol|50 mg|PO|BID", "01T00")],
        allergies: vec!["Codeine (rash)".into()],
        notes: vec![note("Progress", "03T10", "Ada Okafor", text)],
        ..Chart::default()
    }
}

pub fn reviewer(note_type: &str, chart: &Chart) -> Reviewer {
    assistant(&[]).reviewer(note_type, chart).unwrap()
}

pub fn pieces(reviewer: &mut Reviewer, before: &str, extent: Extent) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let mut keep = |piece| {
        pieces.push(piece);
        true
    };
    reviewer.draft(before, extent, &mut keep).unwrap();
    pieces
}

pub fn text_of(pieces: &[Piece]) -> String {
    pieces.iter().map(|it| it.text.as_str()).collect()
}

fn earlier_text_of(pieces: &[Piece]) -> String {
    let was = |piece: &Piece| match &piece.origin {
        Origin::Revised(revision) => revision.was.clone(),
        _ => piece.text.clone(),
    };
    pieces.iter().map(was).collect()
}

/// Check must find nothing in it.
#[track_caller]
fn drafted(chart: &Chart) -> String {
    let mut reviewer = reviewer("Progress", chart);
    let text = text_of(&pieces(&mut reviewer, "", Extent::Note));
    assert_eq!(reviewer.check_by_rules(&text).findings, []);
    text
}

#[test]
fn the_story_is_blank_and_the_examination_unconfirmed() {
    let pieces = pieces(&mut reviewer("Progress", &chart(NOTE)), "", Extent::Note);
    assert_eq!(text_of(&pieces), NOTE.replace("Slept well. No pain.", "***"));
    let unconfirmed = pieces.iter().filter(|it| matches!(it.origin, Origin::Unconfirmed(_)));
    assert_eq!(unconfirmed.map(|it| it.text.as_str()).collect::<Vec<_>>(), ["Lungs clear. No edema."]);
    let unheaded = "Surgery\nNAEON. Walked the hall.\nNAD. Abd soft.\nPlan:\n- Full code. Wife updated.";
    assert_eq!(drafted(&chart(unheaded)), "Surgery\n***\nNAD. Abd soft.\nPlan:\n- Full code. ***");
}

#[test]
fn drugs_follow_the_orders_in_the_notes_wording() {
    for (old, new) in [
        ("Continue metoprolol 12.5 mg twice daily.", "Continue metoprolol 25 mg three times daily."),
        ("Metoprolol 12.5 BD.", "Metoprolol 25 TDS."),
        (
            "Metoprolol increased to 25 mg (home dose 50 mg).",
            "Metoprolol increased to 25 mg (home dose 50 mg).",
        ),
        ("Continue vancomycin and meropenem.", "Continue meropenem."),
        ("Continue vancomycin 1 g q24h.", "Vancomycin stopped."),
        ("Start metoprolol 25 mg TID tomorrow.", "Continue metoprolol 25 mg TID."),
        ("Will increase metoprolol to 25 mg.", "Increased metoprolol to 25 mg (Mar 3)."),
        ("Increase metoprolol to 25 mg today, and walk.", "Increased metoprolol to 25 mg (Mar 3), and walk."),
        ("Stop vancomycin.", "Stopped vancomycin (Mar 3)."),
        ("Furosemide 20 mg IV x1.", "***."),
        ("Metoprolol 5 mg IV x1.", "Metoprolol ***."),
        ("If febrile, start vancomycin. Hold apixaban.", "If febrile, start vancomycin. Hold apixaban."),
        ("Allergies: NKDA", "Allergies: Codeine (rash)"),
    ] {
        assert_eq!(drafted(&chart(&format!("Plan:\n{old}"))), format!("Plan:\n{new}"));
    }
}

#[test]
fn a_list_gains_and_loses_entries_in_its_own_form() {
    let updated = |text: &str| {
        let mut chart = chart(text);
        chart.medications.push(order("Heparin|5000 UNIT|SC|q12h", "03T18"));
        chart.medications.push(order("Ondansetron|4 mg|IV|q8h PRN", "03T18"));
        drafted(&chart)
    };
    assert_eq!(
        updated(
            "Scheduled Meds:\namlodipine, 10 mg, Oral, Daily\nmeropenem, 1 g, Intravenous, Q12H\n\
             metoprolol, 12.5 mg, Oral, BID\nvancomycin, 1 g, Intravenous, Q24H\nPRN Meds: senna"
        ),
        "Scheduled Meds:\namlodipine, 10 mg, Oral, Daily\nheparin, 5000 units, Subcutaneous, Q12H\n\
         meropenem, 1 g, Intravenous, Q12H\nmetoprolol, 25 mg, Oral, TID\nPRN Meds: senna, ondansetron"
    );
    assert_eq!(updated("Meds: vancomycin; metoprolol; meropenem."), "Meds: metoprolol; meropenem; heparin.");
    assert!(updated("Home meds: apixaban, metoprolol").starts_with("Home meds: apixaban, metoprolol\n"));
}

#[test]
fn cultures_have_their_results() {
    let updated = |text: &str| {
        let mut chart = chart(text);
        let susceptibilities =
            vec![Susceptibility { drug: "CEFTRIAXONE".into(), result: Sensitivity::Resistant }];
        let (specimen, result) = ("URINE".into(), "ESCHERICHIA COLI".into());
        chart.microbiology.push(Culture { specimen, result, time: time("01T14"), susceptibilities });
        drafted(&chart)
    };
    assert_eq!(updated("Urine culture pending."), "Urine culture Escherichia coli.");
    assert_eq!(
        updated("Urine grew E. coli, sensitivities pending."),
        "Urine grew E. coli, R to ceftriaxone."
    );
}

#[test]
fn what_is_new_goes_under_its_problem_or_at_the_end() {
    let mut chart = chart(NOTE);
    chart.medications.push(order("Linezolid|600 mg|IV|q12h", "03T18"));
    chart.procedures.push(Procedure { name: "Nephrostomy".into(), time: time("03T19") });
    let text = drafted(&chart);
    assert!(text.contains("q12h\n- Linezolid 600 mg IV q12h started.\n\n# Hypertension"), "{text}");
    assert!(text.ends_with("- Hold apixaban\n- Nephrostomy (Mar 3)."), "{text}");
}

#[test]
fn what_is_new_comes_before_the_closing_lines_in_the_notes_date_style() {
    let updated = |text: &str| {
        let mut chart = chart(text);
        chart.medications.retain(|it| it.name != "Metoprolol");
        chart.medications.push(order("Furosemide|40 mg|IV|BID", "03T18"));
        chart.procedures.push(Procedure { name: "Incision and drainage".into(), time: time("03T19") });
        drafted(&chart)
    };
    assert_eq!(
        updated(
            "Seen since 3/1\nExam: No drainage.\nPlan:\n1. Cellulitis.\n2. AKI.\nSeen and d/w attending."
        ),
        "Seen since 3/1\nExam: No drainage.\nPlan:\n1. Cellulitis. Incision and drainage (3/3).\n\
         2. AKI. Furosemide 40 mg IV BID started.\nSeen and d/w attending."
    );
    assert_eq!(
        updated("ICU\nRENAL: Dry.\nENDO: Diet.\nCode: Full"),
        "ICU\nRENAL: Dry. Furosemide 40 mg IV BID started.\nENDO: Diet.\nIncision and drainage (Mar 3).\nCode: Full"
    );
}

#[test]
fn a_night_told_in_prose_and_a_single_repletion_are_blank() {
    let old = "Ward\nShe had a restless night, with another fever to 38.9.\nPlan:\nMg 2g IV.";
    assert_eq!(drafted(&chart(old)), "Ward\n***\nPlan:\nMg *** IV.");
}

#[test]
fn the_authors_own_note_is_followed_and_anothers_name_is_not_kept() {
    let mut chart = chart("Plan:\nRest.\nAda Okafor, MD\nElectronically signed by Ada Okafor");
    chart.notes.push(note("Progress", "03T16", "Ben Ruiz", "Plan:\nWalk.\nBen Ruiz, MD"));
    let by = |author: &str| {
        let mut reviewer = reviewer("Progress", &chart);
        reviewer.set_author(author);
        text_of(&pieces(&mut reviewer, "", Extent::Note))
    };
    assert_eq!(by("Okafor, Ada").trim_end(), "Plan:\nRest.\nAda Okafor, MD");
    assert_eq!(by("Cy Young"), "Plan:\nWalk.\n***");
}

#[test]
fn notes_of_one_occasion_or_another_stay_are_not_followed() {
    for (note_type, at) in [("Operative note", "03T10"), ("Radiology", "03T10"), ("Progress", "01T10")] {
        let mut chart = Chart { admitted: time("02T10"), ..chart("") };
        chart.notes = vec![note(note_type, at, "Ada Okafor", "Findings: A torn meniscus.")];
        assert!(!text_of(&pieces(&mut reviewer(note_type, &chart), "", Extent::Note)).contains("meniscus"));
    }
}

#[test]
fn an_addendum_stands_with_what_it_corrects() {
    let mut chart = chart(NOTE);
    let addendum = note("Progress", "03T12", "Ada Okafor", "Addendum: meropenem is for seven days.");
    chart.notes.push(Note { is_addendum: true, ..addendum });
    assert!(drafted(&chart).contains("q12h\nAddendum: meropenem is for seven days.\n\n# Hypertension"));
}

#[test]
fn a_draft_goes_on_from_what_is_typed() {
    let mut reviewer = reviewer("Progress", &chart(NOTE));
    let mut rest = |before, extent| text_of(&pieces(&mut reviewer, before, extent));
    let from = |words| &NOTE[NOTE.find(words).unwrap()..];
    assert_eq!(rest("Ward note\n\nS: Better.\n\n", Extent::Note), from("Exam:"));
    assert_eq!(rest("Feels better.", Extent::Note), from("\n\nExam:"));
    assert_eq!(rest("Subjective: Better.\nExam: ", Extent::Section), "Lungs clear. No edema.");
    assert_eq!(rest("Subjective: Better.\n\n", Extent::Section), "Exam: Lungs clear. No edema.");
    assert_eq!(rest("Exam: Well.\nA/P:\n", Extent::Note), from("# Sepsis"));
    assert_eq!(rest("Plan:\n# Sepsis\n- Continue mero", Extent::Note), from("penem"));
}

#[test]
fn pasted_text_is_updated_once() {
    let old = NOTE.replace("- Hold", "- Metoprolol 12.5 mg BID\n- Hold");
    let reviewer = reviewer("Progress", &chart(&old));
    let updated = text_of(&reviewer.bring_up_to_date(&old));
    assert_eq!(updated, old.replace("Slept well. No pain.", "***").replace("12.5 mg BID", "25 mg TID"));
    for current in [
        &updated.replace("***", "Woke twice with cramps."),
        "S: Slept badly, pain 3/10. Net -400 mL. Home tomorrow.\nStart metoprolol 25 mg TID.",
    ] {
        assert_eq!(text_of(&reviewer.bring_up_to_date(current)), current);
    }
}

#[test]
fn what_no_pass_can_mend_is_a_blank_with_its_reason() {
    let pieces =
        pieces(&mut reviewer("Progress", &chart("Plan:\nGive codeine for cough.")), "", Extent::Note);
    assert_eq!(text_of(&pieces), "Plan:\nGive *** for cough.");
    assert!(
        matches!(&pieces[1].origin, Origin::Revised(it) if it.reason.contains("allergy") && it.row.is_some())
    );
}

proptest! {
    #![proptest_config(crate::seeded(96))]

    #[test]
    fn every_change_can_be_restored(
        text in r"(Meds:|S:|Exam:|Plan:|# |- |\n|\n\n|, |\. | |é|vancomycin |metoprolol |12\.5 mg |IV |BID |x1 |start |cont |UCx pending|NAEON|MD){1,24}",
        before in r"(S:|Exam:|Plan:|\n| |é|metoprolol|NAEON){0,5}",
    ) {
        let mut chart = chart(&text);
        chart.medications.push(order("Heparin|5000 UNIT|SC|q12h", "03T18"));
        let mut reviewer = reviewer("Progress", &chart);
        pieces(&mut reviewer, &before, Extent::Section);
        prop_assert_eq!(earlier_text_of(&reviewer.bring_up_to_date(&text)), text);
    }
}
