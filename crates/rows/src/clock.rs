//! Moves times that name a zone to the hospital's wall clock.

use std::cell::OnceCell;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::{Offset, TimeZone};
use notewright_chart::wall_clock;

use crate::time::{Moment, Spelled, Zone};

/// Tried before the others that keep the same offsets, to give the zone a familiar name.
const COMMON_ZONES: [&str; 7] = [
    "America/New_York",
    "America/Chicago",
    "America/Denver",
    "America/Los_Angeles",
    "Europe/London",
    "Europe/Berlin",
    "Australia/Sydney",
];

pub struct Clock {
    zone: OnceCell<TimeZone>,
    /// When the import began.
    pub now: DateTime,
}

impl Clock {
    pub fn new(zone: Option<TimeZone>) -> Clock {
        let now = wall_clock(Timestamp::now(), &zone.clone().unwrap_or_else(TimeZone::system));
        Clock { zone: zone.map_or_else(OnceCell::new, OnceCell::from), now }
    }

    /// None while no time has needed one.
    pub fn zone(&self) -> Option<&TimeZone> {
        self.zone.get()
    }

    pub fn local(&self, time: Spelled) -> Moment {
        match instant(time) {
            Some(instant) => Moment::exact(wall_clock(instant, self.settle(&[time]))),
            None => time.moment,
        }
    }

    /// Unless the zone is known, takes one in which these times read as written: this computer's if
    /// it fits. A server often runs on UTC while its hospital does not.
    pub fn settle(&self, times: &[Spelled]) -> &TimeZone {
        self.zone.get_or_init(|| {
            let samples: Vec<(Timestamp, Offset)> = (times.iter())
                .filter_map(|time| match time.zone? {
                    Zone::Local(offset) => Some((instant(*time)?, offset)),
                    Zone::Universal => None,
                })
                .collect();
            let fixed = samples.first().map(|(_, offset)| TimeZone::fixed(*offset));
            let common = COMMON_ZONES.into_iter().filter_map(|name| TimeZone::get(name).ok());
            let others = jiff::tz::db().available().filter_map(|name| TimeZone::get(name.as_str()).ok());
            let mut candidates = [TimeZone::system()].into_iter().chain(fixed).chain(common).chain(others);
            let fits =
                |zone: &TimeZone| samples.iter().all(|(instant, offset)| zone.to_offset(*instant) == *offset);
            candidates.find(fits).unwrap_or_else(TimeZone::system)
        })
    }
}

pub fn instant(time: Spelled) -> Option<Timestamp> {
    let offset = match time.zone? {
        Zone::Universal => Offset::UTC,
        Zone::Local(offset) => offset,
    };
    offset.to_timestamp(time.moment.start).ok()
}
