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
fn trend(stay: &Stay, measure: &MeasureKey, lead: &str) -> Vec<Piece> {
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
    // An arrow says "from admission to now" in fewer words.
    let is_from_admission = all[0].day == Some(stay.admitted.date()) || stay.is_admission_note(all[0].row);
    let is_whole = dated > 1 && is_from_admission && all[dated - 1].day == Some(stay.today);
    let part = |lead: &str, at: usize, has_arrows: bool| {
        let point = &all[at];
        let when = match point.day {
            _ if has_arrows => String::new(),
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
    let stands_out = |end: usize| (all[end].number - all[worst].number).abs() >= step / 2.0;
    let write = |has_arrows: bool| {
        let mut parts = vec![part(&format!("{} ", name(stay, measure, oldest)), 0, has_arrows)];
        if stands_out(0) && stands_out(dated - 1) {
            let lead = if all[worst].number < *ranges.normal.start() { "nadir " } else { "peak " };
            parts.push(part(lead, worst, has_arrows));
        }
        parts.extend((dated > 1).then(|| part(if has_arrows { "" } else { "last " }, dated - 1, has_arrows)));
        [join(parts, if has_arrows { " -> " } else { ", " }), vec![Piece::structure(".")]].concat()
    };
    // Arrows may be read as from a day that the course has named. Where that would be wrong, words say which days.
    let is_plain = |pieces: &Vec<Piece>| stay.bears_out(lead, &text_of(pieces));
    is_whole.then(|| write(true)).filter(is_plain).unwrap_or_else(|| write(false))
}

/// One after another, to follow `before`.
pub fn write(stay: &Stay, measures: &[MeasureKey], before: &str) -> Vec<Piece> {
    let (mut all, mut lead) = (Vec::new(), before.to_owned());
    for measure in measures {
        let pieces = trend(stay, measure, &lead);
        if !pieces.is_empty() {
            lead += &format!("{} ", text_of(&pieces));
            all.push(pieces);
        }
    }
    join(all, " ")
}

fn text_of(pieces: &[Piece]) -> String {
    pieces.iter().map(|it| it.text.as_str()).collect()
}

/// The usual tests that no problem has claimed, and that were dangerous or are much worse than at first.
pub fn striking(stay: &Stay, claimed: &[MeasureKey], before: &str) -> Vec<Piece> {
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
    write(stay, &measures.filter(|it| !claimed.contains(it) && is_striking(it)).collect::<Vec<_>>(), before)
}

/// How far out of the normal range it is.
fn excess(ranges: &Ranges, point: &Point) -> f64 {
    (ranges.normal.start() - point.number).max(point.number - ranges.normal.end())
}
