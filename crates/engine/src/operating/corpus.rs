//! The workspace's notes, as learning and evaluation read them.

use notewright_chart::{Chart, Note, Patient, Window, with_plain_breaks};
use notewright_learn::Corpus;
use notewright_store::{PatientKey, Workspace};

use super::error::{Error, Result};

pub struct StoredCorpus<'a> {
    pub workspace: &'a Workspace,
    pub window: Window,
    patients: Vec<PatientKey>,
}

impl<'a> StoredCorpus<'a> {
    pub fn of(workspace: &'a Workspace) -> Result<Self> {
        Ok(Self { workspace, window: Window::default(), patients: workspace.patients_with_notes()? })
    }

    /// Fails if there are none.
    pub fn with_notes(workspace: &'a Workspace) -> Result<Self> {
        Some(Self::of(workspace)?).filter(|corpus| !corpus.patients.is_empty()).ok_or(Error::NoNotes)
    }
}

impl Corpus for StoredCorpus<'_> {
    type Error = Error;

    fn patients(&self) -> usize {
        self.patients.len()
    }

    fn notes(&self, patient: usize, byte_limit: usize) -> Result<Vec<Note>> {
        let notes = self.workspace.notes_newest_first(self.patients[patient], byte_limit)?.into_iter();
        Ok(notes
            .map(|note| Note {
                note_type: note.note_type,
                text: with_plain_breaks(&note.text),
                time: Some(note.chart_time),
                ..Note::default()
            })
            .collect())
    }

    fn chart(&self, patient: usize, note: &Note) -> Result<Chart> {
        Ok(self.workspace.chart(self.patients[patient], note.time.unwrap_or_default(), self.window)?)
    }

    fn patient(&self, patient: usize) -> Result<Patient> {
        Ok(self.workspace.demographics(self.patients[patient])?)
    }
}
