//! One HTTP exchange. It follows no redirect, which could lead a token elsewhere.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use rustls::crypto::CryptoProvider;
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::http::{Request, Response, header};
use ureq::tls::{RootCerts, TlsConfig};
use url::{Host, Url};

use crate::error::{Error, Reason};

const ANSWER_BYTES: u64 = 32 << 20;
const REASON_CHARACTERS: usize = 600;

pub(crate) struct Http {
    agent: ureq::Agent,
    pub timeout: Duration,
}

pub(crate) type Answer = Response<Vec<u8>>;

impl Http {
    pub fn new(timeout: Duration) -> Self {
        let config = ureq::Agent::config_builder()
            .tls_config(tls_config())
            .user_agent(concat!("notewright/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_connect(Some(timeout / 2))
            .timeout_global(Some(timeout));
        Self { agent: config.build().new_agent(), timeout }
    }

    /// Any status is an answer.
    pub fn exchange(&self, request: Request<Vec<u8>>) -> Result<Answer, Error> {
        let url =
            Url::parse(&request.uri().to_string()).ok().filter(is_protected).ok_or(Error::Unprotected)?;
        let proxy = self.agent.config().proxy().filter(|_| !is_loopback(&url)).cloned();
        let (head, body) = request.into_parts();
        let answer = if body.is_empty() {
            self.agent.run(self.agent.configure_request(Request::from_parts(head, ())).proxy(proxy).build())
        } else {
            self.agent.run(self.agent.configure_request(Request::from_parts(head, body)).proxy(proxy).build())
        };
        let (head, body) = answer?.into_parts();
        Ok(Response::from_parts(head, body.into_with_config().limit(ANSWER_BYTES).read_to_vec()?))
    }

    /// Only a 2xx status is an answer.
    pub fn send(&self, request: ureq::http::request::Builder, body: Vec<u8>) -> Result<Answer, Error> {
        let answer =
            self.exchange(request.body(body).map_err(|_| Error::Answer("cannot be used in a request"))?)?;
        if answer.status().is_success() { Ok(answer) } else { Err(refusal(&answer)) }
    }

    /// For a token endpoint. Its refusals are answers, but not its being busy, whatever their body says.
    pub fn exchange_unless_busy(&self, request: Request<Vec<u8>>) -> Result<Answer, Error> {
        let answer = self.exchange(request)?;
        Some(refusal(&answer)).filter(Error::is_passing).map_or(Ok(answer), Err)
    }
}

fn refusal(answer: &Answer) -> Error {
    let outcome = json_of::<Value>(answer).unwrap_or_default();
    let issues = outcome["issue"].as_array().into_iter().flatten();
    let mut texts: Vec<_> = issues
        .flat_map(|it| [&it["details"]["text"], &it["diagnostics"]])
        .filter_map(Value::as_str)
        .collect();
    texts.dedup();
    Error::Status {
        status: answer.status().as_u16(),
        retry_after: wait_of(header_of(answer, header::RETRY_AFTER), Timestamp::now()),
        reason: Reason(texts.join(" ").chars().take(REASON_CHARACTERS).collect()),
    }
}

/// Trusts the certificates that the operating system does, a hospital's own among them.
pub fn tls_config() -> TlsConfig {
    TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(cryptography())
        .build()
}

#[allow(deprecated, reason = "ring is the lighter build; docs/security.md says that it is not post-quantum")]
pub fn cryptography() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

/// Whether nobody on the network can read what is sent there.
pub fn is_protected(url: &Url) -> bool {
    url.scheme() == "https" || url.scheme() == "http" && is_loopback(url)
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

pub(crate) fn header_of(answer: &Answer, name: header::HeaderName) -> &str {
    answer.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

pub(crate) fn json_of<T: DeserializeOwned>(answer: &Answer) -> Result<T, Error> {
    serde_json::from_slice(answer.body()).map_err(|_| Error::Answer("is not the JSON that was expected"))
}

/// Retry-After is either seconds or a date.
fn wait_of(retry_after: &str, now: Timestamp) -> Option<Duration> {
    retry_after.parse().map(Duration::from_secs).ok().or_else(|| {
        let time = DateTimeParser::new().parse_timestamp(retry_after).ok()?;
        Some(time.duration_since(now).try_into().unwrap_or_default())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let now = "2031-03-04T06:10:00Z".parse().unwrap();
        let waits = ["7", "Tue, 04 Mar 2031 06:10:30 GMT", "Tue, 04 Mar 2031 06:00:00 GMT", "soon", ""];
        assert_eq!(
            waits.map(|it| wait_of(it, now).map(|it| it.as_secs())),
            [Some(7), Some(30), Some(0), None, None]
        );
    }

    #[test]
    fn plain_http_is_protected_only_on_loopback() {
        let urls = [
            "https://a.example",
            "http://localhost:1",
            "http://[::1]",
            "http://localhost.example",
            "ftp://localhost",
        ];
        assert_eq!(urls.map(|it| is_protected(&it.parse().unwrap())), [true, true, true, false, false]);
    }
}
