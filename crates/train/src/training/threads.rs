//! Which thread does a device's work.
//!
//! On a GPU, Burn gives each thread a stream, and each stream a pool of memory that it never gives back.
//! So a replica's work stays on one thread for the whole run.

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// The first replica's thread is the caller's, which also validates and saves. These are the others'.
pub struct Threads(Vec<ThreadPool>);

/// Where the parts of one replica's work run.
#[derive(Clone, Copy)]
pub enum Placement {
    /// A GPU's.
    OwnThread,
    /// On the CPU, entering the kernels' threads once spares each of them a wake-up.
    BesideKernels,
    InParallel,
}

impl Threads {
    pub fn new(replicas: usize) -> Self {
        let start = |number| {
            let builder = ThreadPoolBuilder::new().thread_name(move |_| format!("replica {number}"));
            builder.num_threads(1).build().expect("the system can start a thread")
        };
        Self((1..replicas).map(start).collect())
    }

    /// Takes one item for each replica. All run at once, since a collective waits for every device.
    pub fn on_each<Item: Send, T: Send>(
        &self,
        items: impl IntoIterator<Item = Item>,
        work: impl Fn(Item) -> T + Sync,
    ) -> Vec<T> {
        hand_out(&self.0, items.into_iter().collect(), &work)
    }
}

fn hand_out<Item: Send, T: Send>(
    threads: &[ThreadPool],
    mut items: Vec<Item>,
    work: &(impl Fn(Item) -> T + Sync),
) -> Vec<T> {
    let Some((thread, others)) = threads.split_last() else { return items.into_iter().map(work).collect() };
    let (item, mut last) = (items.pop(), None);
    let mut results = thread.in_place_scope(|scope| {
        scope.spawn(|_| last = item.map(work));
        hand_out(others, items, work)
    });
    results.extend(last);
    results
}

impl Placement {
    pub fn new(on_cpu: bool, in_parallel: bool) -> Self {
        match (on_cpu, in_parallel) {
            (false, _) => Self::OwnThread,
            (true, false) => Self::BesideKernels,
            (true, true) => Self::InParallel,
        }
    }

    /// Hands `keep` the results in the order of their parts.
    pub fn run<Part: Sync, T: Send>(
        self,
        parts: &[Part],
        work: impl Fn(&Part) -> Option<T> + Sync,
        keep: impl FnMut(T),
    ) {
        match self {
            Self::OwnThread => parts.iter().filter_map(work).for_each(keep),
            Self::BesideKernels => {
                parts.iter().filter_map(|part| rayon::scope(|_| work(part))).for_each(keep)
            }
            Self::InParallel => {
                parts.par_iter().filter_map(&work).collect::<Vec<_>>().into_iter().for_each(keep)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::sync::Barrier;
    use std::thread::current;

    use super::*;

    #[test]
    fn each_replica_keeps_a_thread_of_its_own_and_all_run_at_once() {
        for replicas in 1..=3 {
            let (threads, collective) = (Threads::new(replicas), Barrier::new(replicas));
            let step = || {
                threads.on_each(0..replicas, |replica| {
                    collective.wait();
                    (replica, current().id())
                })
            };
            let first = step();
            assert_eq!(first[0].1, current().id());
            assert!(first.iter().map(|it| it.0).eq(0..replicas));
            assert_eq!(first.iter().map(|it| it.1).collect::<HashSet<_>>().len(), replicas);
            assert!((0..20).all(|_| step() == first));
        }
    }

    #[test]
    fn a_gpus_parts_stay_on_its_thread_whatever_the_recipe() {
        for in_parallel in [false, true] {
            let mut seen = Vec::new();
            Placement::new(false, in_parallel).run(&[(); 9], |_| Some(current().id()), |id| seen.push(id));
            assert_eq!(seen, [current().id(); 9]);
        }
    }
}
