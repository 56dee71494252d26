//! Dates and times as exports and spreadsheets spell them.

use std::sync::LazyLock;

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::Offset;
use notewright_chart::last_second_of;
use regex::{Captures, Regex};

use crate::DateOrder;

/// A time as exactly as it is known: a second, a day, a month or a year.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    pub start: DateTime,
    /// The last second.
    pub end: DateTime,
}

/// A time as written, before it is moved to the hospital's clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spelled {
    pub moment: Moment,
    pub zone: Option<Zone>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zone {
    /// `Z`, which says nothing of where the hospital is.
    Universal,
    Local(Offset),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Misspelled {
    #[error(
        "is ambiguous: nothing shows whether the day or the month comes first; add --date-order dmy or mdy"
    )]
    DayOrMonth,
    #[error("has a two-digit year, so its century is ambiguous; export dates with four-digit years")]
    Century,
    #[error("looks like a spreadsheet's day number; format the column as dates and save the file again")]
    DayNumber,
    #[error("is not a valid date; expected one such as 2031-03-04 or 2031-03-04 15:30")]
    Invalid,
}

impl Moment {
    pub fn exact(time: DateTime) -> Moment {
        Moment { start: time, end: time }
    }

    pub fn day(date: Date) -> Moment {
        Moment::days(date, date)
    }

    /// For columns in which midnight stands for an unknown time of day.
    pub fn midnight_as_day(self) -> Moment {
        if self.end.time() == Time::midnight() { Moment::day(self.start.date()) } else { self }
    }

    fn days(first: Date, last: Date) -> Moment {
        Moment { start: first.into(), end: last_second_of(last.into()) }
    }
}

pub fn parse(text: &str, order: Option<DateOrder>) -> Result<Spelled, Misspelled> {
    match parse_plain_iso(text.as_bytes()) {
        Some(moment) => Ok(Spelled { moment, zone: None }),
        None => parse_any(text, order),
    }
}

/// A time of day on its own, as in a column beside the date.
pub fn is_time_of_day(text: &str) -> bool {
    CLOCK.is_match(text) && text.contains(':')
}

/// The order of day and month that this date can only have.
pub fn order_shown_by(text: &str) -> Option<DateOrder> {
    match [DateOrder::DayFirst, DateOrder::MonthFirst].map(|order| parse(text, Some(order)).is_ok()) {
        [true, false] => Some(DateOrder::DayFirst),
        [false, true] => Some(DateOrder::MonthFirst),
        _ => None,
    }
}

/// Nearly every time in a large export, so it bypasses the patterns.
fn parse_plain_iso(text: &[u8]) -> Option<Moment> {
    let pair = |at: usize| match text[at..at + 2] {
        [tens @ b'0'..=b'9', ones @ b'0'..=b'9'] => Some(((tens - b'0') * 10 + ones - b'0').cast_signed()),
        _ => None,
    };
    let [_, _, _, _, b'-', _, _, b'-', _, _, rest @ ..] = text else { return None };
    let date = Date::new(i16::from(pair(0)?) * 100 + i16::from(pair(2)?), pair(5)?, pair(8)?).ok()?;
    match rest {
        [] => Some(Moment::day(date)),
        [b' ' | b'T', _, _, b':', _, _, b':', _, _] => {
            Some(Moment::exact(date.to_datetime(Time::new(pair(11)?, pair(14)?, pair(17)?, 0).ok()?)))
        }
        _ => None,
    }
}

fn pattern(source: &str) -> Regex {
    let source = source.replace(r"\d", "[0-9]");
    Regex::new(&format!("(?ix){source}")).expect("the patterns are constants")
}

/// Each spelling of a date, followed by the `rest`. `a` and `b` are day and month in an unknown order.
static DATES: LazyLock<[Regex; 7]> = LazyLock::new(|| {
    [
        r"(?<y>\d{4}) [-/._] (?<m>\d\d?) [-/._] (?<d>\d\d?)",
        r"(?<y>\d{4}) (?<m>\d\d) (?<d>\d\d)",
        r"(?<d>\d\d?) \.\s? (?<m>\d\d?) \.\s? (?<y>\d{4}|\d\d)",
        r"(?<a>\d\d?) [-/] (?<b>\d\d?) [-/] (?<y>\d{4}|\d\d)",
        r"(?<d>\d\d?) (?:st|nd|rd|th|\.)? [-/\s]? (?<m>[a-z]{3,9}) [.,]? [-/\s]? (?<y>\d{4}|\d\d)",
        r"(?<m>[a-z]{3,9}) \.? [-/\s] (?<d>\d\d?) (?:st|nd|rd|th)? ,? [-/\s]+ (?<y>\d{4}|\d\d)",
        r"(?<y>\d{4}) [-/\s] (?<m>[a-z]{3,9}) [-/\s] (?<d>\d\d?)",
    ]
    .map(|date| {
        pattern(&format!(
            r"^ (?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+)? {date} (?:\s+at)? [T\s,:_]* (?<rest>.*) $"
        ))
    })
});

static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^ (?<h>\d\d?) (?: [:.h-]? (?<m>\d\d) (?: [:.-]? (?<s>\d\d) (?:[.,]\d+)? )? )? \s* (?: (?<half>[ap]) \.?m\.? )?
          \s* (?<z>z|utc|gmt)? (?: (?<sign>[+-]) (?<zh>\d\d) :? (?<zm>\d\d)? )? $",
    )
});

static PARTIAL: LazyLock<Regex> = LazyLock::new(|| pattern(r"^ (?<y>\d{4}) (?: - (?<m>\d\d) )? $"));

fn parse_any(text: &str, order: Option<DateOrder>) -> Result<Spelled, Misspelled> {
    if let Some(parts) = PARTIAL.captures(text) {
        let month = number(&parts, "m");
        let first = Date::new(number(&parts, "y").unwrap_or(0), month.unwrap_or(1), 1)
            .map_err(|_| Misspelled::Invalid)?;
        let last = if month.is_some() { first.last_of_month() } else { first.last_of_year() };
        return Ok(Spelled { moment: Moment::days(first, last), zone: None });
    }
    let Some(parts) = DATES.iter().find_map(|pattern| pattern.captures(text)) else {
        let is_day_number = text.replace(',', ".").parse().is_ok_and(|days: f64| (1e4..2e5).contains(&days));
        return Err(if is_day_number { Misspelled::DayNumber } else { Misspelled::Invalid });
    };
    let date = date_of(&parts, order)?;
    match &parts["rest"] {
        "" => Ok(Spelled { moment: Moment::day(date), zone: None }),
        rest => CLOCK.captures(rest).and_then(|clock| time_of(date, &clock)).ok_or(Misspelled::Invalid),
    }
}

fn date_of(parts: &Captures, order: Option<DateOrder>) -> Result<Date, Misspelled> {
    const MONTHS: &str =
        "january february march april may june july august september october november december";
    if parts["y"].len() == 2 {
        return Err(Misspelled::Century);
    }
    let (month, day) = match (number::<i8>(parts, "a").zip(number(parts, "b")), order) {
        (Some((a, b)), Some(DateOrder::DayFirst)) => (b, a),
        (Some((a, b)), Some(DateOrder::MonthFirst)) => (a, b),
        (Some((a, b)), None) if a == b || a.max(b) > 12 => (a.min(b), a.max(b)),
        (Some(_), None) => return Err(Misspelled::DayOrMonth),
        (None, _) => {
            let name = parts["m"].to_lowercase();
            let named =
                || (1..).zip(MONTHS.split(' ')).find(|(_, month)| month.starts_with(&name)).map(|it| it.0);
            (number(parts, "m").or_else(named).unwrap_or(0), number(parts, "d").unwrap_or(0))
        }
    };
    Date::new(number(parts, "y").unwrap_or(0), month, day).map_err(|_| Misspelled::Invalid)
}

fn time_of(date: Date, clock: &Captures) -> Option<Spelled> {
    let hour: i8 = number(clock, "h")?;
    let (hour, minute) = match (clock.name("half"), number(clock, "m")) {
        (None, minute) => (hour, minute?),
        (Some(_), _) if hour > 12 => return None,
        (Some(half), minute) => {
            (hour % 12 + 12 * i8::from(half.as_str().eq_ignore_ascii_case("p")), minute.unwrap_or(0))
        }
    };
    let time = match (hour, minute, number(clock, "s").unwrap_or(0)) {
        (24, 0, 0) => last_second_of(date.into()),
        (_, _, 60) => date.to_datetime(Time::new(hour, minute, 59, 0).ok()?),
        (_, _, second) => date.to_datetime(Time::new(hour, minute, second, 0).ok()?),
    };
    let zone = match clock.name("sign") {
        Some(sign) => {
            let seconds = number::<i32>(clock, "zh")? * 3600 + number(clock, "zm").unwrap_or(0) * 60;
            Some(Zone::Local(
                Offset::from_seconds(if sign.as_str() == "-" { -seconds } else { seconds }).ok()?,
            ))
        }
        None => clock.name("z").map(|_| Zone::Universal),
    };
    Some(Spelled { moment: Moment::exact(time), zone })
}

fn number<T: std::str::FromStr>(parts: &Captures, name: &str) -> Option<T> {
    parts.name(name)?.as_str().parse().ok()
}
