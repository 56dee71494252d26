//! The browser's way in: through the identity provider, or by a launch from an EHR.
//!
//! Between leaving and coming back, the browser holds the PKCE verifier in a cookie named for the `state`.
//! That ties the answer to this browser, and the server keeps nothing for those who never return.

use axum::Router;
use axum::extract::{RawQuery, State};
use axum::http::HeaderMap;
use axum::http::header::{COOKIE, SET_COOKIE};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use cookie::time::Duration;
use cookie::{Cookie, SameSite};
use notewright_connect::{Callback, Refusal};
use notewright_engine::serving::{Departure, Error};

use super::page::{self, Greeting};
use crate::app::{App, Shared};
use crate::problem::Problem;

const PATIENCE: Duration = Duration::minutes(10);

pub fn routes() -> Router<Shared> {
    Router::new()
        .route("/sign-in", get(sign_in))
        .route("/launch", get(launch))
        .route("/callback", get(callback))
}

async fn sign_in(State(app): State<Shared>) -> Response {
    step(&app, async { Ok(leave(&app, app.call(|site| site.sign_in.begin()).await?)) }).await
}

async fn launch(State(app): State<Shared>, RawQuery(query): RawQuery) -> Response {
    step(&app, async {
        let (Some(issuer), Some(launch)) = (parameter(&query, "iss"), parameter(&query, "launch")) else {
            return Err(Problem::bad_request("A launch needs `iss` and `launch`."));
        };
        Ok(leave(&app, app.call(move |site| site.sign_in.begin_launch(&issuer, &launch)).await?))
    })
    .await
}

async fn callback(State(app): State<Shared>, headers: HeaderMap, RawQuery(query): RawQuery) -> Response {
    step(&app, async {
        let name = cookie_name(&app, &parameter(&query, "state").unwrap_or_default());
        let lines = headers.get_all(COOKIE).iter().filter_map(|line| line.to_str().ok());
        let cookie = lines.flat_map(Cookie::split_parse).flatten().find(|cookie| cookie.name() == name);
        let (party, verifier) =
            cookie.as_ref().and_then(|it| it.value().split_once('.')).ok_or(Error::StrangeSignIn)?;
        let refused = || Error::SignInDenied {
            party: "The authorization server",
            cause: Refusal::at_callback(parameter(&query, "error").as_deref()).into(),
        };
        let code = parameter(&query, "code").ok_or_else(refused)?;
        let (party, callback) = (party.to_owned(), Callback { code, verifier: verifier.to_owned() });
        let token = app.call(move |site| site.sign_in.finish(&party, callback)).await?;
        let spent = set_cookie(&app, name, String::new(), Duration::ZERO);
        Ok(([(SET_COOKIE, spent)], page::editor(&app, Greeting::Session(&token))?).into_response())
    })
    .await
}

/// A refusal is a page, since a person reads it.
async fn step(app: &App, work: impl Future<Output = Result<Response, Problem>>) -> Response {
    let outcome = async {
        let _place = app.admission.admit_sign_in()?;
        work.await
    };
    outcome.await.unwrap_or_else(|problem| page::editor(app, Greeting::Refusal(&problem)).into_response())
}

fn leave(app: &App, Departure { party, redirect }: Departure) -> Response {
    let value = format!("{party}.{}", redirect.verifier);
    let cookie = set_cookie(app, cookie_name(app, &redirect.state), value, PATIENCE);
    ([(SET_COOKIE, cookie)], Redirect::to(redirect.url.as_str())).into_response()
}

/// With the prefix, no neighbouring host can plant the cookie.
fn cookie_name(app: &App, state: &str) -> String {
    format!("{}sign-in-{state}", if app.public_url.scheme() == "https" { "__Host-" } else { "" })
}

fn set_cookie(app: &App, name: String, value: String, age: Duration) -> String {
    let is_secure = app.public_url.scheme() == "https";
    let may_be_framed = is_secure && app.config.ehr.iter().any(|ehr| !ehr.frame_ancestors.is_empty());
    let cookie = Cookie::build((name, value)).path("/").http_only(true).secure(is_secure).max_age(age);
    cookie
        .same_site(if may_be_framed { SameSite::None } else { SameSite::Lax })
        .partitioned(may_be_framed)
        .to_string()
}

fn parameter(query: &Option<String>, name: &str) -> Option<String> {
    let mut pairs = url::form_urlencoded::parse(query.as_ref()?.as_bytes());
    pairs.find(|(key, value)| key == name && !value.is_empty()).map(|(_, value)| value.into_owned())
}
