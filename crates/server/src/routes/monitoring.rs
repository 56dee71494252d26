//! For load balancers and Prometheus.

use axum::Json;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use notewright_store::DeliveryState;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Refusals;
use crate::problem::Problem;
use crate::site::Services;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub fn public_routes() -> OpenApiRouter<Services> {
    OpenApiRouter::new().routes(routes!(health))
}

pub fn routes() -> OpenApiRouter<Services> {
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

/// Gives counts and times, free of patient data.
#[utoipa::path(
    get, path = "/metrics",
    responses((status = OK, body = String, content_type = "application/openmetrics-text"), Refusals)
)]
async fn metrics(State(site): State<Services>) -> Result<impl IntoResponse, Problem> {
    let text = site.blocking(|site| {
        let count = |state| {
            site.notebook.lock().count_deliveries(state).map(|all| all.iter().map(|it| it.2 as usize).sum())
        };
        let (open_notes, cache_bytes) = site.notes.size();
        let gauges = [
            ("open_notes", "Notes that the assistant has open", open_notes),
            ("cache_bytes", "Memory of the cached model states", cache_bytes),
            ("waiting_notes", "Signed notes on their way to a chart", count(DeliveryState::Waiting)?),
            ("refused_notes", "Signed notes that a chart has refused", count(DeliveryState::Refused)?),
        ];
        site.metrics.text(&gauges).map_err(|cause| Problem::internal("The metrics failed.", cause))
    });
    Ok(([(CONTENT_TYPE, OPEN_METRICS)], text.await?))
}
