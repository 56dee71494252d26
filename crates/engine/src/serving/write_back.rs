//! One try at getting one note into an EHR, never twice.
//!
//! An attempt is on the disk before it starts, and is taken back only if the EHR surely did not act on it. While
//! one stands, the note is looked for. If that cannot settle it, its author is asked.

use std::cell::RefCell;
use std::time::Duration;

use jiff::Timestamp;
use notewright_connect::{Amended, Document, Ehr, Error, Grant, NoteContext, Sighting};
use notewright_store::DeliveryState::{self, Delivered, Refused, Waiting};
use notewright_store::{Action, Delivery, SavedNote, SignedNote};
use serde_json::json;

use super::audit::Audit;
use super::error::Result;
use super::grants::Grants;
use super::storage::Storage;

const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_mins(5);
const LONGEST_RETRY_AFTER: Duration = Duration::from_hours(24);
const LAUNCH_AGAIN: &str = "The EHR's sign-in has run out. Open this patient from the EHR again.";
const NOT_SEEN: &str = "The EHR's answer was lost, and a search has not found the note.";

pub struct WriteBack<'a> {
    pub storage: &'a Storage,
    pub audit: &'a Audit,
    pub grants: &'a Grants,
    pub ehr: &'a Ehr,
}

struct Outcome {
    state: DeliveryState,
    detail: String,
    /// The EHR's own words, which only the author may read.
    reason: String,
    pause: Duration,
}

/// A note under this server's lease.
struct Claimed {
    note: SignedNote,
    /// As it is stored now.
    delivery: RefCell<Delivery>,
}

impl WriteBack<'_> {
    pub fn run(&self, id: &str) -> Result<()> {
        let Some(note) = self.storage.notebook().claim(id, Timestamp::now(), self.lease())? else {
            return Ok(());
        };
        let claimed = Claimed { delivery: RefCell::new(note.delivery.clone()), note };
        let Outcome { state, detail, reason, pause } = self.attempt(&claimed)?;
        let content = &claimed.note.content;
        if state == Delivered {
            self.audit.record(&content.author, Action::WriteBack, Some(&content.subject), id)?;
        } else {
            tracing::warn!(state = state.name(), reason = detail, "a note has not reached the EHR");
        }
        let detail = if reason.is_empty() { detail } else { format!("{detail} It says: {reason}") };
        let due = Timestamp::now() + pause;
        self.update(&claimed, |old| Delivery { state, detail, due, ..old }).map(drop)
    }

    fn attempt(&self, claimed: &Claimed) -> Result<Outcome> {
        let note @ SignedNote { content, delivery, .. } = &claimed.note;
        let others = self.storage.notebook().notes_about(&content.subject, "")?;
        let others: Vec<_> =
            others.into_iter().filter_map(SavedNote::into_signed).filter(|it| it.id != note.id).collect();
        let amended = others.iter().find(|it| Some(&it.id) == content.amends.as_ref());
        if amended.is_some_and(|it| it.delivery.state != Delivered) {
            return Ok(Outcome::waiting("It waits for the note that it adds to.", usual_pause(note)));
        }
        let document = document_of(note, amended);
        let outcome = self.grants.call(self.ehr, &content.author.id, &content.subject, |grant| {
            if claimed.delivery.borrow().attempts > 0 {
                match self.look(grant, &document, &others) {
                    Ok(Sighting::Found(name)) => return Ok(Ok(Outcome::ended(Delivered, &name))),
                    Ok(Sighting::Unsettled) => return Ok(Ok(self.unsettled(&document))),
                    Ok(Sighting::Absent) => {}
                    Err(error) => return Ok(Err(error)),
                }
            }
            match self.ehr.lacks(&content.note_type, &document.context).next() {
                Some(obstacle) => Ok(Ok(Outcome::ended(Refused, &obstacle.to_string()))),
                None => self.send(grant, claimed, &document, &others),
            }
        })?;
        let is_in_doubt = claimed.delivery.borrow().attempts > delivery.attempts;
        Ok(outcome.unwrap_or_else(|error| self.failed(&error, note, is_in_doubt)))
    }

    fn send(
        &self,
        grant: &Grant,
        claimed: &Claimed,
        document: &Document,
        others: &[SignedNote],
    ) -> Result<Result<Outcome, Error>> {
        let context =
            json!(NoteContext { sent: Some(Timestamp::now()), ..document.context.clone() }).to_string();
        if !self.update(claimed, |old| Delivery {
            attempts: old.attempts + 1,
            due: self.lease(),
            context,
            ..old
        })? {
            return Ok(Ok(Outcome::waiting("Another server has taken it over.", SHORTEST_PAUSE)));
        }
        let error = match self.ehr.create_document(grant, document) {
            Ok(name) => return Ok(Ok(Outcome::ended(Delivered, &name))),
            Err(error) => error,
        };
        // A server that names a time to come back has turned the request away, unless a search says otherwise.
        let is_turned_away = || {
            error.has_status(503)
                && error.retry_after().is_some()
                && matches!(self.look(grant, document, others), Ok(Sighting::Absent | Sighting::Unsettled))
        };
        if error.is_definite() || is_turned_away() {
            self.update(claimed, |old| Delivery { attempts: old.attempts - 1, ..old })?;
        }
        Ok(Err(error))
    }

    fn look(&self, grant: &Grant, document: &Document, others: &[SignedNote]) -> Result<Sighting, Error> {
        let delivered = || others.iter().filter(|it| it.delivery.state == Delivered);
        let names: Vec<_> = delivered().map(|it| it.delivery.detail.clone()).collect();
        // What is found could be that other note, whose name the EHR did not give.
        let has_nameless_twin =
            delivered().any(|it| it.delivery.detail.is_empty() && it.content.text == document.text);
        Ok(match self.ehr.find_document(grant, document, &names)? {
            Sighting::Found(_) if has_nameless_twin => Sighting::Unsettled,
            sighting => sighting,
        })
    }

    /// An EHR's search may lag, so it gets as long as it would after a crash.
    fn unsettled(&self, document: &Document) -> Outcome {
        let patience = 2 * self.ehr.timeout();
        if document.context.sent.is_some_and(|sent| Timestamp::now() < sent + patience) {
            Outcome::waiting(NOT_SEEN, patience / 4)
        } else {
            Outcome::ended(Refused, NOT_SEEN)
        }
    }

    /// A note that has just come into doubt waits, whatever the error, since it is yet to be looked for.
    fn failed(&self, error: &Error, note: &SignedNote, is_in_doubt: bool) -> Outcome {
        if error.needs_launch() {
            return Outcome::ended(Refused, LAUNCH_AGAIN);
        }
        let least = if matches!(error, Error::TimedOut) { self.ehr.timeout() } else { SHORTEST_PAUSE };
        Outcome {
            state: if error.is_passing() || is_in_doubt { Waiting } else { Refused },
            detail: format!("The EHR {error}."),
            reason: error.reason().to_owned(),
            pause: error.retry_after().unwrap_or(usual_pause(note)).max(least).min(LONGEST_RETRY_AFTER),
        }
    }

    /// After a crash, the EHR gets its full time to finish before it is asked.
    fn lease(&self) -> Timestamp {
        Timestamp::now() + 2 * self.ehr.timeout()
    }

    /// False if the lease was lost.
    fn update(&self, claimed: &Claimed, change: impl FnOnce(Delivery) -> Delivery) -> Result<bool> {
        let mut stored = claimed.delivery.borrow_mut();
        let new = change(stored.clone());
        let is_written = self.storage.notebook().update_delivery(&claimed.note.id, &stored, &new)?;
        if is_written {
            *stored = new;
        }
        Ok(is_written)
    }
}

impl Outcome {
    fn ended(state: DeliveryState, detail: &str) -> Self {
        Self { state, ..Self::waiting(detail, Duration::ZERO) }
    }

    fn waiting(detail: &str, pause: Duration) -> Self {
        Self { state: Waiting, detail: detail.to_owned(), reason: String::new(), pause }
    }
}

/// Whether a new launch's tokens may help a refused note. Any other goes only when its author asks, who may have
/// copied it into the EHR meanwhile.
pub fn waits_for_launch(delivery: &Delivery) -> bool {
    delivery.is_in_doubt() || (delivery.state == Refused && delivery.detail == LAUNCH_AGAIN)
}

/// One that cannot be read is as one that says nothing.
pub fn context_of(json: &str) -> NoteContext {
    serde_json::from_str(json).unwrap_or_default()
}

/// An addendum is filed under its note's encounter.
fn document_of<'a>(note: &'a SignedNote, amended: Option<&'a SignedNote>) -> Document<'a> {
    let (SignedNote { content, signed, delivery, .. }, mut context) =
        (note, context_of(&note.delivery.context));
    context.encounter =
        amended.and_then(|it| context_of(&it.delivery.context).encounter).or(context.encounter);
    Document {
        identifier: &delivery.identifier,
        patient: &content.subject.patient,
        author_name: &content.author.name,
        context,
        signed: signed.1,
        note_type: &content.note_type,
        text: &content.text,
        amended: amended.map(|it| Amended {
            identifier: &it.delivery.identifier,
            name: &it.delivery.detail,
            note_type: &it.content.note_type,
            author_name: &it.content.author.name,
            signed: it.signed.0,
        }),
    }
}

/// The longer a note has waited, the less often it is tried.
fn usual_pause(note: &SignedNote) -> Duration {
    let age = Duration::try_from(Timestamp::now().duration_since(note.signed.1)).unwrap_or_default();
    (age / 4).clamp(SHORTEST_PAUSE, LONGEST_PAUSE)
}
