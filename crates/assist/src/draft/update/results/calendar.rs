//! When the old text was written, and how it writes dates and times.

use std::ops::Range;

use jiff::civil::{Date, DateTime, Time};
use notewright_chart::lexer::lex;
use notewright_text::{Facts, Passing, clock_at, clock_like, date_like, dates_in};

use super::shifted;

/// The note's own date stands within so many lines of its start, after at most so many words.
const HEAD_LINES: usize = 4;
const HEAD_WORDS: usize = 8;
/// An older "3/4" may as well be a fraction.
const NEAR_DAYS: i32 = 45;

pub struct Calendar {
    pub now: Option<DateTime>,
    pub written: Option<DateTime>,
    style: Option<(String, Date)>,
}

/// A date, a time of day or both.
#[derive(Clone)]
pub struct Stamp {
    pub bytes: Range<usize>,
    pub date: Option<(Range<usize>, Date)>,
    pub clock: Option<(Range<usize>, Time)>,
}

impl Calendar {
    /// A pasted text is dated by its own date line, if it has one.
    pub fn of(facts: &Facts, text: &str, written: Option<DateTime>) -> Self {
        let Some(now) = facts.chart.now() else { return Self { now: None, written: None, style: None } };
        let is_near = |date: Date| (0..=NEAR_DAYS).contains(&(now.date() - date).get_days());
        let own = || {
            let mut head = text.lines().filter(|line| !line.trim().is_empty()).take(HEAD_LINES);
            let stamp = head.find_map(|line| dateline(line, now.date()))?;
            let date = stamp.date.map(|(_, date)| date).filter(|date| is_near(*date))?;
            Some(date.to_datetime(stamp.clock.map_or(Time::constant(12, 0, 0, 0), |(_, time)| time)))
        };
        let written = written.or_else(own).map(|written| written.min(now));
        let day = written.unwrap_or(now).date();
        let mut dates = text.lines().flat_map(|line| {
            dates_in(line, day).into_iter().map(move |(bytes, date)| (line[bytes].to_owned(), date))
        });
        // Where day and month are the same, their order cannot be told.
        let style = dates
            .find(|(_, date)| (0..=14).contains(&(day - *date).get_days()) && date.day() != date.month());
        Self { now: Some(now), written, style }
    }

    /// None if that is not known.
    pub fn days_passed(&self) -> Option<i32> {
        Some((self.now?.date() - self.written?.date()).get_days())
    }

    pub fn is_same_day(&self) -> bool {
        self.days_passed() == Some(0)
    }

    pub fn write(&self, date: Date) -> String {
        match &self.style {
            Some((example, shown)) => date_like(example, *shown, date),
            // With the month's name, no reader can take it the wrong way round.
            None => date.strftime("%b %-d").to_string(),
        }
    }

    /// For a reason: "on 8/9".
    pub fn when_written(&self) -> String {
        self.written.map_or("earlier".to_owned(), |written| format!("on {}", self.write(written.date())))
    }
}

/// The date of a line such as "Progress note 8/9" or "Labs 8/9 0600:".
pub fn dateline(line: &str, today: Date) -> Option<Stamp> {
    let stamp = stamps_in(line, today).into_iter().next()?;
    let before = &line[..stamp.bytes.start];
    let words: Vec<_> = lex(before).into_iter().filter(|it| it.is_word()).collect();
    let is_named = words.last().is_none_or(|last| {
        let is_apart = before.trim_end().ends_with(['-', '–', '—', ',', '|', '(']);
        Passing::Dateline.is(last)
            || last.plain.ends_with("day")
            || (is_apart && Passing::Dateline.is_in(before))
    });
    let is_of_the_stay = words.iter().rev().take(3).any(|it| Passing::Stay.is(it));
    (is_named && !is_of_the_stay && words.len() <= HEAD_WORDS).then_some(stamp)
}

/// Each date, with the time of day that follows it.
pub fn stamps_in(line: &str, today: Date) -> Vec<Stamp> {
    let stamp = |(bytes, date): (Range<usize>, Date)| {
        let clock = clock_after(line, bytes.end);
        let end = clock.as_ref().map_or(bytes.end, |(clock, _)| clock.end);
        Stamp { bytes: bytes.start..end, date: Some((bytes, date)), clock }
    };
    dates_in(line, today).into_iter().map(stamp).collect()
}

fn clock_after(line: &str, end: usize) -> Option<(Range<usize>, Time)> {
    let rest = &line[end..];
    let rest = [" at ", " @ ", " @", " (", " "].iter().find_map(|link| rest.strip_prefix(link))?;
    let (length, time) = clock_at(rest).filter(|_| !rest.starts_with(' '))?;
    Some((shifted(line.len() - rest.len(), &(0..length)), time))
}

impl Stamp {
    /// The one that stands directly after `end`.
    pub fn beside(line: &str, end: usize, today: Date) -> Option<Self> {
        let start = line.len() - line[end..].trim_start_matches([' ', '\t', '(', '[']).len();
        let dated = stamps_in(line, today).into_iter().find(|it| it.bytes.start == start);
        dated.or_else(|| {
            let clock = clock_after(line, end)?;
            Some(Self { bytes: clock.0.clone(), date: None, clock: Some(clock) })
        })
    }

    /// `time` in its place and style.
    pub fn rewritten(&self, line: &str, time: DateTime) -> String {
        let date =
            self.date.as_ref().map(|(bytes, shown)| date_like(&line[bytes.clone()], *shown, time.date()));
        let clock = self.clock.as_ref().map(|(bytes, _)| clock_like(&line[bytes.clone()], time.time()));
        let both = self.date.as_ref().zip(self.clock.as_ref());
        let between = both.map_or("", |((date, _), (clock, _))| &line[date.end..clock.start]);
        date.unwrap_or_default() + between + &clock.unwrap_or_default()
    }
}
