//! What has been corrected stays corrected.

use serde_json::{Value, json};

use crate::fhir::{ndjson, patient, resource, with};
use crate::site::{Site, reasons};

const LATER: &str = "2025-06-01";

fn table(name: &'static str, header: &str, rows: &str) -> [(&'static str, String); 2] {
    [
        ("patients.csv", "patient,name\n1,Ann Lee\n2,Bo Roy\n".to_owned()),
        (name, format!("{header}\n{rows}\n")),
    ]
}

fn labs(rows: &str) -> [(&'static str, String); 2] {
    table("labs.csv", "patient,date,test,value,status", rows)
}

#[test]
fn an_older_table_undoes_no_correction_unless_asked() {
    for (header, id) in [("", ""), ("id,", "9,")] {
        let creatinine = |value| {
            let row = format!("{id}1,2025-03-04 08:00,Creatinine,{value}");
            table("labs.csv", &format!("{header}patient,date,test,value"), &row)
        };
        let mut site = Site::with(&creatinine("9.1"));
        site.import(&creatinine("1.9")).unwrap();
        assert!(site.import(&creatinine("9.1")).unwrap().to_string().contains("--restore-replaced"));
        site.check("1", LATER, &["lab Creatinine 1.9"]);
        site.options.restores_replaced = true;
        site.import(&creatinine("9.1")).unwrap();
        site.options.restores_replaced = false;
        assert_eq!(reasons(&site.import(&creatinine("9.1")).unwrap()), []);
        site.import(&creatinine("1.9")).unwrap();
        site.check("1", LATER, &["lab Creatinine 9.1"]);
    }
}

#[test]
fn rows_without_ids_that_only_change_places_are_not_replaced() {
    let glucose = |values: &[u8]| {
        labs(&values.iter().map(|it| format!("1,2025-03-04,Glucose,{it},\n")).collect::<String>())
    };
    let mut site = Site::with(&glucose(&[90]));
    for values in [&[91, 90][..], &[90, 91], &[91, 92, 90]] {
        assert_eq!(reasons(&site.import(&glucose(values)).unwrap()), []);
        assert_eq!(site.chart("1", LATER).labs.len(), values.len());
    }
}

#[test]
fn an_older_table_does_not_take_off_what_was_only_planned_then() {
    let order = |status| {
        table("medications.csv", "patient,drug,start,status", &format!("1,Senna,2025-03-04,{status}"))
    };
    let mut site = Site::new();
    for status in ["pending", "active", "pending"] {
        site.import(&order(status)).unwrap();
    }
    site.check("1", LATER, &["drug Senna"]);
    site.import(&order("entered in error")).unwrap();
    site.check("1", LATER, &[]);
}

fn potassium(owner: &str, value: &str, fields: Value) -> [(&'static str, String); 1] {
    let lab = json!({"status": "final", "code": {"text": "Potassium"}, "effectiveDateTime": "2025-03-04",
        "valueString": value, "subject": {"reference": format!("Patient/{owner}")}});
    ndjson(&[patient("p"), patient("q"), with(resource("Observation", "k", lab), fields)])
}

fn of_day(day: u8) -> Value {
    json!({"meta": {"lastUpdated": format!("2025-03-0{day}T00:00:00Z")}})
}

#[test]
fn the_source_may_say_that_the_first_version_is_the_newest() {
    let mut site = Site::new();
    for (value, day) in [("4.1", 4), ("6.1", 5), ("4.1", 6), ("6.1", 5)] {
        site.import(&potassium("p", value, of_day(day))).unwrap();
    }
    site.check("p", LATER, &["lab Potassium 4.1"]);
}

#[test]
fn a_row_that_moved_to_another_patient_moves_back_only_if_asked() {
    let mut site = Site::new();
    for owner in ["p", "q", "p"] {
        site.import(&potassium(owner, "4.1", json!({}))).unwrap();
    }
    assert_eq!(["p", "q"].map(|id| site.chart(id, LATER).labs.len()), [0, 1]);
    site.options.restores_replaced = true;
    site.import(&potassium("p", "4.1", json!({}))).unwrap();
    assert_eq!(["p", "q"].map(|id| site.chart(id, LATER).labs.len()), [1, 0]);
}

#[test]
fn a_patients_details_stay_corrected_too() {
    let mut site = Site::new();
    for born in ["1918", "1981", "1918"] {
        site.import(&[("patients.csv", format!("patient,mrn,name,dob\n1,77,Ann Lee,{born}-01-01\n"))])
            .unwrap();
    }
    assert_eq!(site.chart("1", LATER).age, Some(44));
    for (family, day) in [("Roe", 1), ("Poe", 2), ("Roe", 4), ("Doe", 3)] {
        let named = json!({"name": [{"family": family}], "identifier": [{"value": "5"}]});
        site.import(&ndjson(&[with(with(patient("p"), named), of_day(day))])).unwrap();
    }
    assert_eq!(site.chart("p", LATER).name.as_deref(), Some("Roe"));
}

#[test]
fn a_corrected_result_without_an_id_takes_the_place_of_the_first() {
    for time in ["2025-03-04 08:00", "2025-03-04"] {
        let [first, corrected] =
            ["6.1,Final", "4.1,Corrected"].map(|it| format!("1,{time},Potassium,{it}\n"));
        for rows in [format!("{first}{corrected}"), format!("{corrected}{first}")] {
            Site::with(&labs(&rows)).check("1", LATER, &["lab Potassium 4.1"]);
        }
    }
    let of_one_day = "1,2025-03-04,Glucose,90,F\n1,2025-03-04,Glucose,91,F\n1,2025-03-04,Glucose,92,C";
    assert_eq!(Site::with(&labs(of_one_day)).chart("1", LATER).labs.len(), 3);
}
