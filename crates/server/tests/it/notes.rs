use std::sync::mpsc;
use std::thread;

use notewright_server::limits;
use serde_json::{Value, json};

use crate::client::{AUTHORIZATION, Client};

fn open_aged(client: &Client, age: usize) -> String {
    client.open(json!({ "note_type": "Progress", "chart": { "age": age } }))
}

#[track_caller]
fn check(client: &Client, note: &str, age: usize) {
    assert_eq!(client.complete(note, "a").ok(), json!({ "text": format!("Progress:{age} a|") }));
}

#[test]
fn opens_completes_and_discards() {
    let client = Client::start();
    let note = open_aged(&client, 46);
    let reply = client.call(&format!("POST {note}/complete"), json!({ "before": "é😀", "after": "b" }));
    assert_eq!(reply.ok()["text"], "Progress:46 é😀|b");
    assert_eq!(client.call(&format!("DELETE {note}"), Value::Null).status, 204);
    assert_eq!(client.model.live_states(), 0);
    client.complete(&note, "a").error(404);
    client.call(&format!("DELETE {note}"), Value::Null).error(404);
}

#[test]
fn a_stored_patients_chart_holds_nothing_later_than_asked() {
    let client = Client::start();
    client.open(json!({ "note_type": "Progress", "patient": "1001" }));
    client.open(json!({ "note_type": "Progress", "patient": 1001, "at": "2100-03-02 12:00" }));
    let charts = client.model.charts.lock().unwrap();
    let latest: Vec<_> = charts.iter().map(|chart| &chart.labs.last().unwrap().value).collect();
    assert_eq!(latest, ["3.2", "3.9"]);
}

#[test]
fn an_evicted_state_is_rebuilt_from_its_own_chart() {
    let client = Client::configured("limits.cache_megabytes = 4");
    let notes: Vec<_> = (0..=4).map(|age| open_aged(&client, age)).collect();
    let charts_read = || client.model.charts.lock().unwrap().len();
    check(&client, &notes[1], 1);
    assert_eq!(charts_read(), notes.len());
    check(&client, &notes[0], 0);
    check(&client, &notes[1], 1);
    assert_eq!(charts_read(), notes.len() + 1);
    assert_eq!(client.model.live_states(), 4);
}

#[test]
fn a_newer_keystroke_ends_the_work_on_an_older_one() {
    let client = Client::start();
    let note = open_aged(&client, 1);
    thread::scope(|scope| {
        let older = scope.spawn(|| client.complete(&note, "endless").ok());
        client.model.pause.wait();
        check(&client, &note, 1);
        assert_eq!(older.join().unwrap()["text"], "");
    });
}

#[test]
fn large_charts_close_notes_sooner() {
    let client = Client::start();
    // Many small rows take far more memory than JSON.
    let large = json!({ "note_type": "Progress", "chart": { "problems": vec!["a"; 750_000] } });
    let [first, second] = [(); 2].map(|()| client.open(large.clone()));
    assert!(client.call("GET /metrics", Value::Null).body.contains("notewright_open_notes 1\n"));
    // With PostgreSQL it is opened again.
    assert_eq!(
        client.complete(&first, "a").status,
        if client.workspace().location().is_shared() { 200 } else { 404 }
    );
    check(&client, &second, 0);
}

#[test]
fn a_busy_note_holds_up_no_other_and_only_its_newest_keystroke_is_completed() {
    let client = &Client::start();
    let (note, other) = (&open_aged(client, 1), open_aged(client, 2));
    let (sender, replies) = mpsc::channel();
    thread::scope(|scope| {
        let running = scope.spawn(|| client.complete(note, "wait").ok());
        client.model.pause.wait();
        for sender in [sender.clone(), sender.clone(), sender] {
            scope.spawn(move || sender.send(client.complete(note, "a").ok()["text"].clone()));
        }
        // An overtaken request answers at once, so two replies show that all three have arrived.
        let overtaken: Vec<_> = replies.iter().take(2).collect();
        let unrelated = client.complete(&other, "b");
        client.model.pause.wait();
        assert_eq!(overtaken, ["", ""]);
        assert_eq!(unrelated.ok()["text"], "Progress:2 b|");
        assert_eq!(running.join().unwrap()["text"], "Progress:1 wait|");
        assert_eq!(replies.recv().unwrap(), "Progress:1 a|");
    });
}

#[test]
fn a_note_discarded_while_the_model_runs_frees_its_state() {
    let client = Client::start();
    let note = open_aged(&client, 1);
    thread::scope(|scope| {
        scope.spawn(|| client.complete(&note, "wait").ok());
        client.model.pause.wait();
        client.call(&format!("DELETE {note}"), Value::Null);
        client.model.pause.wait();
    });
    assert_eq!(client.model.live_states(), 0);
}

#[test]
fn a_note_outlives_a_failure_of_the_model() {
    let client = Client::start();
    let note = open_aged(&client, 1);
    for trouble in ["fail", "panic"] {
        assert!(!client.complete(&note, trouble).error(500).contains("scripted"));
        assert_eq!(client.model.live_states(), 0);
        check(&client, &note, 1);
    }
}

#[test]
fn the_length_limit_counts_characters_on_both_sides() {
    let client = Client::start();
    let request = format!("POST {}/complete", open_aged(&client, 1));
    let before = "é".repeat(limits::NOTE_CHARACTERS);
    client.call(&request, json!({ "before": before, "after": null })).ok();
    let refusal = client.call(&request, json!({ "before": before, "after": "a" })).error(413);
    assert_eq!(refusal, "The note is longer than the limit of 200000 characters.");
}

#[test]
fn a_bad_request_is_explained_without_being_quoted() {
    let client = Client::start();
    for (fields, status, error) in [
        (r#""patient": "Okafor""#, 404, "The workspace has no such patient."),
        (r#""Okafor": 1"#, 400, "Give either `patient` or `chart`."),
        (r#""patient": "1001", "chart": {}"#, 400, "Give either `patient` or `chart`."),
        (r#""chart": {}, "at": "2100-01-01""#, 400, "`at` goes with `patient`, not with `chart`."),
        (r#""patient": "1001", "at": "Okafor""#, 400, "In at: expected a time such as 2031-03-04T06:10."),
        (r#""chart": {"sex": "Okafor"}"#, 400, "In chart.sex: expected F, M or null."),
        (r#""chart": {"age": 300}"#, 400, "In chart.age: expected years from 0 to 150, or null."),
        (
            r#""chart": {"age_in_days": 900}"#,
            400,
            "In chart.age_in_days: expected days from 0 to 730, or null.",
        ),
        (r#""chart": {"pronouns": "Okafor"}"#, 400, "In chart.pronouns: expected she, he, they or null."),
        (
            r#""chart": {"admitted": "Okafor"}"#,
            400,
            "In chart.admitted: expected a time such as 2031-03-04T06:10.",
        ),
        (
            r#""chart": {"past_orders": [{"name": "X", "status": "Okafor"}]}"#,
            400,
            "In chart.past_orders[0].status: expected held or stopped.",
        ),
        (
            r#""chart": {"past_orders": [{"name": "X", "end": "Okafor"}]}"#,
            400,
            "In chart.past_orders[0].end: expected a time such as 2031-03-04T06:10.",
        ),
        (r#""chart": {"labs": "expected Okafor at line 1"}"#, 400, "In chart.labs: expected a sequence."),
        (r#""chart": {"labs": [{"name": "Okafor"}]}"#, 400, "In chart.labs[0]: missing field `value`."),
        (r#""Okafor": Okafor"#, 400, "The body is not valid JSON: see line 1, column 29."),
    ] {
        let body = format!(r#"{{"note_type": "", {fields}}}"#);
        let reply = client.send("POST /v1/notes", &["Host: localhost", AUTHORIZATION], &body);
        assert_eq!(reply.error(status), error);
    }
}
