use std::thread;

use jiff::Timestamp;
use notewright_server::{Config, Server, Token, limits};
use serde_json::{Value, json};
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use crate::client::{Client, on_free_port, wait_until};
use crate::drafts::save;
use crate::people::{SHARED, sign_in};

const PUBLIC: &str = "public_url = 'https://notes.example'\n";

#[track_caller]
fn check_refused(config: &str, words: &str) {
    let error = Server::bind(on_free_port(config), Token::random().unwrap()).err().unwrap().to_string();
    assert!(error.contains(words), "{error}");
}

#[test]
fn other_computers_are_served_only_with_sign_in_and_tls() {
    for exposure in ["listen = '0.0.0.0:0'\n", "listen = '[::]:0'\n", PUBLIC] {
        check_refused(exposure, "without sign-in");
        check_refused(&format!("{exposure}behind_tls_proxy = true"), "without sign-in");
        check_refused(&format!("{exposure}{SHARED}"), "without TLS");
    }
    check_refused(
        &format!("{SHARED}behind_tls_proxy = true\npublic_url = 'http://notes.example'"),
        "https://",
    );
    check_refused(
        "ehr = [{ fhir_url = 'http://ehr.example', client_id = 'a' }]",
        "fhir_url must start with https://",
    );
    check_refused("idle_minutes = nan", "idle_minutes");
}

#[test]
fn an_identity_provider_needs_a_word_on_who_may_enter() {
    let with = |more: &str| format!("[oidc]\nissuer = 'https://id.example'\nclient_id = 'notes'\n{more}");
    for silent in ["", "groups = []"] {
        check_refused(
            &with(silent),
            "add `groups = [\"clinicians\"]` with the groups that may, or `allow = \"everyone\"`",
        );
    }
    check_refused(&with("groups = ['a']\nallow = 'everyone'"), "remove one");
    assert!(toml::from_str::<Config>(&with("allow = 'clinicians'")).is_err());
    for said in ["groups = ['a']", "allow = 'everyone'"] {
        Server::bind(on_free_port(&with(said)), Token::random().unwrap()).unwrap();
    }
}

#[test]
fn a_misspelt_setting_is_named_with_its_file_and_line() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("site.toml");
    std::fs::write(&path, "\u{feff}log = 'WARN'\r\nidle_minuets = 5\r\n").unwrap();
    let error = Config::read(&path).err().unwrap().to_string();
    assert!(["site.toml", "line 2", "idle_minuets"].iter().all(|part| error.contains(part)), "{error}");
}

#[test]
fn the_example_configuration_is_valid() {
    let config =
        Config::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../../deploy/notewright.toml").as_ref()).unwrap();
    assert!(config.is_shared() && config.tls.unwrap().key.is_absolute());
}

#[test]
fn behind_a_proxy_only_the_public_origin_passes() {
    let client = Client::configured(&format!("{SHARED}{PUBLIC}behind_tls_proxy = true"));
    let token = format!("Authorization: Bearer {}", sign_in(&client, "ann", Timestamp::now()));
    let reply = |host, origin| client.send("GET /v1/session", &[host, origin, &token], "");
    assert!(
        reply("Host: notes.example", "Origin: https://notes.example")
            .head
            .contains("strict-transport-security")
    );
    reply("Host: 127.0.0.1:1", "Origin: https://notes.example").ok();
    reply("Host: notes.example", "Origin: http://notes.example").error(403);
    reply("Host: other.example", "Origin: https://notes.example").error(403);
}

#[test]
fn serves_its_own_tls() {
    let (folder, made) =
        (tempfile::tempdir().unwrap(), rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap());
    let [certificate, key] = ["certificate", "key"].map(|name| folder.path().join(name));
    std::fs::write(&certificate, made.cert.pem())
        .and(std::fs::write(&key, made.signing_key.serialize_pem()))
        .unwrap();
    check_refused(&format!("tls = {{ certificate = {key:?}, key = {certificate:?} }}"), "certificate");
    let client = Client::configured(&format!("tls = {{ certificate = {certificate:?}, key = {key:?} }}"));
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::new_with_certs(&[Certificate::from_der(made.cert.der()).to_owned()]))
        .unversioned_rustls_crypto_provider(notewright_connect::cryptography());
    let agent = ureq::Agent::config_builder().tls_config(tls.build()).proxy(None).build().new_agent();
    let answers = |scheme| agent.get(format!("{scheme}://{}/healthz", client.address)).call().is_ok();
    assert_eq!([answers("https"), answers("http")], [true, false]);
}

#[test]
fn past_a_limit_on_open_notes_or_rate_only_that_user_is_refused() {
    let client =
        Client::configured(&format!("{SHARED}limits = {{ open_notes = 1, requests_per_second = 2 }}"));
    let [ann, bo] = ["ann", "bo"].map(|name| sign_in(&client, name, Timestamp::now()));
    let open = |token: &str| client.call_as(token, "POST /v1/notes", json!({ "note_type": "", "chart": {} }));
    open(&ann).ok();
    assert_eq!(open(&ann).error(429), "You have reached the limit of 1 open notes. Close some.");
    let mut replies = (0..1000).map(|_| client.call_as(&ann, "GET /v1/session", Value::Null));
    assert!(replies.find(|reply| reply.status == 429).unwrap().head.contains("retry-after: 1"));
    open(&bo).ok();
}

#[test]
fn a_full_queue_refuses_at_once() {
    let client = &Client::configured("limits.queue = 0");
    let notes = [(); limits::CHECKS + 1].map(|()| client.open(json!({ "note_type": "", "chart": {} })));
    let running: Vec<_> = (notes[1..]
        .iter()
        .map(|note| client.begin(&format!("POST {note}/check"), json!({ "text": "endless" }))))
    .inspect(|_| _ = client.model.pause.wait())
    .collect();
    let check = || client.call(&format!("POST {}/check", notes[0]), json!({ "text": "a" }));
    assert!(check().error(503).contains("busy"));
    client.complete(&notes[0], "a").ok();
    drop(running);
    wait_until(|| check().status == 200);
}

#[test]
fn a_stop_finishes_the_requests_under_way() {
    let client = Client::start();
    let note = client.open(json!({ "note_type": "A", "chart": {} }));
    thread::scope(|scope| {
        let running = scope.spawn(|| client.complete(&note, "wait").ok());
        client.model.pause.wait();
        client.stop.notify_one();
        wait_until(|| std::net::TcpStream::connect(client.address).is_err());
        client.model.pause.wait();
        assert_eq!(running.join().unwrap()["text"], "A:0 wait|");
    });
    client.running.join().unwrap();
}

#[test]
fn during_an_import_notes_are_saved_and_signed_and_join_the_chart_after_it() {
    let client = Client::start();
    let mut workspace = client.workspace();
    let import = workspace.writer().unwrap();
    save(&client, "a", "1002", "telltale", 0).ok();
    client.call("POST /v1/drafts/a/sign", json!({ "revision": 1 })).ok();
    let state = || client.call("GET /v1/drafts/a", Value::Null).ok()["delivery"]["state"].clone();
    assert_eq!(state(), "waiting");
    assert!(client.call("GET /metrics", Value::Null).body.contains("notewright_waiting_notes 1\n"));
    drop(import);
    wait_until(|| state() == "delivered");
    assert_eq!(
        client.call("POST /v1/patients/chart", json!({ "patient": "1002" })).body.matches("telltale").count(),
        1
    );
}

#[test]
fn metrics_count_by_route_and_hold_nothing_that_a_caller_sent() {
    let client = Client::start();
    save(&client, "telltale", "1001", "telltale", 0).ok();
    client.call("GET /telltale", Value::Null).error(404);
    let metrics = client.call("GET /metrics", Value::Null).body;
    assert!(
        metrics.contains("notewright_requests_total{route=\"/v1/drafts/{id}\",status=\"200\"} 1\n"),
        "{metrics}"
    );
    assert!(!metrics.contains("telltale"));
}
