//! Ranges and peaks of the last day: "HR 74-86", "[98.5 °F-98.7 °F]", "Tmax 101.2".

use notewright_chart::MeasureKey;
use notewright_chart::lexer::lex;
use notewright_chart::quantity::{Quantity, Unit};
use notewright_text::{ChartedValue, Edge, Passing, When};

use super::calendar::Stamp;
use super::figures::Stated;
use super::place::{Place, is_fleeting};
use super::{Changes, shifted};

/// False if `figure`, which is one value or the two ends of a range, is no such thing.
pub fn revise(place: &Place, figure: &[Stated], changes: &mut Changes) -> bool {
    let Place { then, start, line, .. } = *place;
    let (first, context) = (figure[0], &figure[0].mention.context);
    let is_bracketed = line[..first.mention.span.start].ends_with('[');
    let is_fever = first.measure.as_str() == "temperature" && context.edge == Some(Edge::Highest);
    let is_recent = match context.time {
        When::Within(_) | When::Overnight => true,
        When::Unstated | When::Today | When::Now => is_fever || figure.len() > 1,
        // "Tm 102.8 (yest noon)".
        When::DaysAgo(1) => is_fever && line[first.mention.statement.end..].starts_with(" ("),
        _ => false,
    };
    if !is_recent || (figure.len() == 1 && context.edge.is_none() && !is_bracketed) {
        return false;
    }
    if figure.iter().any(|it| place.was_no_result(it)) {
        return true;
    }
    let hours = match (context.time, then.calendar.now) {
        (When::Within(hours), _) => f64::from(hours.max(24)),
        (When::Overnight, Some(now)) => f64::from(now.hour()) + 5.0,
        (When::Today, Some(now)) if !is_fever => f64::from(now.hour()) + f64::from(now.minute()) / 60.0,
        _ => 24.0,
    };
    let all = then.facts.results_of(first.measure);
    let recent = || all.iter().filter(|it| it.is_timed && it.hours_ago <= hours);
    let by_value = |one: &&ChartedValue, other: &&ChartedValue| one.value.total_cmp(&other.value);
    // A range of sugars is one of fingersticks, which a laboratory's one or two results cannot stand for.
    let is_charted = first.measure.as_str() != "glucose" || recent().count() > 2;
    let ends = recent().min_by(by_value).zip(recent().max_by(by_value)).filter(|_| is_charted);
    let Some((low, high)) = ends else {
        let is_over =
            !then.calendar.is_same_day() && (then.calendar.written.is_some() || is_fleeting(first.measure));
        let bytes = first.mention.span.start..figure[figure.len() - 1].mention.span.end;
        if is_over {
            let reason =
                format!("This was written {}, and the chart cannot renew it.", then.calendar.when_written());
            changes.blank(shifted(start, &bytes), reason, None);
        }
        return true;
    };
    if first.quantity.lower.is_some() && figure.len() > 1 {
        write_pressures(place, figure, hours, changes);
        return true;
    }
    let results = match (figure, context.edge) {
        ([_], Some(Edge::Highest)) => vec![high],
        ([one, other], _) if one.quantity.number > other.quantity.number => vec![high, low],
        _ => vec![low, high],
    };
    for (stated, result) in figure.iter().zip(results) {
        let span = &stated.mention.span;
        let mut text = stated.write(result, None);
        if figure.len() == 1 && context.edge.is_none() && low.value != high.value {
            let unit = line[span.end..].split([']', '(']).next().unwrap_or_default();
            text = format!("{text}{unit}-{}", stated.write(high, None));
        }
        let end = if result.value == low.value { "lowest" } else { "highest" };
        changes.put(
            shifted(start, span),
            &text,
            format!("The {end} of the last {hours:.0} hours."),
            Some(result.row),
        );
        convert_beside(place, stated, result, changes);
        if context.edge.is_some() {
            retime(place, stated, result, changes);
        }
    }
    place.keep_time_word(first.mention, changes);
    true
}

/// "110/60-130/80" gives the range of each half.
fn write_pressures(place: &Place, figure: &[Stated], hours: f64, changes: &mut Changes) {
    let halves = ["sbp", "dbp"].map(|half| {
        let all = place.then.facts.results_of(&MeasureKey::of_chart_name(half));
        let mut recent: Vec<_> = all.iter().filter(|it| it.hours_ago <= hours).collect();
        recent.sort_by(|one, other| one.value.total_cmp(&other.value));
        recent.first().copied().zip(recent.last().copied())
    });
    if let [Some((low, high)), Some((least, most))] = halves {
        let bytes = figure[0].mention.span.start..figure[1].mention.span.end;
        let text = format!("{}-{}/{}-{}", low.text, high.text, least.text, most.text);
        changes.put(
            shifted(place.start, &bytes),
            &text,
            format!("The range of the last {hours:.0} hours."),
            Some(high.row),
        );
    }
}

/// The "(36.7 °C)" of "98.1 °F (36.7 °C)".
fn convert_beside(place: &Place, stated: &Stated, result: &ChartedValue, changes: &mut Changes) {
    let end = stated.mention.span.end;
    let tokens = lex(&place.line[end..]);
    let Some((_, unit)) = Unit::read(&tokens) else { return };
    let [open, rest @ ..] = &tokens[unit..] else { return };
    if let Some((quantity, 1)) = Quantity::read(rest).filter(|_| open.is("("))
        && let Some((unit, _)) = Unit::read(&rest[1..])
    {
        let text = result.like(&Quantity { unit: Some(unit), ..quantity }, stated.measure.ranges());
        changes.put(
            shifted(place.start + end, &rest[0].bytes()),
            &text,
            "The same, converted.",
            Some(result.row),
        );
    }
}

/// The time beside a peak becomes that of the new one.
fn retime(place: &Place, stated: &Stated, result: &ChartedValue, changes: &mut Changes) {
    let Some(time) = place.then.time_of(result) else { return };
    let (line, end) = (place.line, stated.mention.statement.end);
    let aside = line[end..].strip_prefix(" (").and_then(|rest| rest.split_once(')')).map(|(aside, _)| aside);
    let is_time = |aside: &&str| {
        Passing::all_in(aside).iter().any(|it| matches!(it.0, Passing::Day(..) | Passing::Night))
    };
    let (bytes, text) = match (Stamp::beside(line, end, time.date()), aside.filter(is_time)) {
        (Some(stamp), _) => (stamp.bytes.clone(), stamp.rewritten(line, time)),
        (_, Some(aside)) => {
            let day = if result.days_ago == 0 { "today" } else { "yesterday" };
            (end + 2..end + 2 + aside.len(), day.to_owned())
        }
        _ => return,
    };
    changes.put(shifted(place.start, &bytes), &text, "The time of that value.", Some(result.row));
}
