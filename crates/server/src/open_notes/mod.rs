//! The open notes, within a memory budget.
//!
//! A chart is small and a model state is large, so many notes keep their chart and only the most
//! recently used keep their state. The others are rebuilt from the chart at their next keystroke.

mod review;

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use lru::LruCache;
use notewright_chart::Chart;
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};

use crate::access::random_id;
use crate::assistant::{Assistant, AssistantError, OpenNote, Reviewer};
use crate::limits;
use crate::problem::Problem;
pub use review::{DraftEvent, Purpose};

pub struct OpenNotes {
    assistant: Box<dyn Assistant>,
    table: Mutex<Table>,
    model_calls: Arc<Semaphore>,
    checks: Arc<Semaphore>,
    drafts: Arc<Semaphore>,
    /// Whether the last note to be discarded was reviewed and never typed in, as in a batch of checks.
    is_only_reviewing: AtomicBool,
}

impl OpenNotes {
    pub fn new(assistant: Box<dyn Assistant>) -> Arc<Self> {
        Arc::new(Self {
            assistant,
            table: Mutex::new(Table {
                kept: LruCache::unbounded(),
                live: LruCache::unbounded(),
                reviewers: LruCache::unbounded(),
            }),
            model_calls: Arc::new(Semaphore::new(limits::MODEL_CALLS)),
            checks: Arc::new(Semaphore::new(limits::CHECKS)),
            drafts: Arc::new(Semaphore::new(limits::DRAFTS)),
            is_only_reviewing: AtomicBool::new(false),
        })
    }

    /// Returns the new note's id. A `warm` note has read its chart by then, which only completion needs.
    pub async fn open(
        self: &Arc<Self>,
        note_type: String,
        chart: Chart,
        warm: Option<bool>,
    ) -> Result<String, Problem> {
        let (id, warm) = (random_id()?, warm.unwrap_or(!self.is_only_reviewing.load(Relaxed)));
        let permit = if warm { self.model_calls.clone().acquire_owned().await.ok() } else { None };
        self.call_model(permit, move |notes| {
            let state = warm.then(|| notes.assistant.open(&note_type, &chart)).transpose()?;
            let note = Kept { bytes: memory_of(&chart), note_type, chart, ..Kept::default() };
            let mut table = notes.table();
            table.keep(id.clone(), note);
            if let Some(state) = state {
                table.make_live(id.clone(), state);
            }
            Ok(id)
        })
        .await
    }

    /// The suggestion; empty if a newer keystroke on this note arrived while this one was waiting.
    pub async fn complete(
        self: &Arc<Self>,
        id: String,
        before: String,
        after: String,
    ) -> Result<String, Problem> {
        let note = self.kept(&id)?;
        note.was_typed_in.store(true, Relaxed);
        self.is_only_reviewing.store(false, Relaxed);
        note.keystroke.notify_waiters();
        let turn = tokio::select! {
            biased;
            () = note.keystroke.notified() => return Ok(String::new()),
            turn = note.turn.clone().lock_owned() => turn,
        };
        let permit = self.model_calls.clone().acquire_owned().await.ok();
        self.call_model(permit, move |notes| {
            // Held by the worker, because the request's future is dropped when the caller hangs up.
            let _turn = turn;
            // Out of the table while in use: after a failure or a panic it is rebuilt, not reused.
            let live = notes.table().live.pop(&id);
            let mut state = live.map_or_else(|| notes.assistant.open(&note.note_type, &note.chart), Ok)?;
            let text = state.complete(&before, &after)?;
            notes.table().make_live(id, state);
            Ok(text)
        })
        .await
    }

    pub fn close(&self, id: &str) -> Result<(), Problem> {
        let mut table = self.table();
        table.live.pop(id);
        let was_reviewed = table.reviewers.pop(id).is_some();
        let note = table.kept.pop(id).ok_or_else(not_open)?;
        self.is_only_reviewing.store(was_reviewed && !note.was_typed_in.load(Relaxed), Relaxed);
        Ok(())
    }

    pub fn kept(&self, id: &str) -> Result<Arc<Kept>, Problem> {
        self.table().kept.get(id).cloned().ok_or_else(not_open)
    }

    async fn call_model<T: Send + 'static>(
        self: &Arc<Self>,
        permit: Option<OwnedSemaphorePermit>,
        call: impl FnOnce(&Self) -> Result<T, AssistantError> + Send + 'static,
    ) -> Result<T, Problem> {
        let notes = self.clone();
        let worker = tokio::task::spawn_blocking(move || {
            let _permit = permit;
            call(&notes)
        });
        worker.await?.map_err(|cause| Problem::internal("The assistant failed.", cause))
    }

    fn table(&self) -> MutexGuard<'_, Table> {
        self.table.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct Table {
    kept: LruCache<String, Arc<Kept>>,
    live: LruCache<String, Box<dyn OpenNote>>,
    reviewers: LruCache<String, Box<dyn Reviewer>>,
}

#[derive(Default)]
pub struct Kept {
    note_type: String,
    pub chart: Chart,
    bytes: usize,
    /// Tells the request that is waiting for its turn that a newer one has come.
    keystroke: Notify,
    /// Lets one request at a time use the note's state.
    turn: Arc<tokio::sync::Mutex<()>>,
    was_typed_in: AtomicBool,
    queue: review::Queue,
}

impl Table {
    fn keep(&mut self, id: String, note: Kept) {
        let mut bytes = note.bytes + self.kept.iter().map(|(_, kept)| kept.bytes).sum::<usize>();
        while (self.kept.len() >= limits::OPEN_NOTES || bytes > limits::KEPT_CHART_BYTES)
            && let Some((oldest_id, oldest)) = self.kept.pop_lru()
        {
            self.live.pop(&oldest_id);
            self.reviewers.pop(&oldest_id);
            bytes -= oldest.bytes;
        }
        self.kept.put(id, Arc::new(note));
    }

    fn make_live(&mut self, id: String, state: Box<dyn OpenNote>) {
        // The note may have been closed while the model was running.
        if self.kept.contains(&id) {
            self.live.put(id, state);
        }
        if self.live.len() > limits::LIVE_NOTES {
            self.live.pop_lru();
        }
    }

    fn keep_reviewer(&mut self, id: String, reviewer: Box<dyn Reviewer>) {
        if self.kept.contains(&id) {
            self.reviewers.put(id, reviewer);
        }
        if self.reviewers.len() > limits::LIVE_REVIEWERS {
            self.reviewers.pop_lru();
        }
    }
}

fn not_open() -> Problem {
    Problem::not_found("This note is not open. Open it again with POST /v1/notes.")
}

/// An estimate: each row's text, plus a fixed cost for the row itself and its allocations.
fn memory_of(chart: &Chart) -> usize {
    const ROW: usize = 192;
    let optional = |text: &Option<String>| text.as_ref().map_or(0, String::len);
    let drugs = (chart.medications.iter())
        .map(|row| row.name.len() + optional(&row.dose) + optional(&row.route) + optional(&row.frequency));
    let lists = chart.name.iter().chain(&chart.allergies).chain(&chart.problems).map(String::len);
    let measurements = chart
        .labs
        .iter()
        .chain(&chart.vitals)
        .map(|row| row.name.len() + row.value.len() + optional(&row.unit));
    let cultures = chart.microbiology.iter().map(|row| row.specimen.len() + row.result.len());
    let notes = chart.notes.iter().map(|row| row.note_type.len() + row.text.len());
    drugs.chain(lists).chain(measurements).chain(cultures).chain(notes).map(|bytes| bytes + ROW).sum()
}
