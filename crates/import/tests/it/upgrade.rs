//! A workspace of schema version 1, and the exports that filled it.

use std::path::Path;

use notewright_chart::{Kind, Pronouns};

use crate::site::Site;

fn version_1() -> Site {
    Site::from_dump(include_str!("../version_1/workspace.sql"))
}

#[test]
fn it_opens_whole() {
    let site = version_1();
    assert_eq!(site.counts(), [2, 1, 6, 1]);
    site.check(
        "p",
        "2024-03-06",
        &[
            "allergy Latex",
            "problem Asthma",
            "drug prednisone 40 mg once daily",
            "drug furosemide 80 mg once daily",
            "drug senna as needed",
            "vital Heart rate 72",
            "lab Potassium 4.10",
            "note X-ray: Clear.",
        ],
    );
    assert!(site.chart("p", "2024-03-06").medications[2].as_needed);
    site.check("7", "2150-06-18", &["drug Metoprolol twice daily", "culture URINE: E. COLI"]);
    assert_eq!(site.chart("7", "2150-06-18").past_orders[0].order.name, "Heparin");
}

#[test]
fn importing_again_adds_only_the_stay_and_gives_a_new_workspaces_charts() {
    let (mut old, mut new) = (version_1(), Site::new());
    // Rows added and updated. The orders that change are the two with several dosages and the held one.
    for (export, expected) in [("fhir", [0, 3]), ("mimic", [1, 0])] {
        let export = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/version_1").join(export);
        new.import_path(&export).unwrap();
        let written = old.import_path(&export).unwrap().entries;
        let sums =
            written.iter().fold([0, 0], |[added, updated], it| [added + it.added, updated + it.updated]);
        assert_eq!(sums, expected);
    }
    assert_eq!(old.workspace.counts().unwrap(), new.workspace.counts().unwrap());
    assert_eq!(old.workspace.counts().unwrap().of(Kind::Stay), 1);
    assert_eq!(old.chart("p", "2024-03-06").pronouns, Some(Pronouns::He));
    for (patient, at) in [("p", "2024-03-06"), ("7", "2150-06-18")] {
        assert_eq!(old.chart(patient, at), new.chart(patient, at));
    }
}
