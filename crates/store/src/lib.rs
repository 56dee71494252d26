//! The SQLite workspace and its migrations. Knows nothing of export formats or models.

mod access;
mod audit;
mod backup;
mod changes;
mod columns;
mod damage;
mod database;
mod details;
mod duplicates;
mod encryption;
mod entries;
mod error;
mod forget;
mod forgotten;
mod identity;
mod learned;
mod manifest;
mod new_folder;
mod note_types;
mod notebook;
mod number_set;
mod outcome;
mod private_files;
mod read;
mod replaced;
mod restore;
mod search;
mod search_text;
mod signed_notes;
mod snapshot;
mod tallies;
mod timeline;
mod upgrade;
mod workspace;
mod writer;

pub use access::{Access, ApiToken, Launch, Lifetimes, Session};
pub use audit::{Action, AuditLog, Checkpoint, Event, EventFilter, Verified};
pub use changes::Changes;
pub use encryption::Key;
pub use error::{Error, Result};
pub use forget::Forgetting;
pub use identity::{Export, Matches};
pub use learned::{Learned, Lesson, LessonState};
pub use manifest::{Manifest, sha256_of};
pub use notebook::{
    Delivery, DeliveryState, NoteConflict, NoteContent, Notebook, SavedNote, SignedNote, Subject, User,
};
pub use notewright_chart::{Row, RowKey};
pub use outcome::Outcome;
pub use private_files::{create_private_file, create_private_folder, write_private_file};
pub use read::{Counts, PatientKey, StoredNote, StoredPatient};
pub use restore::Backup;
pub use timeline::Horizon;
pub use workspace::{Location, Workspace};
pub use writer::{Findings, Writer};
