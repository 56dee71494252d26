//! Open notes follow their charts, and close when the patient is forgotten.

use std::sync::atomic::Ordering;
use std::thread;

use jiff::SignedDuration;
use notewright_chart::{Entry, Fact, Medication, Patient};
use notewright_store::{Export, Row, RowKey, Writer};
use serde_json::{Value, json};

use crate::client::{Client, Reply, wait_until};
use crate::drafts::{assert_no_telltale, save};

/// As another process would.
fn import(client: &Client, write: impl FnOnce(&mut Writer)) {
    let mut workspace = client.workspace();
    let mut writer = workspace.writer().unwrap();
    writer.begin_export(Export { format: "test", same_patients: true, ..Export::default() }).unwrap();
    write(&mut writer);
    writer.commit().unwrap();
}

fn add(client: &Client, patient: &str, entry: Entry) {
    let key = RowKey::of(patient, entry.fact.name());
    import(client, |writer| {
        _ = writer.put(&Row { patient: patient.into(), key, version: None, entry }).unwrap()
    });
}

fn add_allergy(client: &Client, patient: &str, allergy: &str) {
    add(client, patient, Entry::at("2020-01-02".parse().unwrap(), Fact::Allergy(allergy.into())));
}

fn forget(client: &Client, patient: &str) {
    let mut workspace = client.workspace();
    workspace.forget(workspace.patient(patient).unwrap().unwrap().key).unwrap();
}

fn open(client: &Client, patient: &str) -> String {
    client.open(json!({ "note_type": "Progress", "patient": patient }))
}

fn findings(reply: Reply) -> usize {
    reply.ok()["findings"].as_array().unwrap().len()
}

fn check(client: &Client, note: &str, text: &str) -> usize {
    findings(client.call(&format!("POST {note}/check"), json!({ "text": text })))
}

fn expand(client: &Client, note: &str, template: &str) -> Value {
    client.call(&format!("POST {note}/expand"), json!({ "template": template })).ok()["text"].clone()
}

fn charts_read(client: &Client) -> usize {
    client.model.charts.lock().unwrap().len()
}

#[test]
fn a_check_and_a_dot_phrase_use_rows_that_came_after_the_opening() {
    let client = Client::start();
    let note = open(&client, "100");
    let earlier = client.open(json!({ "note_type": "", "patient": "100", "at": "2020-01-01" }));
    let later = client.open(json!({ "note_type": "", "patient": "100", "at": "2020-01-03" }));
    assert_eq!(check(&client, &note, "Start Penicillin"), 0);
    add_allergy(&client, "100", "Penicillin");
    assert_eq!([&note, &earlier, &later].map(|it| check(&client, it, "Start Penicillin")), [1, 0, 1]);

    save(&client, "a", "100", "A colleague's note.", 0).ok();
    client.call("POST /v1/drafts/a/sign", json!({ "revision": 1 })).ok();
    assert_eq!(expand(&client, &note, "{lastnote}"), "A colleague's note.");
}

#[test]
fn a_changed_chart_is_read_ahead_of_the_keystroke_and_an_unchanged_one_keeps_its_state() {
    let client = Client::start();
    let notes = ["100", "1002"].map(|patient| open(&client, patient));
    add_allergy(&client, "100", "Latex");
    wait_until(|| charts_read(&client) == 3);
    assert_eq!(client.model.charts.lock().unwrap()[2].allergies, ["Latex"]);
    for note in &notes {
        client.call(&format!("POST {note}/check"), json!({ "text": "a", "fresh": true })).ok();
        client.complete(note, "a").ok();
    }
    assert_eq!(charts_read(&client), 3);
}

#[test]
fn work_that_a_new_chart_overtakes_gives_no_answer_from_the_old_one() {
    let client = Client::start();
    let note = open(&client, "100");
    let change_meanwhile = |allergy| {
        client.model.pause.wait();
        add_allergy(&client, "100", allergy);
        expand(&client, &note, "{allergies}");
        client.model.pause.wait();
    };
    thread::scope(|scope| {
        let checking = scope.spawn(|| check(&client, &note, "Latex slowly"));
        change_meanwhile("Latex");
        assert_eq!(checking.join().unwrap(), 1);
        let completing = scope.spawn(|| client.complete(&note, "wait").ok());
        change_meanwhile("Iodine");
        assert_eq!(completing.join().unwrap()["text"], "");
    });
}

#[test]
fn a_fresh_check_sees_an_order_that_began_with_nothing_written() {
    let client = Client::start();
    let start = client.workspace().now().unwrap() + SignedDuration::from_secs(3);
    let order = Medication { name: "Heparin".into(), ..Medication::default() };
    add(&client, "100", Entry::at(start, Fact::Medication(order)));
    let note = open(&client, "100");
    wait_until(|| client.workspace().now().unwrap() > start);
    client.call(&format!("POST {note}/check"), json!({ "text": "a", "fresh": true })).ok();
    assert!(expand(&client, &note, "{meds}").as_str().unwrap().contains("Heparin"));
}

#[test]
fn the_version_changes_with_the_views_rows_and_with_nothing_else() {
    let client = Client::start();
    let version = |route: &str, at: Option<&str>| {
        let reply = client.call(&format!("POST /v1/patients/{route}"), json!({ "patient": "100", "at": at }));
        reply.ok()["version"].as_str().unwrap().to_owned()
    };
    let first = version("chart", None);
    add_allergy(&client, "1002", "Latex");
    assert_eq!([version("version", None), version("version", Some("2020-01-01"))], [&*first; 2]);
    add_allergy(&client, "100", "Latex");
    let second = version("version", None);
    assert_ne!(first, second);
    assert_eq!([version("chart", None), version("version", Some("2020-01-01"))], [second, first]);
}

#[test]
fn what_the_assistant_has_learned_replaces_every_state() {
    let client = Client::start();
    let note = client.open(json!({ "note_type": "", "chart": {} }));
    check(&client, &note, "a");
    assert_eq!(client.model.live_states(), 2);
    client.model.has_learned.store(true, Ordering::SeqCst);
    wait_until(|| charts_read(&client) == 2 && client.model.live_states() == 1);
    client.complete(&note, "a").ok();
    assert_eq!(charts_read(&client), 2);
}

#[test]
fn forgetting_closes_the_notes_under_every_id_and_no_save_brings_one_back() {
    let client = Client::start();
    let [merged, survivor, other] = ["100", "1001", "1002"].map(|patient| open(&client, patient));
    save(&client, "a", "100", "telltale", 0).ok();
    import(&client, |writer| assert!(!writer.merge_patient("100", "1001").unwrap()));
    assert_eq!(expand(&client, &merged, "{name}"), "Amara Okafor");

    forget(&client, "1001");
    // Nobody has to ask for the notes to go.
    wait_until(|| client.call("GET /metrics", Value::Null).body.contains("notewright_open_notes 1\n"));
    wait_until(|| client.model.live_states() == 1);
    let body = json!({ "before": "a", "text": "a", "template": "{name} {meds} {lastnote}" });
    for action in ["complete", "check", "surprise", "draft", "expand"] {
        for note in [&merged, &survivor] {
            client.call(&format!("POST {note}/{action}"), body.clone()).error(404);
        }
        client.call(&format!("POST {other}/{action}"), body.clone()).ok();
    }
    for (patient, revision) in [("100", 0), ("100", 1), ("1001", 0)] {
        save(&client, "a", patient, "telltale", revision).error(404);
        client.call("POST /v1/patients/version", json!({ "patient": patient })).error(404);
    }
    assert_no_telltale(&client);
}

#[test]
fn a_note_never_passes_to_another_patient_who_is_given_the_same_id() {
    let client = Client::start();
    let note = open(&client, "1002");
    forget(&client, "1002");
    let other = Patient { id: "1002".into(), name: Some("Noor Haddad".into()), ..Patient::default() };
    import(&client, |writer| _ = writer.put_patient(&other).unwrap());
    client.call(&format!("POST {note}/expand"), json!({ "template": "{name}" })).error(404);
}
