//! The assistant at work on open notes. Each belongs to the caller who opened it, and follows its chart.

mod backlog;
mod bench;
mod completion;
mod following;
mod note;
mod queue;
mod review;
mod rota;
mod service;
mod sharing;
mod table;

pub use review::DraftEvent;
pub use service::OpenNotes;
pub use sharing::Basis;
