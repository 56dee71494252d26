//! Results, days and the words about them, as of now.

mod appraisals;
mod bedside;
mod calendar;
mod days;
mod figures;
mod leftovers;
mod place;
mod ranges;
mod strays;
mod tables;
mod time_words;
mod values;

use std::ops::Range;

use jiff::SignedDuration;
use jiff::civil::DateTime;
use notewright_text::{ChartedValue, Document, Facts, Row, Section};

use super::edit::{Edits, Old, Why};
use crate::draft::BLANK;
pub use calendar::Calendar;

/// The old text as it read on its own day.
struct Then<'a> {
    facts: &'a Facts,
    document: Document,
    calendar: Calendar,
}

struct Change {
    bytes: Range<usize>,
    text: String,
    why: Why,
}

/// In the order of the text. They wait here until the text that they make has been read again.
struct Changes<'a> {
    text: &'a str,
    earlier: &'a Edits,
    list: Vec<Change>,
    /// What is right as it stands, and no later step's business.
    settled: Vec<Range<usize>>,
}

pub fn revise(old: &Old, edits: &mut Edits) {
    let facts = &old.known.facts;
    let calendar = Calendar::of(facts, old.text, old.written);
    let day = calendar.written.or(calendar.now).map(DateTime::date);
    let document = facts.reader.read_as_of(day, &Document::default(), &format!("{}\n", old.text));
    let then = Then { facts, document, calendar };
    let mut changes = Changes { text: old.text, earlier: edits, list: Vec::new(), settled: Vec::new() };
    tables::revise(&then, &mut changes);
    values::revise(&then, &mut changes);
    days::revise(&then, &mut changes);
    bedside::revise(&then, &mut changes);
    strays::revise(&then, &mut changes);
    appraisals::revise(&then, &mut changes);
    time_words::revise(&then, &mut changes);
    leftovers::revise(&then, &mut changes);
    for Change { bytes, text, why } in changes.list {
        old.replace(edits, bytes, &text, why);
    }
}

impl Then<'_> {
    fn time_of(&self, result: &ChartedValue) -> Option<DateTime> {
        let chart = &self.facts.chart;
        let list = if result.row.0 == Section::Vitals { &chart.vitals } else { &chart.labs };
        list[result.row.1].time
    }

    /// Whether its writer can have seen the result. A note may be saved a little after the time that it bears.
    fn could_know(&self, result: &ChartedValue) -> bool {
        let times = self.time_of(result).zip(self.calendar.written);
        times.is_none_or(|(time, written)| time.duration_since(written) <= SignedDuration::from_mins(30))
    }
}

impl Changes<'_> {
    fn is_free(&self, bytes: &Range<usize>) -> bool {
        let meets = |other: &Range<usize>| other.start < bytes.end && bytes.start < other.end;
        self.earlier.is_free(bytes) && !self.list.iter().map(|it| &it.bytes).chain(&self.settled).any(meets)
    }

    fn put(&mut self, bytes: Range<usize>, text: &str, reason: impl Into<String>, row: Option<Row>) {
        match self.text.get(bytes.clone()).filter(|_| self.is_free(&bytes)) {
            Some(was) if was == text => self.settled.push(bytes),
            Some(_) => {
                let place = self.list.partition_point(|it| it.bytes.end <= bytes.start);
                let why = Why { reason: reason.into(), row };
                self.list.insert(place, Change { bytes, text: text.to_owned(), why });
            }
            None => {}
        }
    }

    fn blank(&mut self, bytes: Range<usize>, reason: impl Into<String>, row: Option<Row>) {
        self.put(bytes, BLANK, reason, row);
    }
}

/// A line's bytes as those of the text.
fn shifted(start: usize, bytes: &Range<usize>) -> Range<usize> {
    start + bytes.start..start + bytes.end
}
