//! Lines of JSON on standard error. They name routes, users and causes, and never a patient or a text.

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// Call it once. Other crates' events are dropped, since they may quote addresses and bodies.
pub fn start_logging(level: Level) {
    let lines = tracing_subscriber::fmt::layer().json().flatten_event(true).with_target(false);
    let own =
        Targets::new().with_targets([env!("CARGO_CRATE_NAME"), "notewright_engine"].map(|own| (own, level)));
    tracing_subscriber::registry().with(lines.with_writer(std::io::stderr)).with(own).init();
}
