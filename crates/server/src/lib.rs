//! The HTTP interface and the browser editor. Knows nothing of how a model works.

mod access;
use notewright_engine as assistant;
mod audit;
mod charts;
mod chores;
mod config;
mod delivery;
mod error;
mod grants;
pub mod limits;
mod logging;
mod metrics;
mod open_notes;
mod problem;
mod request;
mod routes;
mod server;
mod site;
mod tls;
pub mod wire;

pub use access::Token;
pub use assistant::{Assistant, AssistantError, OpenNote, Reviewer};
pub use config::Config;
pub use error::Error;
pub use logging::start_logging;
pub use server::Server;
