//! Takes each signed note to its chart: the workspace's, or the EHR's. No note waits for another user's.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use jiff::Timestamp;
use notewright_store::DeliveryState::{self, Delivered, Refused};
use notewright_store::{Delivery, SignedNote};
use tokio::sync::Notify;

use super::audit::Audit;
use super::error::Result;
use super::grants::{Grantee, Grants};
use super::neighbours::Neighbours;
use super::storage::Storage;
use super::threads::Locked;
use super::write_back::WriteBack;

/// Each takes a thread.
const MOST_SENDERS_PER_EHR: usize = 32;

pub struct Courier {
    pub storage: Arc<Storage>,
    pub audit: Arc<Audit>,
    pub neighbours: Arc<Neighbours>,
    pub grants: Arc<Grants>,
    /// Tells the sender of signed notes that there is a new one.
    pub has_mail: Notify,
    /// Those whose notes are being sent. One author's notes on one patient go in the order of signing.
    pub senders: Locked<HashSet<Grantee>>,
}

struct Sender(Arc<Courier>, Grantee);

impl Courier {
    /// Call it when a note has joined the queue.
    pub fn set_out(&self) {
        self.has_mail.notify_one();
        // A failure leaves the note in the queue, and the signature stands.
        self.file_due_notes().ok();
    }

    pub fn count(&self, state: DeliveryState) -> Result<usize> {
        Ok(self.storage.notebook().count_deliveries(state)?.iter().map(|it| it.2 as usize).sum())
    }

    pub fn file_due_notes(&self) -> Result<()> {
        let mut workspace = self.storage.filing();
        for note in self.due_notes()?.iter().filter(|note| note.content.subject.ehr.is_none()) {
            match workspace.file(note) {
                Ok(true) => self.end(note, Delivered, ""),
                Ok(false) => self.end(note, Refused, "The workspace no longer has this patient."),
                Err(notewright_store::Error::Busy) => break,
                Err(error) => Err(error.into()),
            }?;
        }
        Ok(())
    }

    /// Returns at once. The sending goes on in the present Tokio runtime's blocking pool.
    pub fn send_due_notes(self: &Arc<Self>) -> Result<()> {
        let mut queues = HashMap::<Grantee, Vec<SignedNote>>::new();
        for note in self.due_notes()?.into_iter().filter(|note| note.content.subject.ehr.is_some()) {
            queues
                .entry((note.content.author.id.clone(), note.content.subject.clone()))
                .or_default()
                .push(note);
        }
        for (grantee, notes) in queues {
            let mut senders = self.senders.lock();
            let to_same_ehr = senders.iter().filter(|(_, subject)| subject.ehr == grantee.1.ehr).count();
            if to_same_ehr >= MOST_SENDERS_PER_EHR || !senders.insert(grantee.clone()) {
                continue;
            }
            drop(senders);
            let sender = Sender(self.clone(), grantee);
            tokio::task::spawn_blocking(move || {
                if let Err(error) = notes.iter().try_for_each(|note| sender.send(note)) {
                    tracing::warn!(%error, "could not send a signed note");
                }
            });
        }
        Ok(())
    }

    fn due_notes(&self) -> Result<Vec<SignedNote>> {
        Ok(self.storage.notebook().due_deliveries(Timestamp::now())?)
    }

    fn end(&self, note: &SignedNote, state: DeliveryState, detail: &str) -> Result<()> {
        let ended = Delivery { state, detail: detail.to_owned(), ..note.delivery.clone() };
        Ok(self.storage.notebook().update_delivery(&note.id, &note.delivery, &ended).map(drop)?)
    }
}

impl Sender {
    fn send(&self, note: &SignedNote) -> Result<()> {
        let Courier { storage, audit, neighbours, grants, .. } = &*self.0;
        match neighbours.ehr_of(&note.content.subject) {
            Some(ehr) => WriteBack { storage, audit, grants, ehr }.run(&note.id),
            None => self.0.end(note, Refused, "This note's EHR is no longer configured."),
        }
    }
}

impl Drop for Sender {
    fn drop(&mut self) {
        self.0.senders.lock().remove(&self.1);
    }
}
