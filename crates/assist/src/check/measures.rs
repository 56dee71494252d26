//! Lab and vital values that the chart does not have, and old ones that are given as today's.

use notewright_chart::{MeasureKey, Measurement};

use super::{Finding, FindingKind, Review};
use crate::chart_row::Section;
use crate::facts::{DRUG_UNITS, Place, is_part_of_a_name, measure_before};

/// Before a measure's name or its value, these make it a goal or a plan.
const GOALS: &str = "goal goals target keep maintain aim if unless until hold whenever parameters";
/// Directly before a value, these make it a limit or an estimate.
const LIMITS: &str = "above below over under than about around approximately";
/// These make it a value of a time that the chart need not cover.
const EARLIER: &str = "yesterday baseline prior previous previously last ago admission initial initially outside home \
    usual usually peak peaked nadir from preoperative preop";
const TODAY: &str = "today now currently current morning am tonight latest";
/// After a number, these make it a time, a count or a dose.
const OTHER_UNITS: &str = "hour hours hr hrs h day days week weeks month months year years times x pm tablet tablets \
    amp amps feet foot ft m ml cc liter liters st nd rd th";
const POUNDS_PER_KILOGRAM: f64 = 2.2046;
const RESULTS_SHOWN: usize = 4;

struct Charted<'a> {
    key: MeasureKey,
    section: Section,
    index: usize,
    measurement: &'a Measurement,
}

pub fn check(review: &Review) -> Vec<Finding> {
    let lists = [(Section::Labs, &review.chart.labs), (Section::Vitals, &review.chart.vitals)];
    let rows = lists
        .into_iter()
        .flat_map(|(section, list)| list.iter().enumerate().map(move |(index, it)| (section, index, it)));
    let charted: Vec<_> = rows
        .map(|(section, index, measurement)| Charted {
            key: MeasureKey::of_chart_name(&measurement.name),
            section,
            index,
            measurement,
        })
        .collect();
    let values = review.places().filter(|place| place.word().is_number() && !is_part_of_a_name(place));
    values.filter_map(|place| judge(review, &charted, place)).collect()
}

fn judge(review: &Review, charted: &[Charted], place: Place) -> Option<Finding> {
    let (key, lead) = measure_of(place)?;
    let results: Vec<_> = charted.iter().rev().filter(|result| result.key == key).collect();
    let latest = results.iter().find(|result| numbers(&result.measurement.value).is_some())?;
    let stated = place.word().text;
    let nearby = || lead.iter().copied().chain(trailing_words(place));
    let has_shape = numbers(stated)?.len() == numbers(&latest.measurement.value)?.len();
    let is_limit = place.follows(LIMITS)
        || place.word().gap.contains(['<', '≤', '≥', '~'])
        || (place.word().gap.contains('>') && !is_arrow(&place));
    let is_relative = place.is_about_someone_else() || review.is_under(&place, "family");
    if !has_shape
        || is_limit
        || is_relative
        || is_dose_or_time(&place)
        || lead.iter().any(|word| word.is(GOALS))
    {
        return None;
    }
    let goes_on = place.next().is_some_and(|next| {
        is_arrow(&next) || (next.is("to") && next.next().is_some_and(|it| it.word().is_number()))
    });
    let is_today = nearby().any(|word| word.is(TODAY)) && !goes_on && !place.follows("from");
    let is_earlier = !is_today
        && (nearby().any(|word| word.is(EARLIER))
            || trailing_words(place).next().is_some_and(|it| is_date_lead(&it)));
    let name = &latest.measurement.name;
    let value = &latest.measurement.value;
    let kind = if latest.section == Section::Labs { FindingKind::Lab } else { FindingKind::Vital };
    let (kind, message) = match results.iter().find(|result| agrees(stated, result)) {
        None if is_earlier => return None,
        None => (kind, format!("This {name} differs from the chart, whose latest is {value}.")),
        Some(result) if is_earlier || goes_on || is_same_day(result.measurement, latest.measurement) => {
            return None;
        }
        Some(_) if is_today || is_copied(review, &place, &results) => (
            FindingKind::Stale,
            format!("This is an earlier {name}. It differs from the chart's latest, which is {value}."),
        ),
        Some(_) => return None,
    };
    let shown = || results.iter().take(RESULTS_SHOWN);
    let fixes = shown()
        .take(if kind == FindingKind::Stale { 1 } else { 3 })
        .map(|result| result.measurement.value.clone());
    let evidence = shown().map(|result| review.row(result.section, result.index));
    Some(Finding::new(place.word().bytes.clone(), kind, message).resting_on(evidence).suggesting(fixes))
}

/// The measure, and the words that lead up to the value. Follows a trend such as "from 3.1 to 3.4 -> 4.1".
pub fn measure_of(place: Place) -> Option<(MeasureKey, Vec<Place>)> {
    let mut first = place;
    for _ in 0..8 {
        let earlier = if is_arrow(&first) {
            first.previous()
        } else {
            first.previous().filter(|to| to.is("to")).and_then(|to| to.previous())
        };
        match earlier.filter(|earlier| earlier.word().is_number() && !is_part_of_a_name(earlier)) {
            Some(earlier) => first = earlier,
            None => break,
        }
    }
    let (mut key, links) = measure_before(&first)?;
    // One value for this pair is the INR.
    if key.as_str() == "pt inr" {
        key = MeasureKey::of_chart_name("INR");
    }
    let mut lead: Vec<_> = first.backwards().take(links + 1).collect();
    // Words before the name count as far back as its clause goes.
    let name = *lead.last()?;
    let in_clause = |word: &Place| {
        !word.word().is_number() && word.next().is_some_and(|next| !next.word().gap.contains([',', ';']))
    };
    lead.extend(name.backwards().take(4).take_while(in_clause));
    if first.word().bytes != place.word().bytes {
        lead.retain(|word| !word.is("from"));
    }
    Some((key, lead))
}

/// The words after a value, up to the end of its clause.
fn trailing_words(place: Place) -> impl Iterator<Item = Place> {
    let ends_clause = |word: &Place| {
        word.word().gap.contains([',', ';', '('])
            || word.word().is_number()
            || word.is("and from with but up down to")
    };
    place.forwards().take(5).take_while(move |word| !ends_clause(word))
}

/// "On 3/4" or "in 2019".
fn is_date_lead(place: &Place) -> bool {
    place.is("on in")
        && place.next().is_some_and(|date| {
            (date.word().is_number() && date.word().text.len() > 2) || crate::facts::is_month(&date)
        })
}

fn is_arrow(place: &Place) -> bool {
    ["->", "→", "=>"].iter().any(|arrow| place.word().gap.contains(arrow))
}

/// "Potassium 40 mEq" is a dose, and "potassium 4 mEq/L" a value.
fn is_dose_or_time(place: &Place) -> bool {
    let Some(unit) = place.next().filter(|unit| unit.word().gap.trim().is_empty()) else { return false };
    let is_concentration = unit.next().is_some_and(|per| per.word().gap == "/" || per.is("per"))
        || place.passage.text[unit.word().bytes.end..].starts_with('%');
    let is_short_for_a_test = unit.word().is_all_capitals() && unit.is("hr h");
    (unit.is(DRUG_UNITS) && unit.word().text != "Mg" && !is_concentration)
        || (unit.is(OTHER_UNITS) && !is_short_for_a_test && !is_concentration)
}

/// Whether an earlier note has the value in the same words, and this note does not give the latest too.
fn is_copied(review: &Review, place: &Place, results: &[&Charted]) -> bool {
    let gives_latest =
        || review.passage.words.iter().any(|word| word.is_number() && agrees(word.text, results[0]));
    [place.phrase(2, 0), place.phrase(1, 1)].iter().any(|phrase| review.known.history.has(phrase))
        && !gives_latest()
}

fn is_same_day(result: &Measurement, latest: &Measurement) -> bool {
    result.value == latest.value
        || result.time.zip(latest.time).is_some_and(|(one, other)| one.date() == other.date())
}

/// Whether `stated` is `charted`, perhaps rounded or in another usual unit.
fn agrees(stated: &str, result: &Charted) -> bool {
    let (Some(stated_parts), Some(charted_parts)) = (numbers(stated), numbers(&result.measurement.value))
    else {
        return false;
    };
    let decimals = stated.rsplit_once('.').map_or(0, |(_, decimals)| decimals.len().min(9) as i32);
    let agree = |(stated, charted): (&f64, &f64)| {
        let is_near =
            |converted: f64, steps: f64| (stated - converted).abs() <= steps * 10_f64.powi(-decimals) + 1e-9;
        let converted = match result.key.as_str() {
            "temperature" | "maximum temperature" => [charted * 1.8 + 32.0, (charted - 32.0) / 1.8],
            "weight" => [charted * POUNDS_PER_KILOGRAM, charted / POUNDS_PER_KILOGRAM],
            "height" => [charted * 2.54, charted / 2.54],
            _ => [f64::NAN; 2],
        };
        is_near(*charted, 0.5)
            || is_near(charted * 1000.0, 500.0) && *stated >= 1000.0
            || is_near(charted / 1000.0, 0.5) && *charted >= 1000.0
            || converted.into_iter().any(|converted| is_near(converted, 1.0))
    };
    stated_parts.len() == charted_parts.len() && stated_parts.iter().zip(&charted_parts).all(agree)
}

/// One number, or a blood pressure's two. None for a range, a time or a word.
fn numbers(value: &str) -> Option<Vec<f64>> {
    let number = |part: &str| {
        let is_grouped = part.split(',').skip(1).all(|group| group.len() == 3);
        part.trim()
            .replace(',', if is_grouped { "" } else { "." })
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite())
    };
    value.split('/').map(number).collect()
}
