//! The browser's way in: through the identity provider, or by a launch from an EHR.
//!
//! Between leaving and coming back, the browser holds the PKCE verifier in a cookie named for the `state`.
//! That ties the answer to this browser, and the server keeps nothing for those who never return.

use axum::Router;
use axum::extract::{RawQuery, State};
use axum::http::header::{COOKIE, SET_COOKIE};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use cookie::time::Duration;
use cookie::{Cookie, SameSite};
use jiff::Timestamp;
use notewright_connect::{Callback, Ehr, Error, Identity, Launched};
use notewright_store::{Action, Launch, Session, Subject, User};
use serde_json::json;

use super::page::{self, Greeting};
use crate::problem::Problem;
use crate::site::{Services, Site};

/// In the cookie, in place of an EHR's number.
const OIDC: &str = "oidc";
const PATIENCE: Duration = Duration::minutes(10);

pub fn routes() -> Router<Services> {
    Router::new()
        .route("/sign-in", get(sign_in))
        .route("/launch", get(launch))
        .route("/callback", get(callback))
}

async fn sign_in(State(site): State<Services>) -> Response {
    step(site, |site| {
        let provider = site.neighbours.identity_provider.as_ref();
        let provider = provider.ok_or_else(|| Problem::not_found("This server has no identity provider."))?;
        Ok(leave(site, OIDC, provider.begin().map_err(of_provider)?))
    })
    .await
}

async fn launch(State(site): State<Services>, RawQuery(query): RawQuery) -> Response {
    step(site, move |site| {
        let (Some(issuer), Some(launch)) = (parameter(&query, "iss"), parameter(&query, "launch")) else {
            return Err(Problem::bad_request("A launch needs `iss` and `launch`."));
        };
        let number = site.neighbours.ehrs.iter().position(|ehr| ehr.is_at(&issuer));
        let number = number.ok_or_else(|| forbidden("This server is not configured for that EHR."))?;
        Ok(leave(
            site,
            &number.to_string(),
            site.neighbours.ehrs[number].begin(&issuer, &launch).map_err(of_ehr)?,
        ))
    })
    .await
}

async fn callback(State(site): State<Services>, headers: HeaderMap, RawQuery(query): RawQuery) -> Response {
    step(site, move |site| {
        let name = cookie_name(site, &parameter(&query, "state").unwrap_or_default());
        let lines = headers.get_all(COOKIE).iter().filter_map(|line| line.to_str().ok());
        let cookie = lines.flat_map(Cookie::split_parse).flatten().find(|cookie| cookie.name() == name);
        let strange =
            || forbidden("This sign-in was not begun in this browser, or has run out. Begin again.");
        let (party, verifier) =
            cookie.as_ref().and_then(|it| it.value().split_once('.')).ok_or_else(strange)?;
        let code =
            parameter(&query, "code").ok_or_else(|| forbidden("The sign-in was refused or cancelled."))?;
        let callback = Callback { code, verifier: verifier.to_owned() };
        let ehr = party.parse().ok().and_then(|number: usize| site.neighbours.ehrs.get(number));
        let token = match (ehr, &site.neighbours.identity_provider) {
            (Some(ehr), _) => start_launched(site, ehr, ehr.finish(callback).map_err(of_ehr)?)?,
            (None, Some(provider)) if party == OIDC => {
                let user = user_of(provider.finish(callback).map_err(of_provider)?);
                start(site, &Session { user, launch: None }, None)?
            }
            _ => return Err(strange()),
        };
        let spent = set_cookie(site, name, String::new(), Duration::ZERO);
        Ok(([(SET_COOKIE, spent)], page::editor(site, Greeting::Session(&token))?).into_response())
    })
    .await
}

/// A refusal is a page, since a person reads it.
async fn step(
    site: Services,
    work: impl FnOnce(&Site) -> Result<Response, Problem> + Send + 'static,
) -> Response {
    let outcome = async {
        let _place = site.admission.admit_sign_in()?;
        site.blocking(work).await
    };
    outcome.await.unwrap_or_else(|problem| page::editor(&site, Greeting::Refusal(&problem)).into_response())
}

fn leave(site: &Site, party: &str, to: notewright_connect::Redirect) -> Response {
    let cookie = set_cookie(site, cookie_name(site, &to.state), format!("{party}.{}", to.verifier), PATIENCE);
    ([(SET_COOKIE, cookie)], Redirect::to(to.url.as_str())).into_response()
}

fn start_launched(
    site: &Site,
    ehr: &Ehr,
    Launched { user, patient, context, grant }: Launched,
) -> Result<String, Problem> {
    let (user, subject) = (user_of(user), Subject { patient, ehr: Some(ehr.base().to_owned()) });
    let launch = Launch { subject: subject.clone(), context: json!(context).to_string() };
    let token =
        start(site, &Session { user: user.clone(), launch: Some(launch) }, Some(&json!(grant).to_string()))?;
    // With the new grant, what the EHR refused for lack of one can go.
    let mut notebook = site.notebook.lock();
    for note in notebook.drafts_about(&subject, &user.id)?.iter().filter(|it| it.draft.author.id == user.id) {
        notebook.deliver_again(&note.id)?;
    }
    site.has_mail.notify_one();
    Ok(token)
}

fn start(site: &Site, session: &Session, grant: Option<&str>) -> Result<String, Problem> {
    site.audit.record(&session.user, Action::SignIn, session.launch.as_ref().map(|it| &it.subject), "")?;
    Ok(site.access.lock().start_session(session, grant, Timestamp::now())?)
}

/// With the prefix, no neighbouring host can plant the cookie.
fn cookie_name(site: &Site, state: &str) -> String {
    format!("{}sign-in-{state}", if site.public_url.scheme() == "https" { "__Host-" } else { "" })
}

fn set_cookie(site: &Site, name: String, value: String, age: Duration) -> String {
    let is_secure = site.public_url.scheme() == "https";
    let may_be_framed = is_secure && site.config.ehr.iter().any(|ehr| !ehr.frame_ancestors.is_empty());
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

fn user_of(Identity { id, name }: Identity) -> User {
    User { id, name }
}

fn of_provider(error: Error) -> Problem {
    failure("The identity provider", &error)
}

fn of_ehr(error: Error) -> Problem {
    failure("The EHR", &error)
}

fn failure(party: &str, error: &Error) -> Problem {
    let is_denial = matches!(error, Error::NoToken | Error::IdToken(_) | Error::NotInGroup);
    Problem::new(
        if is_denial { StatusCode::FORBIDDEN } else { StatusCode::BAD_GATEWAY },
        format!("{party} {error}."),
    )
}

fn forbidden(error: &str) -> Problem {
    Problem::new(StatusCode::FORBIDDEN, error)
}
