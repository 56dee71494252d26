//! A bounded wait for the model.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::serving::error::{Error, Result};

pub struct Queue {
    places: Arc<Semaphore>,
    turns: Arc<Semaphore>,
}

/// A place in a queue, held from joining it until the work is done.
pub struct Ticket {
    _place: OwnedSemaphorePermit,
    turns: Arc<Semaphore>,
    _turn: Option<OwnedSemaphorePermit>,
}

impl Queue {
    pub fn new(at_once: usize, waiting: usize) -> Self {
        let places = at_once.saturating_add(waiting).min(Semaphore::MAX_PERMITS);
        Self { places: Arc::new(Semaphore::new(places)), turns: Arc::new(Semaphore::new(at_once)) }
    }

    /// Refuses at once if the queue is full.
    pub fn join(&self) -> Result<Ticket> {
        let place = self.places.clone().try_acquire_owned().map_err(|_| Error::Busy)?;
        Ok(Ticket { _place: place, turns: self.turns.clone(), _turn: None })
    }
}

impl Ticket {
    pub async fn called(self) -> Self {
        Self { _turn: self.turns.clone().acquire_owned().await.ok(), ..self }
    }
}
