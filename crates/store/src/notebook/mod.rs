//! What people write in the editor. In SQLite it has a file of its own, so that an import never holds up a save.

mod deliveries;
mod dot_phrases;
mod open_notes;
mod saved_notes;

use crate::database::NOTEBOOK;
use crate::sql::{Connection, Lock, params};
use crate::{Access, Location, Result, Workspace};
pub(crate) use deliveries::DOUBT_DELIVERIES;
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
        // Waits for the saves under way, which began before the patient was gone.
        let (transaction, mut erased) = (self.connection.writing(Lock::Whole)?, 0);
        for subject @ Subject { patient, ehr } in subjects {
            let delete = "DELETE FROM drafts WHERE patient = ? AND ehr IS NOT DISTINCT FROM ?";
            erased += transaction.execute(delete, params![patient, ehr])?;
            self.forget_open_notes(subject)?;
        }
        transaction.commit()?;
        self.connection.scrub().map(|()| erased)
    }
}

impl Subject {
    pub fn stored(patient: impl Into<String>) -> Subject {
        Subject { patient: patient.into(), ehr: None }
    }
}
