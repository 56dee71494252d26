//! The editor's files, embedded in the binary. They hold no patient data, so they need no token.

use axum::Router;
use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{Html, IntoResponse};
use axum::routing::get;

use crate::access::random_id;
use crate::problem::Problem;

const PAGE: &str = include_str!("../../web/index.html");
const ICON: &str = include_str!("../../web/icon.svg");
const SCRIPT: &str = include_str!(concat!(env!("OUT_DIR"), "/dist/editor.js"));
const STYLES: &str = include_str!(concat!(env!("OUT_DIR"), "/dist/editor.css"));

pub fn routes() -> Router {
    let file = |kind: &'static str, text: &'static str| get(async move || ([(CONTENT_TYPE, kind)], text));
    Router::new()
        .route("/", get(page))
        .route("/icon.svg", file("image/svg+xml", ICON))
        .route("/editor.js", file("text/javascript; charset=utf-8", SCRIPT))
        .route("/editor.css", file("text/css; charset=utf-8", STYLES))
}

async fn page() -> Result<impl IntoResponse, Problem> {
    // CodeMirror adds a style element of its own, and gives it the nonce of the page's script.
    let nonce = random_id()?;
    let policy = format!(
        "default-src 'none'; script-src 'nonce-{nonce}'; style-src 'self' 'nonce-{nonce}'; img-src 'self'; \
         connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
         require-trusted-types-for 'script'"
    );
    Ok(([(CONTENT_SECURITY_POLICY, policy)], Html(PAGE.replace("{nonce}", &nonce))))
}
