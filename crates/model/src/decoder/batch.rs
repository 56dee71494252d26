//! Serves keystrokes on different notes in common passes. A pass is bound by reading the weights, so the
//! second note's rows cost far less than the first's.
//!
//! Nothing waits for company: a pass takes whoever came during the one before.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Decoder;
use super::cache::{Task, pass};
use crate::Priority;

/// None while no pass is under way.
#[derive(Default)]
pub struct Queue(Mutex<Option<Vec<Waiter>>>);

type Waiter = (Task, Sender<Task>);

impl Decoder {
    /// Blocks, so it must not be called from one of the threads that do the work.
    pub(super) fn serve_in_batch(self: &Arc<Self>, task: Task) -> Task {
        let (sender, served) = mpsc::channel();
        let mut queue = self.queue.lock();
        if queue.is_none() {
            let decoder = self.clone();
            rayon::spawn(move || Priority::Keystroke.run(|| decoder.serve_queue()));
        }
        queue.get_or_insert_default().push((task, sender));
        drop(queue);
        served.recv().expect("a pass of the network has panicked")
    }

    fn serve_queue(&self) {
        let mut batch = Vec::new();
        loop {
            let mut queue = self.queue.lock();
            batch.append(queue.get_or_insert_default());
            if batch.is_empty() {
                *queue = None;
                return;
            }
            drop(queue);
            // A chart that is being read gets the rows that keystrokes leave.
            batch.sort_by_key(|(task, _)| task.unread());
            let mut tasks: Vec<_> = batch.iter_mut().map(|(task, _)| task).collect();
            // A panic would otherwise end the process, and not only these requests.
            if catch_unwind(AssertUnwindSafe(|| pass(&self.network, &mut tasks, Priority::Keystroke)))
                .is_err()
            {
                batch.clear();
            }
            for (task, caller) in batch.extract_if(.., |(task, _)| task.probabilities.is_some()) {
                caller.send(task).ok();
            }
        }
    }
}

impl Queue {
    fn lock(&self) -> MutexGuard<'_, Option<Vec<Waiter>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
