//! The queue of signed notes that their charts do not hold yet.

use jiff::Timestamp;
use jiff::civil::DateTime;

use super::{NoteContent, Notebook, SavedNote, Subject};
use crate::Result;
use crate::database::instant;
use crate::sql::{Row, params};

pub(crate) const DOUBT_DELIVERIES: &str =
    "UPDATE deliveries SET attempts = 1 WHERE attempts = 0 AND state = 'waiting'";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Delivery {
    /// A UUID, by which a chart is asked whether it has the note.
    pub identifier: String,
    /// What the EHR needs beside the text. The store does not look inside it.
    pub context: String,
    pub state: DeliveryState,
    /// Those that may have reached the chart although no answer said so.
    pub attempts: u32,
    /// When a waiting note is next tried.
    pub due: Timestamp,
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
    /// The waiting notes whose time has come by `now`, in the order of signing.
    pub fn due_deliveries(&self, now: Timestamp) -> Result<Vec<SignedNote>> {
        let due =
            self.select("state = 'waiting' AND due <= ? ORDER BY saved", params![now.as_millisecond()])?;
        Ok(due.into_iter().filter_map(SavedNote::into_signed).collect())
    }

    /// Each author and subject that has a note in this state, with the number of them.
    pub fn count_deliveries(&self, state: DeliveryState) -> Result<Vec<(String, Subject, u32)>> {
        let query = "SELECT author, patient, ehr, count(*) FROM deliveries JOIN drafts ON id = draft
                     WHERE state = ? GROUP BY 1, 2, 3";
        self.connection.all(query, params![state.name()], |row| {
            Ok((row.get(0)?, Subject { patient: row.get(1)?, ehr: row.get(2)? }, row.get(3)?))
        })
    }

    /// Leases a note that is due at `now`, so that no other server takes it before `until`. After a crash, the
    /// lease runs out. None if another has it.
    pub fn claim(&mut self, id: &str, now: Timestamp, until: Timestamp) -> Result<Option<SignedNote>> {
        let update = "UPDATE deliveries SET due = ? WHERE draft = ? AND state = 'waiting' AND due <= ?";
        if self.connection.execute(update, params![until.as_millisecond(), id, now.as_millisecond()])? == 0 {
            return Ok(None);
        }
        let claimed = self.note(id)?.and_then(SavedNote::into_signed);
        Ok(claimed.filter(|note| note.delivery.due.as_millisecond() == until.as_millisecond()))
    }

    /// Writes `new` only if the delivery is still as `seen`, which it is not once another server has claimed it.
    pub fn update_delivery(&mut self, id: &str, seen: &Delivery, new: &Delivery) -> Result<bool> {
        let update = "UPDATE deliveries SET state = ?, attempts = ?, due = ?, detail = ?, context = ?
                      WHERE draft = ? AND state = ? AND attempts = ? AND due = ?";
        let [due, seen_due] = [new.due, seen.due].map(Timestamp::as_millisecond);
        let values = params![
            new.state.name(),
            new.attempts,
            due,
            new.detail,
            new.context,
            id,
            seen.state.name(),
            seen.attempts,
            seen_due
        ];
        Ok(self.connection.execute(update, values)? > 0)
    }

    /// For a copy, whose original may go on to send what waits: the EHR is then asked first.
    pub(crate) fn doubt_deliveries(&mut self) -> Result<()> {
        self.connection.script(DOUBT_DELIVERIES)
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
    /// Whether only its author can say if the chart has it.
    pub fn is_in_doubt(&self) -> bool {
        self.state == DeliveryState::Refused && self.attempts > 0
    }

    /// Back in the queue. The chart is asked first if it may have the note.
    pub fn reopened(&self) -> Delivery {
        Delivery {
            state: DeliveryState::Waiting,
            due: Timestamp::UNIX_EPOCH,
            detail: String::new(),
            ..self.clone()
        }
    }

    pub(super) fn of_row(row: &Row) -> Result<Delivery> {
        let state: String = row.get("state")?;
        let mut ended = [DeliveryState::Delivered, DeliveryState::Refused].into_iter();
        Ok(Delivery {
            identifier: row.get("identifier")?,
            context: row.get("context")?,
            state: ended.find(|it| it.name() == state).unwrap_or(DeliveryState::Waiting),
            attempts: row.get("attempts")?,
            due: instant(row.get("due")?),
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
