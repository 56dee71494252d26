//! Who may call: this computer, the editor's own origin, and the holder of the token.

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;

use crate::Error;
use crate::problem::Problem;

/// The single user's access token. It has no `Debug`, to keep it out of logs.
#[derive(Clone)]
pub struct Token(String);

impl Token {
    pub fn random() -> Result<Self, Error> {
        Ok(Self(random_id().map_err(std::io::Error::from)?))
    }

    /// A token that the operator chose. It must be able to travel in a header.
    pub fn chosen(text: &str) -> Result<Self, Error> {
        if text.is_empty() || !text.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::BadToken);
        }
        Ok(Self(text.to_owned()))
    }

    pub(crate) fn percent_encoded(&self) -> String {
        percent_encoding::utf8_percent_encode(&self.0, percent_encoding::NON_ALPHANUMERIC).to_string()
    }
}

/// 128 random bits, in hexadecimal.
pub(crate) fn random_id() -> Result<String, getrandom::Error> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes)?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

pub(crate) async fn require_token(State(token): State<Token>, request: Request, next: Next) -> Response {
    let is_right =
        text(request.headers(), header::AUTHORIZATION).split_once(' ').is_some_and(|(scheme, given)| {
            scheme.eq_ignore_ascii_case("bearer") && given.trim().as_bytes().ct_eq(token.0.as_bytes()).into()
        });
    if !is_right {
        let error = "The access token is missing or wrong. Send it as `Authorization: Bearer TOKEN`.";
        return Problem::new(StatusCode::UNAUTHORIZED, error).into_response();
    }
    next.run(request).await
}

/// Checks Host and Origin, and puts the protective headers on every reply, refusals included.
pub(crate) async fn guard(request: Request, next: Next) -> Response {
    let mut response = match check_origin(request.headers()) {
        Ok(()) => next.run(request).await,
        Err(error) => Problem::new(StatusCode::FORBIDDEN, error).into_response(),
    };
    for (name, value) in [
        ("cache-control", "no-store"),
        ("content-security-policy", "default-src 'none'; frame-ancestors 'none'"),
        ("cross-origin-opener-policy", "same-origin"),
        ("cross-origin-resource-policy", "same-origin"),
        ("referrer-policy", "no-referrer"),
        ("x-content-type-options", "nosniff"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

/// A site that rebinds its name to 127.0.0.1 still sends that name as Host. Any port passes, for SSH tunnels.
fn check_origin(headers: &HeaderMap) -> Result<(), &'static str> {
    let host = text(headers, header::HOST);
    let is_loopback = host.parse::<Authority>().is_ok_and(|authority| {
        let name = authority.host().trim_matches(['[', ']']);
        name.eq_ignore_ascii_case("localhost")
            || name.parse().is_ok_and(|ip: std::net::IpAddr| ip.is_loopback())
    });
    if !is_loopback {
        return Err("The Host header must be localhost or a loopback address.");
    }
    if headers.contains_key(header::ORIGIN)
        && text(headers, header::ORIGIN).strip_prefix("http://") != Some(host)
    {
        return Err("Pages from other origins may not call this server.");
    }
    Ok(())
}

fn text(headers: &HeaderMap, name: HeaderName) -> &str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}
