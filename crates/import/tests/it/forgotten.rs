//! A forgotten patient stays out.

use serde_json::json;

use crate::fhir::{document, ndjson, patient, with};
use crate::site::Site;

const EXPORT: [(&str, &str); 2] = [
    ("patients.csv", "patient,mrn,dob\nzebra7,123-45-67,1981-02-03\nkeep8,555,1990-01-01\n"),
    (
        "notes.csv",
        "patient,date,text\nzebra7,2025-03-04,Secret.\nkeep8,2025-03-04,Well.\nzebra7,2025-03-05,\n",
    ),
];

fn forget(site: &mut Site, id: &str) {
    site.workspace.forget(site.workspace.patient(id).unwrap().unwrap().key).unwrap();
}

fn without_zebra() -> Site {
    let mut site = Site::with(&EXPORT);
    forget(&mut site, "zebra7");
    site
}

#[test]
fn every_format_leaves_the_patient_out_and_no_file_names_them() {
    let mut site = without_zebra();
    let by_number = with(patient("p"), json!({"identifier": [{"value": "1234567"}]}));
    let [(_, bundle)] = ndjson(&[by_number, document("d", "Secret."), json!({"resourceType": "Claim"})]);
    let [(_, only_rows)] = ndjson(&[document("e", "Secret.")]);
    let exports: [&[(&str, &str)]; 5] = [
        &EXPORT,
        &[("zebra7/2025-03-04.txt", "Secret."), ("zebra7/letter.hl7", "MSH|^~\\&|")],
        &[("Zebra_Jones.ndjson", &bundle)],
        &[("later.ndjson", &only_rows)],
        &[("notes.csv", "mrn,date,text\n1234567,2025-03-04,Secret.\n")],
    ];
    for export in exports {
        let summary = site.import(export).unwrap();
        assert!(summary.to_string().contains("--readmit ID: 1."), "{summary}");
        assert_eq!(site.counts(), [1, 1, 0, 0]);
    }
    for file in walkdir::WalkDir::new(site.workspace.folder()).into_iter().map(Result::unwrap) {
        let text = String::from_utf8_lossy(&std::fs::read(file.path()).unwrap_or_default()).to_lowercase();
        assert!(["zebra", "secret", "123-45-67", "1234567"].iter().all(|it| !text.contains(it)), "{file:?}");
    }
}

#[test]
fn under_another_prefix_it_takes_more_than_the_id() {
    let mut site = without_zebra();
    site.options.prefix = Some("west".into());
    assert_eq!(site.import(&EXPORT).unwrap().forgotten, 1);
    site.options.prefix = Some("east".into());
    let stranger =
        site.import(&[("patients.csv", "patient,mrn,dob\nzebra7,123-45-67,1950-05-05\n")]).unwrap();
    assert_eq!((stranger.forgotten, stranger.patients.added), (0, 1));
}

#[test]
fn merged_ids_stay_out_and_come_back_together() {
    let replaced_by = |id, other: &str| {
        with(
            patient(id),
            json!({"link": [{"type": "replaced-by", "other": {"reference": format!("Patient/{other}")}}]}),
        )
    };
    let merged = ndjson(&[replaced_by("p", "q"), patient("q"), document("d", "Secret.")]);
    let mut site = Site::with(&merged);
    forget(&mut site, "q");
    for export in
        [ndjson(&[patient("p")]), ndjson(&[replaced_by("q", "r"), patient("r")]), ndjson(&[patient("r")])]
    {
        let summary = site.import(&export).unwrap();
        assert_eq!((summary.forgotten, summary.patients.added, site.counts()), (1, 0, [0; 4]));
    }
    site.options.readmitted = vec!["q".into(), "nobody".into()];
    let summary = site.import(&merged).unwrap();
    assert_eq!((summary.readmitted, summary.not_forgotten, site.counts()), (1, 1, [1, 1, 0, 0]));
}
