//! Each measure's results in one unit, and those that a time in a note can mean.

use std::collections::HashMap;

use jiff::civil::DateTime;
use notewright_chart::quantity::{Bound, Quantity, Ranges, Scale};
use notewright_chart::{Chart, MeasureKey};

use super::Facts;
use crate::words::is_listed;
use crate::{Context, Row, Section, When};

#[derive(Clone)]
pub struct Result {
    pub row: Row,
    /// In the measure's first unit.
    pub value: f64,
    pub quantity: Quantity,
    pub scale: Scale,
    /// As charted.
    pub text: String,
    pub is_abnormal: bool,
    /// Zero for both where the chart has no times.
    pub hours_ago: f64,
    pub days_ago: i32,
    pub is_timed: bool,
}

/// The results that a time can mean, oldest first.
pub struct Pool<'a> {
    pub results: Vec<&'a Result>,
    /// Whether a value of that time would be among them.
    pub is_complete: bool,
}

/// A first result so many hours into the stay shows that the chart reaches back to its start.
const ARRIVAL_HOURS: f64 = 8.0;
/// Notes are written some hours after the round that they report.
const SLACK_HOURS: f64 = 6.0;
/// A trend is that of the last days.
pub const TREND_HOURS: f64 = 76.0;
/// A change of so many least steps is sharp.
pub const SHARP_STEPS: f64 = 2.5;

/// Oldest first. Impossible values and results in words are left out.
pub fn index(chart: &Chart, now: Option<DateTime>) -> HashMap<MeasureKey, Vec<Result>> {
    let mut index: HashMap<MeasureKey, Vec<Result>> = HashMap::new();
    let mut keys = HashMap::new();
    for (section, list) in [(Section::Labs, &chart.labs), (Section::Vitals, &chart.vitals)] {
        for (place, measurement) in list.iter().enumerate() {
            let key =
                keys.entry(&measurement.name).or_insert_with(|| MeasureKey::of_chart_name(&measurement.name));
            let Some(quantity) = measurement.quantity() else { continue };
            let Some(scale) = key.ranges().map_or(Some(Scale::PLAIN), |ranges| ranges.scale_of(&quantity))
            else {
                continue;
            };
            let times = now.zip(measurement.time);
            let result = Result {
                row: (section, place),
                value: scale.to_first_unit(quantity.number),
                quantity,
                scale,
                text: measurement.value.trim().to_owned(),
                is_abnormal: measurement.abnormal,
                hours_ago: times.map_or(0.0, |(now, time)| now.duration_since(time).as_secs_f64() / 3600.0),
                days_ago: times.map_or(0, |(now, time)| (now.date() - time.date()).get_days()),
                is_timed: times.is_some(),
            };
            if let Some(lower) = quantity.lower {
                for (name, number) in [("sbp", quantity.number), ("dbp", lower)] {
                    let quantity = Quantity { number, lower: None, ..quantity };
                    let half = Result { value: number, quantity, text: number.to_string(), ..result.clone() };
                    index.entry(MeasureKey::of_chart_name(name)).or_default().push(half);
                }
            }
            index.entry(key.clone()).or_default().push(result);
        }
    }
    for results in index.values_mut() {
        // A blood gas has a temperature and a saturation of its own, which are not the vital signs.
        if results.iter().any(|it| it.row.0 == Section::Vitals) {
            results.retain(|it| it.row.0 == Section::Vitals);
        }
        results.retain(|it| it.hours_ago >= 0.0);
        results.sort_by(|one, other| other.hours_ago.total_cmp(&one.hours_ago));
    }
    index
}

/// Adds the pressures that a chart holds as two rows of one moment. Each rests on its systolic row.
pub fn with_pressures(mut index: HashMap<MeasureKey, Vec<Result>>) -> HashMap<MeasureKey, Vec<Result>> {
    let [whole, upper, lower] = ["bp", "sbp", "dbp"].map(MeasureKey::of_chart_name);
    let moments = |measure| {
        let all = index.get(measure).map_or(&[][..], Vec::as_slice);
        // Of two at one moment, as from a cuff and an arterial line, nothing says which belong together.
        all.chunk_by(|one, other| one.hours_ago == other.hours_ago)
            .filter(|it| it.len() == 1)
            .map(|it| &it[0])
    };
    let lowers: HashMap<_, _> = moments(&lower).map(|it| (it.hours_ago.to_bits(), it)).collect();
    let join = |upper: &Result| {
        let lower = lowers.get(&upper.hours_ago.to_bits()).filter(|it| it.row != upper.row)?;
        Some(Result {
            quantity: Quantity { lower: Some(lower.quantity.number), ..upper.quantity },
            text: format!("{}/{}", upper.quantity.number, lower.quantity.number),
            is_abnormal: upper.is_abnormal || lower.is_abnormal,
            ..upper.clone()
        })
    };
    let joined: Vec<_> = moments(&upper).filter_map(join).collect();
    if !joined.is_empty() {
        let all = index.entry(whole).or_default();
        all.extend(joined);
        all.sort_by(|one, other| other.hours_ago.total_cmp(&one.hours_ago));
    }
    index
}

impl Facts {
    /// Oldest first.
    pub fn results_of(&self, measure: &MeasureKey) -> &[Result] {
        self.results.get(measure).map_or(&[], Vec::as_slice)
    }

    /// The row and the text of a measure's latest result.
    pub fn latest(&self, measure: &MeasureKey) -> Option<(Row, &str)> {
        self.results_of(measure).last().map(|latest| (latest.row, latest.text.as_str()))
    }

    pub(super) fn pool(&self, measure: &MeasureKey, context: &Context) -> Pool<'_> {
        let all = self.results_of(measure);
        let Some(latest) = all.last() else { return Pool { results: Vec::new(), is_complete: false } };
        let stay = self.hours_since(self.chart.admitted);
        let is_vital = latest.row.0 == Section::Vitals && !is_listed("slow", measure.as_str());
        let among = |is_in: &dyn Fn(&Result) -> bool, is_complete: bool| {
            let results: Vec<_> = all.iter().filter(|it| is_in(it)).collect();
            Pool { is_complete: is_complete && !results.is_empty(), results }
        };
        let reaches_back =
            !latest.is_timed || stay.is_some_and(|stay| all[0].hours_ago >= stay - ARRIVAL_HOURS);
        let is_recent =
            latest.hours_ago <= if is_vital { 30.0 } else { stay.unwrap_or(0.0).max(14.0 * 24.0) };
        let is_current = |it: &Result| match (latest.is_timed, context.time) {
            (false, time) => std::ptr::eq(it, latest) || time == When::Unstated,
            (_, When::Now | When::Latest) if is_vital || !self.is_discharge => {
                it.hours_ago <= latest.hours_ago + SLACK_HOURS / 2.0
            }
            _ => it.days_ago == latest.days_ago || it.hours_ago <= latest.hours_ago + SLACK_HOURS,
        };
        let hour = self.now.map_or(0.0, |now| f64::from(now.hour()));
        match context.time {
            When::Unstated if context.is_past_tense => {
                among(&|_| true, reaches_back || (is_recent && !self.is_discharge))
            }
            When::Unstated | When::Now => among(&is_current, is_recent),
            When::Latest => among(&is_current, true),
            When::Today => {
                among(&|it| is_current(it) && (it.days_ago == 0 || it.hours_ago <= 2.0 * SLACK_HOURS), true)
            }
            When::Overnight => among(&|it| it.hours_ago <= hour + SLACK_HOURS + 1.0, true),
            When::Within(hours) => among(&|it| it.hours_ago <= f64::from(hours.max(24)) + SLACK_HOURS, true),
            When::DaysAgo(days) => {
                let start = hour + 24.0 * f64::from(days);
                let is_that_day =
                    |it: &Result| it.is_timed && (start - 24.0 - 2.0..=start + 3.0).contains(&it.hours_ago);
                among(
                    &is_that_day,
                    all.iter().any(|it| it.days_ago == days.cast_signed())
                        && all[0].hours_ago >= start - 2.0 * SLACK_HOURS,
                )
            }
            When::Admission => match stay {
                Some(stay) => among(&|it| (it.hours_ago - stay).abs() <= 24.0, reaches_back),
                None => among(&|_| true, false),
            },
            When::Earlier => among(
                &|_| true,
                all.len() > 1 && (reaches_back || (all[0].days_ago > latest.days_ago && !self.is_discharge)),
            ),
            When::Sometime => among(&|_| true, reaches_back),
            // Results without times may be from anywhere.
            When::Remote if context.is_elsewhere && !latest.is_timed => among(&|_| true, true),
            When::Remote | When::Future => among(&|_| false, false),
        }
    }
}

impl Result {
    pub fn is_critical(&self, ranges: &Ranges) -> bool {
        (self.value <= *ranges.safe.start() || self.value >= *ranges.safe.end())
            && self.quantity.bound.is_none()
    }

    /// Whether `stated` is this, perhaps rounded or in another unit.
    pub fn is(&self, stated: &Quantity, ranges: Option<&Ranges>) -> bool {
        if stated.is_titer != self.quantity.is_titer
            || stated.lower.zip(self.quantity.lower).is_some_and(|(one, other)| (one - other).abs() > 0.5)
        {
            return false;
        }
        let is_in = |scale: Scale| {
            let charted = scale.in_own_unit(self.value);
            let rounding = (scale
                .in_own_unit(self.scale.to_first_unit(self.quantity.number + self.quantity.tolerance()))
                - charted)
                .abs();
            let tolerance = if scale.converts_like(self.scale) {
                stated.tolerance()
            } else {
                stated.tolerance() * if stated.decimals == 0 { 1.5 } else { 1.0 } + rounding
            };
            match (stated.bound, self.quantity.bound) {
                (None, None) => (stated.number - charted).abs() <= tolerance,
                (Some(one), Some(other)) if one != other => false,
                (Some(Bound::Below), _) | (_, Some(Bound::Above)) => charted <= stated.number + tolerance,
                (Some(Bound::Above), _) | (_, Some(Bound::Below)) => charted >= stated.number - tolerance,
            }
        };
        // In some other unit nearly any number would lie within a bound.
        if stated.unit.is_none() && (stated.bound.is_some() || self.quantity.bound.is_some()) {
            return is_in(self.scale);
        }
        ranges.map_or_else(|| is_in(Scale::PLAIN), |ranges| ranges.scales_for(stated).any(is_in))
    }

    /// As the note would write it where it has `stated`.
    pub fn like(&self, stated: &Quantity, ranges: Option<&Ranges>) -> String {
        let distance = |scale: &Scale| {
            let off = (stated.number.max(1e-3) / scale.in_own_unit(self.value).max(1e-3)).ln().abs();
            // The chart's own unit, unless the note is plainly in another.
            off + if scale.converts_like(self.scale) { 0.0 } else { 0.4 }
        };
        let scale = ranges.and_then(|ranges| {
            ranges.scales_for(stated).min_by(|one, other| distance(one).total_cmp(&distance(other)))
        });
        match scale.filter(|scale| !scale.converts_like(self.scale)) {
            None => self.text.clone(),
            Some(scale) => {
                let number = scale.in_own_unit(self.value);
                let bound = self.text.trim_end_matches(|it| it != '<' && it != '>');
                format!(
                    "{bound}{number:.*}",
                    usize::from(stated.decimals).max(usize::from(
                        number < 10.0 || (stated.decimals == 0 && scale.unit.name().len() == 1)
                    ))
                )
            }
        }
    }
}

/// The last days' results that have each moved the same way, or stood still, up to the latest.
pub fn run(results: &[Result]) -> &[Result] {
    let Some(latest) = results.last() else { return results };
    let recent = &results[results.partition_point(|it| it.hours_ago > latest.hours_ago + TREND_HOURS)..];
    let length = |sign: f64| {
        recent.windows(2).rev().take_while(|pair| sign * (pair[1].value - pair[0].value) >= 0.0).count()
    };
    &recent[recent.len() - 1 - length(1.0).max(length(-1.0))..]
}

/// Whether it is far from `from`, and further from normal.
pub fn is_sharply_worse(latest: &Result, from: &Result, ranges: &Ranges) -> bool {
    let excess = |it: &Result| (it.value - ranges.normal.end()).max(ranges.normal.start() - it.value);
    let step = ranges.step_at(from.value.min(latest.value));
    (latest.value - from.value).abs() >= SHARP_STEPS * step && excess(latest) > excess(from).max(step / 2.0)
}
