//! The patient's age as clinicians say it.

use std::fmt;

use jiff::SignedDuration;
use jiff::civil::DateTime;

use crate::Chart;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Age {
    /// Under two months.
    Days(u32),
    /// Under two years.
    Months(u32),
    /// Under two only where the day of birth is unknown.
    Years(u32),
}

impl Chart {
    /// In the unit that suits it. It displays as "3 days", "4 months" or "46 years".
    pub fn spoken_age(&self) -> Option<Age> {
        let Some(days) = self.age_in_days else { return self.age.map(Age::Years) };
        let by_average_month = days.saturating_mul(12) / 365;
        let months = self.at.map_or(by_average_month, |at| calendar_months(days, at));
        Some(match months {
            0..2 => Age::Days(days),
            _ => Age::Months(months.min(23)),
        })
    }
}

impl Age {
    /// As in "4-month-old". None for a child who is known only to be under one.
    pub fn adjective(self) -> Option<String> {
        let (count, unit) = self.parts();
        (self != Age::Years(0)).then(|| format!("{count}-{unit}-old"))
    }

    fn parts(self) -> (u32, &'static str) {
        match self {
            Age::Days(count) => (count, "day"),
            Age::Months(count) => (count, "month"),
            Age::Years(count) => (count, "year"),
        }
    }
}

impl fmt::Display for Age {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.parts() {
            _ if *self == Age::Years(0) => out.write_str("under 1 year"),
            (1, unit) => write!(out, "1 {unit}"),
            (count, unit) => write!(out, "{count} {unit}s"),
        }
    }
}

/// A child turns a month older on the day of the month on which it was born.
fn calendar_months(days: u32, at: DateTime) -> u32 {
    let birth = at.saturating_sub(SignedDuration::from_hours(24 * i64::from(days)));
    let month_number = |time: DateTime| 12 * i32::from(time.year()) + i32::from(time.month());
    (month_number(at) - month_number(birth) - i32::from(at.day() < birth.day())).unsigned_abs()
}
