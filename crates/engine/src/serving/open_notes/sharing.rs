//! Lets any server on one PostgreSQL serve an open note, by opening it again. With SQLite it does nothing.

use std::sync::Arc;

use jiff::Timestamp;
use notewright_chart::Chart;
use notewright_store::Subject;
use serde::{Deserialize, Serialize};

use super::bench::Bench;
use crate::serving::caller::Caller;
use crate::serving::charts::View;
use crate::serving::error::Result;
use crate::serving::limits::ABANDONED_NOTE;
use crate::serving::storage::Storage;

pub struct Sharing {
    pub storage: Arc<Storage>,
    pub bench: Arc<Bench>,
}

/// What a note is opened on.
#[derive(Clone, Serialize, Deserialize)]
pub enum Basis {
    /// The note follows this patient's chart as it changes.
    Patient {
        id: String,
        view: View,
    },
    Chart(Box<Chart>),
}

/// One that another release cannot read is as one that is not there, and its editor opens the note again.
#[derive(Serialize, Deserialize)]
pub struct Recipe {
    /// The user, and the EHR and patient that they were launched on.
    owner: (String, Option<(Option<String>, String)>),
    pub note_type: String,
    pub basis: Basis,
}

impl Sharing {
    pub fn is_on(&self) -> bool {
        self.storage.location.is_shared()
    }

    pub fn share(&self, caller: &Caller, id: &str, note_type: String, basis: Basis) -> Result<()> {
        let subject = match &basis {
            Basis::Patient { id, .. } => Some(caller.launched().cloned().unwrap_or(Subject::stored(id))),
            Basis::Chart(_) => None,
        };
        let recipe = serde_json::json!(Recipe { owner: owner_of(caller), note_type, basis }).to_string();
        Ok(self.storage.notebook().share_open_note(id, subject.as_ref(), &recipe)?)
    }

    /// Only the caller's own.
    pub fn recipe(&self, caller: &Caller, id: &str) -> Result<Option<Recipe>> {
        let recipe = self.storage.notebook().open_note(id)?.and_then(|json| serde_json::from_str(&json).ok());
        Ok(recipe.filter(|it: &Recipe| it.owner == owner_of(caller)))
    }

    pub fn close_everywhere(&self, id: &str) -> Result<()> {
        Ok(self.storage.notebook().close_open_note(id)?)
    }

    /// Those that were closed through another server. It waits for no database.
    pub fn close_here(&self) -> Result<()> {
        if self.is_on() {
            let closed = std::mem::take(&mut self.storage.heard()?.closed_notes);
            closed.iter().for_each(|id| self.bench.table().close(id));
        }
        Ok(())
    }

    pub fn sweep(&self) -> Result<()> {
        if !self.is_on() {
            return Ok(());
        }
        let notes = self.bench.table().notes().into_iter();
        let in_use: Vec<_> = notes.filter(|(_, is_idle)| !is_idle).map(|(note, _)| note.id.clone()).collect();
        Ok(self.storage.notebook().sweep_open_notes(&in_use, Timestamp::now() - ABANDONED_NOTE)?)
    }
}

fn owner_of(caller: &Caller) -> (String, Option<(Option<String>, String)>) {
    (caller.user.id.clone(), caller.launched().map(|it| (it.ehr.clone(), it.patient.clone())))
}
