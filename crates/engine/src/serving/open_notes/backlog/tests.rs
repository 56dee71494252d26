use std::num::NonZeroUsize;
use std::sync::atomic::AtomicUsize;

use notewright_assist::KeepGoing;
use notewright_chart::Chart;

use super::*;
use crate::serving::limits::Capacity;
use crate::serving::open_notes::completion::Completions;
use crate::{Assistant, AssistantError, OpenNote, Reviewer};

/// The slices that are left to read. A keystroke leaves one for each character before it.
#[derive(Clone)]
struct Slices(Arc<AtomicUsize>);

impl Assistant for Slices {
    fn open(&self, _: &str, _: &Chart) -> Result<Box<dyn OpenNote>, AssistantError> {
        Ok(Box::new(self.clone()))
    }

    fn reviewer(&self, _: &str, _: &Chart) -> Result<Box<dyn Reviewer>, AssistantError> {
        Err("it only completes".into())
    }

    fn refresh(&self) -> Result<bool, AssistantError> {
        Ok(false)
    }
}

impl OpenNote for Slices {
    fn complete(&mut self, before: &str, _: &str, _: KeepGoing) -> Result<String, AssistantError> {
        self.0.store(before.len(), Relaxed);
        Ok(String::new())
    }

    fn backlog(&self) -> Backlog {
        if self.0.load(Relaxed) == 0 { Backlog::Nothing } else { Backlog::BeforeCursor }
    }

    fn catch_up(&mut self) -> Result<(), AssistantError> {
        self.0.store(self.0.load(Relaxed).saturating_sub(1), Relaxed);
        Ok(())
    }

    fn bytes(&self) -> usize {
        0
    }
}

fn open(slices: usize) -> (Arc<Bench>, Arc<Kept>, Arc<AtomicUsize>) {
    let left = Arc::new(AtomicUsize::new(slices));
    let capacity = Capacity { cache_megabytes: 1, open_notes: NonZeroUsize::MIN, queue: 1 };
    let (bench, note) = (Bench::new(Box::new(Slices(left.clone())), capacity), Arc::new(Kept::default()));
    bench.table().open(note.clone(), Chart::default()).unwrap();
    (Arc::new(bench), note, left)
}

#[tokio::test]
async fn opening_and_typing_are_followed_by_catching_up_unasked() {
    let (bench, note, left) = open(5);
    let completions = Completions::new(bench, 1);
    let caught_up = async || {
        while left.load(Relaxed) > 0 {
            tokio::time::sleep(GAP).await;
        }
    };
    completions.warm(note.clone(), completions.queue_for_warming().unwrap()).await.unwrap();
    timeout(Duration::from_mins(1), caught_up()).await.unwrap();
    completions.complete(note, "A jump".into(), String::new()).await.unwrap();
    timeout(Duration::from_mins(1), caught_up()).await.unwrap();
}

#[tokio::test]
async fn no_slice_is_read_during_a_keystroke_or_after_closing() {
    let (bench, note, left) = open(5);
    bench.completing(&note, |_, _| Ok(())).unwrap();
    let backlogs = Backlogs::new(bench.clone());
    let keystroke = backlogs.hold_back();
    let mut reading = std::pin::pin!(backlogs.read_on(&note, 0, Backlog::BeforeCursor));
    assert!(timeout(20 * GAP, &mut reading).await.is_err());
    bench.table().close(&note.id);
    drop(keystroke);
    reading.await.unwrap();
    assert_eq!(left.load(Relaxed), 5);
}
