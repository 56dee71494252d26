use std::sync::{Mutex, MutexGuard, PoisonError};

use super::error::{Error, Result};

/// A mutex that a panic does not spoil: a transaction that is dropped rolls back.
#[derive(Default)]
pub struct Locked<T>(Mutex<T>);

/// Runs work that waits for a database, a model or another system. It goes on if the caller hangs up.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|_| Error::Panicked)?
}

impl<T> Locked<T> {
    pub fn new(value: T) -> Self {
        Self(Mutex::new(value))
    }

    pub fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
