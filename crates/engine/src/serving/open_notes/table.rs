//! The open notes, within a memory budget.
//!
//! A chart is small and a model state is large, so many notes keep their chart and only the most
//! recently used keep their state. The others are rebuilt from the chart when they are next used.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use lru::LruCache;
use notewright_assist::ReadSoFar;
use notewright_chart::Chart;

use super::note::Kept;
use crate::serving::error::{Error, Result};
use crate::serving::limits::{ABANDONED_NOTE, Capacity, IDLE_NOTE, KEPT_CHART_BYTES};
use crate::{OpenNote, Reviewer};

/// Only a note that was used this recently has a changed chart read ahead of its next keystroke.
const AT_WORK: Duration = Duration::from_mins(2);

pub struct Table {
    capacity: Capacity,
    evictions: u64,
    notes: LruCache<String, Used<Entry>>,
    /// A state is out of the table while in use: after a failure or a panic it is rebuilt, not reused.
    states: LruCache<(String, Job), Used<State>>,
}

pub enum State {
    Completing(Box<dyn OpenNote>),
    Reviewing(Box<dyn Reviewer>),
    /// A reviewer that never runs the model, and so is free while the other is at work.
    Ruling(Box<dyn Reviewer>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Job {
    Completing,
    Reviewing,
    Ruling,
}

/// A note's chart, with the state that was built on it if there is one.
pub struct Loan {
    pub chart: Arc<Chart>,
    pub generation: u64,
    pub state: Option<State>,
}

pub struct Size {
    pub notes: usize,
    pub state_bytes: usize,
    /// So far.
    pub evictions: u64,
}

struct Entry {
    note: Arc<Kept>,
    chart: Arc<Chart>,
    /// The generation at which it was last read for completion.
    warmed: Option<u64>,
}

struct Used<T> {
    value: T,
    bytes: usize,
    last: Instant,
}

impl Table {
    pub fn new(capacity: Capacity) -> Self {
        Self { capacity, evictions: 0, notes: LruCache::unbounded(), states: LruCache::unbounded() }
    }

    /// At the owner's limit it takes the place of their idlest note, if that is idle.
    pub fn open(&mut self, note: Arc<Kept>, chart: Chart) -> Result<()> {
        let owned = || self.notes.iter().filter(|(_, it)| it.value.note.owner.user == note.owner.user);
        let most = self.capacity.open_notes.get();
        if owned().count() >= most {
            let idlest =
                owned().next_back().filter(|(_, it)| it.last.elapsed() > IDLE_NOTE).map(|(id, _)| id.clone());
            self.close(&idlest.ok_or(Error::TooManyOpenNotes(most))?);
        }
        let (id, bytes) = (note.id.clone(), memory_of(&chart));
        let value = Entry { note, chart: Arc::new(chart), warmed: None };
        self.notes.put(id, Used { value, bytes, last: Instant::now() });
        self.keep_charts_within_budget();
        Ok(())
    }

    /// Counts as a use.
    pub fn note(&mut self, id: &str) -> Option<Arc<Kept>> {
        let entry = self.notes.get_mut(id)?;
        entry.last = Instant::now();
        Some(entry.value.note.clone())
    }

    /// Each with whether it is idle, the last used first.
    pub fn notes(&self) -> Vec<(Arc<Kept>, bool)> {
        self.notes.iter().map(|(_, it)| (it.value.note.clone(), it.last.elapsed() > IDLE_NOTE)).collect()
    }

    pub fn chart(&self, id: &str) -> Result<Arc<Chart>> {
        Ok(self.notes.peek(id).ok_or(Error::NotOpen)?.value.chart.clone())
    }

    pub fn is_open(&self, id: &str) -> bool {
        self.notes.contains(id)
    }

    pub fn replace_chart(&mut self, id: &str, chart: Chart) {
        if let Some(entry) = self.notes.peek_mut(id) {
            (entry.bytes, entry.value.chart) = (memory_of(&chart), Arc::new(chart));
        }
        self.outdate(id);
        self.keep_charts_within_budget();
    }

    /// Returns the states, so that they can be freed after the table is let go.
    pub fn outdate_all(&mut self) -> impl Sized + use<> {
        for (_, entry) in &self.notes {
            entry.value.note.generation.fetch_add(1, SeqCst);
        }
        std::mem::replace(&mut self.states, LruCache::unbounded())
    }

    /// The last used of the notes at work that have lost their completion state to a change. It is given once.
    pub fn next_to_warm(&mut self) -> Option<Arc<Kept>> {
        let at_work = self.notes.iter_mut().take_while(|(_, it)| it.last.elapsed() < AT_WORK);
        let mut entries = at_work.map(|(_, it)| &mut it.value);
        let entry = entries.find(|it| it.warmed.is_some_and(|generation| !it.note.is_at(generation)))?;
        entry.warmed = Some(entry.note.generation.load(SeqCst));
        Some(entry.note.clone())
    }

    pub fn close(&mut self, id: &str) {
        self.outdate(id);
        self.notes.pop(id);
    }

    pub fn has_state(&self, id: &str, job: Job) -> bool {
        self.states.contains(&(id.to_owned(), job))
    }

    /// None while a keystroke has the state.
    pub fn read_for_completion(&self, id: &str) -> Option<ReadSoFar> {
        match &self.states.peek(&(id.to_owned(), Job::Completing))?.value {
            State::Completing(state) => state.read_so_far(),
            _ => None,
        }
    }

    pub fn lend(&mut self, id: &str, job: Job) -> Result<Loan> {
        let entry = &mut self.notes.peek_mut(id).ok_or(Error::NotOpen)?.value;
        let generation = entry.note.generation.load(SeqCst);
        if job == Job::Completing {
            entry.warmed = Some(generation);
        }
        let state = self.states.pop(&(id.to_owned(), job)).map(|state| state.value);
        Ok(Loan { chart: entry.chart.clone(), generation, state })
    }

    /// Drops a state whose note was closed or outdated while the model was running.
    pub fn give_back(&mut self, note: &Kept, generation: u64, state: State) {
        let (job, bytes) = match &state {
            State::Completing(state) => (Job::Completing, state.bytes()),
            State::Reviewing(state) => (Job::Reviewing, state.bytes()),
            State::Ruling(state) => (Job::Ruling, state.bytes()),
        };
        if note.is_at(generation) {
            self.states.put((note.id.clone(), job), Used { value: state, bytes, last: Instant::now() });
        }
        // The newest always stays, or a small budget would make every keystroke read the chart.
        while total(&self.states) > self.capacity.cache_megabytes.saturating_mul(1 << 20)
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

    pub fn size(&self) -> Size {
        Size { notes: self.notes.len(), state_bytes: total(&self.states), evictions: self.evictions }
    }

    fn outdate(&mut self, id: &str) {
        if let Some(entry) = self.notes.peek(id) {
            entry.value.note.generation.fetch_add(1, SeqCst);
        }
        for job in [Job::Completing, Job::Reviewing, Job::Ruling] {
            self.states.pop(&(id.to_owned(), job));
        }
    }

    fn keep_charts_within_budget(&mut self) {
        while self.notes.len() > 1
            && total(&self.notes) > KEPT_CHART_BYTES
            && let Some((oldest, _)) = self.notes.peek_lru()
        {
            self.close(&oldest.clone());
        }
    }

    fn evict(&mut self) {
        self.states.pop_lru();
        self.evictions += 1;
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
