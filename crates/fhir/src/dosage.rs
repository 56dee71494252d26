//! An order's dosages, and when each applies.

use jiff::SignedDuration;
use jiff::civil::DateTime;
use notewright_chart::Step;
use serde_json::Value;

use super::element::{Resource, codes, list, name, number, text, unit, words};
use crate::facts::{self, some};
use crate::time::Moment;
use crate::{schedule, sig};

const SECOND: SignedDuration = SignedDuration::from_secs(1);

/// One dosage, for the whole of its order's time.
pub fn read(dosage: &Value) -> Step {
    let (mut dose, mut schedule) = (amount(dosage), schedule::in_words(&dosage["timing"]));
    // A dose with a schedule may have a rate too, at which it runs in. An infusion's volume is only its bag's.
    let is_bag = |dose: &String| [" ml", " l"].iter().any(|unit| dose.to_lowercase().ends_with(unit));
    let runs_on = schedule.to_lowercase().starts_with("contin")
        || (schedule.is_empty() && dose.as_ref().is_none_or(is_bag));
    if let Some(rate) = rate(dosage).filter(|_| runs_on) {
        (dose, schedule) = (Some(rate), "continuous".to_owned());
    }
    let directed =
        sig::directed(some(text(&dosage["text"])).as_deref().unwrap_or(text(&dosage["patientInstruction"])));
    let is_unstated = schedule.is_empty() && dosage["asNeededBoolean"].is_null();
    let as_needed = is_as_needed(dosage) || (is_unstated && directed.as_needed);
    if schedule.is_empty() {
        schedule = directed.frequency.unwrap_or_default();
    }
    let frequency = match facts::without_snomed_tag(words(&dosage["asNeededCodeableConcept"])) {
        _ if !as_needed => schedule,
        "" => format!("{schedule} as needed"),
        reason => format!("{schedule} as needed for {reason}"),
    };
    Step {
        dose: dose.or(directed.dose),
        route: some(facts::without_snomed_tag(name(&dosage["route"])))
            .filter(|it| it.contains(char::is_alphabetic))
            .or(directed.route),
        frequency: some(frequency.trim()),
        as_needed,
        sig: directed.sig,
        ..Step::default()
    }
}

/// The dosages in the list `field`, or one blank one, for an order that begins at `start`. One with a higher
/// `sequence` follows those before it, if anything says when they end.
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
        steps.push(Step { start, until, ..read(dosage) });
    }
    Ok(if steps.is_empty() { vec![Step::default()] } else { steps })
}

/// What is taken at one time, from the prescriber's own figures. A product's strength is never read.
fn amount(dosage: &Value) -> Option<String> {
    let in_part = |part: &Value| quantity(&part["doseQuantity"]).or_else(|| range(&part["doseRange"]));
    parts(dosage).find_map(in_part).or_else(|| quantity(&dosage["dose"]))
}

fn rate(dosage: &Value) -> Option<String> {
    let ratio = |ratio: &Value| {
        let time = &ratio["denominator"];
        let per = if number(&time["value"]) == Some(1.0) { some(unit(time)) } else { quantity(time) };
        Some(format!("{}/{}", quantity(&ratio["numerator"])?, per?))
    };
    // A dose that was given has its rate in the dosage itself.
    parts(dosage).chain([dosage]).find_map(|part| {
        quantity(&part["rateQuantity"])
            .or_else(|| range(&part["rateRange"]))
            .or_else(|| ratio(&part["rateRatio"]))
    })
}

/// What was ordered comes before what was calculated from it.
fn parts(dosage: &Value) -> impl Iterator<Item = &Value> {
    let is_calculated = |part: &&Value| codes(&part["type"]).any(|code| code == "calculated");
    let all = list(&dosage["doseAndRate"]);
    all.clone().filter(move |part| !is_calculated(part)).chain(all.filter(is_calculated))
}

/// None for a bare number, as in "1" for a tablet, which would read as a strength.
fn quantity(quantity: &Value) -> Option<String> {
    let unit = match unit(quantity) {
        "" | "1" => return None,
        "{tbl}" => "tablet",
        "[iU]" | "[IU]" => "units",
        other => other.trim_matches(['{', '}']),
    };
    facts::dose(text(&quantity["value"]), unit)
}

fn range(range: &Value) -> Option<String> {
    Some(format!("{}-{}", some(text(&range["low"]["value"]))?, quantity(&range["high"])?))
}

pub fn duration(quantity: &Value) -> Option<SignedDuration> {
    let unit = [text(&quantity["code"]), text(&quantity["unit"])].into_iter().find(|it| !it.is_empty())?;
    time_of(number(&quantity["value"])?, unit)
}

fn time_of(count: f64, unit: &str) -> Option<SignedDuration> {
    let hours = match unit {
        "h" | "hour" | "hours" => 1.0,
        "d" | "day" | "days" => 24.0,
        "wk" | "week" | "weeks" => 7.0 * 24.0,
        "mo" | "month" | "months" => 30.0 * 24.0,
        _ => return None,
    };
    SignedDuration::try_from_secs_f64(count * hours * 3600.0).ok()
}

pub fn is_as_needed(dosage: &Value) -> bool {
    dosage["asNeededBoolean"] == true || dosage["asNeededCodeableConcept"].is_object()
}

fn sequence(dosage: &Value) -> Option<i64> {
    text(&dosage["sequence"]).parse().ok()
}

/// Without numbers, two doses on one schedule that each last a set time can only be a taper.
fn follows(earlier: &Value, later: &Value) -> bool {
    let schedule = |dosage: &Value| length(dosage).map(|_| read(dosage).frequency);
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
        let length =
            match (list(&repeat["dayOfWeek"]).len(), number(&repeat["period"])?, text(&repeat["periodUnit"]))
            {
                (0, period, unit) => time_of(periods * period, unit),
                (days, 1.0, "d") => time_of((periods / days as f64).ceil(), "wk"),
                (1, period, "wk") => time_of(periods * period, "wk"),
                _ => None,
            };
        length.filter(|_| !is_as_needed(dosage))
    })
}
