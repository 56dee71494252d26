//! The notes that the editor saves as they are typed, and who may see them.

use std::cmp::Reverse;
use std::sync::Arc;

use notewright_chart::Patient;
use notewright_store::{Action, NoteContent, SavedNote, Subject};

use super::audit::Audit;
use super::caller::Caller;
use super::charts::Charts;
use super::error::{Error, Result};
use super::patients::Patients;
use super::storage::Storage;

const RECENTLY_SIGNED: u32 = 10;

pub struct SavedNotes {
    pub(super) storage: Arc<Storage>,
    pub(super) audit: Arc<Audit>,
    pub(super) patients: Arc<Patients>,
    pub(super) charts: Arc<Charts>,
}

/// A note as its author now has it.
pub struct Edit {
    pub patient: String,
    /// The id of the signed note that this is an addendum to.
    pub amends: Option<String>,
    pub note_type: String,
    pub text: String,
    /// As `NoteContent::marks`.
    pub marks: String,
    /// The one that it was edited from: 0 if it is new.
    pub revision: u32,
}

impl SavedNotes {
    /// With a patient or after a launch: the signed notes and the caller's unsigned ones, the last saved first.
    /// Otherwise all of the caller's unsigned notes, and then their last signed ones.
    pub fn list(&self, caller: &Caller, patient: Option<&str>) -> Result<Vec<(SavedNote, Patient)>> {
        let patient = patient.or(caller.launched().map(|subject| subject.patient.as_str()));
        let subject = patient.map(|id| self.patients.subject(caller, id)).transpose()?;
        self.audit.record(&caller.user, Action::ListNotes, subject.as_ref(), "")?;
        let notes = match subject {
            Some(subject) => self.about(caller, subject)?,
            None => self.storage.notebook().notes_by(&caller.user.id, RECENTLY_SIGNED)?,
        };
        let with_patient = |note: SavedNote| match self.charts.demographics(caller, &note.content.subject) {
            // A `forget` is under way.
            Err(Error::NoSuchPatient) => None,
            found => Some(found.map(|patient| (as_seen_by(caller, note), patient))),
        };
        notes.into_iter().filter_map(with_patient).collect()
    }

    /// With its patient under their present id.
    pub fn read(&self, caller: &Caller, id: &str) -> Result<(SavedNote, Subject)> {
        let (note, subject) = self.existing(caller, id)?;
        self.audit.record(&caller.user, Action::ReadNote, Some(&subject), id)?;
        Ok((as_seen_by(caller, note), subject))
    }

    /// Returns the new revision, once it is on the disk.
    pub fn save(&self, caller: &Caller, id: &str, edit: Edit) -> Result<u32> {
        let Edit { patient, amends, note_type, text, marks, revision } = edit;
        let present = self.patients.subject(caller, &patient)?;
        let about_present =
            |id| self.visible(caller, id).map(|it| it.filter(|(_, subject)| *subject == present));
        if let Some(amended) = &amends
            && about_present(amended)?.is_none_or(|(amended, _)| amended.signed.is_none())
        {
            return Err(Error::NothingToAmend);
        }
        // A note stays under the id that its patient had before a merge.
        let subject = about_present(id)?.map_or(present.clone(), |(saved, _)| saved.content.subject);
        let content =
            NoteContent { author: caller.user.clone(), subject, amends, note_type, text, marks, revision };
        // Asked again within the write: `forget` erases notes after their patient, so it either has
        // stopped this save or waits for it.
        let confirm = || {
            self.patients.confirm(caller, &present)?;
            Ok::<_, Error>(self.audit.record(&caller.user, Action::SaveNote, Some(&present), id)?)
        };
        Ok(self.storage.notebook().save_note(id, &content, confirm)??)
    }

    /// Only if it is still at `revision`. One that is gone already is no conflict.
    pub fn delete(&self, caller: &Caller, id: &str, revision: u32) -> Result<()> {
        let Some((_, subject)) = self.visible(caller, id)? else { return Ok(()) };
        let record = || self.audit.record(&caller.user, Action::DeleteNote, Some(&subject), id);
        Ok(self.storage.notebook().delete_note(id, (&caller.user, revision), record)??)
    }

    /// Records that the caller took the note's text out of the editor.
    pub fn record_export(&self, caller: &Caller, id: &str) -> Result<()> {
        let (_, subject) = self.existing(caller, id)?;
        Ok(self.audit.record(&caller.user, Action::ExportNote, Some(&subject), id)?)
    }

    pub(super) fn existing(&self, caller: &Caller, id: &str) -> Result<(SavedNote, Subject)> {
        self.visible(caller, id)?.ok_or(Error::NoSuchNote)
    }

    /// A note with its patient's present id. It is refused if it is another user's and unsigned, or beyond the
    /// caller's patients.
    fn visible(&self, caller: &Caller, id: &str) -> Result<Option<(SavedNote, Subject)>> {
        let Some(saved) = self.storage.notebook().note(id)? else { return Ok(None) };
        let NoteContent { author, subject, .. } = &saved.content;
        let is_in_reach = caller.launched().map_or(subject.ehr.is_none(), |launched| launched == subject);
        if !is_in_reach || saved.signed.is_none() && author.id != caller.user.id {
            return Err(self.patients.deny(caller, subject, id, Error::NoSuchNote));
        }
        let subject = self.patients.subject(caller, &subject.patient)?;
        Ok(Some((saved, subject)))
    }

    fn about(&self, caller: &Caller, subject: Subject) -> Result<Vec<SavedNote>> {
        let mut notes = Vec::new();
        for alias in self.patients.aliases(subject)? {
            notes.extend(self.storage.notebook().notes_about(&alias, &caller.user.id)?);
        }
        notes.sort_by_key(|note| Reverse(note.saved));
        Ok(notes)
    }
}

/// What an EHR said of a note is for its author.
fn as_seen_by(caller: &Caller, mut note: SavedNote) -> SavedNote {
    if let Some(delivery) = note.delivery.as_mut().filter(|_| note.content.author.id != caller.user.id) {
        delivery.detail.clear();
    }
    note
}
