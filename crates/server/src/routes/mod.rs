//! The routes, and the OpenAPI description that is generated from them.

mod drafts;
mod monitoring;
mod notes;
mod page;
mod patients;
mod phrases;
mod refusals;
mod review;
mod session;
mod sign_in;
mod signing;

use axum::http::StatusCode;
use axum::routing::get;
use axum::{Json, Router, middleware};
use utoipa::OpenApi;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa_axum::router::OpenApiRouter;

use crate::app::Shared;
use crate::problem::Problem;
use crate::{access, metrics};

pub fn router(app: Shared) -> Router {
    let private = (notes::routes().merge(review::routes()).merge(phrases::routes()))
        .merge(patients::routes().merge(drafts::routes()).merge(signing::routes()))
        .merge(session::routes().merge(monitoring::routes()))
        .route_layer(middleware::from_fn_with_state(app.clone(), access::admit));
    let (api, mut description) = OpenApiRouter::with_openapi(Description::openapi())
        .merge(monitoring::public_routes())
        .merge(private)
        .split_for_parts();
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    description.components.get_or_insert_default().add_security_scheme("token", bearer);

    api.route("/openapi.json", get(async move || Json(description)))
        .merge(page::routes().merge(sign_in::routes()))
        .with_state(app.clone())
        .fallback(async || Problem::not_found("There is no such route. See /openapi.json."))
        .method_not_allowed_fallback(async || {
            Problem::new(
                StatusCode::METHOD_NOT_ALLOWED,
                "This route takes another method. See /openapi.json.",
            )
        })
        .layer(middleware::from_fn_with_state(app.clone(), access::guard))
        .layer(middleware::from_fn_with_state(app.metrics.clone(), metrics::observe))
}

#[derive(OpenApi)]
#[openapi(
    info(title = "Notewright", description = "Completes, checks and drafts clinical notes from the patient's chart."),
    security(("token" = [])),
    components(schemas(Problem))
)]
struct Description;
