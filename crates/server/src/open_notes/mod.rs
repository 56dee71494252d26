//! The assistant at work on open notes. Each belongs to the caller who opened it.

mod queue;
mod review;
mod table;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use notewright_chart::Chart;
use notewright_store::Subject;
use prometheus_client::metrics::counter::Counter;
use tokio::sync::Notify;

use crate::access::{Caller, random_id};
use crate::assistant::{Assistant, AssistantError};
use crate::limits::{self, Limits};
use crate::problem::Problem;
use crate::site::Locked;
use queue::{Queue, Ticket};
pub use review::{DraftEvent, Purpose};
use table::{Job, State, Table};

pub struct OpenNotes {
    assistant: Box<dyn Assistant>,
    table: Locked<Table>,
    keystrokes: Queue,
    chart_readings: Queue,
    checks: Queue,
    drafts: Queue,
    /// Whether the last note to be discarded was reviewed and never typed in, as in a batch of checks.
    is_only_reviewing: AtomicBool,
}

#[derive(Default)]
pub struct Kept {
    id: String,
    owner: Owner,
    note_type: String,
    pub chart: Chart,
    /// How many have come.
    keystrokes: AtomicU64,
    /// Tells the request that is waiting for its turn that a newer one has come.
    keystroke: Notify,
    /// Lets one request at a time use the note's state.
    turn: Arc<tokio::sync::Mutex<()>>,
    reviews: review::Reviews,
}

#[derive(Default, PartialEq)]
struct Owner {
    user: String,
    launched: Option<Subject>,
}

impl OpenNotes {
    pub fn new(assistant: Box<dyn Assistant>, limits: Limits, evictions: Counter) -> Arc<Self> {
        Arc::new(Self {
            assistant,
            table: Locked::new(Table::new(limits, evictions)),
            keystrokes: Queue::new(limits::KEYSTROKES, limits.queue),
            chart_readings: Queue::new(limits::CHART_READINGS, limits.queue),
            checks: Queue::new(limits::CHECKS, limits.queue),
            drafts: Queue::new(limits::DRAFTS, limits.queue),
            is_only_reviewing: AtomicBool::new(false),
        })
    }

    /// Returns the new note's id. A `warm` note has read its chart by then, which only completion needs.
    pub async fn open(
        self: &Arc<Self>,
        caller: &Caller,
        (note_type, chart): (String, Chart),
        warm: Option<bool>,
    ) -> Result<String, Problem> {
        let is_warm = warm.unwrap_or(!self.is_only_reviewing.load(Relaxed));
        let ticket = is_warm.then(|| self.chart_readings.join()).transpose()?;
        let note = Arc::new(Kept {
            id: random_id()?,
            owner: Owner::of(caller),
            note_type,
            chart,
            ..Kept::default()
        });
        let id = note.id.clone();
        self.table.lock().open(id.clone(), note.clone())?;
        if let Some(ticket) = ticket {
            let reading = self.call_model(ticket.called().await, move |notes| {
                let state = notes.assistant.open(&note.note_type, &note.chart)?;
                notes.table.lock().put(note.id.clone(), State::Completing(state));
                Ok(())
            });
            reading.await.inspect_err(|_| self.table.lock().close(&id))?;
        }
        Ok(id)
    }

    /// The suggestion; empty if a newer keystroke on this note came before it was ready.
    pub async fn complete(
        self: &Arc<Self>,
        note: Arc<Kept>,
        before: String,
        after: String,
    ) -> Result<String, Problem> {
        self.is_only_reviewing.store(false, Relaxed);
        let number = note.keystrokes.fetch_add(1, Relaxed) + 1;
        note.keystroke.notify_waiters();
        let waiting = async {
            Ok::<_, Problem>((note.turn.clone().lock_owned().await, self.keystrokes.join()?.called().await))
        };
        let (turn, ticket) = tokio::select! {
            biased;
            () = note.keystroke.notified() => return Ok(String::new()),
            called = waiting => called?,
        };
        self.call_model(ticket, move |notes| {
            // Held by the worker, because the request's future is dropped when the caller hangs up.
            let _turn = turn;
            let cached = notes.table.lock().take(&note.id, Job::Completing);
            let mut state = match cached {
                Some(State::Completing(state)) => state,
                _ => notes.assistant.open(&note.note_type, &note.chart)?,
            };
            let text = state.complete(&before, &after, &|| note.keystrokes.load(Relaxed) == number)?;
            notes.table.lock().put(note.id.clone(), State::Completing(state));
            Ok(text)
        })
        .await
    }

    pub fn close(&self, note: &Kept) {
        self.table.lock().close(&note.id);
        self.is_only_reviewing.store(note.reviews.has_any() && note.keystrokes.load(Relaxed) == 0, Relaxed);
    }

    pub fn kept(&self, caller: &Caller, id: &str) -> Result<Arc<Kept>, Problem> {
        self.table.lock().note(id).filter(|note| note.owner == Owner::of(caller)).ok_or_else(not_open)
    }

    pub fn drop_idle(&self) {
        self.table.lock().drop_idle();
    }

    /// The open notes, and the bytes of their model states.
    pub fn size(&self) -> (usize, usize) {
        self.table.lock().size()
    }

    async fn call_model<T: Send + 'static>(
        self: &Arc<Self>,
        ticket: Ticket,
        call: impl FnOnce(&Self) -> Result<T, AssistantError> + Send + 'static,
    ) -> Result<T, Problem> {
        let notes = self.clone();
        let worker = tokio::task::spawn_blocking(move || {
            let _ticket = ticket;
            call(&notes)
        });
        worker.await?.map_err(|cause| Problem::internal("The assistant failed.", cause))
    }
}

impl Owner {
    fn of(caller: &Caller) -> Self {
        Self { user: caller.user.id.clone(), launched: caller.launch.as_ref().map(|it| it.subject.clone()) }
    }
}

fn not_open() -> Problem {
    Problem::not_found("This note is not open. Open it again with POST /v1/notes.")
}
