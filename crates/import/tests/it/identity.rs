//! Two exports whose patient ids collide never merge two people.

use serde_json::json;

use crate::fhir::{document, ndjson, patient, with};
use crate::mimic::NOTES_HEADER;
use crate::site::Site;

const COLLISION: [&str; 3] = ["patient id 7", "--prefix", "--same-patients"];

/// Patient 7, with notes given as their row id, day and text.
fn export(sex_and_birth: &str, notes: &[(u8, u8, &str)]) -> [(&'static str, String); 2] {
    let rows: String =
        notes.iter().map(|(id, day, text)| format!("{id},7,,2150-06-{day},,,Echo,,{text}\n")).collect();
    [
        ("PATIENTS.csv", format!("ROW_ID,SUBJECT_ID,GENDER,DOB\n1,7,{sex_and_birth}\n")),
        ("NOTEEVENTS.csv", format!("{NOTES_HEADER}{rows}")),
    ]
}

#[test]
fn another_sex_or_birth_is_refused() {
    let mut site = Site::with(&export("F,2104-03-05", &[(1, 15, "Hers.")]));
    site.check_refusal(&export("M,2104-03-05", &[(2, 16, "His.")]), &COLLISION);
    site.check_refusal(&export("F,2090-01-01", &[(2, 16, "Another's.")]), &COLLISION);
}

#[test]
fn a_prefix_keeps_exports_apart_and_the_user_may_vouch_for_a_correction() {
    let mut site = Site::with(&export("F,2104-03-05", &[(1, 15, "Hers.")]));
    site.options.prefix = Some("west".into());
    site.import(&export("M,2090-01-01", &[(1, 15, "His.")])).unwrap();
    site.check("7", "2150-07-01", &["note Echo: Hers."]);
    site.check("west:7", "2150-07-01", &["note Echo: His."]);
    (site.options.prefix, site.options.same_patients) = (None, true);
    site.import(&export("F,2105-03-05", &[])).unwrap();
    assert_eq!(site.chart("7", "2150-07-01").age, Some(45));
}

#[test]
fn without_sex_and_birth_only_a_shared_row_shows_that_it_is_the_same_person() {
    let mut site = Site::with(&export(",", &[(1, 15, "Hers.")]));
    site.check_refusal(&export(",", &[(1, 15, "Somebody else's.")]), &COLLISION);
    site.check_refusal(&export(",", &[(2, 16, "Somebody else's.")]), &COLLISION);
    site.import(&export(",", &[])).unwrap();
    site.import(&export(",", &[(1, 15, "Hers."), (2, 16, "Hers too.")])).unwrap();
    assert_eq!(site.counts(), [1, 2, 0, 0]);
}

#[test]
fn the_same_sex_and_birth_do_not_outweigh_a_reused_row_id_or_another_format() {
    let mut site = Site::with(&export("F,2104-03-05", &[(1, 15, "Hers.")]));
    site.check_refusal(&export("F,2104-03-05", &[(1, 20, "Somebody else's.")]), &COLLISION);
    let plain = [
        ("patients.csv", "id,sex,dob\n7,F,2104-03-05\n"),
        ("notes.csv", "patient,date,text\n7,2150-06-20,Whose?\n"),
    ];
    site.check_refusal(&plain, &COLLISION);
    site.check_refusal(&plain[1..], &COLLISION);
    let summary = site.import(&export("F,2104-03-05", &[(2, 20, "Hers too.")])).unwrap();
    assert!(summary.to_string().contains("taken as the same people: 1"));
}

#[test]
fn exports_in_one_import_are_told_apart_too() {
    let [east, west] = [export(",", &[(1, 15, "Hers.")]), export(",", &[(2, 16, "His.")])];
    let files = [
        ("a/PATIENTS.csv", &east[0].1),
        ("a/NOTEEVENTS.csv", &east[1].1),
        ("b/PATIENTS.csv", &west[0].1),
        ("b/NOTEEVENTS.csv", &west[1].1),
    ];
    Site::new().check_refusal(&files, &COLLISION);
    Site::new().check_refusal(
        &[("a/notes.csv", "mrn,text\n7,Hers.\n"), ("b/notes.csv", "mrn,text\n7,His.\n")],
        &COLLISION,
    );
}

#[test]
fn a_record_number_tells_namesakes_apart_and_survives_a_marriage() {
    let person = |family, number| {
        with(patient("7"), json!({"name": [{"family": family}], "identifier": [{"value": number}]}))
    };
    let mut site = Site::with(&ndjson(&[person("Roe", "1")]));
    site.check_refusal(&ndjson(&[person("Poe", "2"), document("1", "Hers.")]), &COLLISION);
    site.check_refusal(&ndjson(&[person("Roe", "2")]), &COLLISION);
    site.import(&ndjson(&[person("Doe", "1")])).unwrap();
    assert_eq!(site.chart("7", "2031-01-01").name.as_deref(), Some("Doe"));
}

#[test]
fn the_same_row_ids_for_other_patients_touch_nothing() {
    let mut site = Site::with(&export("F,2104-03-05", &[(1, 15, "Hers.")]));
    site.import(
        &export("M,2090-01-01", &[(1, 15, "His.")]).map(|(name, table)| (name, table.replace(",7,", ",8,"))),
    )
    .unwrap();
    assert_eq!(site.counts(), [2, 2, 0, 0]);
}
