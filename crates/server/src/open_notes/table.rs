//! The open notes, within a memory budget.
//!
//! A chart is small and a model state is large, so many notes keep their chart and only the most
//! recently used keep their state. The others are rebuilt from the chart when they are next used.

use std::sync::Arc;
use std::time::Instant;

use axum::http::StatusCode;
use lru::LruCache;
use notewright_chart::Chart;
use prometheus_client::metrics::counter::Counter;

use super::Kept;
use crate::assistant::{OpenNote, Reviewer};
use crate::limits::{ABANDONED_NOTE, IDLE_NOTE, KEPT_CHART_BYTES, Limits};
use crate::problem::Problem;

pub struct Table {
    limits: Limits,
    evictions: Counter,
    notes: LruCache<String, Used<Arc<Kept>>>,
    /// A state is out of the table while in use: after a failure or a panic it is rebuilt, not reused.
    states: LruCache<(String, Job), Used<State>>,
}

pub enum State {
    Completing(Box<dyn OpenNote>),
    Reviewing(Box<dyn Reviewer>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Job {
    Completing,
    Reviewing,
}

struct Used<T> {
    value: T,
    bytes: usize,
    last: Instant,
}

impl Table {
    pub fn new(limits: Limits, evictions: Counter) -> Self {
        Self { limits, evictions, notes: LruCache::unbounded(), states: LruCache::unbounded() }
    }

    /// At the owner's limit it takes the place of their idlest note, if that is idle.
    pub fn open(&mut self, id: String, note: Arc<Kept>) -> Result<(), Problem> {
        let owned = || self.notes.iter().filter(|(_, it)| it.value.owner.user == note.owner.user);
        if owned().count() >= self.limits.open_notes.get() {
            let idlest =
                owned().next_back().filter(|(_, it)| it.last.elapsed() > IDLE_NOTE).map(|(id, _)| id.clone());
            self.close(&idlest.ok_or_else(|| {
                let error = format!(
                    "You have reached the limit of {} open notes. Close some.",
                    self.limits.open_notes
                );
                Problem::new(StatusCode::TOO_MANY_REQUESTS, error)
            })?);
        }
        let bytes = memory_of(&note.chart);
        while bytes + total(&self.notes) > KEPT_CHART_BYTES
            && let Some((oldest, _)) = self.notes.peek_lru()
        {
            self.close(&oldest.clone());
        }
        self.notes.put(id, Used { value: note, bytes, last: Instant::now() });
        Ok(())
    }

    pub fn note(&mut self, id: &str) -> Option<Arc<Kept>> {
        let note = self.notes.get_mut(id)?;
        note.last = Instant::now();
        Some(note.value.clone())
    }

    pub fn is_open(&self, id: &str) -> bool {
        self.notes.contains(id)
    }

    pub fn close(&mut self, id: &str) {
        self.notes.pop(id);
        self.take(id, Job::Completing);
        self.take(id, Job::Reviewing);
    }

    pub fn take(&mut self, id: &str, job: Job) -> Option<State> {
        self.states.pop(&(id.to_owned(), job)).map(|state| state.value)
    }

    pub fn put(&mut self, id: String, state: State) {
        let (job, bytes) = match &state {
            State::Completing(state) => (Job::Completing, state.bytes()),
            State::Reviewing(state) => (Job::Reviewing, state.bytes()),
        };
        // The note may have been closed while the model was running.
        if self.is_open(&id) {
            self.states.put((id, job), Used { value: state, bytes, last: Instant::now() });
        }
        // The newest always stays, or a small budget would make every keystroke read the chart.
        while total(&self.states) > self.limits.cache_megabytes.saturating_mul(1 << 20)
            && self.states.len() > 1
        {
            self.evict();
        }
    }

    pub fn drop_idle(&mut self) {
        while self.states.peek_lru().is_some_and(|(_, state)| state.last.elapsed() > IDLE_NOTE) {
            self.evict();
        }
        while let Some((id, _)) =
            self.notes.peek_lru().filter(|(_, note)| note.last.elapsed() > ABANDONED_NOTE)
        {
            self.close(&id.clone());
        }
    }

    /// The open notes, and the bytes of their states.
    pub fn size(&self) -> (usize, usize) {
        (self.notes.len(), total(&self.states))
    }

    fn evict(&mut self) {
        self.states.pop_lru();
        self.evictions.inc();
    }
}

fn total<K: Eq + std::hash::Hash, T>(cache: &LruCache<K, Used<T>>) -> usize {
    cache.iter().map(|(_, used)| used.bytes).sum()
}

/// An estimate: each row's text, plus a fixed cost for the row itself and its allocations.
fn memory_of(chart: &Chart) -> usize {
    const ROW: usize = 192;
    let optional = |text: &Option<String>| text.as_ref().map_or(0, String::len);
    let drugs = (chart.medications.iter().chain(&chart.home_medications))
        .chain(chart.past_orders.iter().map(|past| &past.order))
        .map(|row| row.name.len() + optional(&row.dose) + optional(&row.route) + optional(&row.frequency));
    let tested = chart.microbiology.iter().flat_map(|row| &row.susceptibilities).map(|row| &row.drug);
    let names = chart.procedures.iter().map(|row| &row.name).chain(tested);
    let lists =
        chart.name.iter().chain(&chart.allergies).chain(&chart.problems).chain(names).map(String::len);
    let measurements = chart
        .labs
        .iter()
        .chain(&chart.vitals)
        .map(|row| row.name.len() + row.value.len() + optional(&row.unit));
    let cultures = chart.microbiology.iter().map(|row| row.specimen.len() + row.result.len());
    let notes = chart.notes.iter().map(|row| row.note_type.len() + row.text.len());
    drugs.chain(lists).chain(measurements).chain(cultures).chain(notes).map(|bytes| bytes + ROW).sum()
}
