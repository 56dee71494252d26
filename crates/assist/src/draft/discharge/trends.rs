//! A test's first, worst and last value in the stay.

use jiff::civil::Date;
use notewright_chart::MeasureKey;
use notewright_chart::quantity::Ranges;
use notewright_text::{Claim, Row, Section, When, usual_results};

use super::results::{name, values};
use super::stay::Stay;
use crate::draft::Piece;
use crate::draft::fields::join;

/// A value of a trend, from the chart or from a note.
struct Point {
    number: f64,
    /// None for one that a note tells without its day.
    day: Option<Date>,
    text: String,
    row: Row,
}

/// A chart may hold only the last days' results. The notes have those from before.
fn noted(stay: &Stay, measure: &MeasureKey, ranges: &Ranges, charted_from: Date) -> Vec<Point> {
    let mut points = Vec::new();
    for note in &stay.notes {
        for (_, line, mention) in note.document.mentions() {
            let (Claim::Value { measure: own, quantity }, context) = (&mention.claim, &mention.context)
            else {
                continue;
            };
            let is_of_stay = context.is_fact() && !context.is_elsewhere && context.time != When::Remote;
            let Some(scale) = ranges.scale_of(quantity).filter(|_| own == measure && is_of_stay) else {
                continue;
            };
            let is_of_day = context.edge.is_none()
                && (context.is_present()
                    || context.time == When::Admission && note.index == stay.notes[0].index);
            let day = is_of_day.then_some(note.day);
            let number = scale.to_first_unit(quantity.number);
            if number == quantity.number
                && ranges.possible.contains(&number)
                && day.map_or(context.edge.is_some(), |day| day < charted_from)
            {
                points.push(Point {
                    number,
                    day,
                    text: line.text[mention.span.clone()].to_owned(),
                    row: (Section::Notes, note.index),
                });
            }
        }
    }
    points
}

/// In order of time, and then those without a day.
fn points(stay: &Stay, measure: &MeasureKey) -> Vec<Point> {
    let charted = values(stay, Section::Labs, measure);
    let (Some(ranges), Some(oldest)) = (measure.ranges(), charted.first()) else { return Vec::new() };
    let is_whole = oldest.day <= stay.admitted.date();
    let mut all = if is_whole { Vec::new() } else { noted(stay, measure, ranges, oldest.day) };
    all.extend(charted.iter().map(|it| Point {
        number: it.number,
        day: Some(it.day),
        text: it.text(),
        row: it.row,
    }));
    all.sort_by_key(|it| it.day.is_none());
    all
}

/// Empty for a test that was never far out of range, or hardly moved.
pub fn trend(stay: &Stay, measure: &MeasureKey) -> Vec<Piece> {
    let charted = values(stay, Section::Labs, measure);
    let (Some(ranges), Some(oldest)) = (measure.ranges(), charted.first()) else { return Vec::new() };
    let all = points(stay, measure);
    let dated = all.iter().filter(|it| it.day.is_some()).count();
    let excess = |at: usize| excess(ranges, &all[at]);
    let worst =
        (0..all.len()).rev().max_by(|&one, &other| excess(one).total_cmp(&excess(other))).unwrap_or(0);
    let step = ranges.step_at(all[worst].number);
    if excess(worst) < step * 0.75
        || all.iter().all(|it| (it.number - all[worst].number).abs() < step) && excess(worst) < 2.0 * step
    {
        return Vec::new();
    }
    let part = |lead: &str, at: usize| {
        let point = &all[at];
        let when = match point.day {
            Some(day) if at + 1 == dated && day == stay.today => String::new(),
            Some(_) if at != 0 && at + 1 != dated => String::new(),
            Some(day) if at == 0 && (day == stay.admitted.date() || stay.is_admission_note(point.row)) => {
                " on admission".to_owned()
            }
            Some(day) => format!(" on {}", stay.date(day)),
            None => String::new(),
        };
        let text = format!("{lead}{}{when}", point.text);
        vec![if point.row.0 == Section::Notes {
            stay.carried(text, point.row.1)
        } else {
            stay.charted(text, point.row)
        }]
    };
    let mut parts = vec![part(&format!("{} ", name(stay, measure, oldest)), 0)];
    let stands_out = |end: usize| (all[end].number - all[worst].number).abs() >= step / 2.0;
    if stands_out(0) && stands_out(dated - 1) {
        parts.push(part(if all[worst].number < *ranges.normal.start() { "nadir " } else { "peak " }, worst));
    }
    parts.extend((dated > 1).then(|| part("last ", dated - 1)));
    [join(parts, ", "), vec![Piece::structure(".")]].concat()
}

/// The usual tests that no problem has claimed, and that were dangerous or are much worse than at first.
pub fn striking(stay: &Stay, claimed: &[MeasureKey]) -> Vec<Piece> {
    let is_striking = |measure: &MeasureKey| {
        let all = points(stay, measure);
        let last = all.iter().rfind(|it| it.day.is_some());
        let (Some(ranges), Some(first), Some(last)) = (measure.ranges(), all.first(), last) else {
            return false;
        };
        let worsening = excess(ranges, last) - excess(ranges, first).max(0.0);
        worsening >= 2.0 * ranges.step_at(last.number)
            || all.iter().any(|it| !ranges.safe.contains(&it.number))
    };
    let measures = usual_results("labs").chain(usual_results("further")).map(MeasureKey::of_chart_name);
    let trends = measures.filter(|it| !claimed.contains(it) && is_striking(it)).map(|it| trend(stay, &it));
    join(trends.filter(|it| !it.is_empty()), " ")
}

/// How far out of the normal range it is.
fn excess(ranges: &Ranges, point: &Point) -> f64 {
    (ranges.normal.start() - point.number).max(point.number - ranges.normal.end())
}
