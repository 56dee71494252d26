//! For load balancers and Prometheus.

use std::sync::atomic::Ordering::Relaxed;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use notewright_engine::serving::Site;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::refusals::Refusals;
use crate::app::Shared;
use crate::problem::Problem;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub fn public_routes() -> OpenApiRouter<Shared> {
    OpenApiRouter::new().routes(routes!(health)).routes(routes!(readiness))
}

pub fn routes() -> OpenApiRouter<Shared> {
    OpenApiRouter::new().routes(routes!(metrics))
}

#[derive(Serialize, ToSchema)]
struct Health {
    ready: bool,
}

/// Answers once the model is warm.
#[utoipa::path(get, path = "/healthz", security(()), responses((status = OK, body = Health)))]
async fn health() -> Json<Health> {
    Json(Health { ready: true })
}

/// Says whether a load balancer should send requests here: not while the database is away or the server is stopping.
#[utoipa::path(
    get, path = "/readyz", security(()),
    responses((status = OK, body = Health), (status = SERVICE_UNAVAILABLE, body = Health))
)]
async fn readiness(State(app): State<Shared>) -> (StatusCode, Json<Health>) {
    let ready = !app.is_stopping.load(Relaxed) && app.site.is_ready();
    (if ready { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE }, Json(Health { ready }))
}

/// Gives counts and times, free of patient data.
#[utoipa::path(
    get, path = "/metrics",
    responses((status = OK, body = String, content_type = "application/openmetrics-text"), Refusals)
)]
async fn metrics(State(app): State<Shared>) -> Result<impl IntoResponse, Problem> {
    let text = app.metrics.text(app.call(Site::figures).await?);
    Ok((
        [(CONTENT_TYPE, OPEN_METRICS)],
        text.map_err(|cause| Problem::internal("The metrics failed.", cause))?,
    ))
}
