//! Exports and notes that were once checked wrongly, from `import` to `check` through the binary.

use std::path::Path;

use serde_json::{Value, json};

use crate::review::{check, site};
use crate::site::Site;

const FAULTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/faults");
/// The importer's tests hold the FHIR bundles.
const BUNDLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../import/tests/faults");
const AT: &str = "2024-03-06";

fn imported(case: &str) -> Site {
    let (site, tables) = (site(), format!("{FAULTS}/{case}"));
    let export = if Path::new(&tables).is_dir() { tables } else { format!("{BUNDLES}/{case}.json") };
    site.check(&["import", &export], 0);
    site
}

/// Each finding in the case's note, as its kind, the words that it underlines and its fixes.
#[track_caller]
fn check_findings(case: &str, patient: &str, expected: &[Value]) {
    let note = std::fs::read_to_string(format!("{FAULTS}/{case}.txt")).unwrap();
    let arguments = ["check", "--patient", patient, "--at", AT, "--json"];
    let status = if expected.is_empty() { 0 } else { 3 };
    let reply: Value = check(&imported(case), &arguments, &note, status).parse().unwrap();
    let summary = |finding: &Value| {
        let [start, end] = ["start", "end"].map(|field| finding[field].as_u64().unwrap() as usize);
        json!([finding["kind"], note[start..end], finding["suggestions"]])
    };
    assert_eq!(reply["findings"].as_array().unwrap().iter().map(summary).collect::<Vec<_>>(), expected);
}

#[test]
fn twice_and_three_times_the_ordered_daily_dose_are_found() {
    let expected = [
        json!(["schedule", "IV", ["PO"]]),
        json!(["schedule", "BID", ["daily"]]),
        json!(["dose", "80", ["40"]]),
    ];
    check_findings("wrong-frequency-missed", "E1", &expected);
}

#[test]
fn an_infants_age_is_charted_and_checked_in_months() {
    check_findings("infant-age", "p", &[json!(["age", "3-day", ["4-month"]])]);
    let chart = imported("infant-age").check(&["chart", "p", "--at", AT], 0);
    assert!(chart.contains("4 months"), "{chart}");
}

#[test]
fn an_impossible_value_is_no_evidence_and_no_fix() {
    check_findings("impossible-vital", "E1", &[]);
}

#[test]
fn an_impossible_value_is_never_drafted() {
    let site = imported("impossible-vital");
    let draft = check(&site, &["draft", "-", "--patient", "E1", "--at", AT], "", 0);
    assert!(draft.contains("VITAL SIGNS:\n***"), "{draft}");
    let possible = "mrn,vital,value,unit,time\nE1,Respiratory rate,17,/min,2024-03-05 06:00\n";
    site.check(&["import", "--same-patients", &site.write("vitals.csv", possible)], 0);
    for before in ["", "Vitals:", "HR", "Temp"] {
        let draft = check(&site, &["draft", "-", "--patient", "E1", "--at", AT], before, 0);
        assert!(!draft.contains("8888") && !draft.contains("98.9"), "{draft}");
        assert!(!before.is_empty() || draft.contains("17"), "{draft}");
    }
}

#[test]
fn a_tapers_step_and_a_second_daily_dose_are_right() {
    check_findings("second-dosage-dropped", "p", &[]);
}

#[test]
fn an_allergen_that_is_denied_after_a_colon_is_not_given() {
    check_findings("negation-after-colon", "E1", &[]);
}

#[test]
fn recorded_pronouns_are_right() {
    check_findings("pronouns-ignored", "p", &[]);
}
