//! What the requests on one open note share.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};

use notewright_store::Subject;
use tokio::sync::{Mutex, Notify};

use crate::serving::caller::Caller;
use crate::serving::charts::{Source, Version};
use crate::serving::threads::Locked;

#[derive(Default)]
pub struct Kept {
    pub id: String,
    pub owner: Owner,
    /// The name that the chart would give the owner's signed note.
    pub author: String,
    pub note_type: String,
    /// None for a chart that came with the request.
    pub followed: Option<Followed>,
    /// Rises when the note's states become worthless: its chart or the assistant has changed, or it is closed.
    /// Only the table moves it.
    pub generation: AtomicU64,
    pub typing: Typing,
    pub reviews: Reviews,
}

/// A user and not a session, so that one who signs in again goes on where they were.
#[derive(Default, PartialEq)]
pub struct Owner {
    pub user: String,
    launched: Option<Subject>,
}

pub struct Followed {
    pub source: Source,
    /// Of the chart that the note has. It is held while the chart is replaced, and no keystroke takes it.
    pub version: Locked<Version>,
}

/// Who wants one note's completion state.
#[derive(Default)]
pub struct Typing {
    /// How many have come.
    pub keystrokes: AtomicU64,
    /// Tells the request that is waiting for its turn that a newer one has come.
    pub keystroke: Notify,
    pub turn: Arc<Mutex<()>>,
}

/// Who wants one note's reviewer.
#[derive(Default)]
pub struct Reviews {
    pub turn: Arc<Mutex<()>>,
    /// The requests so far, by purpose.
    pub requests: [AtomicU64; 2],
    /// A draft holds a clone while it waits for its turn and runs.
    pub drafts: Arc<()>,
    pub has_any: AtomicBool,
}

impl Kept {
    pub fn is_at(&self, generation: u64) -> bool {
        self.generation.load(SeqCst) == generation
    }
}

impl Owner {
    pub fn of(caller: &Caller) -> Self {
        Self { user: caller.user.id.clone(), launched: caller.launched().cloned() }
    }
}
