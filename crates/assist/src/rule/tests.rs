//! In each case "|" is the cursor, and what follows it the addition.

use std::sync::Arc;

use notewright_chart::{Chart, DrugNames, Measurement, Medication, NO_KNOWN_ALLERGIES, Note, Part, Sex};
use notewright_model::decoder::Decoder;
use notewright_model::{Instructions, Model, tiny};
use notewright_text::Document;

use super::Cursor;
use crate::known::Known;

fn chart() -> Chart {
    let measurement = |name: &str, value: &str, unit: &str| Measurement {
        name: name.into(),
        value: value.into(),
        unit: Some(unit.into()),
        ..Measurement::default()
    };
    let furosemide = Medication {
        name: "Furosemide".into(),
        dose: Some("40 mg".into()),
        route: Some("PO".into()),
        frequency: Some("daily".into()),
        ..Medication::default()
    };
    let earlier =
        "Seen by Dr. Quenneville. Left knee is sore. Stopped warfarin. Furosemide 20 mg. Sodium 129.";
    Chart {
        name: Some("Ilse Varga".into()),
        sex: Some(Sex::Female),
        age: Some(46),
        medications: vec![furosemide, Medication { name: "Zorblatex".into(), ..Medication::default() }],
        allergies: vec!["Penicillin".into()],
        labs: vec![measurement("Potassium", "3.2", "mEq/L"), measurement("Potassium", "4.1", "mEq/L")],
        vitals: vec![measurement("Blood pressure", "128/76", "mmHg")],
        notes: vec![Note { text: earlier.into(), ..Note::default() }],
        ..Chart::default()
    }
}

fn known(chart: &Chart) -> Known {
    let folder = tempfile::tempdir().unwrap();
    tiny::write_checkpoint(folder.path(), &[" the", " lungs", " brown", " she", " her", " he", " no"])
        .unwrap();
    let model = Model::new(Arc::new(Decoder::load(folder.path(), Instructions::best()).unwrap()));
    Known::new("Progress", chart, &DrugNames::built_in(), model)
}

#[track_caller]
fn check(chart: &Chart, allowed: &[&str], refused: &[&str]) {
    let known = known(chart);
    let allows = |case: &&&str| {
        case.split_once('|').is_some_and(|(before, addition)| {
            Cursor::new(&known, before, &Document::default()).allows(addition)
        })
    };
    let wrongly_refused: Vec<_> = allowed.iter().filter(|case| !allows(case)).collect();
    let wrongly_allowed: Vec<_> = refused.iter().filter(allows).collect();
    assert!(
        wrongly_refused.is_empty() && wrongly_allowed.is_empty(),
        "refused {wrongly_refused:#?}, allowed {wrongly_allowed:#?}"
    );
}

#[test]
fn age() {
    check(
        &chart(),
        &[
            "The patient is a |46-year-old woman",
            "The patient is a 4|6",
            "aged |46",
            "A pleasant |46 yo F",
            "Her son is a 12|-year-old",
        ],
        &[
            "The patient is a |47-year-old",
            "The patient is a 4|-year-old",
            "The patient is a |46-month-old",
            "The patient is a 46|-day",
            "The patient is a |forty-year-old",
            "Her husband is a |46-year-old",
            "This is an |elderly",
            "lost |46",
        ],
    );
    check(
        &Chart::default(),
        &["The patient is a 71|-year-old"],
        &["The patient is a |71-year-old", "The patient is a 7|1"],
    );
}

#[test]
fn sex() {
    check(
        &chart(),
        &["Today |she denies pain in her chest", "A 46-year-old |female", "Her husband and |her"],
        &[
            "Today |he denies",
            "Today h|is",
            "A 46-year-old |man",
            "46 yo |M",
            "Her husband is a |woman",
            "I saw |Mr.",
        ],
    );
    check(
        &Chart::default(),
        &["He fell. |He", "A pleasant gen|tleman"],
        &["Fell today. |He", "Fell today. |She", "He fell. |She", "She brought him. |He", "A pleasant m|ale"],
    );
}

#[test]
fn names() {
    check(
        &chart(),
        &[
            "Ms. |Varga",
            "Discussed with Dr. |Quenneville",
            "Seen by Dr. Oka|for",
            "Done. |Lungs are clear",
            "Placed a |Foley",
        ],
        &[
            "Discussed with Dr. |Brown",
            "Discussed with Dr. B|rown",
            "Discussed with Dr. |Varga",
            "Ms. |Quenneville",
            "Done. |Martha is well",
            "Done. |Zbigniew is well",
            "Discussed with |Brown",
            "SURGEON: |BROWN",
            "Seen by Dr. Ann |Brown",
        ],
    );
}

#[test]
fn dates() {
    check(
        &chart(),
        &["She |may go home", "Return in Janu|ary"],
        &[
            "Admitted on |03/04/2020",
            "Admitted in |March",
            "Admitted in |May",
            "Return on |Monday",
            "Since |2019",
            "On 3/|4",
            "On March |3",
        ],
    );
}

#[test]
fn drugs() {
    check(
        &chart(),
        &[
            "Continue |furosemide",
            "Continue |Lasix",
            "Continue |Zorblatex",
            "Start metopr|olol",
            "Start Lipitor. We chose |atorvastatin",
            "Previously on |Coumadin",
            "ALLERGIES: |Penicillin",
            "Allergies\n\n|Penicillin",
        ],
        &[
            "Start |metoprolol",
            "Start met|oprolol",
            "Start hydr|alazine",
            "Start |fakeumab",
            "Give potassium |chloride",
            "Start |penicillin",
            "Continue |warfarin",
            "ALLERGIES: |Furosemide",
            "ALLERGIES: |None",
            "She has |no known drug allergies",
            "She has no known |drug allergies",
            "|NKDA",
        ],
    );
}

#[test]
fn doses() {
    check(
        &chart(),
        &["Lasix |40 mg PO daily", "furosemide 4|0 mg", "Start aspirin 81 mg. Take aspirin |81 mg"],
        &[
            "Lasix |20 mg",
            "Lasix |4",
            "Lasix 40 |mcg",
            "Lasix 40 mg |twice daily",
            "Lasix 40 mg |b.i.d.",
            "Lasix 40 mg |IV",
            "Lasix |two tablets",
            "Zorblatex |40 mg",
            "levothyroxine 50 |mg",
            "She was given |five mg",
        ],
    );
}

#[test]
fn lab_and_vital_values() {
    check(
        &chart(),
        &["Potassium |4.1 mEq/L", "K is 4|.1", "BP: |128/76", "Ferritin 12. With ferritin |12"],
        &[
            "Potassium |3.2",
            "Potassium |4",
            "Potassium |4.10",
            "Potassium 4.1 |mg",
            "Potassium yesterday was |4.1",
            "Urine potassium |4.1",
            "Recheck potassium at |4.1",
            "Sodium |4.1",
            "Sodium |129",
            "Troponin was |negative",
            "BP |128",
            "BP 128/|80",
            "Vitals: |HR72",
            "Ferritin of 12 and TSH of |12",
        ],
    );
}

#[test]
fn sides() {
    check(
        &chart(),
        &["Pain in the |left knee", "The right hip hurts. Her |right hip", "Pain in the ri|ght"],
        &[
            "Pain in the |right knee",
            "Pain in the |left arm",
            "Pain in the |left",
            "Pain in the r|ight",
            "The right knee hurts. Her |left knee",
            "Left lower lobe. Edema of the |left lower extremity",
            "Tender in the |RLQ",
            "Pain in |R hip",
        ],
    );
}

#[test]
fn numbers_in_phrases() {
    check(
        &chart(),
        &[
            "Alert and |oriented x3",
            "Normal |S1 and S2",
            "Has |type 2 diabetes",
            "PLAN:\n|1.",
            "Tender at |L4",
            "closed with |3-0 Vicryl",
        ],
        &["Return in |2 weeks", "PLAN:\n|4.1", "weighs about |seventy"],
    );
}

#[test]
fn expects_the_age_and_the_latest_value() {
    let known = known(&chart());
    let cases = [
        ("The patient is a ", Some("46-year-old")),
        ("Ms. Varga is a 4", Some("6-year-old")),
        ("Labs: Potassium ", Some("4.1")),
        ("K: 4", Some(".1")),
        ("Her blood pressure is ", Some("128/76")),
        ("There is a ", None),
        ("Her mother is a ", None),
        ("46 yo F. The patient is a ", None),
        ("Potassium 3", None),
        ("Potassium, ", None),
        ("Goal potassium ", None),
        ("Will replete potassium ", None),
        ("Potassium is 4.", Some("1")),
        ("Sodium ", None),
    ];
    for (before, expected) in cases {
        let answer = Cursor::new(&known, before, &Document::default()).answer();
        assert_eq!(answer.as_ref().map(|it| it.0.as_str()), expected, "{before}");
    }
}

#[test]
fn a_fact_in_other_words_is_still_a_fact() {
    check(
        &chart(),
        &[
            "Sex: |F",
            "46 y/o |WF",
            "The patient is a |widow",
            "The patient is a woman whose |father",
            "A woman in her |forties",
            "Delivered a healthy |infant",
            "She is |two days out",
            "The cervical |os",
            "Potassium is |WNL",
        ],
        &[
            "Sex: |M",
            "46 y/o |WM",
            "46 year old |m",
            "The patient is a retired |father of two",
            "This is a pleasant |teenager",
            "The patient is an |infant",
            "A woman in her |sixties",
            "She is |seven",
            "Vision is poor |OD",
            "Placed a |RIJ line",
            "She is not |allergic to anything",
            "Potassium is |low",
            "Sodium came back |normal",
        ],
    );
}

#[test]
fn unread_allergies_are_neither_denied_nor_closed() {
    let none = Chart { allergies: vec![NO_KNOWN_ALLERGIES.into()], ..chart() };
    let denials = ["Allergies: |NKDA", "She has |no known drug allergies"];
    check(&none, &denials, &[]);
    check(&Chart { unread: vec![Part::Allergies], ..none }, &[], &denials);
    let (open, closed) = ("Allergies: |Penicillin", "Allergies: |Penicillin.");
    check(&chart(), &[open, closed], &[]);
    check(&Chart { unread: vec![Part::Allergies], ..chart() }, &[open], &[closed]);
}
