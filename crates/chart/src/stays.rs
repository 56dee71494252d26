//! A patient's stays, and the time at which the chart of each opens.

use jiff::SignedDuration;
use jiff::civil::{DateTime, Time};

use crate::{Fact, Kind, Patient, Record, last_second_of};

/// Orders are often closed some hours before the patient leaves. A chart opens at most this much earlier for them.
const CLOSING: SignedDuration = SignedDuration::from_hours(48);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stay {
    pub admitted: DateTime,
    pub discharged: Option<DateTime>,
    /// The last moment of the stay at which the patient lived and the stay's orders still ran.
    pub opens_at: DateTime,
}

impl Record {
    /// Those that had begun by `present`, oldest first. It needs only the record's stays and orders.
    pub fn stays(&self, present: DateTime) -> Vec<Stay> {
        let limit = self.patient.alive_until(present);
        let stays = self.entries.iter().filter(|entry| entry.fact == Fact::Stay && entry.known <= limit);
        let mut spans: Vec<_> = stays.filter_map(|stay| Some((stay.time?, stay.until))).collect();
        spans.retain(|(start, end)| *start <= limit && end.is_none_or(|end| *start <= end));
        spans.sort();
        spans.dedup();
        let stay = |(index, &(admitted, discharged)): (usize, &(DateTime, Option<DateTime>))| {
            let before_next =
                spans.get(index + 1).map(|next| next.0.saturating_sub(SignedDuration::from_secs(1)));
            let opens_at = match discharged.or(before_next).filter(|end| *end <= limit) {
                None if limit == present => present,
                end => self.last_order_in(admitted, end.unwrap_or(limit).max(admitted)),
            };
            Stay { admitted, discharged: discharged.filter(|end| *end <= present), opens_at }
        };
        spans.iter().enumerate().map(stay).collect()
    }

    /// `end`, unless the orders of the stay ran out shortly before it.
    fn last_order_in(&self, start: DateTime, end: DateTime) -> DateTime {
        let orders = self.entries.iter().filter(|entry| entry.fact.kind() == Kind::Medication);
        let last_moments = orders.filter_map(|order| {
            let last = order.until.unwrap_or(end).min(end);
            (order.known.max(order.time.unwrap_or(order.known)) <= last).then_some(last)
        });
        last_moments.max().filter(|last| *last >= start.max(end.saturating_sub(CLOSING))).unwrap_or(end)
    }
}

impl Patient {
    /// `time`, or the patient's death if that came first. A death with only a date may be at any hour of it.
    pub fn alive_until(&self, time: DateTime) -> DateTime {
        let latest =
            |death: DateTime| if death.time() == Time::midnight() { last_second_of(death) } else { death };
        self.death.map_or(time, |death| latest(death).min(time))
    }
}
