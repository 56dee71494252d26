//! Who the caller is, and signing out.

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::{Extension, Json};
use notewright_store::Action;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Refusals;
use crate::access::{Caller, Role, bearer_token};
use crate::problem::Problem;
use crate::site::Services;

pub fn routes() -> OpenApiRouter<Services> {
    OpenApiRouter::new().routes(routes!(read_session, sign_out))
}

#[derive(Serialize, ToSchema)]
struct SessionBody {
    /// As in the audit log.
    user: String,
    name: String,
    /// After a launch, the only patient that the session can see.
    patient: Option<String>,
    /// How long the session lasts without a request. Null for a token.
    idle_seconds: Option<f64>,
}

/// Says who is calling. Like any request, it keeps a session alive.
#[utoipa::path(get, path = "/v1/session", responses((status = OK, body = SessionBody), Refusals))]
async fn read_session(
    State(site): State<Services>,
    Extension(caller): Extension<Caller>,
) -> Json<SessionBody> {
    Json(SessionBody {
        user: caller.user.id,
        name: caller.user.name,
        patient: caller.launch.map(|launch| launch.subject.patient),
        idle_seconds: (caller.role == Role::Person).then(|| site.config.lifetimes().idle.as_secs_f64()),
    })
}

/// Ends a person's session. A token stays valid until it is revoked.
#[utoipa::path(delete, path = "/v1/session", responses((status = NO_CONTENT), Refusals))]
async fn sign_out(
    State(site): State<Services>,
    Extension(caller): Extension<Caller>,
    headers: HeaderMap,
) -> Result<StatusCode, Problem> {
    if caller.role == Role::Person {
        let ending = site.blocking(move |site| {
            site.access.lock().end_session(bearer_token(&headers))?;
            Ok(site.audit.record(&caller.user, Action::SignOut, None, "")?)
        });
        ending.await?;
    }
    Ok(StatusCode::NO_CONTENT)
}
