//! The queue of signed notes that their charts do not hold yet.

use std::fs::{File, TryLockError};

use jiff::Timestamp;
use jiff::civil::DateTime;

use super::{NoteContent, Notebook, SavedNote, Subject};
use crate::{Error, Result, create_private_file};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Delivery {
    /// A UUID, by which a chart is asked whether it has the note.
    pub identifier: String,
    /// What the EHR needs beside the text. The store does not look inside it.
    pub context: String,
    pub state: DeliveryState,
    /// After the first, the chart may have the note although no answer said so.
    pub attempts: u32,
    /// Once delivered, the EHR's name for the note. Before, what went wrong.
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeliveryState {
    Waiting,
    Delivered,
    /// It is not tried again until somebody asks.
    Refused,
}

pub struct SignedNote {
    pub id: String,
    pub content: NoteContent,
    /// The same moment on the hospital's clock, and as an instant.
    pub signed: (DateTime, Timestamp),
    pub delivery: Delivery,
}

impl Notebook {
    /// Whoever sends notes to an EHR holds it, so that two servers never send one note at once.
    /// None if another has it.
    pub fn try_lock_sending(&self) -> Result<Option<File>> {
        let path = self.location.folder.join("sending.lock");
        let file = create_private_file(&path)?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => Ok(None),
            locked => locked.map(|()| Some(file)).map_err(|cause| Error::of_file(&path)(cause.into())),
        }
    }

    /// The waiting notes whose time has come by `now`, in the order of signing.
    pub fn due_deliveries(&self, now: Timestamp) -> Result<Vec<SignedNote>> {
        let due = self.select("state = 'waiting' AND due <= ? ORDER BY saved", [now.as_millisecond()])?;
        Ok(due.into_iter().filter_map(SavedNote::into_signed).collect())
    }

    /// Each author and subject that has a note in this state, with the number of them.
    pub fn count_deliveries(&self, state: DeliveryState) -> Result<Vec<(String, Subject, u32)>> {
        let mut statement = self.connection.prepare_cached(
            "SELECT author, patient, ehr, count(*) FROM deliveries JOIN drafts ON id = draft
             WHERE state = ? GROUP BY 1, 2, 3",
        )?;
        let counts = statement.query_map([state.name()], |row| {
            Ok((row.get(0)?, Subject { patient: row.get(1)?, ehr: row.get(2)? }, row.get(3)?))
        })?;
        Ok(counts.collect::<Result<_, _>>()?)
    }

    /// Call it before sending. If no outcome is recorded, as after a crash, the note is due again at `due`.
    pub fn begin_attempt(&mut self, id: &str, due: Timestamp) -> Result<()> {
        let update = "UPDATE deliveries SET attempts = attempts + 1, due = ? WHERE draft = ?";
        self.connection.execute(update, (due.as_millisecond(), id))?;
        Ok(())
    }

    pub fn record_outcome(
        &mut self,
        id: &str,
        state: DeliveryState,
        detail: &str,
        due: Timestamp,
    ) -> Result<()> {
        let update = "UPDATE deliveries SET state = ?, detail = ?, due = ? WHERE draft = ?";
        self.connection.execute(update, (state.name(), detail, due.as_millisecond(), id))?;
        Ok(())
    }

    /// Puts a refused note back in the queue.
    pub fn deliver_again(&mut self, id: &str) -> Result<()> {
        let update =
            "UPDATE deliveries SET state = 'waiting', detail = '' WHERE draft = ? AND state = 'refused'";
        self.connection.execute(update, [id])?;
        Ok(())
    }

    /// For a copy, whose original may go on to send what waits: the EHR is then asked first.
    pub(crate) fn doubt_deliveries(&mut self) -> Result<()> {
        Ok(self
            .connection
            .execute_batch("UPDATE deliveries SET attempts = 1 WHERE attempts = 0 AND state = 'waiting'")?)
    }
}

impl SavedNote {
    pub fn into_signed(self) -> Option<SignedNote> {
        Some(SignedNote {
            id: self.id,
            content: self.content,
            signed: (self.signed?, self.saved),
            delivery: self.delivery?,
        })
    }
}

impl Delivery {
    pub(super) fn of_row(row: &rusqlite::Row) -> rusqlite::Result<Delivery> {
        let state: String = row.get("state")?;
        let mut ended = [DeliveryState::Delivered, DeliveryState::Refused].into_iter();
        Ok(Delivery {
            identifier: row.get("identifier")?,
            context: row.get("context")?,
            state: ended.find(|it| it.name() == state).unwrap_or(DeliveryState::Waiting),
            attempts: row.get("attempts")?,
            detail: row.get("detail")?,
        })
    }
}

impl DeliveryState {
    /// As stored.
    pub fn name(self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::Delivered => "delivered",
            Self::Refused => "refused",
        }
    }
}
