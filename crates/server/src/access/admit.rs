//! Who is calling.

use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use notewright_engine::serving::{Activity, Caller, Role};

use crate::app::Shared;
use crate::problem::Problem;
use crate::request::header_text;

/// Gives the routes behind it their `Caller`.
pub async fn admit(State(app): State<Shared>, mut request: Request, next: Next) -> Result<Response, Problem> {
    let (given, path) = (bearer_token(request.headers()).to_owned(), request.uri().path());
    let activity = match path {
        "/v1/patients/version" => Activity::Poll,
        _ if path.starts_with("/v1/notes/") && path.ends_with("/complete") => Activity::Keystroke,
        _ => Activity::Use,
    };
    let refused_role = if path == "/metrics" { Role::Person } else { Role::Monitor };
    let caller = if app.admission.is_single_user(&given) {
        Caller::single_user()
    } else {
        app.call(move |site| site.sessions.identify(&given, activity)).await?
    };
    if caller.role == refused_role {
        return Err(Problem::new(StatusCode::FORBIDDEN, "This token is not for this route."));
    }
    let _place = app.admission.admit(&caller)?;
    request.extensions_mut().insert(caller);
    Ok(next.run(request).await)
}

pub fn bearer_token(headers: &HeaderMap) -> &str {
    let parts = header_text(headers, header::AUTHORIZATION).split_once(' ');
    parts.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map_or("", |(_, token)| token.trim())
}
