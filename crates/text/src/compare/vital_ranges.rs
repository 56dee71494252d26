//! The lowest and highest value of each vital sign over the last day.

use notewright_chart::{Chart, MeasureKey, vital_signs};

use super::results::{self, Result};
use crate::Section;

const HOURS: f64 = 24.0;
/// The table of ranges is for adults, whose critical pulse is an infant's usual one.
const ADULT: u32 = 16;

#[derive(Debug, PartialEq)]
pub struct VitalRange {
    pub name: String,
    /// As in "72-104" or "98-142/55-80", or the one value. In the unit of the latest.
    pub range: String,
    pub latest: String,
    pub unit: Option<String>,
    /// Whether any of the values was.
    pub is_critical: bool,
}

/// In the order of reading. The chart must hold the whole day, which a recent one does not for a monitored patient.
pub fn vital_ranges(chart: &Chart) -> Vec<VitalRange> {
    let index = results::index(chart, chart.now());
    let of_day = |measure: &MeasureKey| -> Vec<&Result> {
        let all = index.get(measure).into_iter().flatten();
        all.filter(|it| it.row.0 == Section::Vitals && it.is_timed && it.hours_ago <= HOURS).collect()
    };
    let [whole, upper, lower] = [vital_signs::BLOOD_PRESSURE, vital_signs::SYSTOLIC, vital_signs::DIASTOLIC]
        .map(MeasureKey::of_chart_name);
    let halves = span(&of_day(&upper)).zip(span(&of_day(&lower))).filter(|_| !of_day(&whole).is_empty());
    let mut measures: Vec<_> =
        index.keys().filter(|it| halves.is_none() || ![&upper, &lower].contains(it)).collect();
    measures.sort_by_cached_key(|measure| measure.reading_order());
    let range = |measure: &MeasureKey| {
        let results = of_day(measure);
        let latest = results.last()?;
        let charted = &chart.vitals[latest.row.1];
        let is_critical = |ranges| results.iter().any(|it| it.is_critical(ranges));
        Some(VitalRange {
            name: charted.name.clone(),
            range: match &halves {
                Some((upper, lower)) if *measure == whole => format!("{upper}/{lower}"),
                _ => span(&results)?,
            },
            latest: latest.text.clone(),
            unit: charted.unit.clone(),
            is_critical: chart.age.is_none_or(|age| age >= ADULT)
                && measure.ranges().is_some_and(is_critical),
        })
    };
    measures.into_iter().filter_map(range).collect()
}

fn span(results: &[&Result]) -> Option<String> {
    let scale = results.last()?.scale;
    let by_value = |one: &&&Result, other: &&&Result| one.value.total_cmp(&other.value);
    let [low, high] = [results.iter().min_by(by_value)?, results.iter().max_by(by_value)?].map(|it| {
        if it.scale.converts_like(scale) {
            it.text.clone()
        } else {
            format!("{:.1}", scale.in_own_unit(it.value))
        }
    });
    Some(if low == high { low } else { format!("{low}-{high}") })
}
