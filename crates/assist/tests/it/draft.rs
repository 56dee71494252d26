//! In what is expected, "{text}" comes from a row of the chart and "<text>" from an earlier note.

use std::sync::Arc;

use notewright_assist::{
    Assistant, Extent, FIELDS, Origin, OutlineCounter, Piece, Stop, expand, has_unknown_field,
};
use notewright_chart::{Chart, Culture, Measurement, Medication, Note, Person, Procedure};
use proptest::prelude::*;

use crate::scripted::assistant;
use crate::ward::{EARLIER_NOTE, chart};

fn marked(pieces: &[Piece]) -> String {
    let mark = |piece: &Piece| match piece.origin {
        Origin::Chart(_) => format!("{{{}}}", piece.text),
        Origin::Carried(_) | Origin::Unconfirmed(_) => format!("<{}>", piece.text),
        _ => piece.text.clone(),
    };
    pieces.iter().map(mark).collect()
}

fn stay() -> Chart {
    let time = |day_and_hour: &str| Some(format!("2031-03-{day_and_hour}:00").parse().unwrap());
    let results = |rows: &[&str]| {
        let result = |row: &&str| {
            let [name, value, unit, at] = <[_; 4]>::try_from(row.split('|').collect::<Vec<_>>()).unwrap();
            let (name, value, unit) = (name.into(), value.into(), Some(unit.into()));
            Measurement { name, value, unit, time: time(at), abnormal: false }
        };
        rows.iter().map(result).collect()
    };
    let order = |name: &str, dose: &str, start| Medication {
        name: name.into(),
        dose: Some(dose.into()),
        start: time(start),
        ..Medication::default()
    };
    let culture = Culture {
        specimen: "Blood".into(),
        result: "No growth".into(),
        time: time("01T15"),
        ..Culture::default()
    };
    Chart {
        at: time("04T09"),
        admitted: time("01T13"),
        medications: vec![order("Furosemide", "40 mg", "01T14"), order("Vancomycin", "1 g", "03T14")],
        home_medications: vec![order("Furosemide", "20 mg", "01T00")],
        procedures: vec![Procedure { name: "Appendectomy".into(), time: time("01T19") }],
        microbiology: vec![culture],
        labs: results(&[
            "Albumin|3.1|g/dL|01T14",
            "Creatinine|1.0|mg/dL|03T06",
            "White Blood Cells|12.5|K/uL|03T22",
            "Creatinine|1.9|mg/dL|04T06",
            "Lipase|40|U/L|04T06",
            "MCHC|33|g/dL|04T06",
            "Potassium|3.9|mEq/L|04T06",
            "Sodium|140|mEq/L|04T06",
        ]),
        vitals: results(&[
            "Heart rate|130|bpm|02T06",
            "Heart rate|104|bpm|03T20",
            "Heart rate|88|bpm|04T06",
            "SpO2|95|%|04T06",
            "Temperature|37.0|°C|04T06",
        ]),
        notes: Vec::new(),
        ..chart()
    }
}

fn draft(
    assistant: &Assistant,
    note_type: &str,
    chart: &Chart,
    before: &str,
    extent: Extent,
) -> (String, Stop) {
    let mut pieces = Vec::new();
    let mut keep = |piece| {
        pieces.push(piece);
        true
    };
    let stop = assistant.reviewer(note_type, chart).unwrap().draft(before, extent, &mut keep).unwrap();
    (marked(&pieces), stop)
}

#[track_caller]
fn check_section(before: &str, expected: &str) {
    assert_eq!(draft(&assistant(&[]), "Consult", &chart(), before, Extent::Section).0, expected);
}

#[test]
fn fills_a_first_note_as_a_clinician_would() {
    let expecting =
        assistant(&[("CHIEF COMPLAINT:\n***\n\nHISTORY OF PRESENT ILLNESS:\nThis is a 46 yo woman", 1.0)]);
    let expected = "CHIEF COMPLAINT:\n***

HISTORY OF PRESENT ILLNESS:\nThis is a {46 yo woman} with {Heart failure}. ***

PAST MEDICAL HISTORY:\n{Heart failure}

HOME MEDICATIONS:\n{Furosemide 20 mg}

MEDICATIONS:\n- {Furosemide 40 mg}\n- {Vancomycin 1 g}

ALLERGIES:\n- {Penicillin (rash)}\n- {Sulfa drugs}

SOCIAL HISTORY:\n***

VITAL SIGNS:\n{Temp 37.0 °C}, {HR 88}, {SpO2 95%}

PHYSICAL EXAMINATION:\n***

LABS:\n{Na 140}, {K 3.9}, {Cr 1.9}; {WBC 12.5}{ (2031-03-03)}; {Lipase 40 U/L}

ASSESSMENT AND PLAN:\n- {Heart failure}: ***";
    assert_eq!(draft(&expecting, "Admission", &stay(), "", Extent::Note), (expected.into(), Stop::EndOfNote));
    let checked =
        expecting.reviewer("Admission", &stay()).unwrap().check_by_rules(&expected.replace(['{', '}'], ""));
    assert_eq!(checked.findings, []);
}

#[test]
fn a_section_of_another_type_of_note_is_carried_as_an_update_leaves_it() {
    let (assistant, plan) = (assistant(&[]), "ASSESSMENT AND PLAN:\n");
    let updated = assistant.reviewer("Consult", &chart()).unwrap().bring_up_to_date(EARLIER_NOTE);
    let updated: String = updated.iter().map(|piece| piece.text.as_str()).collect();
    let (carried, _) = draft(&assistant, "Consult", &chart(), plan, Extent::Section);
    assert!(carried.starts_with("<Heart failure."), "{carried}");
    assert!(updated.contains(&carried.replace(['<', '>', '{', '}'], "")), "{carried}");
}

#[test]
fn an_earlier_stay_gives_its_history_and_not_its_plan() {
    let text = "SOCIAL HISTORY: Lives alone.\n\nASSESSMENT AND PLAN: Drain the abscess.".into();
    let time = Some("2030-01-05T10:00".parse().unwrap());
    let notes = vec![Note { note_type: "Consult".into(), text, time, ..Note::default() }];
    let (drafted, _) = draft(&assistant(&[]), "Admission", &Chart { notes, ..stay() }, "", Extent::Note);
    assert!(drafted.contains("<Lives alone.>") && !drafted.contains("abscess"), "{drafted}");
}

#[test]
fn an_empty_chart_gives_headings_and_blanks_alone() {
    let (text, _) = draft(&assistant(&[]), "Radiology", &Chart::default(), "", Extent::Note);
    assert_eq!(
        text,
        "EXAMINATION:\n***\n\nINDICATION:\n***\n\nCOMPARISON:\n***\n\nFINDINGS:\n***\n\nIMPRESSION:\n***"
    );
}

#[test]
fn takes_the_sites_headings_from_five_people_on() {
    let note = |text: &str| Note { note_type: "Clinic".into(), text: text.into(), ..Note::default() };
    let shared = note("Reason:  Cough.\nMeds:  None.\nLEFT KNEE:  Fine.\nAdvice:  Rest.");
    let drafted = |patients: &[&[Note]]| {
        let mut counter = OutlineCounter::default();
        patients.iter().for_each(|notes| counter.add_patient(&Person::default(), notes));
        let site = Assistant { outlines: Arc::new(counter.finish()), ..assistant(&[]) };
        draft(&site, "clinic", &Chart { notes: Vec::new(), ..chart() }, "Reason:  Cough.", Extent::Note).0
    };
    let (once, often) = (&[shared.clone()][..], &vec![shared; 9][..]);
    assert_eq!(drafted(&[once; 5]), "\nMeds:  {Furosemide 40 mg}; {Levothyroxine 50 mcg}\nAdvice:  ***");
    assert!(!drafted(&[often; 4]).contains("Advice"));
}

#[test]
fn goes_on_from_within_a_section() {
    check_section("The patient is a ", "{46-year-old female} ***");
    check_section("MEDICATIONS:\n", "- {Furosemide 40 mg}\n- {Levothyroxine 50 mcg}");
    check_section("MEDICATIONS: Lasix,", " {Levothyroxine 50 mcg}");
    check_section("ALLERGIES:", " {Penicillin (rash)}; {Sulfa drugs}");
    let (rest, _) = draft(&assistant(&[]), "Consult", &chart(), "Lungs: Crackles at", Extent::Section);
    assert!(rest.starts_with("< the left base."), "{rest}");
    check_section("Lungs: Wheezes at", " ***");
    check_section("SUBJECTIVE: Feels well.", "");
}

#[test]
fn can_be_cancelled() {
    let mut pieces = 0;
    let mut cancel = |_| {
        pieces += 1;
        false
    };
    let stop =
        assistant(&[]).reviewer("Progress", &chart()).unwrap().draft("", Extent::Note, &mut cancel).unwrap();
    assert_eq!((stop, pieces), (Stop::Cancelled, 1));
}

#[test]
fn a_phrase_takes_fields_from_the_chart_and_blanks_for_the_rest() {
    let filled = expand("{age} {sex}, K {lab:K}, Na {lab:Na}, *** {other}\n{meds}", &chart());
    assert_eq!(
        marked(&filled),
        "{46} {female}, K {4.1}, Na ***, *** {other}\n- {Furosemide 40 mg}\n- {Levothyroxine 50 mcg}"
    );
    assert_eq!(filled.iter().filter(|piece| piece.origin == Origin::Blank).count(), 2);
    assert_eq!(marked(&expand("{allergies}", &Chart::default())), "***");
}

#[test]
fn a_phrase_gives_trends_ranges_and_days_and_dates_what_is_old() {
    for (template, expected) in [
        ("{trend:Cr}", "1.0 (2031-03-03) -> 1.9"),
        ("{lab:albumin}, {vital:HR}", "3.1 (2031-03-01), 88"),
        ("{range:HR} {range:RR}", "88-104 ***"),
        ("{day} {pod} {day:vancomycin} {Day: Lasix} {day:cefepime}", "4 3 2 4 ***"),
        ("{homemeds}. {cultures}", "Furosemide 20 mg. Blood (2031-03-01): No growth"),
        ("{changes}", "Creatinine 1.9 mg/dL, from 1.0 (2031-03-03).\nVancomycin 1 g started."),
    ] {
        assert_eq!(marked(&expand(template, &stay())).replace(['{', '}'], ""), expected);
    }
}

#[test]
fn every_listed_field_is_known_and_a_misspelled_one_is_not() {
    assert!(marked(&expand(FIELDS, &Chart::default())).split(' ').all(|filled| filled == "***"));
    assert!(!has_unknown_field(FIELDS) && !has_unknown_field("{yes/no} {} {1} { unclosed"));
    assert!(["{medz}", "{home meds}", "{trend}", "{lab:}", "{labs:K}"].into_iter().all(has_unknown_field));
    assert!(["Cr {trend:Cr", "{meds and {labs}", "{lab:K\n{yes/no}"].into_iter().all(has_unknown_field));
}

#[test]
fn outlines_of_the_first_format_load_and_those_of_a_later_one_do_not() {
    let first = r#"{"clinic": [{"title": "advice", "label": "Advice:", "breaks_before": 2, "space_before_body": " "}]}"#;
    let site = Assistant { outlines: serde_json::from_str(first).map(Arc::new).unwrap(), ..assistant(&[]) };
    assert_eq!(draft(&site, "Clinic", &Chart::default(), "", Extent::Note).0, "Advice: ***");
    let later = serde_json::to_string(&*site.outlines).unwrap().replace("version\":2", "version\":3");
    assert!(serde_json::from_str::<notewright_assist::Outlines>(&later).is_err());
}

#[test]
fn a_carried_section_is_cut_at_whole_characters_whatever_is_typed() {
    let assistant = assistant(&[]);
    let text = || r"(\nPLAN:|\nLungs: |\nEXAM\n| warfarin| K 3\.2|\. |\r?\n| [é{}*]){0,14}";
    proptest!(crate::seeded(40), |(earlier in text(), typed in 0..30usize)| {
        let before: String = earlier.chars().take(typed).collect();
        let chart = Chart { notes: vec![Note { note_type: "Progress".into(), text: notewright_chart::with_plain_breaks(&earlier), ..Note::default() }], ..chart() };
        let (drafted, _) = draft(&assistant, "Consult", &chart, &before, Extent::Note);
        prop_assert!(!drafted.contains('\r'), "{drafted}");
    });
}
