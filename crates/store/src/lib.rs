//! The SQLite workspace and its migrations. Knows nothing of export formats or models.

mod access;
mod audit;
mod backup;
mod changes;
mod columns;
mod database;
mod details;
mod encryption;
mod entries;
mod error;
mod forget;
mod forgotten;
mod identity;
mod learned;
mod note_types;
mod notebook;
mod number_set;
mod outcome;
mod private_files;
mod read;
mod replaced;
mod search;
mod search_text;
mod signed_notes;
mod tallies;
mod timeline;
mod upgrade;
mod workspace;
mod writer;

pub use access::{Access, ApiToken, Launch, Lifetimes, Session};
pub use audit::{Action, AuditLog, Checkpoint, Event, EventFilter, Verified};
pub use encryption::Key;
pub use error::{Error, Result};
pub use identity::{Export, Matches};
pub use learned::{Learned, Lesson};
pub use notebook::{
    Delivery, DeliveryState, Draft, DraftConflict, Notebook, SignedNote, StoredDraft, Subject, User,
};
pub use notewright_chart::{Row, RowKey};
pub use outcome::Outcome;
pub use private_files::{create_private_file, create_private_folder};
pub use read::{Counts, PatientKey, StoredNote, StoredPatient};
pub use timeline::Horizon;
pub use workspace::{Location, Workspace};
pub use writer::{Findings, Writer};
