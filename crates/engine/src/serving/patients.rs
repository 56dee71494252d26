//! Which patients a caller may see.

use std::sync::Arc;

use notewright_connect::Ehr;
use notewright_store::{Action, StoredPatient, Subject};

use super::audit::Audit;
use super::caller::Caller;
use super::error::{Error, Result};
use super::limits::LABEL_CHARACTERS;
use super::neighbours::Neighbours;
use super::storage::{Lane, Storage};

const MOST_NOTE_TYPES: usize = 100;
/// Offered where the workspace has no note type with this word in it.
const COMMON_NOTE_TYPES: [&str; 5] = ["Progress", "Admission", "Consult", "Procedure", "Discharge"];

pub struct Patients {
    pub(super) storage: Arc<Storage>,
    pub(super) audit: Arc<Audit>,
    pub(super) neighbours: Arc<Neighbours>,
}

impl Patients {
    /// The workspace's own, the most frequent first, or those that have codes in the launching EHR; and then common ones that it lacks.
    pub fn note_types(&self, caller: &Caller) -> Result<Vec<String>> {
        let mut note_types = match caller.launched() {
            // A launched session sees nothing that came from other patients.
            Some(subject) => self
                .neighbours
                .ehr_of(subject)
                .into_iter()
                .flat_map(Ehr::note_types)
                .map(String::from)
                .collect(),
            None => self.storage.records(Lane::Request).note_types()?,
        };
        note_types.retain(|name| name.chars().count() <= LABEL_CHARACTERS && !name.ends_with(" addendum"));
        note_types.truncate(MOST_NOTE_TYPES);
        let own = note_types.join(" ").to_lowercase();
        note_types.extend(
            COMMON_NOTE_TYPES
                .into_iter()
                .filter(|name| !own.contains(&name.to_lowercase()))
                .map(String::from),
        );
        Ok(note_types)
    }

    /// The patient under their present id, if the caller may see them.
    pub(super) fn subject(&self, caller: &Caller, id: &str) -> Result<Subject> {
        match &caller.launch {
            Some(launch) if launch.is_forgotten() => Err(Error::Forgotten),
            Some(launch) if launch.subject.patient == id => Ok(launch.subject.clone()),
            Some(launch) => Err(self.deny(caller, &launch.subject, "another patient", Error::OnlyLaunched)),
            None => Ok(Subject::stored(self.stored(id)?.patient.id)),
        }
    }

    /// Records the attempt, and gives the refusal.
    pub(super) fn deny(&self, caller: &Caller, subject: &Subject, object: &str, refusal: Error) -> Error {
        self.audit
            .record(&caller.user, Action::Denied, Some(subject), object)
            .map_or_else(Into::into, |()| refusal)
    }

    pub(super) fn stored(&self, id: &str) -> Result<StoredPatient> {
        self.storage.records(Lane::Request).patient(id)?.ok_or(Error::NoSuchPatient)
    }

    /// The subject under each id that was merged into theirs.
    pub(super) fn aliases(&self, subject: Subject) -> Result<Vec<Subject>> {
        if subject.ehr.is_some() {
            return Ok(vec![subject]);
        }
        let key = self.stored(&subject.patient)?.key;
        Ok(self.storage.records(Lane::Request).subjects_of(key)?)
    }

    /// Fails if `forget` has taken the subject since the caller was admitted.
    pub(super) fn confirm(&self, caller: &Caller, subject: &Subject) -> Result<()> {
        match subject.ehr {
            Some(_) => {
                self.storage.access().grant(&caller.user.id, subject)?.map(drop).ok_or(Error::Forgotten)
            }
            None => self.stored(&subject.patient).map(drop),
        }
    }
}
