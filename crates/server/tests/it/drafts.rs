use notewright_server::limits;
use notewright_store::Export;
use notewright_store::testing;
use serde_json::{Value, json};

use crate::client::{Client, Reply};

pub fn save(client: &Client, id: &str, patient: &str, text: &str, revision: u32) -> Reply {
    let body = json!({ "patient": patient, "note_type": "Progress", "text": text, "revision": revision });
    client.call(&format!("PUT /v1/drafts/{id}"), body)
}

/// The drafts that a search lists, each as "patient: text".
#[track_caller]
fn check(client: &Client, patient: Option<&str>, expected: &[&str]) {
    let found = client.call("POST /v1/drafts/search", json!({ "patient": patient })).ok();
    let drafts = found["drafts"].as_array().unwrap().iter().map(|summary| {
        let draft =
            client.call(&format!("GET /v1/drafts/{}", summary["id"].as_str().unwrap()), Value::Null).ok();
        assert_eq!(draft["patient"], summary["patient"]["id"]);
        format!("{}: {}", draft["patient"].as_str().unwrap(), draft["text"].as_str().unwrap())
    });
    assert_eq!(drafts.collect::<Vec<_>>(), expected);
}

#[test]
fn keeps_text_exactly_and_lists_the_last_saved_first() {
    let client = Client::start();
    save(&client, "a", "1001", "one", 0).ok();
    save(&client, "b", "1002", "two", 0).ok();
    assert_eq!(save(&client, "a", "1001", " é😀\0\r\n", 1).ok(), json!({ "revision": 2 }));
    check(&client, None, &["1001:  é😀\0\r\n", "1002: two"]);
    check(&client, Some("1002"), &["1002: two"]);
    check(&client, Some("100"), &[]);
}

#[test]
fn lists_every_unsigned_note_and_then_the_last_ten_signed() {
    let client = Client::start();
    for number in 0..23 {
        save(&client, &number.to_string(), "1002", &number.to_string(), 0).ok();
        if number > 11 {
            client.call(&format!("POST /v1/drafts/{number}/sign"), json!({ "revision": 1 })).ok();
        }
    }
    let expected: Vec<_> = (0..12).rev().chain((13..23).rev()).map(|it| format!("1002: {it}")).collect();
    check(&client, None, &expected.iter().map(String::as_str).collect::<Vec<_>>());
}

#[test]
fn a_stale_save_or_delete_changes_nothing() {
    let client = Client::start();
    save(&client, "a", "1001", "start", 0).ok();
    save(&client, "a", "1001", "first tab", 1).ok();
    save(&client, "a", "1001", "second tab", 1).error(409);
    save(&client, "a", "1001", "second tab", 0).error(409);
    save(&client, "a", "1002", "another patient", 2).error(409);
    client.call("POST /v1/drafts/a/delete", json!({ "revision": 1 })).error(409);
    check(&client, None, &["1001: first tab"]);

    assert_eq!(client.call("POST /v1/drafts/a/delete", json!({ "revision": 2 })).status, 204);
    save(&client, "a", "1001", "second tab", 2).error(409);
    client.call("GET /v1/drafts/a", Value::Null).error(404);
}

#[test]
fn a_repeated_save_is_no_conflict() {
    let client = Client::start();
    for _ in 0..2 {
        assert_eq!(save(&client, "a", "1001", "text", 0).ok()["revision"], 1);
    }
}

#[test]
fn refuses_an_unknown_patient_a_strange_id_and_an_overlong_note() {
    let client = Client::start();
    save(&client, "a", "nobody", "text", 0).error(404);
    save(&client, "a%20b", "1001", "text", 0).error(400);
    save(&client, "a", "1001", &"a".repeat(limits::NOTE_CHARACTERS + 1), 0).error(413);
    check(&client, None, &[]);
}

#[test]
fn a_draft_follows_a_merged_patient_and_is_forgotten_with_them() {
    let client = Client::start();
    save(&client, "a", "100", "telltale", 0).ok();
    save(&client, "b", "1002", "stays", 0).ok();
    let mut workspace = client.workspace();
    let mut writer = workspace.writer().unwrap();
    writer.begin_export(Export { same_patients: true, ..Export::default() }).unwrap();
    writer.merge_patient("100", "1001").unwrap();
    writer.commit().unwrap();
    check(&client, Some("1001"), &["1001: telltale"]);

    workspace.forget(workspace.patient("1001").unwrap().unwrap().key).unwrap();
    check(&client, None, &["1002: stays"]);
    assert_no_telltale(&client);
}

#[test]
fn marks_are_kept_and_must_lie_within_the_text() {
    let client = Client::start();
    save(&client, "a", "1001", "é😀", 0).ok();
    let marks = |end| json!([{ "start": 1, "end": end, "kind": "chart", "label": "row" }]);
    let mark = |end| {
        let body = json!({ "patient": "1001", "note_type": "Progress", "text": "é😀", "revision": 1, "marks": marks(end) });
        client.call("PUT /v1/drafts/a", body)
    };
    mark(3).error(400);
    assert_eq!(mark(2).ok()["revision"], 2);
    assert_eq!(client.call("GET /v1/drafts/a", Value::Null).ok()["marks"], marks(2));
}

#[test]
fn only_a_change_may_mark_no_text() {
    let client = Client::start();
    let marks = |kind| json!([{ "start": 1, "end": 1, "kind": kind, "label": "", "was": "old", "reason": "Stopped." }]);
    let mark = |kind| {
        let body = json!({ "patient": "1001", "note_type": "Progress", "text": "a", "revision": 0, "marks": marks(kind) });
        client.call("PUT /v1/drafts/a", body)
    };
    mark("usual").error(400);
    mark("revised").ok();
    assert_eq!(client.call("GET /v1/drafts/a", Value::Null).ok()["marks"], marks("revised"));
}

#[test]
fn signing_needs_the_present_revision_some_text_and_consent_to_blanks() {
    let client = Client::start();
    let sign = |body| client.call("POST /v1/drafts/a/sign", body);
    sign(json!({ "revision": 1 })).error(404);
    save(&client, "a", "1001", " \n", 0).ok();
    sign(json!({ "revision": 1, "allow_blanks": true })).error(422);
    save(&client, "a", "1001", "Plan: ***", 1).ok();
    sign(json!({ "revision": 1, "allow_blanks": true })).error(409);
    assert!(sign(json!({ "revision": 2 })).error(422).contains("blanks"));
    assert_eq!(client.call("GET /v1/drafts/a", Value::Null).ok()["signed_at"], Value::Null);
    sign(json!({ "revision": 2, "allow_blanks": true })).ok();
}

#[test]
fn a_signed_note_is_read_only_joins_the_chart_from_then_on_and_is_forgotten() {
    let client = Client::start();
    let notes = |patient: &str, at: &Value| {
        let chart = client.call("POST /v1/patients/chart", json!({ "patient": patient, "at": at })).ok();
        chart["chart"]["notes"].as_array().unwrap().iter().filter(|note| note["text"] == "telltale").count()
    };
    // One record lies in the future, and the other is empty.
    for patient in ["1001", "100"] {
        save(&client, patient, patient, "telltale", 0).ok();
        assert_eq!(notes(patient, &Value::Null), 0);
        let sign = || client.call(&format!("POST /v1/drafts/{patient}/sign"), json!({ "revision": 1 })).ok();
        let signed_at = sign()["signed_at"].clone();
        assert_eq!(sign()["signed_at"], signed_at);
        let earlier = signed_at.as_str().unwrap().parse::<jiff::civil::DateTime>().unwrap()
            - jiff::SignedDuration::from_secs(1);
        assert_eq!([&json!(earlier), &signed_at, &Value::Null].map(|at| notes(patient, at)), [0, 1, 1]);
    }
    assert!(save(&client, "1001", "1001", "changed", 1).error(409).contains("signed"));
    client.call("POST /v1/drafts/1001/delete", json!({ "revision": 1 })).error(409);
    check(&client, None, &["100: telltale", "1001: telltale"]);

    let mut workspace = client.workspace();
    assert_eq!(workspace.counts().unwrap().of(notewright_chart::Kind::Note), 6);
    for patient in ["1001", "100"] {
        workspace.forget(workspace.patient(patient).unwrap().unwrap().key).unwrap();
    }
    assert_no_telltale(&client);
}

pub fn assert_no_telltale(client: &Client) {
    assert!(!testing::holds(&testing::location(&client.folder), "telltale"));
}
