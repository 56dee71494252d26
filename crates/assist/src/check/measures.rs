//! Lab and vital values that the chart does not have, and old ones that are given as today's.

use notewright_chart::{MeasureKey, Measurement};

use super::stated_values::{StatedValue, is_arrow, is_dose_or_time, stated_values};
use super::{Finding, FindingKind, Review};
use crate::chart_row::Section;
use crate::facts::{Place, is_part_of_a_name};

/// Before a measure's name or its value, these make it a goal or a plan.
const GOALS: &str =
    "goal goals target keep maintain aim if unless until hold whenever parameters transfuse call notify";
/// Directly before a value, these make it a limit or an estimate.
const LIMITS: &str = "above below over under than about around approximately";
/// Directly before a number, these make it the size of a change.
const CHANGES: &str = "up down rose fell dropped increased decreased risen fallen climbed declined";
/// These make it a value of a time that the chart need not cover.
const EARLIER: &str = "yesterday baseline prior previous previously last ago admission initial initially outside home \
    usual usually peak peaked nadir from preoperative preop";
const TODAY: &str = "today now currently current morning am tonight latest";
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
    values.flat_map(stated_values).filter_map(|value| judge(review, &charted, value)).collect()
}

fn judge(review: &Review, charted: &[Charted], value: StatedValue) -> Option<Finding> {
    let StatedValue { key, lead, place, bytes } = value;
    let results: Vec<_> = charted.iter().rev().filter(|result| result.key == key).collect();
    let latest = results.iter().find(|result| numbers(&result.measurement.value).is_some())?;
    let stated = &review.passage.text[bytes.clone()];
    let nearby = || lead.iter().copied().chain(trailing_words(place));
    let has_shape = numbers(stated)?.len() == numbers(&latest.measurement.value)?.len();
    let is_limit = place.follows(LIMITS)
        || place.next().is_some_and(|plural| plural.is("s") && matches!(plural.word().gap, "" | "'"))
        || place.word().gap.contains(['<', '≤', '≥', '~'])
        || (place.word().gap.contains('>') && !is_arrow(&place));
    let is_relative = place.is_about_someone_else() || review.is_under(&place, "family");
    if !has_shape
        || is_limit
        || (place.follows(CHANGES) && place.word().gap == " ")
        || review.passage.text[bytes.end..].starts_with('+')
        || is_relative
        || is_of_another_fluid(&key, &place)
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
            || opens_with_the_past(&place)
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
    Some(Finding::new(bytes, kind, message).resting_on(evidence).suggesting(fixes))
}

/// "Urinalysis shows WBC 20".
fn is_of_another_fluid(key: &MeasureKey, value: &Place) -> bool {
    let opens_results =
        |next: Place| next.word().gap.contains(':') || next.is("shows showed reveals revealed with");
    let mut since_blood = value.backwards().take_while(|word| !word.is("blood serum cbc bmp cmp labs"));
    matches!(key.as_str(), "wbc" | "rbc" | "glucose" | "ph")
        && since_blood
            .any(|word| word.is("urinalysis ua urine csf") && word.next().is_some_and(opens_results))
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

/// "In 2019, ...", "Last month ..." and "Two weeks ago ...".
fn opens_with_the_past(value: &Place) -> bool {
    let Some(first) = value.backwards().last() else { return false };
    (first.is("in") && is_date_lead(&first))
        || (first.is("last") && first.precedes("week month year"))
        || first.forwards().take(3).any(|word| word.is("ago"))
}

/// "On 3/4" or "in 2019".
fn is_date_lead(place: &Place) -> bool {
    place.is("on in")
        && place.next().is_some_and(|date| {
            (date.word().is_number() && date.word().text.len() > 2) || crate::facts::is_month(&date)
        })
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
        let bound = result.measurement.value.trim_start();
        (bound.starts_with('<') && stated <= charted)
            || (bound.starts_with('>') && stated >= charted)
            || is_near(*charted, 0.5)
            || is_near(charted * 1000.0, 500.0) && *stated >= 1000.0
            || is_near(charted / 1000.0, 0.5) && *charted >= 1000.0
            || converted.into_iter().any(|converted| is_near(converted, 1.0))
    };
    stated_parts.len() == charted_parts.len() && stated_parts.iter().zip(&charted_parts).all(agree)
}

/// One number, a bound such as "<0.01", or a blood pressure's two. None for a range, a time or a word.
fn numbers(value: &str) -> Option<Vec<f64>> {
    let number = |part: &str| {
        let is_grouped = part.split(',').skip(1).all(|group| group.len() == 3);
        part.trim()
            .replace(',', if is_grouped { "" } else { "." })
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite())
    };
    value
        .trim_start_matches([' ', '<', '>', '='])
        .split('/')
        .flat_map(|part| part.split(" over "))
        .map(number)
        .collect()
}
