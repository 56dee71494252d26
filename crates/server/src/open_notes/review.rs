//! Checks and drafts. They may take seconds, so they share no turn, permit or state with keystrokes.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use axum::http::StatusCode;
use notewright_assist::{Extent, KeepGoing, Piece, Stop};
use tokio::sync::{Mutex, OwnedSemaphorePermit, mpsc};

use super::{Kept, OpenNotes};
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
pub(super) struct Queue {
    turn: Arc<Mutex<()>>,
    /// The requests so far, by purpose.
    requests: [AtomicU64; 2],
    /// A draft holds a clone while it waits for its turn and runs.
    drafts: Arc<()>,
}

impl OpenNotes {
    /// Ends early when a newer request comes or the caller hangs up, and pauses for a draft.
    pub async fn review<T: Send + 'static>(
        self: &Arc<Self>,
        id: String,
        purpose: Purpose,
        text: String,
        pass: Pass<T>,
    ) -> Result<T, Problem> {
        let note = self.kept(&id)?;
        let number = note.queue.requests[purpose as usize].fetch_add(1, Relaxed) + 1;
        let is_newest = move |note: &Kept| note.queue.requests[purpose as usize].load(Relaxed) == number;
        // A hang-up drops this future, and with it the only lasting reference.
        let caller = Arc::new(());
        let text: Arc<str> = text.into();
        while is_newest(&note) {
            let (own_id, caller, text) = (id.clone(), Arc::downgrade(&caller), text.clone());
            let work = move |notes: &Self, note: &Kept, reviewer: &mut (dyn Reviewer + 'static)| {
                let keep_going = || {
                    let has_no_draft = Arc::strong_count(&note.queue.drafts) == 1;
                    let is_wanted = caller.strong_count() > 0 && notes.table().kept.contains(&own_id);
                    is_wanted && is_newest(note) && has_no_draft
                };
                if keep_going() { pass(reviewer, &text, &keep_going) } else { Ok(None) }
            };
            // The permit comes before the turn, so that a draft never waits behind a request that waits.
            // Turns go in order of arrival: after a pause, this one's next comes after the draft's.
            let permit = self.checks.clone().acquire_owned().await.ok();
            if let Some(result) = self.with_reviewer(id.clone(), permit, work).await? {
                return Ok(result);
            }
        }
        Err(Problem::new(StatusCode::CONFLICT, "A newer request on this note overtook this one."))
    }

    /// Dropping the receiver cancels the draft. A slow reader holds nothing up.
    pub fn draft(
        self: &Arc<Self>,
        id: String,
        before: String,
        extent: Extent,
    ) -> Result<mpsc::UnboundedReceiver<DraftEvent>, Problem> {
        let (notes, note) = (self.clone(), self.kept(&id)?);
        let (events, receiver) = mpsc::unbounded_channel();
        tokio::spawn(async move {
            let permit = notes.drafts.clone().acquire_owned().await.ok();
            let (claim, pieces) = (note.queue.drafts.clone(), events.clone());
            let drafted = notes.with_reviewer(id, permit, move |_, _, reviewer| {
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
        id: String,
        permit: Option<OwnedSemaphorePermit>,
        work: impl FnOnce(&Self, &Kept, &mut (dyn Reviewer + 'static)) -> Result<T, AssistantError>
        + Send
        + 'static,
    ) -> Result<T, Problem> {
        let note = self.kept(&id)?;
        let turn = note.queue.turn.clone().lock_owned().await;
        self.call_model(permit, move |notes| {
            let _turn = turn;
            let live = notes.table().reviewers.pop(&id);
            let mut reviewer =
                live.map_or_else(|| notes.assistant.reviewer(&note.note_type, &note.chart), Ok)?;
            let result = work(notes, &note, reviewer.as_mut())?;
            notes.table().keep_reviewer(id, reviewer);
            Ok(result)
        })
        .await
    }
}
