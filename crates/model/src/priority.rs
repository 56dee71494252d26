//! Keeps long work, such as a check, from delaying a keystroke.
//!
//! Background work has threads of its own, which stand still between layers while a keystroke is served.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Bridges the gaps between one keystroke's passes.
const QUIET_FOR: Duration = Duration::from_millis(2);
/// Lets background work creep on even while someone is always typing.
const LONGEST_PAUSE: Duration = Duration::from_millis(100);

static KEYSTROKE_PASSES: AtomicUsize = AtomicUsize::new(0);
static LAST_KEYSTROKE_PASS: Mutex<Option<Instant>> = Mutex::new(None);
static BACKGROUND: LazyLock<Option<ThreadPool>> = LazyLock::new(|| ThreadPoolBuilder::new().build().ok());

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Priority {
    Keystroke,
    Background,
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
        KEYSTROKE_PASSES.fetch_add(1, Ordering::Relaxed);
        let _pass = KeystrokePass;
        rayon::scope(|_| work())
    }

    /// Background work calls this between its steps.
    pub fn give_way(self) {
        let start = Instant::now();
        while self == Self::Background && is_someone_typing() && start.elapsed() < LONGEST_PAUSE {
            std::thread::sleep(QUIET_FOR);
        }
    }
}

impl Drop for KeystrokePass {
    fn drop(&mut self) {
        *LAST_KEYSTROKE_PASS.lock().unwrap_or_else(PoisonError::into_inner) = Some(Instant::now());
        KEYSTROKE_PASSES.fetch_sub(1, Ordering::Relaxed);
    }
}

fn is_someone_typing() -> bool {
    let last = *LAST_KEYSTROKE_PASS.lock().unwrap_or_else(PoisonError::into_inner);
    KEYSTROKE_PASSES.load(Ordering::Relaxed) > 0 || last.is_some_and(|last| last.elapsed() < QUIET_FOR)
}
