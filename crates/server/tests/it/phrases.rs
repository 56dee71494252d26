use serde_json::{Value, json};

use crate::client::{Client, Reply};

fn save(client: &Client, name: &str, template: &str) -> Reply {
    client.call(&format!("PUT /v1/phrases/{name}"), json!({ "template": template }))
}

#[track_caller]
fn check(client: &Client, own: Value) {
    let listed = client.call("GET /v1/phrases", Value::Null).ok();
    let (built_in, saved): (Vec<_>, Vec<_>) =
        listed["phrases"].as_array().unwrap().iter().partition(|phrase| phrase["built_in"] == true);
    assert!(built_in.contains(&&json!({ "name": "meds", "template": "{meds}", "built_in": true })));
    assert_eq!(
        saved.iter().map(|phrase| json!([phrase["name"], phrase["template"]])).collect::<Value>(),
        own
    );
}

#[test]
fn saves_replaces_and_deletes_the_users_own() {
    let client = Client::start();
    for (name, template) in [("plan", "old"), ("Plan", "new\r\n***"), ("exam", "Well.")] {
        assert_eq!(save(&client, name, template).status, 204);
    }
    check(&client, json!([["exam", "Well."], ["plan", "new\n***"]]));
    assert_eq!(client.call("DELETE /v1/phrases/plan", Value::Null).status, 204);
    for (name, template) in [("MEDS", "a"), ("5mg", "a"), ("a%20b", "a"), ("empty", " ")] {
        save(&client, name, template).error(400);
    }
    save(&client, "long", &"a".repeat(20_001)).error(413);
    client.call("DELETE /v1/phrases/meds", Value::Null).error(400);
    check(&client, json!([["exam", "Well."]]));
}

#[test]
fn expands_from_the_open_notes_chart_within_the_length_of_a_note() {
    let client = Client::start();
    let expand = |note: &str, template: &str| {
        client.call(&format!("POST {note}/expand"), json!({ "template": template }))
    };
    let hers = client.open(json!({ "note_type": "Progress", "patient": "1001" }));
    let other =
        client.open(json!({ "note_type": "Progress", "chart": { "notes": [{ "text": "a".repeat(1000) }] } }));
    let filled = expand(&hers, "K {lab:K}").ok();
    assert_eq!(filled["text"], "K 3.2");
    assert_eq!(filled["pieces"][1]["source"]["text"], "Potassium 3.2 mEq/L, 2100-03-04 06:10");
    assert_eq!(expand(&other, "K {lab:K}").ok()["text"], "K ***");
    expand(&other, &"{lastnote}".repeat(201)).error(413);
}

#[test]
fn an_unknown_field_is_refused_when_saved_and_stays_text_when_expanded() {
    let client = Client::start();
    let refusal = save(&client, "plan", "K {okafor}").error(400);
    assert!(refusal.contains("{trend:Cr}") && !refusal.contains("okafor"), "{refusal}");
    check(&client, json!([]));
    let note = client.open(json!({ "note_type": "Progress", "chart": {} }));
    let filled = client.call(&format!("POST {note}/expand"), json!({ "template": "{okafor} {day}" })).ok();
    assert_eq!(filled["text"], "{okafor} ***");
}
