use std::collections::BTreeSet;

use notewright_chart::{Culture, Ending, Measurement, Medication, PastOrder, Sex};

use super::*;

const TRAINING: &str = "Furosemide 20 mg PO daily. Warfarin 5 mg IV BID. Fluoxetine. Amoxicillin.
Febrile. Afebrile. Creatinine rising. Creatinine falling. Hgb dropped.
Urine culture grew E. coli. Blood culture grew MRSA. Urine culture grew GNR.
Full code. DNR.";

fn chart() -> Chart {
    let on = |day: u8| format!("2031-03-{day:02}T06:00").parse().ok();
    let result = |name: &str, value: &str, day| Measurement {
        name: name.into(),
        value: value.into(),
        time: on(day),
        ..Default::default()
    };
    let order = |name: &str, dose: &str| Medication {
        name: name.into(),
        dose: Some(dose.into()),
        route: Some("PO".into()),
        frequency: Some("daily".into()),
        ..Default::default()
    };
    let stopped = |order| PastOrder { order, status: Ending::Stopped, end: on(8) };
    Chart {
        sex: Some(Sex::Female),
        age: Some(46),
        at: on(9),
        admitted: on(5),
        medications: vec![order("Furosemide", "40 mg")],
        past_orders: vec![stopped(order("Furosemide", "80 mg")), stopped(order("Digoxin", "0.125 mg"))],
        allergies: vec!["Penicillin (hives)".into()],
        problems: vec!["Left hip fracture".into()],
        labs: vec![
            result("Potassium", "3.0", 7),
            result("Potassium", "4.1", 8),
            result("Creatinine", "1.0", 8),
            result("Potassium", "4.0", 9),
            result("Creatinine", "2.0", 9),
        ],
        vitals: vec![result("Temperature", "36.5", 9), result("Blood pressure", "118/70", 9)],
        microbiology: vec![Culture {
            specimen: "Urine".into(),
            result: "Escherichia coli".into(),
            time: on(6),
            ..Default::default()
        }],
        ..Default::default()
    }
}

/// Over many seeds, each text that errors of this kind put in the place of `marked`'s bracketed part.
#[track_caller]
fn planted(kind: ErrorKind, marked: &str) -> Vec<String> {
    let (drugs, chart) = (DrugNames::built_in(), chart());
    let training = format!("{TRAINING}\n{}", "Aspirin.\n".repeat(17));
    let mut planter = Planter::new(&drugs, [training.as_str()].into_iter(), 0);
    let copies = (0..200).flat_map(|_| planter.plant("Progress", &marked.replace(['[', ']'], ""), &chart));
    let replacement = |Planted { text, bytes, .. }| {
        let around = (&text[..bytes.start], &text[bytes.end..]);
        assert_eq!(around, (marked.split('[').next().unwrap(), marked.rsplit(']').next().unwrap()));
        text[bytes].to_owned()
    };
    copies.filter(|copy| copy.kind == kind).map(replacement).collect()
}

#[track_caller]
fn check(kind: ErrorKind, marked: &str, expected: &[&str]) {
    let all = planted(kind, marked);
    let distinct: BTreeSet<_> = all.iter().map(String::as_str).collect();
    assert_eq!(distinct, expected.iter().copied().collect(), "{marked}");
}

#[test]
fn a_charted_drug_becomes_another_drug_and_never_its_own_generic() {
    let note = "Née Roe.\r\nStopped heparin. Continue [Lasix] daily.";
    for (kind, expected) in [(ErrorKind::DrugRandom, 30..70), (ErrorKind::DrugCommon, 150..190)] {
        check(kind, note, &["Amoxicillin", "Aspirin", "Fluoxetine", "Warfarin"]);
        assert!(expected.contains(&planted(kind, note).iter().filter(|name| *name == "Aspirin").count()));
    }
}

#[test]
fn a_drug_that_is_being_taken_becomes_a_look_alike_a_stopped_one_or_an_allergen() {
    check(ErrorKind::Drug, "Consider furosemide. Continue [furosemide] 40 mg.", &["fluoxetine"]);
    check(ErrorKind::Stopped, "Continue [furosemide 40 mg daily].", &["digoxin"]);
    check(ErrorKind::Allergy, "Continue [furosemide 40 mg daily].", &["amoxicillin", "penicillin"]);
}

#[test]
fn a_dose_or_a_schedule_becomes_one_that_no_order_has() {
    check(ErrorKind::Dose, "Continue furosemide [40] mg daily.", &["20"]);
    check(ErrorKind::Schedule, "Continue furosemide 40 mg [daily].", &["BID"]);
    check(ErrorKind::Schedule, "Continue furosemide 40 mg [PO].", &["IV"]);
}

#[test]
fn the_age_and_sex_that_change_are_the_patients() {
    let ages = planted(ErrorKind::Age, "A [46] yo F with a 9-year-old boy.");
    assert!(ages.len() == 200 && ages.iter().all(|age| age.parse::<u32>().unwrap().abs_diff(46) >= 3));
    check(ErrorKind::Sex, "A 46-year-old right-handed [WOMAN]. She is well.", &["MAN"]);
    check(ErrorKind::Sex, "46 y/o [F] seen", &["M"]);
}

#[test]
fn a_lab_value_moves_by_15_to_40_percent_and_never_to_a_charted_one() {
    let values = planted(ErrorKind::Lab, "Pain 4.0. K is [4.0]. Temp 36.5.");
    let is_moved = |value: &String| (0.55..1.65).contains(&(value.parse::<f64>().unwrap() - 4.0).abs());
    assert!(values.len() > 150 && values.iter().all(|it| is_moved(it) && it.len() == 3 && it != "3.0"));
}

#[test]
fn a_mistyped_value_has_one_wrong_digit_and_is_possible() {
    let values = planted(ErrorKind::Value, "BP [118]/70.");
    let is_a_slip = |value: &String| value.chars().zip("118".chars()).filter(|(a, b)| a != b).count() == 1;
    assert!(
        values.len() == 200 && values.iter().all(|it| is_a_slip(it) && it.as_str() < "400"),
        "{values:?}"
    );
}

#[test]
fn a_stale_value_is_an_earlier_result_that_differs() {
    check(ErrorKind::Stale, "K [4.0]. Temp 36.5.", &["3.0"]);
    check(ErrorKind::Stale, "K was 4.1 yesterday.", &[]);
}

#[test]
fn a_day_count_moves_beyond_the_other_way_of_counting() {
    check(ErrorKind::Day, "Hospital day [5].", &["1", "2", "3", "7", "8", "9"]);
}

#[test]
fn words_become_their_opposites() {
    check(ErrorKind::Side, "[Left] hip fracture. Right arm is fine.", &["Right"]);
    check(ErrorKind::Side, "[L] hip fracture.", &["R"]);
    check(ErrorKind::Words, "[Afebrile].", &["Febrile"]);
    check(ErrorKind::Words, "Creatinine [rising].", &["falling"]);
    check(ErrorKind::Culture, "Urine culture grew [E. coli].", &["MRSA"]);
    check(ErrorKind::Contradiction, "Full code.[]\nHome soon.", &["\nDNR."]);
}

#[test]
fn nothing_is_planted_where_the_note_already_differs_from_the_chart() {
    let note = "A 70-year-old man on heparin, potassium 5.5. Continue furosemide 10 mg daily. Febrile. \
        Hospital day 9. Right hip fracture. Urine culture grew MRSA.";
    let drugs = DrugNames::built_in();
    let copies = Planter::new(&drugs, [TRAINING].into_iter(), 0).plant("Progress", note, &chart());
    assert_eq!(copies.iter().map(|copy| copy.kind).collect::<Vec<_>>(), []);
}
