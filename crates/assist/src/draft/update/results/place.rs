//! What the values of one sentence meant when it was written.

use notewright_chart::MeasureKey;
use notewright_text::{ChartedValue, Mention, Passing, Section, When};

use super::calendar::{Stamp, stamps_in};
use super::figures::Stated;
use super::{Changes, Then, shifted};

/// A sentence of the old text.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub then: &'a Then<'a>,
    pub start: usize,
    pub line: &'a str,
    pub values: &'a [Stated<'a>],
    /// An example, if results are flagged here.
    pub flag: Option<&'a str>,
}

pub fn is_fleeting(measure: &MeasureKey) -> bool {
    Passing::all_in(measure.as_str()).contains(&(Passing::Fleeting, 0..measure.as_str().len()))
}

impl<'a> Place<'a> {
    /// What the writer could see of the measure, oldest first.
    fn known(&self, stated: &Stated) -> &'a [ChartedValue] {
        let all = self.then.facts.results_of(stated.measure);
        &all[..all.partition_point(|it| self.then.could_know(it))]
    }

    /// The result that a value was.
    pub fn source(&self, stated: &Stated) -> Option<&'a ChartedValue> {
        stated.among(self.known(stated))
    }

    /// The chart has that day's results, and this is none of them. Vital signs and sugars are also taken
    /// between the readings that are charted.
    pub fn was_no_result(&self, stated: &Stated) -> bool {
        let day = self.then.calendar.days_passed();
        let reaches_back =
            self.known(stated).last().is_some_and(|it| it.is_timed && Some(it.days_ago) == day);
        let is_of_a_lab = self.known(stated).last().is_some_and(|it| it.row.0 == Section::Labs);
        reaches_back && is_of_a_lab && !is_fleeting(stated.measure) && self.source(stated).is_none()
    }

    /// How many days ago the newest result of any of its measures was.
    pub fn newest_day(&self) -> Option<i32> {
        self.values
            .iter()
            .filter_map(|it| Some(self.then.facts.results_of(it.measure).last()?.days_ago))
            .min()
    }

    /// Its values were the latest, and no longer all are.
    pub fn has_moved_on(&self) -> bool {
        let has_newer = |it: &Stated| self.known(it).len() < self.then.facts.results_of(it.measure).len();
        self.values.iter().all(|it| self.was_latest(it)) && self.values.iter().any(has_newer)
    }

    fn was_latest(&self, stated: &Stated) -> bool {
        let last = self.known(stated).last();
        self.source(stated).zip(last).is_some_and(|(source, last)| source.row == last.row)
    }

    pub fn stamp(&self, stated: &Stated) -> Option<Stamp> {
        let day = self.then.calendar.written.or(self.then.calendar.now)?.date();
        let end = stated.flag(self.line).map_or(0, |flag| flag.end).max(stated.mention.statement.end);
        let cue = stated.mention.context.time_cue.as_ref();
        let is_sure = |it: &Stamp| cue.is_some() || (it.date.is_some() && it.clock.is_some());
        let of_cue = || {
            stamps_in(self.line, day)
                .into_iter()
                .find(|it| cue.is_some_and(|cue| it.bytes.start == cue.start))
        };
        Stamp::beside(self.line, end, day).filter(is_sure).or_else(of_cue).or_else(|| self.label_stamp())
    }

    /// The date of "Labs (1/26): ...", which is that of each value after it.
    pub fn label_stamp(&self) -> Option<Stamp> {
        let day = self.then.calendar.written.or(self.then.calendar.now)?.date();
        let first = self.values.first()?.mention;
        stamps_in(self.line, day).into_iter().find(|it| {
            (first.sentence.start..first.statement.start).contains(&it.bytes.start)
                && self.line[it.bytes.end..].trim_start_matches(')').starts_with(':')
        })
    }

    /// Whether its label dates it to before the text's own day.
    pub fn is_of_another_day(&self) -> bool {
        let date = self.label_stamp().and_then(|it| it.date);
        date.zip(self.then.calendar.written).is_some_and(|((_, date), written)| date < written.date())
    }

    /// Whether a word such as "today" gives its time.
    pub fn has_time_word(&self, mention: &Mention) -> bool {
        let is_day = |it: &(Passing, _)| matches!(it.0, Passing::Day(..) | Passing::Night | Passing::Ago);
        let cue = mention.context.time_cue.as_ref().and_then(|cue| self.line.get(cue.clone()));
        cue.is_some_and(|cue| Passing::all_in(cue).iter().any(is_day))
    }

    pub fn keep_time_word(&self, mention: &Mention, changes: &mut Changes) {
        changes.settled.extend(mention.context.time_cue.iter().map(|cue| shifted(self.start, cue)));
    }

    /// The value of the series that meant "the latest".
    pub fn head(&self, series: &[Stated<'a>]) -> Option<Stated<'a>> {
        let mut plain = series.iter().filter(|it| it.mention.context.edge.is_none());
        let is_present = |it: &&Stated| {
            matches!(it.mention.context.time, When::Unstated | When::Now | When::Today | When::Latest)
        };
        let is_shown_latest = |it: &&Stated| {
            let is_timed = self.then.calendar.written.is_some();
            let is_stamped = || {
                self.stamp(it).is_some_and(|stamp| {
                    stamp.bytes.start >= it.mention.statement.end
                        && !self.line[..stamp.bytes.start].ends_with("on ")
                })
            };
            self.was_latest(it)
                && is_timed
                && match it.mention.context.time {
                    When::Sometime => series.len() > 1,
                    When::DaysAgo(_) | When::Within(_) => {
                        series.len() == 1 && (is_stamped() || self.is_of_another_day())
                    }
                    _ => false,
                }
        };
        let present = plain.clone().filter(is_present);
        (present.clone().find(|it| self.was_latest(it)).or(present.clone().next_back()))
            .or_else(|| plain.rfind(is_shown_latest))
            .copied()
    }

    /// "Glucose 43 this morning, got D50": another number in its place would tell of something that never was.
    pub fn is_story(&self, head: &Stated, series: &[Stated]) -> bool {
        let Mention { sentence, statement, context, .. } = head.mention;
        let before = self.line.get(sentence.start..statement.start).unwrap_or_default().trim_end();
        let is_cause =
            Passing::all_in(before).iter().any(|it| it.0 == Passing::Cause && it.1.end == before.len());
        let is_critical = head.measure.ranges().is_some_and(|ranges| {
            let value = ranges.scale_of(head.quantity).map(|scale| scale.to_first_unit(head.quantity.number));
            value.is_some_and(|value| !ranges.safe.contains(&value))
        });
        let is_alone = self.values.len() == series.len();
        is_cause
            || (is_alone && Passing::Response.is_in(&self.line[sentence.clone()]))
            || (self.values.len() == 1
                && (context.is_past_tense || (is_critical && context.time == When::Today)))
    }
}
