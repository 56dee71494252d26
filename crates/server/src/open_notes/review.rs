//! Checks and drafts. They may take seconds, so they share no turn, queue or state with keystrokes.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use axum::http::StatusCode;
use notewright_assist::{Extent, KeepGoing, Piece, Stop};
use tokio::sync::{Mutex, mpsc};

use super::{Job, Kept, OpenNotes, State, Ticket, not_open};
use crate::assistant::{AssistantError, Reviewer};
use crate::problem::Problem;

/// A request overtakes only the older ones of its own purpose.
#[derive(Clone, Copy)]
pub enum Purpose {
    Check,
    Surprise,
}

/// A pass over a text. It gives None if it was told to stop.
pub type Pass<T> = fn(&mut (dyn Reviewer + 'static), &str, KeepGoing) -> Result<Option<T>, AssistantError>;

pub enum DraftEvent {
    Piece(Piece),
    End(Result<Stop, Problem>),
}

/// Who wants one note's reviewer.
#[derive(Default)]
pub(super) struct Reviews {
    turn: Arc<Mutex<()>>,
    /// The requests so far, by purpose.
    requests: [AtomicU64; 2],
    /// A draft holds a clone while it waits for its turn and runs.
    drafts: Arc<()>,
    has_any: AtomicBool,
}

impl Reviews {
    pub fn has_any(&self) -> bool {
        self.has_any.load(Relaxed)
    }
}

impl OpenNotes {
    /// Ends early when a newer request comes or the caller hangs up, and pauses for a draft.
    pub async fn review<T: Send + 'static>(
        self: &Arc<Self>,
        note: Arc<Kept>,
        purpose: Purpose,
        text: String,
        pass: Pass<T>,
    ) -> Result<T, Problem> {
        let number = note.reviews.requests[purpose as usize].fetch_add(1, Relaxed) + 1;
        let is_newest = move |note: &Kept| note.reviews.requests[purpose as usize].load(Relaxed) == number;
        // A hang-up drops this future, and with it the only lasting reference.
        let caller = Arc::new(());
        let text: Arc<str> = text.into();
        while is_newest(&note) {
            let (caller, text) = (Arc::downgrade(&caller), text.clone());
            let work = move |notes: &Self, note: &Kept, reviewer: &mut (dyn Reviewer + 'static)| {
                let keep_going = || {
                    let has_no_draft = Arc::strong_count(&note.reviews.drafts) == 1;
                    let is_wanted = caller.strong_count() > 0 && notes.table.lock().is_open(&note.id);
                    is_wanted && is_newest(note) && has_no_draft
                };
                if keep_going() { pass(reviewer, &text, &keep_going) } else { Ok(None) }
            };
            // The ticket comes before the turn, so that a draft never waits behind a request that waits.
            // Turns go in order of arrival: after a pause, this one's next comes after the draft's.
            let ticket = self.checks.join()?.called().await;
            if let Some(result) = self.with_reviewer(note.clone(), ticket, work).await? {
                return Ok(result);
            }
        }
        Err(Problem::new(StatusCode::CONFLICT, "A newer request on this note overtook this one."))
    }

    /// Dropping the receiver cancels the draft. A slow reader holds nothing up.
    pub fn draft(
        self: &Arc<Self>,
        note: Arc<Kept>,
        before: String,
        extent: Extent,
    ) -> Result<mpsc::UnboundedReceiver<DraftEvent>, Problem> {
        let (notes, ticket) = (self.clone(), self.drafts.join()?);
        let (events, receiver) = mpsc::unbounded_channel();
        tokio::spawn(async move {
            let ticket = ticket.called().await;
            let (claim, pieces) = (note.reviews.drafts.clone(), events.clone());
            let drafted = notes.with_reviewer(note, ticket, move |_, _, reviewer| {
                let _claim = claim;
                if pieces.is_closed() {
                    return Ok(Stop::Cancelled);
                }
                reviewer.draft(&before, extent, &mut |piece| pieces.send(DraftEvent::Piece(piece)).is_ok())
            });
            events.send(DraftEvent::End(drafted.await)).ok();
        });
        Ok(receiver)
    }

    async fn with_reviewer<T: Send + 'static>(
        self: &Arc<Self>,
        note: Arc<Kept>,
        ticket: Ticket,
        work: impl FnOnce(&Self, &Kept, &mut (dyn Reviewer + 'static)) -> Result<T, AssistantError>
        + Send
        + 'static,
    ) -> Result<T, Problem> {
        if !self.table.lock().is_open(&note.id) {
            return Err(not_open());
        }
        note.reviews.has_any.store(true, Relaxed);
        let turn = note.reviews.turn.clone().lock_owned().await;
        self.call_model(ticket, move |notes| {
            let _turn = turn;
            let cached = notes.table.lock().take(&note.id, Job::Reviewing);
            let mut reviewer = match cached {
                Some(State::Reviewing(reviewer)) => reviewer,
                _ => notes.assistant.reviewer(&note.note_type, &note.chart)?,
            };
            let result = work(notes, &note, reviewer.as_mut())?;
            notes.table.lock().put(note.id.clone(), State::Reviewing(reviewer));
            Ok(result)
        })
        .await
    }
}
