//! Takes each signed note to its chart exactly once: the workspace's, or the EHR's.
//!
//! An attempt is on the disk before it starts. After one whose outcome is unknown, the EHR is asked
//! whether it has the note, and the note is sent again only if it says no.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use notewright_connect::{Document, Ehr, Error};
use notewright_store::DeliveryState::{self, Delivered, Refused, Waiting};
use notewright_store::{Action, SignedNote};
use tokio::sync::Notify;

use super::audit::Audit;
use super::error::Result;
use super::grants::Grants;
use super::neighbours::Neighbours;
use super::storage::Storage;

const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_mins(5);
const LONGEST_RETRY_AFTER: Duration = Duration::from_hours(24);
const LAUNCH_AGAIN: &str = "The EHR's sign-in has run out. Open this patient from the EHR again.";

pub struct Courier {
    pub storage: Arc<Storage>,
    pub audit: Arc<Audit>,
    pub neighbours: Arc<Neighbours>,
    pub grants: Arc<Grants>,
    /// Tells the sender of signed notes that there is a new one.
    pub has_mail: Notify,
}

struct Outcome {
    state: DeliveryState,
    detail: String,
    pause: Duration,
}

impl Courier {
    /// Call it when a note has joined the queue.
    pub fn set_out(&self) {
        self.has_mail.notify_one();
        // A failure leaves the note in the queue, and the signature stands.
        self.file_due_notes().ok();
    }

    pub fn count(&self, state: DeliveryState) -> Result<usize> {
        Ok(self.storage.notebook().count_deliveries(state)?.iter().map(|it| it.2 as usize).sum())
    }

    pub fn file_due_notes(&self) -> Result<()> {
        let mut workspace = self.storage.filing();
        for note in self.due_notes()?.iter().filter(|note| note.content.subject.ehr.is_none()) {
            let outcome = match workspace.file(note) {
                Ok(true) => Outcome::ended(Delivered, ""),
                Ok(false) => Outcome::ended(Refused, "The workspace no longer has this patient."),
                Err(notewright_store::Error::Busy) => return Ok(()),
                Err(error) => return Err(error.into()),
            };
            self.record(note, outcome)?;
        }
        Ok(())
    }

    pub fn send_due_notes(&self) -> Result<()> {
        let Some(_sending) = self.storage.notebook().try_lock_sending()? else { return Ok(()) };
        for note in self.due_notes()?.into_iter().filter(|note| note.content.subject.ehr.is_some()) {
            let outcome = self.attempt(&note)?;
            if outcome.state == Delivered {
                self.audit.record(
                    &note.content.author,
                    Action::WriteBack,
                    Some(&note.content.subject),
                    &note.id,
                )?;
            } else {
                tracing::warn!(
                    state = outcome.state.name(),
                    reason = outcome.detail,
                    "a note has not reached the EHR"
                );
            }
            self.record(&note, outcome)?;
        }
        Ok(())
    }

    fn due_notes(&self) -> Result<Vec<SignedNote>> {
        Ok(self.storage.notebook().due_deliveries(Timestamp::now())?)
    }

    fn attempt(&self, note: &SignedNote) -> Result<Outcome> {
        let SignedNote { id, content, signed, delivery } = note;
        let Some(ehr) = self.neighbours.ehr_of(&content.subject) else {
            return Ok(Outcome::ended(Refused, "This note's EHR is no longer configured."));
        };
        let amended = content.amends.as_ref().map(|id| self.storage.notebook().note(id)).transpose()?;
        let amended = amended.flatten().and_then(|it| it.delivery);
        if amended.as_ref().is_some_and(|it| it.state != Delivered) {
            let detail = "It waits for the note that it adds to.".to_owned();
            return Ok(Outcome { state: Waiting, detail, pause: usual_pause(note) });
        }
        let document = Document {
            identifier: &delivery.identifier,
            patient: &content.subject.patient,
            author_name: &content.author.name,
            context: serde_json::from_str(&delivery.context).unwrap_or_default(),
            signed: signed.1,
            note_type: &content.note_type,
            text: &content.text,
            appends: amended.as_ref().map(|it| (it.identifier.as_str(), it.detail.as_str())),
        };
        if delivery.attempts > 0 {
            match self
                .grants
                .call(ehr, &content.author.id, &content.subject, |it| ehr.find_document(it, &document))?
            {
                Ok(Some(name)) => return Ok(Outcome::ended(Delivered, &name)),
                Ok(None) => {}
                Err(error) => return Ok(Outcome::failed(ehr, &error, note)),
            }
        }
        // After a crash, the EHR gets its full time to finish before it is asked.
        self.storage.notebook().begin_attempt(id, Timestamp::now() + 2 * ehr.timeout())?;
        Ok(
            match self
                .grants
                .call(ehr, &content.author.id, &content.subject, |it| ehr.create_document(it, &document))?
            {
                Ok(name) => Outcome::ended(Delivered, &name),
                Err(error) => Outcome::failed(ehr, &error, note),
            },
        )
    }

    fn record(&self, note: &SignedNote, Outcome { state, detail, pause }: Outcome) -> Result<()> {
        Ok(self.storage.notebook().record_outcome(&note.id, state, &detail, Timestamp::now() + pause)?)
    }
}

impl Outcome {
    fn ended(state: DeliveryState, detail: &str) -> Self {
        Self { state, detail: detail.to_owned(), pause: Duration::ZERO }
    }

    fn failed(ehr: &Ehr, error: &Error, note: &SignedNote) -> Self {
        if error.needs_launch() {
            return Self::ended(Refused, LAUNCH_AGAIN);
        }
        let least = if matches!(error, Error::TimedOut) { ehr.timeout() } else { SHORTEST_PAUSE };
        let pause = error.retry_after().unwrap_or(usual_pause(note)).max(least).min(LONGEST_RETRY_AFTER);
        Self {
            state: if error.is_passing() { Waiting } else { Refused },
            detail: format!("The EHR {error}."),
            pause,
        }
    }
}

/// The longer a note has waited, the less often it is tried.
fn usual_pause(note: &SignedNote) -> Duration {
    let age = Duration::try_from(Timestamp::now().duration_since(note.signed.1)).unwrap_or_default();
    (age / 4).clamp(SHORTEST_PAUSE, LONGEST_PAUSE)
}
