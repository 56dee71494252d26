//! In what is expected, "{text}" comes from a row of the chart and "<text>" from an earlier note.

use std::sync::Arc;

use notewright_assist::{Assistant, Extent, Origin, OutlineCounter, Piece, Stop, expand};
use notewright_chart::{Chart, Note, Person};
use proptest::prelude::*;

use crate::scripted::assistant;
use crate::ward::chart;

fn marked(pieces: &[Piece]) -> String {
    let mark = |piece: &Piece| match piece.origin {
        Origin::Chart(_) => format!("{{{}}}", piece.text),
        Origin::Carried(_) => format!("<{}>", piece.text),
        _ => piece.text.clone(),
    };
    pieces.iter().map(mark).collect()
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
    assert_eq!(draft(&assistant(&[]), "Progress", &chart(), before, Extent::Section).0, expected);
}

#[test]
fn follows_the_last_note_and_blanks_what_no_longer_holds() {
    let expecting = assistant(&[("SUBJECTIVE: This is a 46 yo woman", 1.0)]);
    let expected = "SUBJECTIVE: This is a {46 yo woman} with {Heart failure}. ***

VITAL SIGNS: {Temperature 37.0}; {Blood pressure 128/76}{ (2031-03-04)}

PHYSICAL EXAMINATION:
Lungs: <Crackles at the left base. Sat >***<% on room air.>

ASSESSMENT AND PLAN:
<Heart failure. Continue >{Lasix}< >***< mg. >***<. Potassium >***< after diuresis.>";
    assert_eq!(
        draft(&expecting, "Progress", &chart(), "", Extent::Note),
        (expected.to_owned(), Stop::EndOfNote)
    );
}

#[test]
fn an_old_value_or_age_is_not_carried_over_in_any_wording() {
    let earlier = "PLAN: 45F with gout. She is 45. Potassium, which we drew late, ran 5. BUN and creatinine were 30 and 2. \
        Hyperkalemia to 6, for 2 days. A 5.6 on the panel. Walk 3 blocks. A 2.5 cm nodule.";
    let notes = vec![Note { note_type: "Progress".into(), text: earlier.into(), ..Note::default() }];
    let (drafted, _) =
        draft(&assistant(&[]), "Progress", &Chart { notes, ..chart() }, "PLAN: ", Extent::Section);
    assert_eq!(
        drafted.replace(['<', '>'], ""),
        "***F with gout. She is ***. Potassium, which we drew late, ran ***. BUN and creatinine were *** and ***. \
        *** to ***, for 2 days. A *** on the panel. Walk 3 blocks. A 2.5 cm nodule."
    );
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
    check_section("Lungs: Crackles at", "< the left base. Sat >***<% on room air.>");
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
fn no_earlier_note_and_no_start_bring_back_a_stopped_drug_or_an_old_value() {
    let assistant = assistant(&[]);
    let text = || r"(\nPLAN:|\nLungs: |\nEXAM\n| warfarin| K 3\.2|\. |\r?\n| [é{}*]){0,14}";
    proptest!(crate::seeded(60), |(earlier in text(), before in text())| {
        let chart = Chart { notes: vec![Note { note_type: "Progress".into(), text: earlier, ..Note::default() }], ..chart() };
        let (drafted, _) = draft(&assistant, "Progress", &chart, &before, Extent::Note);
        prop_assert!(!drafted.contains("warfarin") && !drafted.contains("3.2"), "{drafted}");
    });
}
