//! A site's logic, for the command line and the server alike. Knows nothing of HTTP routes or terminals.

mod assistant;
pub mod operating;
pub mod serving;

pub use assistant::{Assistant, AssistantError, OpenNote, Reviewer};
