//! The HTTP interface and the browser editor. Knows nothing of how a model works.

pub mod wire;
