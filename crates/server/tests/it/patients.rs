use notewright_chart::Patient;
use serde_json::{Value, json};

use crate::client::Client;

#[track_caller]
fn check(client: &Client, text: &str, expected: &[&str]) {
    let found = client.call("POST /v1/patients/search", json!({ "text": text })).ok();
    let ids: Vec<_> = found["patients"].as_array().unwrap().iter().map(|patient| &patient["id"]).collect();
    assert_eq!(ids, expected, "{text:?}");
}

fn add(client: &Client, patients: impl IntoIterator<Item = Patient>) {
    let mut workspace = client.workspace();
    let mut writer = workspace.writer().unwrap();
    for patient in patients {
        writer.put_patient(&patient).unwrap();
    }
    writer.commit().unwrap();
}

fn named(id: &str, name: &str) -> Patient {
    Patient { id: id.into(), name: Some(name.into()), ..Patient::default() }
}

#[test]
fn finds_a_name_however_it_is_typed() {
    let client = Client::start();
    for text in ["josé", "JOSE", "obrien", " O’Brien, Jos ", "brien"] {
        check(&client, text, &["1002"]);
    }
    for text in ["jose okafor", "or", "%", "_", "' OR 1=1 --"] {
        check(&client, text, &[]);
    }
}

#[test]
fn the_closest_match_comes_first() {
    let client = Client::start();
    let numbered = Patient { record_number: Some("MR-77".into()), ..named("c", "Zoe Ann") };
    add(&client, [named("a", "Joanna Li"), named("b", "Annette Li"), numbered]);
    check(&client, "ann", &["c", "b", "a"]);
    check(&client, "100", &["100", "1003", "1001", "1002"]);
    check(&client, "mr-77", &["c"]);
}

#[test]
fn a_long_list_is_cut_and_says_so() {
    let client = Client::start();
    let search = || client.call("POST /v1/patients/search", json!({ "text": "" })).ok();
    assert_eq!(search()["more"], false);
    add(&client, (0..60).map(|number| named(&format!("n{number}"), "Sam Doe")));
    assert_eq!((search()["patients"].as_array().unwrap().len(), &search()["more"]), (50, &json!(true)));
}

#[test]
fn gives_the_chart_with_its_patient_and_time() {
    let reply = Client::start().call("POST /v1/patients/chart", json!({ "patient": "1001" })).ok();
    assert_eq!(reply["patient"]["born"], "2054-01-15");
    assert_eq!(reply["at"], "2100-03-04T06:10:00");
    assert_eq!(reply["chart"]["medications"], json!(["Furosemide"]));
    assert_eq!(reply["chart"]["orders"][0]["dose"], "40 mg");
}

#[test]
fn offers_common_note_types_and_none_that_too_few_people_have() {
    let reply = Client::start().call("GET /v1/note-types", Value::Null).ok();
    assert_eq!(reply["note_types"], json!(["Progress", "Admission", "Consult", "Procedure", "Discharge"]));
}

#[test]
fn a_chart_warns_of_another_record_of_the_same_person() {
    let client = Client::start();
    let numbered = |id, number: &str| Patient { record_number: Some(number.into()), ..named(id, "Hal Tarn") };
    let warnings =
        || client.call("POST /v1/patients/chart", json!({ "patient": "a" })).ok()["warnings"].clone();
    add(&client, [numbered("a", "555-01")]);
    assert_eq!(warnings(), json!([]));
    add(&client, [numbered("b", "55501")]);
    assert!(warnings()[0].as_str().unwrap().starts_with("Another record, ID b, may be the same person"));
}
