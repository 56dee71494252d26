//! The HTTP interface and the browser editor. Knows nothing of how a model works.

mod access;
mod assistant;
pub mod limits;
mod open_notes;
mod problem;
mod records;
mod request;
mod routes;
mod server;
pub mod wire;

pub use access::Token;
pub use assistant::{Assistant, AssistantError, OpenNote, Reviewer};
pub use server::{Error, Server};
