//! The routes, and the OpenAPI description that is generated from them.

mod drafts;
mod notes;
mod page;
mod patients;
mod phrases;
mod review;

use std::sync::Arc;

use axum::http::StatusCode;
use axum::routing::get;
use axum::{Json, Router, middleware};
use serde::Serialize;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::{IntoResponses, OpenApi, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::access::{self, Token};
use crate::open_notes::OpenNotes;
use crate::problem::Problem;
use crate::records::Records;

#[derive(Clone)]
pub struct Services {
    pub notes: Arc<OpenNotes>,
    pub records: Records,
}

pub fn router(services: Services, token: Token) -> Router {
    let private = (notes::routes().merge(review::routes()).merge(phrases::routes()))
        .merge(patients::routes().merge(drafts::routes()))
        .route_layer(middleware::from_fn_with_state(token, access::require_token));
    let (api, mut description) = OpenApiRouter::with_openapi(Description::openapi())
        .routes(routes!(health))
        .merge(private)
        .split_for_parts();
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    description.components.get_or_insert_default().add_security_scheme("token", bearer);

    api.with_state(services)
        .route("/openapi.json", get(async move || Json(description)))
        .merge(page::routes())
        .fallback(async || Problem::not_found("There is no such route. See /openapi.json."))
        .method_not_allowed_fallback(async || {
            Problem::new(
                StatusCode::METHOD_NOT_ALLOWED,
                "This route takes another method. See /openapi.json.",
            )
        })
        .layer(middleware::from_fn(access::guard))
}

#[derive(OpenApi)]
#[openapi(
    info(title = "Notewright", description = "Completes, checks and drafts clinical notes from the patient's chart."),
    security(("token" = [])),
    components(schemas(Problem))
)]
struct Description;

/// What any route may answer in place of its result.
#[derive(IntoResponses)]
#[expect(dead_code, reason = "only describes the replies that `Problem` makes")]
enum Refusals {
    /// The request is malformed, not allowed, too large, or names something that is not there.
    #[response(status = "4XX")]
    Refused(Problem),
    /// The workspace is busy, or the server failed.
    #[response(status = "5XX")]
    Failed(Problem),
}

#[derive(Serialize, ToSchema)]
struct Health {
    ready: bool,
}

/// Answers once the model is warm.
#[utoipa::path(get, path = "/healthz", tag = "server", security(()), responses((status = OK, body = Health)))]
async fn health() -> Json<Health> {
    Json(Health { ready: true })
}
