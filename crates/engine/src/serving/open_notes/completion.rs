//! Keystrokes, and reading a chart ahead of them. Nothing here touches a database.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::backlog::Backlogs;
use super::bench::Bench;
use super::note::Kept;
use super::queue::{Queue, Ticket};
use crate::serving::error::{Error, Result};
use crate::serving::limits::{CHART_READINGS, KEYSTROKES};
use crate::serving::threads::blocking;

pub struct Completions {
    bench: Arc<Bench>,
    backlogs: Arc<Backlogs>,
    keystrokes: Queue,
    chart_readings: Queue,
}

impl Completions {
    pub fn new(bench: Arc<Bench>, waiting: usize) -> Self {
        Self {
            backlogs: Arc::new(Backlogs::new(bench.clone())),
            bench,
            keystrokes: Queue::new(KEYSTROKES, waiting),
            chart_readings: Queue::new(CHART_READINGS, waiting),
        }
    }

    /// The suggestion; empty if a newer keystroke on this note or a newer chart came before it was ready.
    pub async fn complete(&self, note: Arc<Kept>, before: String, after: String) -> Result<String> {
        let (bench, typing) = (self.bench.clone(), &note.typing);
        let number = typing.keystrokes.fetch_add(1, Relaxed) + 1;
        typing.keystroke.notify_waiters();
        let (backlogs, right_of_way) = (self.backlogs.clone(), self.backlogs.hold_back());
        let waiting = async {
            Ok::<_, Error>((typing.turn.clone().lock_owned().await, self.keystrokes.join()?.called().await))
        };
        let places = tokio::select! {
            biased;
            () = typing.keystroke.notified() => return Ok(String::new()),
            called = waiting => called?,
        };
        blocking(move || {
            // Held by the worker, because the request's future is dropped when the caller hangs up.
            let _places = (places, right_of_way);
            let text = bench.completing(&note, |state, is_current| {
                let text = state.complete(&before, &after, &|| {
                    note.typing.keystrokes.load(Relaxed) == number && is_current()
                })?;
                backlogs.work_off(&note, state.backlog());
                Ok(text)
            });
            Ok(text?.unwrap_or_default())
        })
        .await
    }

    pub fn queue_for_warming(&self) -> Result<Ticket> {
        self.chart_readings.join()
    }

    /// Makes the note's state, unless it has one, and starts the reading of its chart.
    pub async fn warm(&self, note: Arc<Kept>, ticket: Ticket) -> Result<()> {
        // The ticket comes before the turn, so that no keystroke waits for another note's chart.
        let places = (ticket.called().await, note.typing.turn.clone().lock_owned().await);
        let (bench, backlogs) = (self.bench.clone(), self.backlogs.clone());
        blocking(move || {
            let _places = places;
            let backlog = bench.completing(&note, |state, _| Ok(state.backlog()))?;
            backlogs.work_off(&note, backlog.unwrap_or_default());
            Ok(())
        })
        .await
    }

    /// Reads changed charts ahead of the next keystroke. One at a time, so that new notes are not crowded out.
    pub async fn warm_outdated(&self) -> Result<()> {
        while let Ok(ticket) = self.queue_for_warming() {
            let Some(note) = self.bench.table().next_to_warm() else { break };
            match self.warm(note, ticket).await {
                Err(Error::NotOpen) => {}
                warmed => warmed?,
            }
        }
        Ok(())
    }
}
