//! Public exports, with the counts that their publishers give, less the rows reported as left out.

use std::path::PathBuf;

use notewright_chart::Kind;
use notewright_import::Summary;

use crate::site::Site;

pub fn data() -> PathBuf {
    std::env::var_os("NOTEWRIGHT_DATA").expect("NOTEWRIGHT_DATA is not set").into()
}

pub fn import(folder: &str) -> (Site, Summary) {
    let mut site = Site::new();
    let summary = site.import_path(&data().join(folder)).unwrap();
    (site, summary)
}

/// Patients, notes, medications and labs.
#[track_caller]
fn check(folder: &str, expected: [u64; 4]) -> Site {
    let (site, summary) = import(folder);
    assert_eq!(site.counts(), expected);
    assert_eq!(summary.to_string().contains("has no notes"), expected[1] == 0);
    site
}

#[test]
#[ignore = "needs NOTEWRIGHT_DATA"]
fn mimic_iii_demo() {
    check("mimic-iii-demo", [100, 0, 8_358, 75_277]);
}

#[test]
#[ignore = "needs NOTEWRIGHT_DATA"]
fn mimic_iv_demo() {
    check("mimic-iv-demo", [100, 0, 13_779, 102_450]);
}

#[test]
#[ignore = "needs NOTEWRIGHT_DATA"]
fn synthea_bundles() {
    check("synthea-bundles", [177, 3_615, 2_141, 9_264]);
}

#[test]
#[ignore = "needs NOTEWRIGHT_DATA"]
fn synthea_bulk() {
    check("synthea-bulk", [13, 1_215, 1_745, 0]);
}

#[test]
#[ignore = "needs NOTEWRIGHT_DATA"]
fn omop_synthea() {
    check("omop-synthea", [28, 0, 883, 9_155]);
}

#[test]
#[ignore = "needs NOTEWRIGHT_DATA"]
fn mtsamples_authors_saw_their_labs_and_drugs_but_not_their_notes() {
    let workspace = &check("mtsamples/train", [1_900, 1_900, 8_677, 856]).workspace;
    let mut seen = [0; 3];
    for patient in workspace.patients_with_notes().unwrap() {
        let note = &workspace.notes_newest_first(patient, 1).unwrap()[0];
        let chart = workspace.chart(patient, note.chart_time, Default::default()).unwrap();
        seen = [seen[0] + chart.notes.len(), seen[1] + chart.medications.len(), seen[2] + chart.labs.len()];
    }
    // Nine labs repeat the one before them exactly.
    assert_eq!(seen, [0, 8_677, 847]);
}

#[test]
#[ignore = "needs NOTEWRIGHT_DATA"]
fn fhir_examples_are_each_imported_or_explained() {
    let (mut site, summary) = import("fhir-examples");
    let written =
        summary.entries.iter().chain([&summary.patients]).map(|it| it.added + it.updated + it.unchanged);
    // The bundles' entries, the other files, and the observations inside reports.
    assert_eq!(written.sum::<u64>() + summary.lookups + summary.left_out.values().sum::<u64>(), 666);
    assert!(summary.unread_files.is_empty() && summary.of(Kind::Medication).added > 0);
    let counts = site.workspace.counts().unwrap();
    site.import_path(&data().join("fhir-examples")).unwrap();
    assert_eq!(site.workspace.counts().unwrap(), counts);
}

#[test]
#[ignore = "needs NOTEWRIGHT_DATA"]
fn drugs_at_fda() {
    let names = import("drugs-at-fda").0.workspace.drug_names().unwrap();
    assert!(names.contains(&("LASIX".to_owned(), vec!["FUROSEMIDE".to_owned()])));
}
