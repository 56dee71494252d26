//! Takes each signed note to its chart exactly once: the workspace's, or the EHR's.
//!
//! An attempt is on the disk before it starts. After one whose outcome is unknown, the EHR is asked
//! whether it has the note, and the note is sent again only if it says no.

use std::time::Duration;

use jiff::Timestamp;
use notewright_connect::{Document, Ehr, Error};
use notewright_store::DeliveryState::{self, Delivered, Refused, Waiting};
use notewright_store::{Action, SignedNote};

use crate::problem::Problem;
use crate::site::Site;

const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_mins(5);
const LONGEST_RETRY_AFTER: Duration = Duration::from_hours(24);
const LAUNCH_AGAIN: &str = "The EHR's sign-in has run out. Open this patient from the EHR again.";

struct Outcome {
    state: DeliveryState,
    detail: String,
    pause: Duration,
}

impl Site {
    pub fn file_due_notes(&self) -> Result<(), Problem> {
        let mut workspace = self.filing.lock();
        for note in self.due_notes()?.iter().filter(|note| note.draft.subject.ehr.is_none()) {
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

    pub fn send_due_notes(&self) -> Result<(), Problem> {
        let Some(_sending) = self.notebook.lock().try_lock_sending()? else { return Ok(()) };
        for note in self.due_notes()?.into_iter().filter(|note| note.draft.subject.ehr.is_some()) {
            let outcome = self.attempt(&note)?;
            if outcome.state == Delivered {
                self.audit.record(
                    &note.draft.author,
                    Action::WriteBack,
                    Some(&note.draft.subject),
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

    fn due_notes(&self) -> Result<Vec<SignedNote>, Problem> {
        Ok(self.notebook.lock().due_deliveries(Timestamp::now())?)
    }

    fn attempt(&self, note: &SignedNote) -> Result<Outcome, Problem> {
        let SignedNote { id, draft, signed, delivery } = note;
        let Some(ehr) = self.neighbours.ehr(draft.subject.ehr.as_deref()) else {
            return Ok(Outcome::ended(Refused, "This note's EHR is no longer configured."));
        };
        let amended = draft.amends.as_ref().map(|id| self.notebook.lock().draft(id)).transpose()?;
        let amended = amended.flatten().and_then(|it| it.delivery);
        if amended.as_ref().is_some_and(|it| it.state != Delivered) {
            let detail = "It waits for the note that it adds to.".to_owned();
            return Ok(Outcome { state: Waiting, detail, pause: usual_pause(note) });
        }
        let document = Document {
            identifier: &delivery.identifier,
            patient: &draft.subject.patient,
            author_name: &draft.author.name,
            context: serde_json::from_str(&delivery.context).unwrap_or_default(),
            signed: signed.1,
            note_type: &draft.note_type,
            text: &draft.text,
            appends: amended.as_ref().map(|it| (it.identifier.as_str(), it.detail.as_str())),
        };
        if delivery.attempts > 0 {
            match self
                .with_grant(ehr, &draft.author, &draft.subject, |it| ehr.find_document(it, &document))?
            {
                Ok(Some(name)) => return Ok(Outcome::ended(Delivered, &name)),
                Ok(None) => {}
                Err(error) => return Ok(Outcome::failed(ehr, &error, note)),
            }
        }
        // After a crash, the EHR gets its full time to finish before it is asked.
        self.notebook.lock().begin_attempt(id, Timestamp::now() + 2 * ehr.timeout())?;
        Ok(
            match self
                .with_grant(ehr, &draft.author, &draft.subject, |it| ehr.create_document(it, &document))?
            {
                Ok(name) => Outcome::ended(Delivered, &name),
                Err(error) => Outcome::failed(ehr, &error, note),
            },
        )
    }

    fn record(&self, note: &SignedNote, Outcome { state, detail, pause }: Outcome) -> Result<(), Problem> {
        Ok(self.notebook.lock().record_outcome(&note.id, state, &detail, Timestamp::now() + pause)?)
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
