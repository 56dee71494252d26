//! Several users on one server. Signing in itself is tested in `web/tests`, against a real provider.

use jiff::{SignedDuration, Timestamp};
use notewright_store::{EventFilter, Lifetimes, Session, User};
use serde_json::{Value, json};

use crate::client::{Client, Reply};

pub const SHARED: &str =
    "oidc = { issuer = 'https://id.example', client_id = 'notes', allow = 'everyone' }\n";

pub fn sign_in(client: &Client, name: &str, at: Timestamp) -> String {
    let session = Session { user: User { id: name.into(), name: name.to_uppercase() }, launch: None };
    client.workspace().access().unwrap().start_session(&session, None, at).unwrap()
}

fn two_users() -> (Client, String, String) {
    let client = Client::configured(SHARED);
    let [ann, bo] = ["ann", "bo"].map(|name| sign_in(&client, name, Timestamp::now()));
    (client, ann, bo)
}

fn save(client: &Client, token: &str, id: &str, changes: Value) -> Reply {
    let mut body = json!({ "patient": "1001", "note_type": "Progress", "text": "private", "revision": 0 });
    body.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    client.call_as(token, &format!("PUT /v1/drafts/{id}"), body)
}

fn listed(client: &Client, token: &str, patient: Option<&str>) -> Vec<String> {
    let found = client.call_as(token, "POST /v1/drafts/search", json!({ "patient": patient })).ok();
    found["drafts"].as_array().unwrap().iter().map(|it| it["id"].as_str().unwrap().to_owned()).collect()
}

pub fn audited(client: &Client) -> Vec<String> {
    let (log, mut lines) = (client.workspace().audit_log().unwrap(), Vec::new());
    log.verify(&[]).unwrap();
    let see = |it: notewright_store::Event| {
        lines.push([it.user.id, it.action, it.patient, it.object].join(" ").trim().to_owned());
        Ok::<_, notewright_store::Error>(())
    };
    log.visit(&EventFilter::default(), see).unwrap();
    lines
}

#[test]
fn another_users_unsigned_note_cannot_be_listed_read_changed_signed_or_deleted() {
    let (client, ann, bo) = two_users();
    save(&client, &ann, "a", json!({})).ok();
    assert!(listed(&client, &bo, None).is_empty() && listed(&client, &bo, Some("1001")).is_empty());
    client.call_as(&bo, "GET /v1/drafts/a", Value::Null).error(404);
    for revision in [0, 1] {
        save(&client, &bo, "a", json!({ "revision": revision })).error(404);
    }
    for action in ["sign", "delete", "export", "deliver"] {
        client.call_as(&bo, &format!("POST /v1/drafts/a/{action}"), json!({ "revision": 1 })).error(404);
    }
    save(&client, &bo, "b", json!({ "amends": "a" })).error(404);
    let kept = client.call_as(&ann, "GET /v1/drafts/a", Value::Null).ok();
    assert_eq!((&kept["revision"], &kept["signed_at"]), (&json!(1), &Value::Null));
    assert_eq!(audited(&client).iter().filter(|line| *line == "bo denied 1001 a").count(), 8);
}

#[test]
fn a_signed_note_is_everyones_to_read_and_takes_addenda() {
    let (client, ann, bo) = two_users();
    save(&client, &ann, "a", json!({})).ok();
    save(&client, &ann, "early", json!({ "amends": "a" })).error(400);
    client.call_as(&ann, "POST /v1/drafts/a/sign", json!({ "revision": 1 })).ok();
    assert_eq!(client.call_as(&bo, "GET /v1/drafts/a", Value::Null).ok()["author"], "ANN");
    client.call_as(&bo, "POST /v1/drafts/a/sign", json!({ "revision": 1 })).error(404);
    save(&client, &bo, "a", json!({ "revision": 1, "text": "changed" })).error(409);
    save(&client, &bo, "b", json!({ "amends": "a", "patient": "1002" })).error(400);
    save(&client, &bo, "b", json!({ "amends": "a", "text": "added" })).ok();
    client.call_as(&bo, "POST /v1/drafts/b/sign", json!({ "revision": 1 })).ok();
    assert_eq!(client.call_as(&ann, "GET /v1/drafts/b", Value::Null).ok()["amends"], "a");
    let chart = client.call_as(&ann, "POST /v1/patients/chart", json!({ "patient": "1001" })).ok();
    let texts: Vec<_> = chart["chart"]["notes"].as_array().unwrap().iter().map(|it| &it["text"]).collect();
    assert_eq!(texts[2..], ["private", "added"]);
}

#[test]
fn open_notes_and_dot_phrases_are_each_users_own() {
    let (client, ann, bo) = two_users();
    let opened = client.call_as(&ann, "POST /v1/notes", json!({ "note_type": "", "patient": "1001" })).ok();
    let note = format!("/v1/notes/{}", opened["id"].as_str().unwrap());
    let body = json!({ "before": "a", "text": "a", "template": "{lastnote}" });
    for action in ["complete", "check", "surprise", "draft", "expand"] {
        client.call_as(&bo, &format!("POST {note}/{action}"), body.clone()).error(404);
        client.call_as(&ann, &format!("POST {note}/{action}"), body.clone()).ok();
    }
    client.call_as(&bo, &format!("DELETE {note}"), Value::Null).error(404);
    client.call_as(&ann, "PUT /v1/phrases/mine", json!({ "template": "telltale" }));
    client.call_as(&bo, "DELETE /v1/phrases/mine", Value::Null);
    let has_it =
        |token: &str| client.call_as(token, "GET /v1/phrases", Value::Null).body.contains("telltale");
    assert_eq!([has_it(&ann), has_it(&bo)], [true, false]);
}

#[test]
fn a_session_ends_when_idle_or_signed_out_and_the_single_users_token_opens_nothing() {
    let client = Client::configured(SHARED);
    let status = |token: &str| client.call_as(token, "GET /v1/session", Value::Null).status;
    let [active, idle] = [14, 16]
        .map(|minutes| sign_in(&client, "ann", Timestamp::now() - SignedDuration::from_mins(minutes)));
    assert_eq!([status(&active), status(&idle), status("secret"), status("")], [200, 401, 401, 401]);
    client.call_as(&active, "DELETE /v1/session", Value::Null);
    assert_eq!(status(&active), 401);
}

#[test]
fn signing_in_again_goes_on_with_the_same_open_and_unsigned_note() {
    let (client, first, _) = two_users();
    save(&client, &first, "a", json!({})).ok();
    let opened = client.call_as(&first, "POST /v1/notes", json!({ "note_type": "", "patient": "1001" })).ok();
    let moment = SignedDuration::ZERO;
    let mut access = client.workspace().access().unwrap();
    access.end_expired_sessions(Lifetimes { idle: moment, longest: moment }, Timestamp::now()).unwrap();
    let more = json!({ "revision": 1, "text": "private, and more" });
    save(&client, &first, "a", more.clone()).error(401);

    let second = sign_in(&client, "ann", Timestamp::now());
    assert_eq!(listed(&client, &second, None), ["a"]);
    assert_eq!(save(&client, &second, "a", more).ok()["revision"], 2);
    let complete = format!("POST /v1/notes/{}/complete", opened["id"].as_str().unwrap());
    client.call_as(&second, &complete, json!({ "before": "a" })).ok();
}

#[test]
fn asking_for_a_version_is_not_audited_and_keeps_no_session_alive() {
    let client = Client::configured(SHARED);
    let start = Timestamp::now() - SignedDuration::from_mins(5);
    let (ann, access) = (sign_in(&client, "ann", start), client.workspace().access().unwrap());
    let day = SignedDuration::from_hours(24);
    let active =
        || access.session(&ann, Lifetimes { idle: day, longest: day }, Timestamp::now()).unwrap().unwrap().1;
    client.call_as(&ann, "POST /v1/patients/version", json!({ "patient": "1001" })).ok();
    assert!(active() <= start && audited(&client).is_empty());
    client.call_as(&ann, "GET /v1/session", Value::Null).ok();
    assert!(active() > start);
}

#[test]
fn an_api_token_works_until_it_is_revoked_and_one_for_metrics_sees_no_patient() {
    let (client, ann, _) = two_users();
    let mut access = client.workspace().access().unwrap();
    let [lab, monitor] = [("lab", false), ("monitor", true)]
        .map(|(name, metrics)| access.create_api_token(name, metrics).unwrap());
    let reach = |token: &str| {
        ["GET /v1/note-types", "GET /metrics"].map(|it| client.call_as(token, it, Value::Null).status)
    };
    assert_eq!([reach(&lab), reach(&monitor), reach(&ann)], [[200, 200], [403, 200], [200, 403]]);
    assert!(access.revoke_api_token("lab").unwrap());
    assert_eq!(reach(&lab), [401, 401]);
}

#[test]
fn the_audit_log_says_who_opened_saved_signed_and_exported() {
    let (client, ann, bo) = two_users();
    client.call_as(&ann, "POST /v1/patients/chart", json!({ "patient": "1001" })).ok();
    for revision in 0..3 {
        save(&client, &ann, "a", json!({ "revision": revision, "text": revision.to_string() })).ok();
    }
    client.call_as(&ann, "POST /v1/drafts/a/sign", json!({ "revision": 3 })).ok();
    client.call_as(&bo, "POST /v1/drafts/a/export", Value::Null);
    client.call_as(&bo, "POST /v1/notes", json!({ "note_type": "", "patient": "1002" })).ok();
    let expected = [
        "ann open_chart 1001",
        "ann save_note 1001 a",
        "ann sign_note 1001 a",
        "bo export_note 1001 a",
        "bo open_chart 1002",
    ];
    assert_eq!(audited(&client), expected);
}

#[test]
fn what_cannot_be_audited_is_not_done() {
    let (client, ann, _) = two_users();
    let seal = client.folder.path().join("audit.seal");
    client.call_as(&ann, "GET /v1/session", Value::Null).ok();
    let location = notewright_store::testing::location(&client.folder);
    if location.is_shared() {
        notewright_store::testing::run(&location, "audit.sqlite", "DROP TABLE events");
    } else {
        std::fs::remove_file(&seal).and_then(|()| std::fs::create_dir(&seal)).unwrap();
    }
    client.call_as(&ann, "POST /v1/patients/chart", json!({ "patient": "1001" })).error(500);
    save(&client, &ann, "a", json!({})).error(500);
    assert!(client.workspace().notebook().unwrap().note("a").unwrap().is_none());
}
