//! Whether the chart shows a patient to be worse than at an earlier note, whose examination is then no guide.

use std::collections::HashSet;

use notewright_chart::{MeasureKey, Measurement, Note};
use notewright_text::Facts;

/// A vital sign has worsened if it is abnormal, and further out by so many of the least changes that count.
const STEPS: f64 = 1.5;

/// A vital sign has clearly worsened, or a result has become critical.
pub fn is_worse_since(facts: &Facts, note: &Note) -> bool {
    // Without times, no result is known to be one that the note's writer saw.
    let hours =
        facts.chart.now().zip(note.time).map(|(now, then)| now.duration_since(then).as_secs_f64() / 3600.0);
    let has_worsened = |measure: &MeasureKey, is_vital: bool| {
        let results = facts.results_of(measure);
        let (Some(ranges), Some(now)) = (measure.ranges(), results.last()) else { return false };
        let then = results.iter().rfind(|it| it.is_timed && hours.is_some_and(|hours| it.hours_ago >= hours));
        let excess = |value: f64| (ranges.normal.start() - value).max(value - ranges.normal.end());
        let is_critical = |value: f64| value <= *ranges.safe.start() || value >= *ranges.safe.end();
        let has_moved_out = excess(now.value) > 0.0
            && then.is_none_or(|then| {
                excess(now.value) - excess(then.value) >= STEPS * ranges.step_at(now.value)
            });
        (is_vital && has_moved_out)
            || (is_critical(now.value) && then.is_none_or(|it| !is_critical(it.value)))
    };
    let measures = |rows: &[Measurement]| {
        let names: HashSet<_> = rows.iter().map(|it| it.name.as_str()).collect();
        names.into_iter().map(MeasureKey::of_chart_name).collect::<Vec<_>>()
    };
    measures(&facts.chart.vitals).iter().any(|it| has_worsened(it, true))
        || measures(&facts.chart.labs).iter().any(|it| has_worsened(it, false))
}
