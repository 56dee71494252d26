//! Keeps other sites' pages out.

use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use notewright_connect::is_loopback;
use url::Url;

use crate::app::Shared;
use crate::problem::Problem;
use crate::request::header_text;

/// Checks Host and Origin, and puts the protective headers on every reply, refusals included.
pub async fn guard(State(app): State<Shared>, request: Request, next: Next) -> Response {
    // A load balancer asks by address.
    let is_probe = app.config.is_shared() && ["/healthz", "/readyz"].contains(&request.uri().path());
    let mut response = match check_origin(request.headers(), &app.public_url) {
        Err(error) if !is_probe => Problem::new(StatusCode::FORBIDDEN, error).into_response(),
        _ => next.run(request).await,
    };
    let always = [
        ("cache-control", "no-store"),
        ("content-security-policy", "default-src 'none'; frame-ancestors 'none'"),
        ("cross-origin-opener-policy", "same-origin"),
        ("cross-origin-resource-policy", "same-origin"),
        ("referrer-policy", "no-referrer"),
        ("x-content-type-options", "nosniff"),
    ];
    let is_public = app.public_url.scheme() == "https" && !is_loopback(&app.public_url);
    for (name, value) in
        always.into_iter().chain(is_public.then_some(("strict-transport-security", "max-age=31536000")))
    {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

/// A site that rebinds its name to this server still sends that name as Host. On loopback any port passes,
/// for SSH tunnels.
fn check_origin(headers: &HeaderMap, public_url: &Url) -> Result<(), &'static str> {
    let asked = Url::parse(&format!("{}://{}", public_url.scheme(), header_text(headers, header::HOST)));
    let Some(asked) = asked.ok().filter(|url| is_loopback(url) || url.host() == public_url.host()) else {
        return Err(
            "The Host header must name this server's public address, localhost or a loopback address.",
        );
    };
    let is_own = |url: &Url| url.origin().ascii_serialization() == header_text(headers, header::ORIGIN);
    let is_foreign = headers.contains_key(header::ORIGIN)
        && !is_own(public_url)
        && !(is_loopback(&asked) && is_own(&asked));
    if is_foreign { Err("Pages from other origins may not call this server.") } else { Ok(()) }
}
