//! What a row's status says.

use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::fields::Fields;
use crate::error::Result;
use crate::facts;
use crate::sink::{CANCELLED, IN_ERROR};
use crate::table::{Cells, Column, normalize};
use crate::time::Moment;

pub const NOT_UNDERSTOOD: &str = "a status that is not understood";
pub const NOT_BEGUN: &str = "only planned or pending";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Unstated,
    Active,
    Held,
    /// Ran its course, or was done.
    Completed,
    /// Was stopped, or no longer holds.
    Over,
    /// One dose.
    Given,
    NotBegun,
    /// Never was so, for this reason.
    Withdrawn(&'static str),
    NotUnderstood,
}

#[rustfmt::skip]
const WORDS: [(Status, &str); 11] = [
    (Status::Withdrawn(IN_ERROR), "enteredinerror error inerror erroneous retracted deleted void voided"),
    (Status::Withdrawn(CANCELLED), "cancelled canceled notdone nottaken"),
    (Status::Withdrawn("refuted"), "refuted ruledout"),
    (Status::Withdrawn("a dose that was not given"), "notgiven refused patientrefused missed"),
    (Status::Active, "active current ordered sent verified dispensed filled taking ongoing inprogress started running \
        infusing continued resumed renewed released signed prescribed open"),
    (Status::Active, "confirmed chronic acute recurrence relapse controlled uncontrolled stable unconfirmed"),
    (Status::Held, "hold onhold held marhold suspended paused"),
    (Status::Completed, "completed complete done finished performed final expired"),
    (Status::Over, "stopped stop discontinued discontinue discon dc dcd dced inactive resolved ended nottaking \
        nolongertaking patientnottaking deactivated historical past removed replaced superseded remission closed discharged"),
    (Status::Given, "given administered newbag"),
    (Status::NotBegun, "pending pended planned draft proposed intended future scheduled booked noshow signedandheld \
        signedheld pendingverify pendingverification unverified unsigned"),
];

pub struct StatusColumns {
    status: Column,
    active: Column,
    retracted: Column,
    deleted_at: Column,
}

impl StatusColumns {
    pub fn new(fields: &Fields) -> StatusColumns {
        let [status, active, retracted, deleted_at] =
            ["status", "active", "retracted", "deleted_at"].map(|field| fields.column(field));
        StatusColumns { status, active, retracted, deleted_at }
    }

    pub fn read(&self, row: &Cells) -> Result<Status> {
        if row.is_true(self.retracted)? || !row.text(self.deleted_at)?.is_empty() {
            return Ok(Status::Withdrawn(IN_ERROR));
        }
        let flag = match row.text(self.active)? {
            "" => Status::Unstated,
            word => match row.is_true(self.active) {
                Ok(true) => Status::Active,
                Ok(false) => Status::Over,
                Err(_) => meaning(word),
            },
        };
        Ok(match meaning(row.text(self.status)?) {
            Status::Unstated | Status::Active if flag != Status::Unstated => flag,
            status => status,
        })
    }
}

/// An end that is still to come was only planned.
pub fn past_end(start: Option<Moment>, end: Option<Moment>, now: DateTime) -> Option<Moment> {
    // De-identified exports move whole records into the future.
    end.filter(|end| end.start <= now || start.is_some_and(|start| start.start > now))
}

pub fn end_of_what_is_over(start: Option<Moment>, end: Option<Moment>, now: DateTime) -> Moment {
    let assumed = || past_end(start, Some(facts::assumed_end(start)), now);
    // It was over when it was exported, however lately it began.
    let at_import = Moment::exact(now.saturating_sub(SignedDuration::from_secs(1)));
    past_end(start, end, now).or_else(assumed).unwrap_or(at_import)
}

fn meaning(text: &str) -> Status {
    if text.is_empty() {
        return Status::Unstated;
    }
    let word = normalize(text);
    let found = WORDS.iter().find(|(_, words)| words.split(' ').any(|known| known == word));
    found.map_or(Status::NotUnderstood, |(status, _)| *status)
}
