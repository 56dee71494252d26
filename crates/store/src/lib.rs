//! The SQLite workspace and its migrations. Knows nothing of export formats or models.

mod columns;
mod dot_phrases;
mod drafts;
mod entries;
mod error;
mod forget;
mod identity;
mod learned;
mod number_set;
mod read;
mod row;
mod search;
mod tallies;
mod workspace;
mod writer;

pub use drafts::{Draft, DraftConflict, DraftSummary};
pub use error::{Error, Result};
pub use identity::{Export, Matches};
pub use learned::{Learned, Lesson};
pub use read::{Counts, PatientKey, StoredNote, StoredPatient};
pub use row::{Outcome, Row, RowKey};
pub use workspace::{Workspace, create_private_file, create_private_folder};
pub use writer::Writer;
