use std::io::{BufRead, BufReader};
use std::thread;

use notewright_server::limits;
use serde_json::{Value, json};

use crate::client::{Client, Reply};

fn open(client: &Client) -> String {
    client.open(json!({ "note_type": "Progress", "chart": {} }))
}

fn check(client: &Client, note: &str, text: &str) -> Reply {
    client.call(&format!("POST {note}/check"), json!({ "text": text }))
}

#[test]
fn offsets_count_code_points() {
    let client = Client::start();
    let note = open(&client);
    let evidence = json!([{ "section": "labs", "index": 2, "text": "row" }]);
    assert_eq!(
        check(&client, &note, "é😀 wrong😀").ok(),
        json!({ "findings": [{
            "start": 3, "end": 9, "kind": "lab", "message": "Differs.", "suggestions": ["right"], "evidence": evidence,
            "claim": { "start": 1, "end": 9 }, "needs_choice": true,
        }], "omissions": [] })
    );
    assert_eq!(
        client.call(&format!("POST {note}/surprise"), json!({ "text": "é😀" })).ok()["words"],
        json!([{ "start": 0, "end": 2, "nats": 2.0, "predictions": [{ "text": " a", "probability": 0.5 }] }])
    );
}

#[test]
fn omissions_come_beside_the_findings_and_have_no_span() {
    let client = Client::start();
    let evidence = json!([{ "section": "microbiology", "index": 2, "text": "row" }]);
    let omission = json!({ "kind": "culture", "message": "Grew.", "text": "It grew.", "evidence": evidence });
    assert_eq!(
        check(&client, &open(&client), "silent").ok(),
        json!({ "findings": [], "omissions": [omission] })
    );
}

#[test]
fn a_draft_comes_whole_or_as_lines() {
    let client = Client::start();
    let request = format!("POST {}/draft", open(&client));
    let source = json!({ "section": "labs", "index": 2, "text": "row" });
    let pieces =
        json!([{ "text": "<>", "origin": "chart", "source": source }, { "text": "***", "origin": "blank" }]);
    let whole = json!({ "text": "<>***", "pieces": pieces, "stopped": "end_of_note" });
    assert_eq!(client.call(&request, Value::Null).ok(), whole);
    assert_eq!(client.call(&request, json!({ "before": null, "extent": null })).ok(), whole);
    assert_eq!(
        client.call(&request, json!({ "extent": "page" })).error(400),
        "In extent: expected note or section."
    );
    client.call(&request, json!({ "before": "fail" })).error(500);

    let lines = |body| -> Vec<Value> {
        let reply = client.call(&request, body);
        assert!(reply.head.contains("application/x-ndjson"));
        reply.body.lines().filter(|line| line.starts_with('{')).map(|line| line.parse().unwrap()).collect()
    };
    assert_eq!(
        lines(json!({ "stream": true, "extent": "section" })),
        [
            json!({ "piece": pieces[0] }),
            json!({ "piece": pieces[1] }),
            json!({ "stopped": "end_of_section" })
        ]
    );
    assert_eq!(
        lines(json!({ "stream": true, "before": "fail" })),
        [json!({ "error": "The assistant failed." })]
    );
}

#[test]
fn an_update_gives_the_old_wording_and_knows_the_author() {
    let client = Client::start();
    let request = format!("POST {}/update", open(&client));
    let source = json!({ "section": "labs", "index": 2, "text": "row" });
    let piece = json!({ "text": "", "origin": "revised", "was": "é😀", "reason": "The single user", "source": source });
    assert_eq!(
        client.call(&request, json!({ "text": "é😀" })).ok(),
        json!({ "text": "", "pieces": [piece] })
    );
    client.call(&request, json!({})).error(400);
    client.call(&request, json!({ "text": "a".repeat(limits::NOTE_CHARACTERS + 1) })).error(413);
    client.call("POST /v1/notes/none/update", json!({ "text": "a" })).error(404);
}

#[test]
fn long_checks_hold_up_no_keystroke_and_end_when_overtaken_or_discarded() {
    let client = &Client::start();
    let notes = [(); limits::CHECKS].map(|()| open(client));
    thread::scope(|scope| {
        let [overtaken, discarded] = notes.each_ref().map(|note| {
            let running = scope.spawn(|| check(client, note, "endless"));
            client.model.pause.wait();
            running
        });
        client.complete(&notes[0], "a").ok();
        client.call(&format!("POST {}/draft", open(client)), Value::Null).ok();
        assert_eq!(check(client, &notes[0], "fine").ok(), json!({ "findings": [], "omissions": [] }));
        assert!(overtaken.join().unwrap().error(409).contains("overtook"));
        client.call(&format!("DELETE {}", notes[1]), Value::Null);
        discarded.join().unwrap().error(404);
    });
}

#[test]
fn long_checks_hold_up_neither_another_check_nor_the_rules() {
    let client = &Client::start();
    let notes = [(); limits::CHECKS].map(|()| open(client));
    thread::scope(|scope| {
        let running = notes.each_ref().map(|note| {
            let running = scope.spawn(|| check(client, note, "endless"));
            client.model.pause.wait();
            running
        });
        assert_eq!(check(client, &open(client), "so wrong").ok()["findings"][0]["start"], 3);
        for (note, running) in notes.iter().zip(running) {
            let body = json!({ "text": "endless wrong", "rules_only": true });
            assert_eq!(client.call(&format!("POST {note}/check"), body).ok()["findings"][0]["start"], 8);
            client.call(&format!("DELETE {note}"), Value::Null);
            // It was not overtaken.
            running.join().unwrap().error(404);
        }
    });
}

#[test]
fn a_check_pauses_for_a_draft_and_then_goes_on() {
    let client = Client::start();
    let note = open(&client);
    thread::scope(|scope| {
        let running = scope.spawn(|| check(&client, &note, "endless wrong"));
        client.model.pause.wait();
        client.call(&format!("POST {note}/draft"), Value::Null).ok();
        assert_eq!(running.join().unwrap().ok()["findings"][0]["start"], 8);
    });
}

#[test]
fn hanging_up_ends_a_check_and_a_draft() {
    let client = Client::start();
    let note = open(&client);
    // Each of these would keep the note's turn for ever, and so block the request after it.
    let checking = client.begin(&format!("POST {note}/check"), json!({ "text": "endless" }));
    client.model.pause.wait();
    drop(checking);
    client.call(&format!("POST {note}/surprise"), json!({ "text": "a" })).ok();

    let drafting =
        client.begin(&format!("POST {note}/draft"), json!({ "before": "endless", "stream": true }));
    assert!(BufReader::new(drafting).lines().any(|line| line.unwrap().contains("piece")));
    check(&client, &note, "fine").ok();
}

#[test]
fn reviewers_are_made_on_need_bounded_and_dropped_after_a_failure() {
    let client = Client::configured("limits.cache_megabytes = 2");
    let cold = json!({ "note_type": "Progress", "chart": {}, "warm": false });
    let notes = [(); 3].map(|()| client.open(cold.clone()));
    assert_eq!(client.model.live_states(), 0);
    for note in &notes {
        check(&client, note, "fine").ok();
    }
    assert_eq!(client.model.live_states(), 2);
    check(&client, &notes[1], "fail").error(500);
    client.call(&format!("DELETE {}", notes[2]), Value::Null);
    assert_eq!(client.model.live_states(), 0);
    check(&client, &notes[1], "fine").ok();
    check(&client, &notes[1], &"a".repeat(limits::NOTE_CHARACTERS + 1)).error(413);
}

#[test]
fn a_batch_of_checks_reads_no_chart_for_completion_after_its_first_note() {
    let client = Client::start();
    let charts_read = || client.model.charts.lock().unwrap().len();
    for _ in 0..3 {
        let note = open(&client);
        check(&client, &note, "fine").ok();
        client.call(&format!("DELETE {note}"), Value::Null);
    }
    assert_eq!(charts_read(), 1);
    client.complete(&open(&client), "a").ok();
    open(&client);
    assert_eq!(charts_read(), 3);
}
