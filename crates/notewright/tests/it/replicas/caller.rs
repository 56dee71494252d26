//! One user's requests, over TLS.

use notewright_test_ehr::TestEhr;
use serde_json::Value;
use ureq::Agent;
use ureq::http::Request;
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use super::cluster::wait_until;

#[derive(Clone)]
pub struct Caller {
    agent: Agent,
    port: u16,
    token: String,
}

impl Caller {
    pub fn new(port: u16, token: &str, authority: &str) -> Self {
        let authority = Certificate::from_pem(&std::fs::read(authority).unwrap()).unwrap();
        let tls = TlsConfig::builder().root_certs(RootCerts::new_with_certs(&[authority]));
        #[allow(deprecated, reason = "the provider that the program uses")]
        let tls = tls.unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
        let config = Agent::config_builder().proxy(None).http_status_as_error(false).max_redirects(0);
        Self { agent: config.tls_config(tls.build()).build().new_agent(), port, token: token.into() }
    }

    pub fn at(&self, port: u16) -> Self {
        Self { port, ..self.clone() }
    }

    /// As a browser does it. The load balancer may send each step to another server.
    pub fn launch(self, ehr: &TestEhr, user: &str) -> Self {
        let own = format!("https://127.0.0.1:{}", self.port);
        let departure =
            self.agent.get(format!("{own}/launch?iss={}&launch={user}", ehr.base)).call().unwrap();
        let header = |name| departure.headers()[name].to_str().unwrap();
        let address: url::Url = header("location").parse().unwrap();
        let state = address.query_pairs().find(|(name, _)| name == "state").unwrap().1;
        let callback =
            self.agent.get(format!("{own}/callback?state={state}&code={}", ehr.authorize(&address).unwrap()));
        let page = callback.header("Cookie", header("set-cookie").split(';').next().unwrap()).call().unwrap();
        let page = page.into_body().read_to_string().unwrap();
        Self { token: page.split_once(r#""token":""#).unwrap().1.split('"').next().unwrap().into(), ..self }
    }

    /// The status is 0 if no whole answer came.
    pub fn attempt(&self, request: &str, body: &Value) -> (u16, Value) {
        let (method, path) = request.split_once(' ').unwrap();
        let request = Request::builder().method(method).uri(format!("https://127.0.0.1:{}{path}", self.port));
        let body = if body.is_null() { String::new() } else { body.to_string() };
        let request = request.header("Authorization", format!("Bearer {}", self.token)).body(body).unwrap();
        let reply = self
            .agent
            .run(request)
            .and_then(|mut it| Ok((it.status().as_u16(), it.body_mut().read_to_string()?)));
        reply.map_or((0, Value::Null), |(status, text)| {
            (status, serde_json::from_str(&text).unwrap_or(text.into()))
        })
    }

    /// Repeats the request while no server can answer it, as the editor does.
    #[track_caller]
    pub fn insist(&self, request: &str, body: &Value) -> (u16, Value) {
        let mut reply = (0, Value::Null);
        wait_until(|| {
            reply = self.attempt(request, body);
            ![0, 502, 503].contains(&reply.0)
        });
        reply
    }

    #[track_caller]
    pub fn call(&self, request: &str, body: &Value) -> Value {
        let (status, reply) = self.attempt(request, body);
        assert!((200..300).contains(&status), "{request}: {status} {reply}");
        reply
    }
}
