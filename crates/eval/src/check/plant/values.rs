//! Errors in figures: ages, day counts, and lab and vital values.

use std::ops::Range;

use fastrand::Rng;
use notewright_chart::quantity::Quantity;
use notewright_chart::{MeasureKey, Measurement};
use notewright_text::{Age, Aspect, Claim, Section};

use super::{Edit, Place};

/// A smaller change may be rounding, or another sample's result.
const LEAST_CHANGE: f64 = 0.05;
/// A result that is so much older than the true one is no longer today's.
const STALE_HOURS: i64 = 20;

/// A true value, and the chart's results for its measure.
struct Stated<'a> {
    /// Of a blood pressure, the systolic half.
    figures: Range<usize>,
    quantity: &'a Quantity,
    section: Section,
    result: &'a Measurement,
    all: Vec<&'a Measurement>,
}

pub fn age(place: &Place, random: &mut Rng) -> Option<Edit> {
    let Claim::Age(Age::Exact { count, .. }) = place.mention.claim else { return None };
    place.supported(Aspect::Age).filter(|_| place.written().parse() == Ok(count))?;
    let others: Vec<_> = (1..100_u32).filter(|other| (3..=30).contains(&other.abs_diff(count))).collect();
    Some(place.reworded(&random.choice(others)?.to_string()))
}

/// By more than the one day that the two ways of counting differ by.
pub fn day(place: &Place, random: &mut Rng) -> Option<Edit> {
    let count: u32 = place.supported(Aspect::Day).and(place.written().parse().ok())?;
    let others: Vec<_> = (1..=count + 4).filter(|other| (2..=4).contains(&other.abs_diff(count))).collect();
    Some(place.reworded(&random.choice(others)?.to_string()))
}

pub fn lab(place: &Place, random: &mut Rng) -> Option<Edit> {
    let stated = Stated::at(place).filter(|it| it.section == Section::Labs)?;
    let change = (0.15 + 0.25 * random.f64()) * if random.bool() { 1.0 } else { -1.0 };
    let changed = format!("{:.1$}", stated.quantity.number * (1.0 + change), stated.quantity.decimals.into());
    stated.is_new(&changed).then_some((stated.figures, changed))
}

/// One wrong digit, which leaves a value that a patient could have.
pub fn mistyped(place: &Place, random: &mut Rng) -> Option<Edit> {
    let stated = Stated::at(place)?;
    let written = &place.line.text[stated.figures.clone()];
    let slips = written.match_indices(|it: char| it.is_ascii_digit()).flat_map(|(at, _)| {
        (u8::from(at == 0)..10).map(move |digit| format!("{}{digit}{}", &written[..at], &written[at + 1..]))
    });
    let is_possible = |value: &String| {
        let unit = stated.quantity.unit.map(|unit| unit.name().to_owned());
        !Measurement { value: value.clone(), unit, ..stated.result.clone() }.is_impossible()
    };
    let slips: Vec<_> = slips.filter(|it| stated.is_new(it) && is_possible(it)).collect();
    Some((stated.figures, random.choice(slips)?))
}

/// The newest result of an earlier day that no later result is close to.
pub fn stale(place: &Place) -> Option<Edit> {
    let context = &place.mention.context;
    let Stated { quantity, result, all, .. } = Stated::at(place)?;
    let is_in_charted_unit = result.quantity()?.number == quantity.number;
    let now = result.time.filter(|_| is_in_charted_unit && context.is_present() && context.edge.is_none())?;
    let (old, recent): (Vec<_>, Vec<_>) = all.into_iter().partition(|it| {
        it.time.is_some_and(|then| {
            then.date() < now.date() && now.duration_since(then).as_hours() >= STALE_HOURS
        })
    });
    let is_outdated = |old: &&&Measurement| {
        old.unit == result.unit && old.quantity().is_some_and(|it| is_far_from(it.number, &recent))
    };
    Some((place.mention.span.clone(), old.iter().rev().find(is_outdated)?.value.clone()))
}

impl<'a> Stated<'a> {
    fn at(place: &Place<'a>) -> Option<Self> {
        let Claim::Value { measure, quantity } = &place.mention.claim else { return None };
        let &(section, index) = place.supported(Aspect::Value)?.rows.first()?;
        let written = place.written().split('/').next().filter(|it| it.parse() == Ok(quantity.number))?;
        let chart = &place.facts.chart;
        let results = if section == Section::Labs { &chart.labs } else { &chart.vitals };
        Some(Self {
            figures: place.mention.span.start..place.mention.span.start + written.len(),
            quantity,
            section,
            result: results.get(index)?,
            all: results.iter().filter(|it| MeasureKey::of_chart_name(&it.name) == *measure).collect(),
        })
    }

    /// Rounding may undo a change, and a value that was once true is another kind of error.
    fn is_new(&self, figures: &str) -> bool {
        figures.parse().is_ok_and(|number| {
            let is_charted = |it: &&Measurement| it.quantity().is_some_and(|it| it.number == number);
            are_apart(number, self.quantity.number) && !self.all.iter().any(is_charted)
        })
    }
}

fn is_far_from(number: f64, results: &[&Measurement]) -> bool {
    results.iter().filter_map(|it| it.quantity()).all(|it| are_apart(number, it.number))
}

fn are_apart(number: f64, true_one: f64) -> bool {
    (number - true_one).abs() > LEAST_CHANGE * true_one.abs()
}
