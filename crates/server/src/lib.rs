//! The HTTP interface and the browser editor. A route parses, calls the engine's `Site`, and answers.

mod access;
mod app;
mod config;
mod error;
pub mod limits;
mod logging;
mod metrics;
mod problem;
mod request;
mod routes;
mod server;
mod tls;
pub mod wire;

pub use access::Token;
pub use config::Config;
pub use error::Error;
pub use logging::start_logging;
pub use server::Server;
