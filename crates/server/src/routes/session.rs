//! Who the caller is, and signing out.

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::{Extension, Json};
use notewright_engine::serving::{Caller, Role};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::refusals::Refusals;
use crate::access::bearer_token;
use crate::app::Shared;
use crate::problem::Problem;

pub fn routes() -> OpenApiRouter<Shared> {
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

/// Says who is calling. Like any request but for a chart's version, it keeps a session alive.
#[utoipa::path(get, path = "/v1/session", responses((status = OK, body = SessionBody), Refusals))]
async fn read_session(State(app): State<Shared>, Extension(caller): Extension<Caller>) -> Json<SessionBody> {
    Json(SessionBody {
        user: caller.user.id,
        name: caller.user.name,
        patient: caller.launch.map(|launch| launch.subject.patient),
        idle_seconds: (caller.role == Role::Person).then(|| app.config.lifetimes().idle.as_secs_f64()),
    })
}

/// Ends a person's session. A token stays valid until it is revoked.
#[utoipa::path(delete, path = "/v1/session", responses((status = NO_CONTENT), Refusals))]
async fn sign_out(
    State(app): State<Shared>,
    Extension(caller): Extension<Caller>,
    headers: HeaderMap,
) -> Result<StatusCode, Problem> {
    app.call(move |site| site.sessions.sign_out(&caller, bearer_token(&headers))).await?;
    Ok(StatusCode::NO_CONTENT)
}
