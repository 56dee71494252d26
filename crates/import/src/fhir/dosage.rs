//! An order's dosages, and when each applies.

use jiff::SignedDuration;
use jiff::civil::DateTime;
use notewright_chart::Step;
use serde_json::Value;

use super::element::{Resource, list, name, number, text, unit};
use crate::facts::{self, some};
use crate::time::Moment;

const SECOND: SignedDuration = SignedDuration::from_secs(1);

/// One dosage, for the whole of its order's time.
pub fn read(dosage: &Value) -> Step {
    step(dosage, frequency(dosage, ""))
}

/// The dosages in the list `field`, for an order that begins at `start`. One with a higher `sequence`
/// follows those before it, if anything says when they end.
pub fn steps(resource: &Resource, field: &str, start: Option<Moment>) -> Result<Vec<Step>, String> {
    let mut dosages: Vec<(usize, &Value)> = list(&resource.value[field]).enumerate().collect();
    dosages.sort_by_key(|(_, dosage)| sequence(dosage));
    let mut steps: Vec<Step> = Vec::new();
    // The first of the steps that run together, and when they began.
    let (mut phase, mut phase_start) = (0, start.map(|start| start.start));
    for (place, &(index, dosage)) in dosages.iter().enumerate() {
        let bound = |side| resource.time(&format!("{field}/{index}/timing/repeat/boundsPeriod/{side}"));
        let own_start = bound("start")?.map(|start| start.start);
        if place > 0 && follows(dosages[place - 1].1, dosage) {
            let earlier = &mut steps[phase..];
            for step in earlier.iter_mut().filter(|step| step.until.is_none() && step.start < own_start) {
                step.until = own_start.map(|start| start.saturating_sub(SECOND));
            }
            let ends = earlier.iter().filter_map(|step| step.until);
            phase_start = own_start.or(ends.max().map(|end| end.saturating_add(SECOND))).or(phase_start);
            phase = place;
        }
        let start = own_start.or(phase_start);
        let until = bound("end")?.map(|end| end.end).or_else(|| last_moment(start?, dosage));
        steps.push(Step { start, until, ..step(dosage, frequency(dosage, &occasions(dosage))) });
    }
    Ok(steps)
}

fn dose(dosage: &Value) -> Option<String> {
    let given = &dosage["doseAndRate"][0];
    let amount = |quantity: &Value| facts::dose(text(&quantity["value"]), unit(quantity));
    let range = || {
        Some(format!(
            "{}-{}",
            some(text(&given["doseRange"]["low"]["value"]))?,
            amount(&given["doseRange"]["high"])?
        ))
    };
    // A bare number, as in "1" for a tablet, would read as a strength.
    let quantity = [&given["doseQuantity"], &dosage["dose"]].into_iter().find(|it| !unit(it).is_empty());
    quantity.and_then(amount).or_else(range)
}

fn frequency(dosage: &Value, occasions: &str) -> Option<String> {
    let repeat = &dosage["timing"]["repeat"];
    let is_range = !repeat["frequencyMax"].is_null() || !repeat["periodMax"].is_null();
    let counted = number(&repeat["period"]).filter(|_| !is_range).map(|period| {
        facts::times_per(number(&repeat["frequency"]).unwrap_or(1.0), period, text(&repeat["periodUnit"]))
    });
    let schedule = some(name(&dosage["timing"]["code"])).or(counted).unwrap_or_default();
    some(format!("{schedule}{occasions}{}", if is_as_needed(dosage) { " as needed" } else { "" }).trim())
}

pub fn duration(quantity: &Value) -> Option<SignedDuration> {
    let unit = [text(&quantity["code"]), text(&quantity["unit"])].into_iter().find(|it| !it.is_empty())?;
    time_of(number(&quantity["value"])?, unit)
}

fn time_of(count: f64, unit: &str) -> Option<SignedDuration> {
    let hours = match unit {
        "h" | "hours" => 1.0,
        "d" | "day" | "days" => 24.0,
        "wk" | "weeks" => 7.0 * 24.0,
        "mo" | "months" => 30.0 * 24.0,
        _ => return None,
    };
    SignedDuration::try_from_secs_f64(count * hours * 3600.0).ok()
}

fn step(dosage: &Value, frequency: Option<String>) -> Step {
    let route = some(facts::without_snomed_tag(name(&dosage["route"])));
    Step { dose: dose(dosage), route, frequency, as_needed: is_as_needed(dosage), ..Step::default() }
}

fn is_as_needed(dosage: &Value) -> bool {
    dosage["asNeededBoolean"] == true || dosage["asNeededCodeableConcept"].is_object()
}

fn sequence(dosage: &Value) -> Option<i64> {
    text(&dosage["sequence"]).parse().ok()
}

/// Without numbers, two doses on one schedule that each last a set time can only be a taper.
fn follows(earlier: &Value, later: &Value) -> bool {
    let schedule = |dosage: &Value| length(dosage).map(|_| frequency(dosage, &occasions(dosage)));
    match sequence(earlier).zip(sequence(later)) {
        Some((earlier, later)) => earlier < later,
        None => schedule(earlier).is_some() && schedule(earlier) == schedule(later),
    }
}

fn last_moment(start: DateTime, dosage: &Value) -> Option<DateTime> {
    Some(start.checked_add(length(dosage)?).ok()?.saturating_sub(SECOND))
}

/// As stated, or else the time that its number of doses takes.
fn length(dosage: &Value) -> Option<SignedDuration> {
    let repeat = &dosage["timing"]["repeat"];
    duration(&repeat["boundsDuration"]).or_else(|| {
        let periods = number(&repeat["count"])? / number(&repeat["frequency"]).unwrap_or(1.0);
        let length = time_of(periods * number(&repeat["period"])?, text(&repeat["periodUnit"]));
        length.filter(|_| !is_as_needed(dosage))
    })
}

/// What tells apart the dosages of one order, as in " in the morning" or " on Mon, Wed".
fn occasions(dosage: &Value) -> String {
    let repeat = &dosage["timing"]["repeat"];
    let events = list(&repeat["when"]).map(|event| match text(event).split('.').next().unwrap_or_default() {
        "MORN" => "in the morning",
        "NOON" => "at noon",
        "AFT" => "in the afternoon",
        "EVE" => "in the evening",
        "NIGHT" => "at night",
        "HS" => "at bedtime",
        "WAKE" => "on waking",
        "C" => "with meals",
        "CM" => "with breakfast",
        "CD" => "with lunch",
        "CV" => "with dinner",
        "AC" => "before meals",
        "ACM" => "before breakfast",
        "ACD" => "before lunch",
        "ACV" => "before dinner",
        "PC" => "after meals",
        "PCM" => "after breakfast",
        "PCD" => "after lunch",
        "PCV" => "after dinner",
        other => other,
    });
    let times = list(&repeat["timeOfDay"]).map(|time| text(time).get(..5).unwrap_or(text(time)));
    let days = list(&repeat["dayOfWeek"]).map(|day| {
        let (initial, rest) = text(day).split_at_checked(1).unwrap_or_default();
        initial.to_uppercase() + rest
    });
    let lists = [
        (" ", events.collect::<Vec<_>>().join(" and ")),
        (" at ", times.collect::<Vec<_>>().join(", ")),
        (" on ", days.collect::<Vec<_>>().join(", ")),
    ];
    lists
        .iter()
        .filter(|(_, items)| !items.is_empty())
        .map(|(lead, items)| format!("{lead}{items}"))
        .collect()
}
