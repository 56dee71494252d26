//! Has the network catch up with open notes between keystrokes: one slice at a time, the notes in turn.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use notewright_assist::Backlog;
use tokio::sync::{Mutex, watch};
use tokio::time::{Instant, sleep_until, timeout};

use super::bench::Bench;
use super::note::Kept;
use super::table::Job;
use crate::serving::error::{Error, Result};
use crate::serving::threads::blocking;

/// A shorter gap between two keystrokes is no room for a slice.
const GAP: Duration = Duration::from_millis(2);
/// Each edit undoes the reading of what follows it, so that waits for a pause in the typing.
const PAUSE: Duration = Duration::from_millis(300);

pub struct Backlogs {
    bench: Arc<Bench>,
    /// How many keystrokes are waiting or being served, on all notes.
    keystrokes: watch::Sender<usize>,
    slice: Mutex<()>,
}

/// No slice begins while one is held.
pub struct RightOfWay(watch::Sender<usize>);

impl Backlogs {
    pub fn new(bench: Arc<Bench>) -> Self {
        Self { bench, keystrokes: watch::Sender::new(0), slice: Mutex::default() }
    }

    pub fn hold_back(&self) -> RightOfWay {
        self.keystrokes.send_modify(|count| *count += 1);
        RightOfWay(self.keystrokes.clone())
    }

    /// Returns at once. The work ends when the note loses its state, as on closing, or at its next
    /// keystroke, which leaves a backlog of its own.
    pub fn work_off(self: &Arc<Self>, note: &Arc<Kept>, backlog: Backlog) {
        if backlog == Backlog::Nothing {
            return;
        }
        let (this, note, keystroke) = (self.clone(), note.clone(), note.typing.keystrokes.load(Relaxed));
        tokio::spawn(async move {
            match this.read_on(&note, keystroke, backlog).await {
                Ok(()) | Err(Error::NotOpen) => {}
                Err(error) => tracing::error!(%error, "could not read a note ahead"),
            }
        });
    }

    async fn read_on(&self, note: &Arc<Kept>, keystroke: u64, mut backlog: Backlog) -> Result<()> {
        let is_superseded = || note.typing.keystrokes.load(Relaxed) != keystroke;
        let pause = Instant::now() + PAUSE;
        while backlog != Backlog::Nothing {
            if backlog == Backlog::AfterCursor {
                sleep_until(pause).await;
            }
            let slice = async {
                let slice = self.slice.lock().await;
                self.gap().await;
                (slice, note.typing.turn.clone().lock_owned().await)
            };
            let next_keystroke = note.typing.keystroke.notified();
            if is_superseded() {
                break;
            }
            let (_slice, turn) = tokio::select! {
                biased;
                () = next_keystroke => break,
                places = slice => places,
            };
            let (bench, note) = (self.bench.clone(), note.clone());
            backlog = blocking(move || {
                let _turn = turn;
                read_slice(&bench, &note)
            })
            .await?;
        }
        Ok(())
    }

    async fn gap(&self) {
        let mut keystrokes = self.keystrokes.subscribe();
        while keystrokes.wait_for(|&count| count == 0).await.is_ok() {
            if timeout(GAP, keystrokes.changed()).await.is_err() {
                return;
            }
        }
    }
}

impl Drop for RightOfWay {
    fn drop(&mut self) {
        self.0.send_modify(|count| *count -= 1);
    }
}

fn read_slice(bench: &Bench, note: &Kept) -> Result<Backlog> {
    // To rebuild a state that was evicted would only evict another.
    if !bench.table().has_state(&note.id, Job::Completing) {
        return Ok(Backlog::Nothing);
    }
    let backlog = bench.completing(note, |state, _| state.catch_up().map(|()| state.backlog()))?;
    Ok(backlog.unwrap_or_default())
}

#[cfg(test)]
mod tests;
