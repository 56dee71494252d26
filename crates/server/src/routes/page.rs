//! The editor's files, embedded in the binary. They hold no patient data, so they need no token.

use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Router};
use notewright_engine::serving::{self, random_id};
use serde_json::json;

use crate::app::{App, Shared};
use crate::problem::{Problem, Refusal};

const PAGE: &str = include_str!("../../web/index.html");
const ICON: &str = include_str!("../../web/icon.svg");
const SCRIPT: &str = include_str!(concat!(env!("OUT_DIR"), "/dist/editor.js"));
const STYLES: &str = include_str!(concat!(env!("OUT_DIR"), "/dist/editor.css"));

/// What the page is told as it loads.
pub enum Greeting<'a> {
    Nothing,
    /// A new session's token, which thus appears in no address.
    Session(&'a str),
    Refusal(&'a Problem),
}

pub fn routes() -> Router<Shared> {
    let file = |kind: &'static str, text: &'static str| get(async move || ([(CONTENT_TYPE, kind)], text));
    Router::new()
        .route("/", get(async |State(app): State<Shared>| editor(&app, Greeting::Nothing)))
        .route("/icon.svg", file("image/svg+xml", ICON))
        .route("/editor.js", file("text/javascript; charset=utf-8", SCRIPT))
        .route("/editor.css", file("text/css; charset=utf-8", STYLES))
}

pub fn editor(app: &App, greeting: Greeting) -> Result<Response, Problem> {
    // CodeMirror adds a style element of its own, and gives it the nonce of the page's script.
    let nonce = random_id().map_err(serving::Error::from)?;
    let framers: Vec<_> = app
        .config
        .ehr
        .iter()
        .flat_map(|ehr| &ehr.frame_ancestors)
        .map(|url| url.origin().ascii_serialization())
        .collect();
    let framers = if framers.is_empty() { "'none'".to_owned() } else { framers.join(" ") };
    let policy = format!(
        "default-src 'none'; script-src 'nonce-{nonce}'; style-src 'self' 'nonce-{nonce}'; img-src 'self'; \
         connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors {framers}; \
         require-trusted-types-for 'script'"
    );
    let (token, problem) = match greeting {
        Greeting::Nothing => (None, None),
        Greeting::Session(token) => (Some(token), None),
        Greeting::Refusal(problem) => (None, Some(problem)),
    };
    let way_in = match (&app.config.oidc, app.config.is_shared()) {
        (Some(_), _) => "sign-in",
        (None, true) => "launch",
        (None, false) => "token",
    };
    let greeting = json!({ "way_in": way_in, "token": token, "refusal": problem.map(Problem::message) });
    let page = PAGE
        .replace("{nonce}", &nonce)
        .replace("\"{greeting}\"", &greeting.to_string().replace('<', "\\u003c"));
    let refusal = problem.map(|problem| Extension(Refusal(problem.message().to_owned())));
    let status = problem.map_or(StatusCode::OK, Problem::status);
    Ok((status, refusal, [(CONTENT_SECURITY_POLICY, policy)], Html(page)).into_response())
}
