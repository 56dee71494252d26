//! Prometheus metrics, and the log line of each request. Every label comes from a fixed set.

use std::sync::Arc;
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::middleware::Next;
use axum::response::Response;
use notewright_engine::serving::Figures;
use prometheus_client::metrics::counter::{ConstCounter, Counter};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use crate::problem::Refusal;

type Labels<const N: usize> = [(&'static str, String); N];

pub struct Metrics {
    requests: Family<Labels<2>, Counter>,
    seconds: Family<Labels<1>, Histogram>,
}

impl Metrics {
    /// In the OpenMetrics format.
    pub fn text(&self, figures: Figures) -> Result<String, std::fmt::Error> {
        let mut registry = Registry::with_prefix("notewright");
        registry.register("requests", "Requests answered", self.requests.clone());
        registry.register("request_seconds", "Time until an answer began", self.seconds.clone());
        registry.register(
            "evictions",
            "Model states dropped from the cache",
            ConstCounter::new(figures.evictions),
        );
        registry.register(
            "incomplete_charts",
            "Charts from an EHR with a warning",
            ConstCounter::new(figures.incomplete_charts),
        );
        for (name, help, value) in [
            ("open_notes", "Notes that the assistant has open", figures.open_notes),
            ("cache_bytes", "Memory of the cached model states", figures.cache_bytes),
            ("waiting_notes", "Signed notes on their way to a chart", figures.waiting_notes),
            ("refused_notes", "Signed notes that a chart has refused", figures.refused_notes),
        ] {
            registry.register(name, help, ConstGauge::new(value as i64));
        }
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &registry).map(|()| text)
    }
}

impl Default for Metrics {
    fn default() -> Self {
        Self {
            requests: Family::default(),
            seconds: Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.002, 2.0, 14))),
        }
    }
}

/// Names a request by its route's pattern. Its own address is the caller's text.
pub async fn observe(State(metrics): State<Arc<Metrics>>, request: Request, next: Next) -> Response {
    let route = request.extensions().get::<MatchedPath>().map_or("none", MatchedPath::as_str).to_owned();
    let start = Instant::now();
    let response = next.run(request).await;
    let (status, seconds) = (response.status().as_u16(), start.elapsed().as_secs_f64());
    match response.extensions().get::<Refusal>() {
        // An overtaken check or a closed note is part of ordinary use.
        Some(Refusal(reason)) if matches!(status, 401 | 403 | 413 | 429 | 500..) => {
            tracing::warn!(route, status, reason, "refused");
        }
        _ => tracing::debug!(route, status, seconds, "answered"),
    }
    metrics.seconds.get_or_create(&[("route", route.clone())]).observe(seconds);
    metrics.requests.get_or_create(&[("route", route), ("status", status.to_string())]).inc();
    response
}
