use notewright_server::{Error, Server, Token, limits};
use serde_json::{Value, json};

use crate::client::{AUTHORIZATION, Client, on_free_port};

#[track_caller]
fn check(client: &Client, headers: &[&str], status: u16) {
    let reply = client.send("POST /v1/patients/search", headers, r#"{"text": "amara"}"#);
    assert_eq!(reply.status, status, "{headers:?}");
    assert_eq!(reply.body.contains("Okafor"), status == 200);
    assert!(reply.head.contains("cache-control: no-store") && !reply.head.contains("access-control"));
}

#[test]
fn only_the_exact_token_passes() {
    let client = Client::start();
    check(&client, &["Host: localhost", AUTHORIZATION], 200);
    check(&client, &["Host: localhost", "authorization: bearer secret"], 200);
    check(&client, &["Host: localhost"], 401);
    for wrong in ["", "secret", "Bearer ", "Bearer secre", "Bearer secrets", "Bearer SECRET", "Basic secret"]
    {
        check(&client, &["Host: localhost", &format!("Authorization: {wrong}")], 401);
    }
}

#[test]
fn the_host_must_be_loopback() {
    let client = Client::start();
    for host in ["127.0.0.1:9000", "LOCALHOST:1", "[::1]:80"] {
        check(&client, &[&format!("Host: {host}"), AUTHORIZATION], 200);
    }
    for host in ["", "other.example", "localhost.other.example", "127.0.0.1.other.example:80", "192.0.2.1"] {
        check(&client, &[&format!("Host: {host}"), AUTHORIZATION], 403);
    }
    check(&client, &[AUTHORIZATION], 403);
    client.send("GET /", &["Host: other.example"], "").error(403);
}

#[test]
fn the_origin_must_be_the_servers_own() {
    let client = Client::start();
    check(&client, &["Host: localhost:7", "Origin: http://localhost:7", AUTHORIZATION], 200);
    for origin in ["http://localhost:8", "https://localhost:7", "http://other.example", "null", ""] {
        check(&client, &["Host: localhost:7", &format!("Origin: {origin}"), AUTHORIZATION], 403);
    }
}

#[test]
fn every_described_route_but_health_needs_the_token() {
    let client = Client::start();
    let description = client.send("GET /openapi.json", &["Host: localhost"], "").ok();
    let paths = description["paths"].as_object().unwrap();
    for path in ["/healthz", "/v1/notes", "/v1/notes/{id}", "/v1/notes/{id}/complete", "/v1/drafts/{id}"] {
        assert!(paths.contains_key(path), "{path}");
    }
    for (path, methods) in paths {
        for method in methods.as_object().unwrap().keys() {
            let request = format!("{} {}", method.to_uppercase(), path.replace("{id}", "a"));
            let expected = if ["/healthz", "/readyz"].contains(&path.as_str()) { 200 } else { 401 };
            assert_eq!(client.send(&request, &["Host: localhost"], "").status, expected, "{request}");
        }
    }
}

#[test]
fn the_description_defines_every_schema_that_it_names() {
    let reply = Client::start().call("GET /openapi.json", Value::Null);
    let schemas = &reply.ok()["components"]["schemas"];
    assert_eq!(schemas["ChartBody"]["properties"]["medications"]["items"], json!({ "type": "string" }));
    for reference in reply.body.split("#/components/schemas/").skip(1) {
        let name = reference.split('"').next().unwrap();
        assert!(schemas[name].is_object(), "{name}");
    }
}

#[test]
fn the_page_has_a_strict_policy_with_a_fresh_nonce() {
    let client = Client::start();
    let [first, second] = [(); 2].map(|()| {
        let page = client.send("GET /", &["Host: localhost"], "");
        assert!(page.head.contains("default-src 'none'") && !page.head.contains("unsafe"));
        let nonce = page.head.split("'nonce-").nth(1).unwrap()[..32].to_owned();
        assert!(page.body.contains(&format!("nonce=\"{nonce}\"")));
        nonce
    });
    assert_ne!(first, second);
}

#[test]
fn an_oversized_request_gets_its_refusal_with_or_without_a_declared_length() {
    let client = Client::start();
    let size = 2 * limits::REQUEST_BYTES;
    for (header, body) in [
        (format!("Content-Length: {size}"), " ".repeat(size)),
        ("Transfer-Encoding: chunked".into(), format!("{size:x}\r\n{}\r\n0\r\n\r\n", " ".repeat(size))),
    ] {
        let reply = client.exchange("POST /v1/notes", &["Host: localhost", AUTHORIZATION, &header], &body);
        assert_eq!(reply.error(413), "The request is larger than the limit of 16 MiB.");
    }
}

#[test]
fn unknown_routes_and_methods_get_json() {
    let client = Client::start();
    assert!(client.call("GET /v2", Value::Null).error(404).contains("no such route"));
    assert!(client.call("GET /v1/notes", Value::Null).error(405).contains("another method"));
}

#[test]
fn a_chosen_token_must_fit_a_header_and_is_escaped_in_the_address() {
    for text in ["", " ", "two words", "clé"] {
        assert!(matches!(Token::chosen(text), Err(Error::BadToken)), "{text:?}");
    }
    let server = Server::bind(on_free_port(""), Token::chosen("a+b&c").unwrap()).unwrap();
    assert_eq!(server.editor_url(), format!("http://{}/#token=a%2Bb%26c", server.address()));
}

/// The editor's types are generated from the file.
#[test]
fn the_committed_description_is_the_served_one() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/openapi.json");
    let served = Client::start().call("GET /openapi.json", Value::Null).ok();
    if std::env::var_os("NOTEWRIGHT_UPDATE_OPENAPI").is_some() {
        std::fs::write(path, format!("{served:#}\n")).unwrap();
    }
    let committed: Value = serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap();
    assert!(
        committed == served,
        "openapi.json is out of date: run this test with NOTEWRIGHT_UPDATE_OPENAPI=1"
    );
}
