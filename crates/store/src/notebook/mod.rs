//! What people write in the editor. It has a database of its own, so that an import never holds up a save.

mod deliveries;
mod dot_phrases;
mod saved_notes;

use rusqlite::Connection;

use crate::database::NOTEBOOK;
use crate::forget::scrub;
use crate::{Access, Location, Result, Workspace};
pub use deliveries::{Delivery, DeliveryState, SignedNote};
pub use saved_notes::{NoteConflict, NoteContent, SavedNote};

pub struct Notebook {
    connection: Connection,
    location: Location,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct User {
    /// Unique, and never another person's.
    pub id: String,
    pub name: String,
}

/// Whom a note is about.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Subject {
    /// The id in the export or in the EHR.
    pub patient: String,
    /// The EHR's FHIR address. None for a patient of the workspace.
    pub ehr: Option<String>,
}

impl Workspace {
    pub fn notebook(&self) -> Result<Notebook> {
        Ok(Notebook { connection: NOTEBOOK.open(self.location())?, location: self.location().clone() })
    }
}

impl Notebook {
    /// Erases the subjects' notes, signed or not, and says how many there were. An EHR's patient also
    /// leaves the sessions that were launched on them, so that none can save a note again.
    pub fn forget(&mut self, subjects: &[Subject]) -> Result<usize> {
        for subject in subjects.iter().filter(|subject| subject.ehr.is_some()) {
            Access::open(&self.location)?.forget(subject)?;
        }
        let mut erased = 0;
        for Subject { patient, ehr } in subjects {
            erased += self
                .connection
                .execute("DELETE FROM drafts WHERE patient = ? AND ehr IS ?", (patient, ehr))?;
        }
        scrub(&self.connection).map(|()| erased)
    }
}

impl Subject {
    pub fn stored(patient: impl Into<String>) -> Subject {
        Subject { patient: patient.into(), ehr: None }
    }
}
