//! A value that meant "the latest" becomes the latest, and its trend moves on. One that tells a story is dated.

use std::ops::Range;

use notewright_chart::MeasureKey;
use notewright_text::{ChartedValue, Mention, Passing, Section, When};

use super::calendar::{Stamp, stamps_in};
use super::figures::{Stated, flag_like};
use super::{Changes, Then, ranges, shifted};

/// A result of the evening before is still what a morning's note calls current.
const CURRENT_HOURS: f64 = 12.0;

/// A sentence of the old text.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub then: &'a Then<'a>,
    pub start: usize,
    pub line: &'a str,
    values: &'a [Stated<'a>],
    /// An example, if results are flagged here.
    flag: Option<&'a str>,
}

pub fn is_fleeting(measure: &MeasureKey) -> bool {
    Passing::all_in(measure.as_str()).contains(&(Passing::Fleeting, 0..measure.as_str().len()))
}

pub fn revise(then: &Then, changes: &mut Changes) {
    let flag_in = |line: &'_ notewright_text::Line| {
        line.mentions
            .iter()
            .filter_map(Stated::of)
            .find_map(|it| Some(line.text[it.flag(&line.text)?].to_owned()))
    };
    let any_flag = then.document.lines.iter().find_map(|(_, line)| flag_in(line));
    for (start, line) in &then.document.lines {
        // A bare "SpO2 >90%" is a goal.
        let is_goal = |it: &Stated| {
            it.quantity.bound.is_some()
                && !then.facts.results_of(it.measure).iter().any(|it| it.quantity.bound.is_some())
        };
        let is_open = |it: &Stated| {
            it.mention.context.is_fact()
                && !is_goal(it)
                && changes.is_free(&shifted(*start, &it.mention.span))
        };
        let values: Vec<_> = line.mentions.iter().filter_map(Stated::of).filter(is_open).collect();
        // A line of a pasted list has no room for an example of its own.
        let is_listed = values.len() == 1
            && !line.text.trim_end().ends_with('.')
            && line.text.split_whitespace().count() <= 5;
        let flag = flag_in(line).or(any_flag.clone().filter(|_| is_listed));
        for values in values.chunk_by(|one, other| one.mention.sentence == other.mention.sentence) {
            Place { then, start: *start, line: &line.text, values, flag: flag.as_deref() }.revise(changes);
        }
    }
}

impl<'a> Place<'a> {
    fn revise(&self, changes: &mut Changes) {
        let mut all: Vec<Vec<Stated>> = Vec::new();
        let is_one_figure = |one: &Stated, other: &Stated| {
            one.measure == other.measure && one.mention.statement == other.mention.statement
        };
        for figure in self.values.chunk_by(is_one_figure) {
            let stated = figure[0];
            if ranges::revise(self, figure, changes) || figure.len() > 1 {
                continue;
            }
            let is_its = |series: &&mut Vec<Stated>| {
                series[0].measure == stated.measure
                    && series[0].mention.statement.start == stated.mention.statement.start
            };
            match all.iter_mut().find(is_its) {
                Some(series) => series.push(stated),
                None => all.push(vec![stated]),
            }
        }
        for series in &all {
            self.revise_series(series, changes);
        }
    }

    /// What the writer could see of the measure, oldest first.
    fn known(&self, stated: &Stated) -> &'a [ChartedValue] {
        let all = self.then.facts.results_of(stated.measure);
        &all[..all.partition_point(|it| self.then.could_know(it))]
    }

    /// The result that a value was.
    fn source(&self, stated: &Stated) -> Option<&'a ChartedValue> {
        self.known(stated).iter().rfind(|it| stated.is(it))
    }

    fn was_latest(&self, stated: &Stated) -> bool {
        let last = self.known(stated).last();
        self.source(stated).zip(last).is_some_and(|(source, last)| source.row == last.row)
    }

    fn stamp(&self, stated: &Stated) -> Option<Stamp> {
        let day = self.then.calendar.written.or(self.then.calendar.now)?.date();
        let end = stated.flag(self.line).map_or(0, |flag| flag.end).max(stated.mention.statement.end);
        let cue = stated.mention.context.time_cue.as_ref()?;
        let of_cue = || stamps_in(self.line, day).into_iter().find(|it| it.bytes.start == cue.start);
        Stamp::beside(self.line, end, day).or_else(of_cue)
    }

    /// Whether a word such as "today" gives its time.
    fn has_time_word(&self, mention: &Mention) -> bool {
        let is_day = |it: &(Passing, _)| matches!(it.0, Passing::Day(..) | Passing::Night | Passing::Ago);
        let cue = mention.context.time_cue.as_ref().and_then(|cue| self.line.get(cue.clone()));
        cue.is_some_and(|cue| Passing::all_in(cue).iter().any(is_day))
    }

    pub fn keep_time_word(&self, mention: &Mention, changes: &mut Changes) {
        changes.settled.extend(mention.context.time_cue.iter().map(|cue| shifted(self.start, cue)));
    }

    /// The value of the series that meant "the latest".
    fn head(&self, series: &[Stated<'a>]) -> Option<Stated<'a>> {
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
                    When::DaysAgo(_) | When::Within(_) => series.len() == 1 && is_stamped(),
                    _ => false,
                }
        };
        let present = plain.clone().filter(is_present);
        (present.clone().find(|it| self.was_latest(it)).or(present.clone().next_back()))
            .or_else(|| plain.rfind(is_shown_latest))
            .copied()
    }

    /// "Glucose 43 this morning, got D50": another number in its place would tell of something that never was.
    fn is_story(&self, head: &Stated, series: &[Stated]) -> bool {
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

    fn revise_series(&self, series: &[Stated<'a>], changes: &mut Changes) {
        let Some(head) = self.head(series) else {
            let is_clocked = |it: &&Stated| matches!(it.mention.context.time, When::Within(_));
            return series.iter().filter(is_clocked).for_each(|it| self.date(it, changes));
        };
        let (calendar, source) = (&self.then.calendar, self.source(&head));
        if self.is_story(&head, series) {
            return self.date(&head, changes);
        }
        let is_newer = |it: &&ChartedValue| match (calendar.written, source) {
            (Some(_), Some(source)) => it.hours_ago < source.hours_ago,
            (Some(written), None) => self.then.time_of(it).is_none_or(|time| time > written),
            (None, _) => true,
        };
        let says_today = head.mention.context.time == When::Today;
        let newer = |stated: &Stated| self.then.facts.results_of(stated.measure).last();
        let latest = newer(&head).filter(is_newer).filter(|it| {
            (!says_today || it.days_ago == 0) && it.quantity.lower.is_some() == head.quantity.lower.is_some()
        });
        let Some(latest) = latest else {
            // Where its neighbours move on, "today" stays and no longer covers this one.
            let is_left_behind =
                says_today && self.values.iter().any(|it| newer(it).is_some_and(|it| it.days_ago == 0));
            return self.leave_behind(&head, is_left_behind, changes);
        };
        self.write(&head, latest, "The latest result.", changes);
        self.move_trend(series, &head, latest, changes);
        let time = self.then.time_of(latest);
        let stamp = self.stamp(&head);
        if let Some((stamp, time)) = stamp.as_ref().zip(time) {
            let text = stamp.rewritten(self.line, time);
            changes.put(
                shifted(self.start, &stamp.bytes),
                &text,
                "The time of the latest result.",
                Some(latest.row),
            );
        }
        if says_today {
            self.keep_time_word(head.mention, changes);
        } else if let Some(time) = time.filter(|_| latest.days_ago > 0 && latest.hours_ago > CURRENT_HOURS)
            && stamp.is_none_or(|it| it.date.is_none())
        {
            self.add_date(&head, time.date(), Some(latest), changes);
        }
    }

    fn write(&self, stated: &Stated, result: &ChartedValue, reason: &str, changes: &mut Changes) {
        let (mut bytes, own) = (stated.mention.span.clone(), stated.flag(self.line));
        let mut text = stated.write(result, self.source(stated));
        let example =
            own.clone().map(|flag| &self.line[flag]).or(self.flag.filter(|_| result.row.0 == Section::Labs));
        let flag = example.map(|example| flag_like(example, result, stated.measure)).unwrap_or_default();
        let end = if stated.quantity.unit.is_some() && flag != "*" {
            stated.mention.statement.end
        } else {
            bytes.end
        };
        let own = own.unwrap_or(end..end);
        if !own.is_empty() || !flag.is_empty() {
            text = text + self.line.get(bytes.end..own.start).unwrap_or_default() + &flag;
            bytes.end = own.end;
        }
        changes.put(shifted(self.start, &bytes), &text, reason, Some(result.row));
    }

    /// Each earlier value of a trend becomes that of a day later. One from further back is an anchor, and stays.
    fn move_trend(&self, series: &[Stated], head: &Stated, latest: &ChartedValue, changes: &mut Changes) {
        let all = self.then.facts.results_of(head.measure);
        let mut others: Vec<_> = series.iter().filter(|it| it.mention.span != head.mention.span).collect();
        others.sort_by_key(|it| it.mention.span.start.abs_diff(head.mention.span.start));
        let quoted: Vec<_> = series.iter().filter_map(|it| self.source(it)).collect();
        let (mut old, mut new) = (self.source(head), latest);
        for stated in others {
            let context = &stated.mention.context;
            if stated.quantity.unit.zip(head.quantity.unit).is_some_and(|(one, other)| one != other) {
                self.write(stated, latest, "The latest result, converted.", changes);
                continue;
            }
            let is_yesterdays = context.time == When::DaysAgo(1) && self.has_time_word(stated.mention);
            let is_loose = matches!(context.time, When::Earlier | When::Sometime | When::Unstated);
            if context.edge.is_some() || !(is_loose || is_yesterdays) {
                continue;
            }
            let before = |than: &ChartedValue| all.iter().rfind(|it| it.days_ago > than.days_ago);
            let source =
                all.iter().rfind(|it| stated.is(it) && old.is_none_or(|old| it.hours_ago > old.hours_ago));
            let last_day = old.and_then(before).map(|it| it.days_ago);
            if source.zip(last_day).is_some_and(|(source, day)| source.days_ago > day) {
                continue;
            }
            let of_last_day = before(new)
                .map(|last| quoted.iter().copied().find(|it| it.days_ago == last.days_ago).unwrap_or(last));
            let Some(previous) = of_last_day.or_else(|| {
                all.iter().rfind(|it| it.hours_ago > new.hours_ago || (!it.is_timed && it.row.1 < new.row.1))
            }) else {
                changes.blank(
                    shifted(self.start, &stated.mention.span),
                    "The chart has no result before the latest.",
                    None,
                );
                continue;
            };
            if is_yesterdays && previous.days_ago != 1 {
                continue;
            }
            self.write(stated, previous, "The trend has moved on.", changes);
            if is_yesterdays {
                self.keep_time_word(stated.mention, changes);
            }
            (old, new) = (source, previous);
        }
    }

    /// The chart has nothing newer.
    fn leave_behind(&self, head: &Stated, must_go: bool, changes: &mut Changes) {
        let calendar = &self.then.calendar;
        if calendar.is_same_day() {
            return;
        }
        // Within "12/4.1/100" there is no room for a date.
        let is_in_panel = self
            .values
            .iter()
            .any(|it| it.mention.statement == head.mention.statement && it.measure != head.measure);
        let is_dated =
            self.has_time_word(head.mention) || self.stamp(head).is_some_and(|it| it.date.is_some());
        let is_bedside =
            is_fleeting(head.measure) && self.source(head).is_none_or(|it| it.row.0 == Section::Vitals);
        let is_passed_off = !is_dated && (is_bedside || (is_in_panel && calendar.written.is_some()));
        if !must_go && !is_passed_off {
            return self.date(head, changes);
        }
        let span = &head.mention.span;
        let bytes = span.start
            ..head.flag(self.line).filter(|flag| flag.start == span.end).map_or(span.end, |flag| flag.end);
        let reason =
            format!("This was written {}, and the chart has nothing newer.", calendar.when_written());
        changes.blank(shifted(self.start, &bytes), reason, self.source(head).map(|it| it.row));
    }

    /// Keeps a value, and says when it was unless its sentence does.
    fn date(&self, stated: &Stated, changes: &mut Changes) {
        let calendar = &self.then.calendar;
        if self.has_time_word(stated.mention) || self.stamp(stated).is_some_and(|it| it.date.is_some()) {
            return;
        }
        let source = self.source(stated);
        let is_own_day = stated.mention.context.time != When::Unstated || is_fleeting(stated.measure);
        let time = source.and_then(|it| self.then.time_of(it)).or(calendar.written.filter(|_| is_own_day));
        if let Some(time) = time.filter(|time| calendar.now.is_some_and(|now| now.date() > time.date())) {
            self.add_date(stated, time.date(), source, changes);
        }
    }

    fn add_date(
        &self,
        stated: &Stated,
        date: jiff::civil::Date,
        result: Option<&ChartedValue>,
        changes: &mut Changes,
    ) {
        let statement: &Range<usize> = &stated.mention.statement;
        let is_last = !self.values.iter().any(|it| {
            it.mention.statement == *statement && it.mention.span.start > stated.mention.span.start
        });
        let end = self.start + stated.flag(self.line).map_or(0, |flag| flag.end).max(statement.end);
        if is_last {
            let text = format!(" ({})", self.then.calendar.write(date));
            changes.put(end..end, &text, "This value is not today's.", result.map(|it| it.row));
        }
    }
}
