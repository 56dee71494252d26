//! Checks take turns at the model: user by user, and among one user's, note by note.
//!
//! A check whose slice is over stands still where it is, so that it repeats nothing when it goes on.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Condvar, PoisonError};
use std::time::{Duration, Instant};

use notewright_assist::KeepGoing;

use crate::serving::error::{Error, Result};
use crate::serving::limits::{BEGUN_CHECKS, BEGUN_CHECKS_PER_USER, CHECK_SLICE, CHECKS};
use crate::serving::threads::Locked;

/// How soon a check that waits notices that it is no longer wanted.
const LOOK_AGAIN: Duration = Duration::from_millis(10);

pub struct Rota {
    queue: Locked<Queue>,
    moved: Condvar,
}

/// Held from joining until the check is done.
pub struct Place {
    rota: Arc<Rota>,
    number: u64,
}

#[derive(Default)]
struct Queue {
    room: usize,
    checks: BTreeMap<u64, Check>,
    /// When each user who has a check here last began or ended a turn, by `clock`.
    served: HashMap<String, u64>,
    /// Counts events, to put them in order.
    clock: u64,
}

struct Check {
    user: String,
    has_begun: bool,
    stage: Stage,
}

#[derive(Clone, Copy)]
enum Stage {
    /// Its note is still busy.
    Joined,
    Waiting {
        since: u64,
    },
    Running {
        since: Instant,
    },
}

impl Rota {
    pub fn new(waiting: usize) -> Self {
        let queue = Queue { room: CHECKS.saturating_add(waiting), ..Queue::default() };
        Self { queue: Locked::new(queue), moved: Condvar::new() }
    }

    pub fn join(self: &Arc<Self>, user: &str) -> Result<Place> {
        let number = self.queue.lock().join(user)?;
        Ok(Place { rota: self.clone(), number })
    }
}

impl Place {
    /// Blocks until it is this check's turn. False as soon as `is_wanted` is.
    pub fn take_turns(&self, is_wanted: KeepGoing) -> bool {
        let mut queue = self.rota.queue.lock();
        if queue.ask(self.number, Instant::now()) {
            self.rota.moved.notify_all();
        }
        while is_wanted() {
            if queue.is_running(self.number) {
                return true;
            }
            queue = self.rota.moved.wait_timeout(queue, LOOK_AGAIN).unwrap_or_else(PoisonError::into_inner).0;
        }
        false
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        self.rota.queue.lock().leave(self.number, Instant::now());
        self.rota.moved.notify_all();
    }
}

impl Queue {
    /// A full queue still takes a user's only check, so that nobody can crowd the others out.
    fn join(&mut self, user: &str) -> Result<u64> {
        if self.checks.len() >= self.room && self.served.contains_key(user) {
            return Err(Error::Busy);
        }
        self.clock += 1;
        self.served.entry(user.to_owned()).or_default();
        self.checks
            .insert(self.clock, Check { user: user.to_owned(), has_begun: false, stage: Stage::Joined });
        Ok(self.clock)
    }

    /// Puts a check at the back, unless it is waiting already or has some of its slice left. Says if it did.
    fn ask(&mut self, number: u64, now: Instant) -> bool {
        let Some(check) = self.checks.get_mut(&number) else { return false };
        match check.stage {
            Stage::Waiting { .. } => return false,
            Stage::Running { since } if now - since < CHECK_SLICE => return false,
            Stage::Running { .. } => _ = self.served.insert(check.user.clone(), self.clock + 1),
            Stage::Joined => {}
        }
        self.clock += 1;
        check.stage = Stage::Waiting { since: self.clock };
        self.call(now);
        true
    }

    fn leave(&mut self, number: u64, now: Instant) {
        if let Some(gone) = self.checks.remove(&number)
            && self.checks.values().all(|it| it.user != gone.user)
        {
            self.served.remove(&gone.user);
        }
        self.call(now);
    }

    fn is_running(&self, number: u64) -> bool {
        self.checks.get(&number).is_some_and(Check::is_running)
    }

    fn call(&mut self, now: Instant) {
        while self.checks.values().filter(|it| it.is_running()).count() < CHECKS
            && let Some(check) = self.next().and_then(|number| self.checks.get_mut(&number))
        {
            self.clock += 1;
            (check.has_begun, check.stage) = (true, Stage::Running { since: now });
            self.served.insert(check.user.clone(), self.clock);
        }
    }

    /// Of the user with the fewest checks running and then the longest wait, the check that has waited longest.
    fn next(&self) -> Option<u64> {
        let begun: Vec<_> = self.checks.values().filter(|it| it.has_begun).collect();
        let rank = |(&number, check): (&u64, &Check)| {
            let Stage::Waiting { since } = check.stage else { return None };
            let own = begun.iter().filter(|it| it.user == check.user);
            let may_begin = begun.len() < BEGUN_CHECKS && own.clone().count() < BEGUN_CHECKS_PER_USER;
            let running = own.filter(|it| it.is_running()).count();
            (check.has_begun || may_begin).then_some((running, self.served.get(&check.user), since, number))
        };
        self.checks.iter().filter_map(rank).min().map(|(.., number)| number)
    }
}

impl Check {
    fn is_running(&self) -> bool {
        matches!(self.stage, Stage::Running { .. })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of 120 slices each of these users' endless checks gets.
    fn slices(users: &[&str]) -> Vec<usize> {
        let (mut queue, mut now) = (Queue { room: users.len(), ..Queue::default() }, Instant::now());
        let numbers: Vec<_> = users.iter().map(|user| queue.join(user).unwrap()).collect();
        for &number in &numbers {
            queue.ask(number, now);
        }
        let mut slices = vec![0; users.len()];
        for _ in 0..120 {
            now += CHECK_SLICE;
            let began = |it: usize| match queue.checks[&numbers[it]].stage {
                Stage::Running { since } => Some((since, it)),
                _ => None,
            };
            let (_, oldest) = (0..users.len()).filter_map(began).min().unwrap();
            slices[oldest] += 1;
            queue.ask(numbers[oldest], now);
        }
        slices
    }

    #[test]
    fn long_checks_take_turns() {
        for users in [["ann", "bob", "cy"], ["ann"; 3]] {
            let slices = slices(&users);
            assert!(slices.iter().all(|it| it.abs_diff(40) <= 2), "{slices:?}");
        }
    }

    #[test]
    fn many_notes_get_a_user_no_more_turns_and_few_states() {
        let slices = slices(&[&["ann"; 20][..], &["bob", "cy"]].concat());
        assert!(slices[20..].iter().all(|it| it.abs_diff(40) <= 2), "{slices:?}");
        assert_eq!(slices[..20].iter().filter(|&&it| it > 0).count(), BEGUN_CHECKS_PER_USER);
    }

    #[test]
    fn a_full_line_refuses_only_those_who_are_in_it() {
        let mut queue = Queue { room: 1, ..Queue::default() };
        let first = queue.join("ann").unwrap();
        assert!(queue.join("ann").is_err() && queue.join("bob").is_ok());
        queue.leave(first, Instant::now());
        assert!(queue.join("ann").is_ok());
    }
}
