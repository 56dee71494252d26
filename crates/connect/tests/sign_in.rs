//! Signing in at a small provider on a port of this test's own.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use jiff::Timestamp;
use notewright_connect::{Callback, IdentityProvider, Refusal};
use ring::signature::{Ed25519KeyPair, KeyPair};
use serde_json::{Value, json};

struct Site {
    issuer: String,
    /// By path. Any other is answered with 503.
    answers: Arc<Mutex<HashMap<&'static str, Value>>>,
    client: IdentityProvider,
}

fn key() -> Ed25519KeyPair {
    Ed25519KeyPair::from_seed_unchecked(&[7; 32]).unwrap()
}

/// A null in `changes` takes away a field that `object` has.
fn with(mut object: Value, changes: Value) -> Value {
    let fields = object.as_object_mut().unwrap();
    for (name, value) in changes.as_object().unwrap() {
        if fields.remove(name).is_none() || !value.is_null() {
            fields.insert(name.clone(), value.clone());
        }
    }
    object
}

fn serve(mut stream: TcpStream, answers: &Mutex<HashMap<&str, Value>>) {
    let mut reader = BufReader::new(&stream);
    let head: Vec<_> = (&mut reader).lines().map(Result::unwrap).take_while(|it| !it.is_empty()).collect();
    let header = |name: &str| {
        head.iter()
            .filter_map(|it| it.split_once(": "))
            .find(|it| it.0.eq_ignore_ascii_case(name))
            .map(|it| it.1)
    };
    reader.read_exact(&mut vec![0; header("content-length").map_or(0, |it| it.parse().unwrap())]).unwrap();
    let path = head[0].split(' ').nth(1).unwrap();
    let (status, body) = match answers.lock().unwrap().get(path) {
        _ if path == "/userinfo" && header("authorization") != Some("Bearer access") => (401, String::new()),
        Some(answer) => (200, answer.to_string()),
        None => (503, String::new()),
    };
    let head = format!("HTTP/1.1 {status} X\r\nContent-Type: application/json\r\nConnection: close");
    write!(stream, "{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
}

impl Site {
    fn new(settings: Value, discovery: Value) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let issuer = format!("http://{}", listener.local_addr().unwrap());
        let usual = json!({
            "issuer": issuer,
            "authorization_endpoint": format!("{issuer}/authorize"),
            "token_endpoint": format!("{issuer}/token"),
            "userinfo_endpoint": format!("{issuer}/userinfo"),
            "jwks_uri": format!("{issuer}/keys"),
            "response_types_supported": ["code"],
            "subject_types_supported": ["public"],
            "id_token_signing_alg_values_supported": ["EdDSA"],
        });
        let keys =
            json!({"keys": [{"kty": "OKP", "crv": "Ed25519", "x": BASE64.encode(key().public_key())}]});
        let answers = [("/.well-known/openid-configuration", with(usual, discovery)), ("/keys", keys)];
        let answers = Arc::new(Mutex::new(HashMap::from(answers)));
        let shared = answers.clone();
        std::thread::spawn(move || listener.incoming().for_each(|stream| serve(stream.unwrap(), &shared)));
        let config =
            with(json!({"issuer": issuer, "client_id": "notes", "groups": ["clinicians"]}), settings);
        let callback = format!("{issuer}/callback").parse().unwrap();
        let client = IdentityProvider::new(serde_json::from_value(config).unwrap(), &callback).unwrap();
        Self { issuer, answers, client }
    }

    fn usual() -> Self {
        Self::new(json!({}), json!({}))
    }

    fn entra() -> Self {
        Self::new(json!({}), json!({"cloud_instance_name": "microsoftonline.com"}))
    }

    fn asks(&self, parameter: &str) -> Option<String> {
        let url = self.client.begin().unwrap().url;
        url.query_pairs().find(|(name, _)| name == parameter).map(|(_, value)| value.into_owned())
    }

    /// The user's name, or the refusal. With null for `userinfo`, that endpoint is down.
    fn sign_in(&self, token: Value, userinfo: Value) -> Result<String, String> {
        let redirect = self.client.begin().unwrap();
        let nonce = redirect.url.query_pairs().find(|(name, _)| name == "nonce").unwrap().1;
        let now = Timestamp::now().as_second();
        let usual = json!({
            "iss": self.issuer, "aud": "notes", "sub": "u1", "nonce": nonce,
            "iat": now, "exp": now + 600, "auth_time": now,
        });
        let text =
            [json!({"alg": "EdDSA"}), with(usual, token)].map(|it| BASE64.encode(it.to_string())).join(".");
        let id_token = format!("{text}.{}", BASE64.encode(key().sign(text.as_bytes())));
        let mut answers = self.answers.lock().unwrap();
        answers.insert(
            "/token",
            json!({"access_token": "access", "token_type": "Bearer", "id_token": id_token}),
        );
        answers.remove("/userinfo");
        if !userinfo.is_null() {
            answers.insert("/userinfo", with(json!({"sub": "u1"}), userinfo));
        }
        drop(answers);
        let outcome = self.client.finish(Callback { code: "code".into(), verifier: redirect.verifier });
        outcome.map(|identity| identity.name).map_err(|error| error.to_string())
    }

    #[track_caller]
    fn refuses(&self, token: Value, userinfo: Value, reason: &str) {
        let refusal = self.sign_in(token, userinfo).unwrap_err();
        assert!(refusal.contains(reason), "{refusal}");
        assert!(!["u1", "Ann", "porters"].iter().any(|it| refusal.contains(it)), "{refusal}");
    }
}

fn ann(changes: Value) -> Value {
    with(json!({"name": "Ann", "groups": ["porters", "clinicians"]}), changes)
}

#[test]
fn the_scope_groups_is_asked_for_where_it_is_listed_and_needed() {
    let scope =
        |settings| Site::new(settings, json!({"scopes_supported": ["groups"]})).asks("scope").unwrap();
    assert_eq!(scope(json!({})), "openid profile groups");
    assert_eq!(scope(json!({"scope": "openid"})), "openid");
    assert_eq!(scope(json!({"groups": null, "allow": "everyone"})), "openid profile");
    assert_eq!(Site::usual().asks("scope").unwrap(), "openid profile");
}

#[test]
fn userinfo_fills_in_a_thin_token_and_overrules_nothing() {
    let site = Site::usual();
    assert_eq!(site.sign_in(json!({}), ann(json!({}))).unwrap(), "Ann");
    assert_eq!(site.sign_in(ann(json!({"name": null})), json!({"name": "Ann"})).unwrap(), "Ann");
    assert_eq!(site.sign_in(json!({"name": "Bo"}), ann(json!({}))).unwrap(), "Bo");
    site.refuses(json!({"groups": ["porters"]}), ann(json!({})), "any group that may sign in");
}

#[test]
fn userinfo_must_be_about_the_same_user() {
    for subject in [json!("u2"), Value::Null] {
        Site::usual().refuses(json!({}), ann(json!({"sub": subject})), "another user");
    }
}

#[test]
fn userinfo_that_is_down_stops_only_those_who_need_it() {
    let site = Site::usual();
    assert_eq!(site.sign_in(ann(json!({"name": null})), Value::Null).unwrap(), "u1");
    site.refuses(json!({}), Value::Null, "userinfo endpoint answered with status 503");
}

#[test]
fn roles_count_unless_a_claim_is_named() {
    let token = ann(json!({"groups": ["porters"], "roles": "clinicians"}));
    assert_eq!(Site::usual().sign_in(token.clone(), Value::Null).unwrap(), "Ann");
    Site::new(json!({"groups_claim": "groups"}), json!({})).refuses(token, json!({}), "under `groups`");
}

#[test]
fn a_claim_is_named_by_a_path_or_a_url() {
    let list = json!(["clinicians"]);
    for (claim, claims) in [
        ("realm_access.roles", json!({"realm_access": {"roles": list}})),
        ("resource_access.notes.app.roles", json!({"resource_access": {"notes.app": {"roles": list}}})),
        ("https://hospital.example/groups", json!({"https://hospital.example/groups": list})),
    ] {
        let site = Site::new(json!({"groups_claim": claim}), json!({}));
        assert!(site.sign_in(claims.clone(), json!({})).is_ok(), "{claim}");
        assert!(site.sign_in(json!({}), claims).is_ok(), "{claim}");
        site.refuses(ann(json!({})), json!({}), &format!("no claim `{claim}`"));
    }
}

#[test]
fn each_lack_of_a_group_has_its_own_reason() {
    let site = Site::entra();
    site.refuses(json!({}), json!({}), "no claim `groups` or `roles`");
    site.refuses(json!({"groups": []}), json!({}), "any group that may sign in");
    site.refuses(json!({"groups": {"clinicians": true}}), json!({}), "neither a name nor a list");
    for pointer in [json!({"_claim_names": {"groups": "src1"}}), json!({"hasgroups": true})] {
        site.refuses(pointer.clone(), json!({}), "more than 200 groups");
        site.refuses(
            with(pointer.clone(), json!({"roles": ["porters"]})),
            Value::Null,
            "more than 200 groups",
        );
        assert!(site.sign_in(with(pointer, json!({"roles": ["clinicians"]})), json!({})).is_ok());
    }
}

#[test]
fn an_old_or_undated_sign_in_is_refused_unless_single_sign_on_is_chosen() {
    let old = json!(Timestamp::now().as_second() - 400);
    for (time, reason) in [(old, "an earlier sign-in"), (Value::Null, "no `auth_time`")] {
        let token = ann(json!({"auth_time": time}));
        Site::usual().refuses(token.clone(), json!({}), reason);
        assert!(Site::new(json!({"single_sign_on": true}), json!({})).sign_in(token, json!({})).is_ok());
    }
}

#[test]
fn entra_may_leave_out_auth_time_until_it_has_sent_one() {
    let (site, undated) = (Site::entra(), ann(json!({"auth_time": null})));
    assert_eq!(site.asks("prompt").unwrap(), "login");
    assert!(site.asks("claims").unwrap().contains("auth_time"));
    assert!(site.sign_in(undated.clone(), json!({})).is_ok());
    assert!(site.sign_in(ann(json!({})), json!({})).is_ok());
    site.refuses(undated, json!({}), "no `auth_time`");
    site.refuses(ann(json!({"auth_time": 1})), json!({}), "an earlier sign-in");
}

#[test]
fn only_known_error_codes_are_repeated() {
    assert!(Refusal::at_callback(Some("invalid_scope")).to_string().contains("`invalid_scope`"));
    for other in [Some("ann_lee"), None] {
        assert!(matches!(Refusal::at_callback(other), Refusal::Unexplained));
    }
}
