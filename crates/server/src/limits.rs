//! Every bound on what a caller can make the server hold.

use std::num::{NonZeroU32, NonZeroUsize};
use std::time::Duration;

use serde::Deserialize;

/// The size of a request's body.
pub const REQUEST_BYTES: usize = 16 << 20;
/// For a connection's first request to begin, and for any request's body.
pub const SENDING_TIME: Duration = Duration::from_secs(30);
/// Between two requests on one connection.
pub const IDLE_CONNECTION: Duration = Duration::from_mins(10);
/// Requests under way, of all callers.
pub const REQUESTS: usize = 256;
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
/// Drafts at once. They have their own queue, so that none waits for a long check.
pub const DRAFTS: usize = 1;
/// A note that is unused for this long loses its model state, and no longer counts against `open_notes`.
pub const IDLE_NOTE: Duration = Duration::from_mins(10);
/// A note that is unused for this long is closed.
pub const ABANDONED_NOTE: Duration = Duration::from_hours(2);

/// The bounds that a configuration can change.
#[derive(Clone, Copy, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// For the model's states between requests.
    pub cache_megabytes: usize,
    /// For each user.
    pub open_notes: NonZeroUsize,
    /// Requests that may wait for the model, for each kind of work.
    pub queue: usize,
    /// For each person, with bursts of twice as many.
    pub requests_per_second: NonZeroU32,
    /// The same for each token.
    pub token_requests_per_second: NonZeroU32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            cache_megabytes: 1024,
            open_notes: const { NonZeroUsize::new(256).unwrap() },
            queue: 64,
            requests_per_second: const { NonZeroU32::new(150).unwrap() },
            token_requests_per_second: const { NonZeroU32::new(3000).unwrap() },
        }
    }
}
