//! Shares the processor between keystrokes and long work, such as a check.
//!
//! Background work has threads of its own, which stand still between layers while a keystroke is served. Once
//! typing leaves it less than a third of the time, the two take short turns instead.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Bridges the gaps between one keystroke's passes.
const QUIET_FOR: Duration = Duration::from_millis(2);
/// How far typing may run ahead of its share. It is more than a keystroke takes, so a lone one is never held.
const LONGEST_LEAD: Duration = Duration::from_millis(150);
/// Keystrokes stand still for so long at a time.
const BACKGROUND_TURN: Duration = Duration::from_millis(12);
/// And then go on for so long.
const TYPING_TURN: Duration = Duration::from_millis(20);
const LOOK_AGAIN: Duration = Duration::from_millis(1);

static SHARES: LazyLock<Mutex<Shares>> = LazyLock::new(|| Mutex::new(Shares::new(Instant::now())));
static BACKGROUND: LazyLock<Option<ThreadPool>> = LazyLock::new(|| ThreadPoolBuilder::new().build().ok());

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Priority {
    Keystroke,
    Background,
}

/// Who has had the processor lately. It is told the time, so that tests need no clock.
struct Shares {
    keystroke_passes: usize,
    /// When typing counts as over, if no pass is under way.
    quiet_from: Instant,
    /// The time that typing has had beyond its share.
    lead: Duration,
    /// `lead` is as of then.
    counted_to: Instant,
    background_turn_ends: Instant,
}

struct KeystrokePass;

impl Priority {
    /// Runs `work` inside this priority's threads. Entering them once spares each of a pass's hundreds of
    /// parallel loops a wake-up.
    pub(crate) fn run<T: Send>(self, work: impl FnOnce() -> T + Send) -> T {
        if self == Self::Background
            && let Some(pool) = &*BACKGROUND
        {
            return pool.install(work);
        }
        shares().begin_pass(Instant::now());
        let _pass = KeystrokePass;
        rayon::scope(|_| work())
    }

    /// Work calls this between its steps. It returns when it is this priority's turn.
    pub fn give_way(self) {
        loop {
            let Some(wait) = shares().wait(self, Instant::now()) else { return };
            std::thread::sleep(wait);
        }
    }
}

impl Drop for KeystrokePass {
    fn drop(&mut self) {
        shares().end_pass(Instant::now());
    }
}

impl Shares {
    fn new(now: Instant) -> Self {
        Self {
            keystroke_passes: 0,
            quiet_from: now,
            lead: Duration::ZERO,
            counted_to: now,
            background_turn_ends: now,
        }
    }

    fn begin_pass(&mut self, now: Instant) {
        self.count_to(now);
        self.keystroke_passes += 1;
    }

    fn end_pass(&mut self, now: Instant) {
        self.count_to(now);
        self.keystroke_passes -= 1;
        self.quiet_from = now + QUIET_FOR;
    }

    /// How long to stand still before asking again. Only background work that asks begins a turn, so without
    /// any, keystrokes never wait.
    fn wait(&mut self, priority: Priority, now: Instant) -> Option<Duration> {
        let is_background_turn = now < self.background_turn_ends;
        if priority == Priority::Keystroke {
            return is_background_turn.then(|| self.background_turn_ends - now);
        }
        if is_background_turn || (self.keystroke_passes == 0 && self.quiet_from <= now) {
            return None;
        }
        self.count_to(now);
        if self.lead < LONGEST_LEAD {
            return Some(LOOK_AGAIN);
        }
        self.lead -= TYPING_TURN;
        self.background_turn_ends = now + BACKGROUND_TURN;
        None
    }

    /// Typing adds to the lead, and a pause pays it off as a background turn does.
    fn count_to(&mut self, now: Instant) {
        let from = self.counted_to.max(self.background_turn_ends).min(now);
        let typed_to = if self.keystroke_passes > 0 { now } else { self.quiet_from.clamp(from, now) };
        let paid = (now - typed_to).mul_f64(TYPING_TURN.div_duration_f64(BACKGROUND_TURN));
        self.lead = (self.lead + (typed_to - from)).min(LONGEST_LEAD).saturating_sub(paid);
        self.counted_to = now;
    }
}

fn shares() -> MutexGuard<'static, Shares> {
    SHARES.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    const MILLISECONDS: u32 = 20_000;

    /// Types keys that take `work` ms each and are `pause` ms apart. Returns for how many ms background work
    /// ran, and for how many a keystroke was held.
    fn simulate(work: u32, pause: u32, has_background: bool) -> (u32, u32) {
        let start = Instant::now();
        let (mut shares, mut step, mut ran, mut held) = (Shares::new(start), 0, 0, 0);
        for now in (0..MILLISECONDS).map(|it| start + Duration::from_millis(it.into())) {
            if step == 0 && shares.keystroke_passes == 0 {
                shares.begin_pass(now);
            }
            ran += u32::from(has_background && shares.wait(Priority::Background, now).is_none());
            if step < work && shares.wait(Priority::Keystroke, now).is_some() {
                held += 1;
                continue;
            }
            if step + 1 == work {
                shares.end_pass(now + Duration::from_millis(1));
            }
            step = (step + 1) % (work + pause);
        }
        (ran, held)
    }

    #[test]
    fn background_work_gets_a_third_of_the_time_however_short_the_pauses() {
        for (work, pause) in [(30, 0), (30, 1), (30, 5), (5, 3), (900, 10)] {
            let (ran, _) = simulate(work, pause, true);
            assert!((MILLISECONDS / 3..MILLISECONDS / 2).contains(&ran), "{work} and {pause} ms: {ran}");
        }
    }

    #[test]
    fn keystrokes_are_not_held_at_an_ordinary_rate_or_without_background_work() {
        for (work, pause) in [(30, 220), (60, 65), (140, 110)] {
            assert_eq!(simulate(work, pause, true).1, 0, "{work} and {pause} ms");
        }
        assert_eq!(simulate(30, 0, false).1, 0);
    }
}
