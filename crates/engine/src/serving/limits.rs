//! Bounds on what callers can make a site hold and do.

use std::num::NonZeroUsize;
use std::time::Duration;

/// The length of the note being written, in code points.
pub const NOTE_CHARACTERS: usize = 200_000;
/// The length of a note type or a search, in code points.
pub const LABEL_CHARACTERS: usize = 200;
/// The length of a dot phrase's template, in code points.
pub const PHRASE_CHARACTERS: usize = 20_000;
/// The memory that the open notes' charts take together. Past it, the least recently used is closed.
pub const KEPT_CHART_BYTES: usize = 256 << 20;
/// Keystrokes at once. The model serves them in common passes.
pub const KEYSTROKES: usize = 24;
/// Charts that are read ahead at once.
pub const CHART_READINGS: usize = 2;
/// Checks and surprise readings at once.
pub const CHECKS: usize = 2;
/// After so long, a check lets one that waits have a turn.
pub const CHECK_SLICE: Duration = Duration::from_millis(100);
/// Checks that have begun and not ended. Each holds its model state while it waits for its next turn.
pub const BEGUN_CHECKS: usize = 12;
/// Of those, one user's.
pub const BEGUN_CHECKS_PER_USER: usize = 4;
/// Checks by the rules alone at once. They have their own queue and state, so that none waits for the model.
pub const RULE_CHECKS: usize = 4;
/// Drafts at once. They have their own queue, so that none waits for a long check.
pub const DRAFTS: usize = 1;
/// A note that is unused for this long loses its model state, and no longer counts against `open_notes`.
pub const IDLE_NOTE: Duration = Duration::from_mins(10);
/// A note that is unused for this long is closed.
pub const ABANDONED_NOTE: Duration = Duration::from_hours(2);

/// The bounds that a configuration can change.
#[derive(Clone, Copy)]
pub struct Capacity {
    /// For the model's states between requests.
    pub cache_megabytes: usize,
    /// For each user.
    pub open_notes: NonZeroUsize,
    /// Requests that may wait for the model, for each kind of work.
    pub queue: usize,
}
