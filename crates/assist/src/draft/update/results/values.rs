//! A value that meant "the latest" becomes the latest, and its trend moves on. One that tells a story is dated.

use std::ops::Range;

use notewright_text::{ChartedValue, Section, When};

use super::figures::{Stated, flag_like, punctuated_like};
use super::place::{Place, is_fleeting};
use super::{Changes, Then, ranges, shifted};

/// A result of the evening before is still what a morning's note calls current.
const CURRENT_HOURS: f64 = 12.0;

/// A value so many words from the latest is still part of its trend.
const TREND_WORDS: usize = 4;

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
                && !it.is_standard(&line.text)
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
        if self.is_of_another_day() && !self.has_moved_on() {
            return;
        }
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

    fn revise_series(&self, series: &[Stated<'a>], changes: &mut Changes) {
        let Some(head) = self.head(series) else {
            let is_clocked = |it: &&Stated| matches!(it.mention.context.time, When::Within(_));
            return series.iter().filter(is_clocked).for_each(|it| self.date(it, changes));
        };
        let (calendar, source) = (&self.then.calendar, self.source(&head));
        if self.is_story(&head, series) {
            return self.date(&head, changes);
        }
        if self.was_no_result(&head) {
            return;
        }
        let is_newer = |it: &&ChartedValue| match (calendar.written, source) {
            (Some(_), Some(source)) => it.hours_ago < source.hours_ago,
            (Some(written), None) => self.then.time_of(it).is_none_or(|time| time > written),
            (None, _) => true,
        };
        let says_today = head.mention.context.time == When::Today
            || (calendar.written.is_some() && self.label_stamp().is_some());
        let newer = |stated: &Stated| self.then.facts.results_of(stated.measure).last();
        let day = if self.is_of_another_day() { self.newest_day().unwrap_or(0) } else { 0 };
        let latest = newer(&head).filter(is_newer).filter(|it| {
            (!says_today || it.days_ago == day)
                && it.quantity.lower.is_some() == head.quantity.lower.is_some()
        });
        let Some(latest) = latest else {
            // Where its neighbours move on, "today" stays and no longer covers this one.
            let is_left_behind =
                says_today && self.values.iter().any(|it| newer(it).is_some_and(|it| it.days_ago == day));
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
        let mut text = punctuated_like(&self.line[bytes.clone()], stated.write(result, self.source(stated)));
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
            let (one, other) = (&stated.mention.span, &head.mention.span);
            let between =
                self.line.get(one.end.min(other.end)..one.start.max(other.start)).unwrap_or_default();
            let is_far = between.split_whitespace().filter(|it| it.contains(char::is_alphabetic)).count()
                > TREND_WORDS;
            if is_far || context.edge.is_some() || !(is_loose || is_yesterdays) {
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
