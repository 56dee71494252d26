//! Every bound on what a caller can make the server hold.

use std::num::{NonZeroU32, NonZeroUsize};
use std::time::Duration;

pub use notewright_engine::serving::limits::*;
use serde::Deserialize;

/// The size of a request's body.
pub const REQUEST_BYTES: usize = 16 << 20;
/// For a connection's first request to begin, and for any request's body.
pub const SENDING_TIME: Duration = Duration::from_secs(30);
/// Between two requests on one connection.
pub const IDLE_CONNECTION: Duration = Duration::from_mins(10);
/// Requests under way, of all callers.
pub const REQUESTS: usize = 256;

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

impl Limits {
    pub(crate) fn capacity(self) -> Capacity {
        Capacity { cache_megabytes: self.cache_megabytes, open_notes: self.open_notes, queue: self.queue }
    }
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
