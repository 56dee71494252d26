//! Checks and drafts. They may take seconds, so they share no turn, queue or state with keystrokes.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use notewright_assist::{Checked, Extent, KeepGoing, Piece, Stop};
use tokio::sync::{OwnedMutexGuard, mpsc};

use super::bench::{Bench, IsCurrent};
use super::note::Kept;
use super::queue::{Queue, Ticket};
use super::rota::Rota;
use crate::serving::error::{Error, Result};
use crate::serving::limits::{DRAFTS, RULE_CHECKS};
use crate::serving::threads::blocking;
use crate::{AssistantError, Reviewer};

pub struct Reviewing {
    bench: Arc<Bench>,
    checks: Arc<Rota>,
    rule_checks: Queue,
    drafts: Queue,
}

/// A request overtakes only the older ones of its own purpose.
#[derive(Clone, Copy)]
pub enum Purpose {
    Check,
    Surprise,
}

/// A request's place among those of its purpose on its note.
#[derive(Clone, Copy)]
pub struct Arrival(Purpose, u64);

/// A pass over a text. It gives None if it was told to stop.
pub type Pass<T> = fn(&mut (dyn Reviewer + 'static), &str, KeepGoing) -> Result<Option<T>, AssistantError>;

pub enum DraftEvent {
    Piece(Piece),
    End(Result<Stop>),
}

impl Arrival {
    pub fn new(note: &Kept, purpose: Purpose) -> Self {
        Self(purpose, note.reviews.requests[purpose as usize].fetch_add(1, Relaxed) + 1)
    }

    fn is_newest(self, note: &Kept) -> bool {
        note.reviews.requests[self.0 as usize].load(Relaxed) == self.1
    }
}

impl Reviewing {
    pub fn new(bench: Arc<Bench>, waiting: usize) -> Self {
        Self {
            bench,
            checks: Arc::new(Rota::new(waiting)),
            rule_checks: Queue::new(RULE_CHECKS, waiting),
            drafts: Queue::new(DRAFTS, waiting),
        }
    }

    /// Ends early when a newer request comes or the caller hangs up, pauses for a draft and for others' turns,
    /// and begins again on a changed chart.
    pub async fn review<T: Send + 'static>(
        &self,
        note: Arc<Kept>,
        arrival: Arrival,
        text: Arc<str>,
        pass: Pass<T>,
    ) -> Result<T> {
        // A hang-up drops this future, and with it the only lasting reference.
        let caller = Arc::new(());
        while arrival.is_newest(&note) {
            let (caller, text) = (Arc::downgrade(&caller), text.clone());
            let (bench, note, place) =
                (self.bench.clone(), note.clone(), self.checks.join(&note.owner.user)?);
            // The note comes before the processor: who held that could be waiting for a check that is paused.
            // A note's turns go in order of arrival: after a pause, this one's next comes after the draft's.
            let turn = turn_on(&note).await;
            let passed = blocking(move || {
                let (_turn, place) = (turn, place);
                let is_wanted = || {
                    let has_no_draft = Arc::strong_count(&note.reviews.drafts) == 1;
                    caller.strong_count() > 0 && arrival.is_newest(&note) && has_no_draft
                };
                if !place.take_turns(&is_wanted) {
                    return Ok(None);
                }
                bench.reviewing(&note, |reviewer, is_current| {
                    pass(reviewer, &text, &|| place.take_turns(&|| is_wanted() && is_current()))
                })
            });
            if let Some(result) = passed.await?.flatten() {
                return Ok(result);
            }
        }
        Err(Error::Overtaken)
    }

    /// Begins again on a changed chart.
    pub async fn check_by_rules(&self, note: Arc<Kept>, text: Arc<str>) -> Result<Checked> {
        note.reviews.has_any.store(true, Relaxed);
        loop {
            let ticket = self.rule_checks.join()?.called().await;
            let (bench, note, text) = (self.bench.clone(), note.clone(), text.clone());
            let checked = blocking(move || {
                let _ticket = ticket;
                bench.check_by_rules(&note, &text)
            });
            if let Some(checked) = checked.await? {
                return Ok(checked);
            }
        }
    }

    /// Dropping the receiver cancels the draft. A slow reader holds nothing up.
    pub fn draft(
        &self,
        note: Arc<Kept>,
        before: String,
        extent: Extent,
    ) -> Result<mpsc::UnboundedReceiver<DraftEvent>> {
        let (bench, ticket) = (self.bench.clone(), self.drafts.join()?);
        let (events, receiver) = mpsc::unbounded_channel();
        tokio::spawn(async move {
            let ticket = ticket.called().await;
            let (claim, pieces) = (note.reviews.drafts.clone(), events.clone());
            let drafted = in_turn(bench.clone(), note.clone(), ticket, move |reviewer, is_current| {
                let _claim = claim;
                if pieces.is_closed() {
                    return Ok(Stop::Cancelled);
                }
                let mut emit = |piece| is_current() && pieces.send(DraftEvent::Piece(piece)).is_ok();
                reviewer.draft(&before, extent, &mut emit)
            });
            let why_not = || if bench.table().is_open(&note.id) { Error::Outdated } else { Error::NotOpen };
            events.send(DraftEvent::End(drafted.await.and_then(|stop| stop.ok_or_else(why_not)))).ok();
        });
        Ok(receiver)
    }

    /// Takes its turn as a draft does, and begins again on a changed chart.
    pub async fn bring_up_to_date(&self, note: Arc<Kept>, text: Arc<str>) -> Result<Vec<Piece>> {
        loop {
            let ticket = self.drafts.join()?.called().await;
            let (claim, text) = (note.reviews.drafts.clone(), text.clone());
            let updated = in_turn(self.bench.clone(), note.clone(), ticket, move |reviewer, _| {
                let _claim = claim;
                Ok(reviewer.bring_up_to_date(&text))
            });
            if let Some(pieces) = updated.await? {
                return Ok(pieces);
            }
        }
    }
}

async fn turn_on(note: &Kept) -> OwnedMutexGuard<()> {
    note.reviews.has_any.store(true, Relaxed);
    note.reviews.turn.clone().lock_owned().await
}

async fn in_turn<T: Send + 'static>(
    bench: Arc<Bench>,
    note: Arc<Kept>,
    ticket: Ticket,
    work: impl FnOnce(&mut (dyn Reviewer + 'static), IsCurrent) -> Result<T, AssistantError> + Send + 'static,
) -> Result<Option<T>> {
    let turn = turn_on(&note).await;
    blocking(move || {
        let _places = (ticket, turn);
        bench.reviewing(&note, work)
    })
    .await
}
