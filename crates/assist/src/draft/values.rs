//! Results as a clinician writes them: "Na 140, K 3.9". One from before today carries its date.

use std::cmp::Reverse;
use std::collections::HashSet;

use jiff::SignedDuration;
use jiff::civil::Date;
use notewright_chart::{Chart, MeasureKey, Measurement, panels};
use notewright_text::{ChartRow, Section, Usage, vital_ranges};

use super::Piece;
use super::fields::join;

/// A list has the tests of so long before its newest result, since one work-up may straddle midnight.
const ONE_SET: SignedDuration = SignedDuration::from_hours(24);
const LONGEST_TREND: usize = 4;
const OTHER_PANEL: &str = "Other";
const VITALS_PANEL: &str = "Vital signs";

/// A result that is not impossible, with its row.
pub struct Value<'a> {
    chart: &'a Chart,
    section: Section,
    index: usize,
}

impl<'a> Value<'a> {
    fn result(&self) -> &'a Measurement {
        &results(self.chart, self.section)[self.index]
    }

    fn piece(&self, text: impl Into<String>) -> Piece {
        Piece::from_chart(text, ChartRow::new(self.chart, self.section, self.index))
    }

    /// None for today's.
    fn day(&self) -> Option<Date> {
        let today = self.chart.now().map(|now| now.date());
        self.result().time.map(|time| time.date()).filter(|&day| Some(day) != today)
    }

    fn date(&self) -> Option<Piece> {
        self.day().map(|day| self.piece(format!(" ({day})")))
    }

    fn figures(&self) -> Vec<Piece> {
        [self.piece(&self.result().value)].into_iter().chain(self.date()).collect()
    }

    fn named(&self, label: &str) -> Piece {
        let Measurement { name, value, unit, .. } = self.result();
        let usage = Usage::of(&MeasureKey::of_chart_name(name));
        let unit = match unit.as_deref().filter(|unit| !usage.is_bare && !unit.is_empty()) {
            Some("%") => "%".to_owned(),
            Some(unit) => format!(" {unit}"),
            None => String::new(),
        };
        self.piece(format!("{} {value}{unit}", usage.name.unwrap_or(label)))
    }
}

/// Each test's latest result with its name, by panel.
pub fn latest_set(chart: &Chart, section: Section) -> Vec<Vec<(Value<'_>, Piece)>> {
    let all = results(chart, section);
    let newest = all.iter().filter(|it| !it.is_impossible()).filter_map(|it| it.time).max();
    let start = newest.map(|newest| newest.saturating_sub(ONE_SET));
    let has_flags = all.iter().any(|it| it.abnormal);
    // A blood gas has a temperature and a saturation of its own, which would pass for the vital signs.
    let vitals = if section == Section::Labs { &chart.vitals[..] } else { &[] };
    let vitals: HashSet<_> = vitals.iter().map(|it| &it.name).collect();
    let vitals: HashSet<_> = vitals.into_iter().map(|name| MeasureKey::of_chart_name(name)).collect();
    let mut sets = Vec::new();
    for panel in panels(all) {
        let mut latest: Vec<(MeasureKey, usize, &str)> = Vec::new();
        for test in &panel.tests {
            let Some(&index) = test.rows.iter().rfind(|&&row| !all[row].is_impossible()) else { continue };
            let (result, key) = (&all[index], MeasureKey::of_chart_name(&all[index].name));
            let usage = Usage::of(&key);
            let is_obscure =
                panel.title == OTHER_PANEL && test.names.is_empty() && result.quantity().is_some();
            let is_clutter = (!result.abnormal && (usage.is_minor || (has_flags && is_obscure)))
                || (panel.title == VITALS_PANEL && vitals.contains(&key));
            if is_clutter || (result.time.is_some() && result.time <= start) {
                continue;
            }
            // Two names for one measure, as from the laboratory and the blood gas, would both read "K".
            match latest.iter_mut().find(|(other, ..)| *other == key && usage.name.is_some()) {
                Some(same) => same.1 = same.1.max(index),
                None => latest.push((key, index, &test.label)),
            }
        }
        let named = |(_, index, label)| {
            let value = Value { chart, section, index };
            let piece = value.named(label);
            (value, piece)
        };
        sets.push(latest.into_iter().map(named).collect());
    }
    sets
}

/// Semicolons part the panels, and the days within one. A date holds for all since the last semicolon.
pub fn list(chart: &Chart, section: Section) -> Vec<Piece> {
    let mut groups = Vec::new();
    for mut panel in latest_set(chart, section) {
        panel.sort_by_cached_key(|(value, _)| value.day().map(Reverse));
        for day in panel.chunk_by(|one, other| one.0.day() == other.0.day()) {
            let mut group = join(day.iter().map(|(_, piece)| vec![piece.clone()]), ", ");
            group.extend(day[0].0.date());
            groups.push(group);
        }
    }
    join(groups, "; ")
}

/// None for today's result, and for a row that is no result.
pub fn date_if_old(chart: &Chart, section: Section, index: usize) -> Option<Date> {
    matches!(section, Section::Labs | Section::Vitals).then(|| Value { chart, section, index }.day())?
}

pub fn latest(chart: &Chart, name: &str) -> Vec<Piece> {
    series(chart, name).last().map(Value::figures).unwrap_or_default()
}

/// The last few results that are in the latest one's unit, oldest first.
pub fn trend(chart: &Chart, name: &str) -> Vec<Piece> {
    let mut series = series(chart, name);
    let unit = |value: &Value| value.result().unit.as_deref().map(str::to_lowercase);
    let latest_unit = series.last().and_then(unit);
    series.retain(|value| unit(value) == latest_unit);
    join(series[series.len().saturating_sub(LONGEST_TREND)..].iter().map(Value::figures), " -> ")
}

/// A vital sign's lowest and highest over the last 24 hours.
pub fn range(chart: &Chart, name: &str) -> Vec<Piece> {
    let key = MeasureKey::of_chart_name(name);
    let range = vital_ranges(chart).into_iter().find(|it| MeasureKey::of_chart_name(&it.name) == key);
    range.zip(series(chart, name).last()).map(|(it, latest)| latest.piece(it.range)).into_iter().collect()
}

fn series<'a>(chart: &'a Chart, name: &str) -> Vec<Value<'a>> {
    let key = MeasureKey::of_chart_name(name);
    let among = |section| {
        let all = results(chart, section).iter().enumerate();
        let own = all.filter(|(_, it)| MeasureKey::of_chart_name(&it.name) == key && !it.is_impossible());
        own.map(|(index, _)| Value { chart, section, index }).collect::<Vec<_>>()
    };
    Some(among(Section::Vitals)).filter(|it| !it.is_empty()).unwrap_or_else(|| among(Section::Labs))
}

fn results(chart: &Chart, section: Section) -> &[Measurement] {
    if section == Section::Labs { &chart.labs } else { &chart.vitals }
}
