//! The patient's age, in the ways that clinicians write it, and only where it is the patient's.

use std::ops::{Range, RangeInclusive};

use super::{Finding, FindingKind, Review};
use crate::chart_row::Section;
use crate::facts::{Place, RELATIVES};

const YEARS: &str = "year years yr yrs y";
/// An age after these is another time's or another person's.
const ELSEWHERE: &str = "at since by until till when was before after from over under than about around her his their \
    our my born delivered";
const TENS: [&str; 8] = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];
const DECADES: [&str; 8] =
    ["twenties", "thirties", "forties", "fifties", "sixties", "seventies", "eighties", "nineties"];
const ONES: [&str; 19] = [
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
];
/// De-identified records give all the oldest patients one age.
const OLDEST_EXACT_AGE: u32 = 89;

pub struct StatedAge<'a> {
    pub years: RangeInclusive<u32>,
    /// What the charted age would replace, and what would have to follow it.
    pub bytes: Range<usize>,
    unit: Option<&'static str>,
    /// The phrase's last word.
    pub last: Place<'a>,
}

pub fn check(review: &Review) -> Vec<Finding> {
    let Some(age) = review.chart.age else { return Vec::new() };
    let is_wrong = |stated: &StatedAge| {
        let may_be_masked = age > OLDEST_EXACT_AGE && *stated.years.end() >= OLDEST_EXACT_AGE;
        !stated.years.contains(&age) && !may_be_masked
    };
    let finding = |stated: StatedAge| {
        Finding::new(
            stated.bytes,
            FindingKind::Age,
            format!("This age differs from the chart, which has {age}."),
        )
        .resting_on([review.row(Section::Patient, 0)])
        .suggesting(stated.unit.map(|unit| format!("{age}{unit}")))
    };
    review.places().filter_map(|place| patients_age(review, place)).filter(is_wrong).map(finding).collect()
}

pub fn patients_age<'a>(review: &Review, place: Place<'a>) -> Option<StatedAge<'a>> {
    let stated = stated_age(place)?;
    let lead = || place.backwards().take(4);
    let is_introduced =
        lead().any(|word| word.is("this")) || lead().any(|word| word.is("patient pt") && word.precedes("is"));
    let is_elsewhere = lead().take(2).take_while(|word| !word.is("a an is")).any(|word| word.is(ELSEWHERE))
        || place.previous().is_some_and(|to| {
            to.is("to or and") && to.previous().is_some_and(|from| from.word().is_number())
        })
        || (place.previous().is_some_and(|article| article.is("a an") && !article.word().gap.contains(','))
            && lead().skip(1).take(2).any(|word| word.is("has have had with born to than like")));
    let describes_another = stated
        .last
        .forwards()
        .take(3)
        .take_while(|word| !word.is("with who whose and here"))
        .any(|word| word.is(RELATIVES) && !word.precedes("of") && !word.word().gap.contains([',', '(']));
    let is_anothers = place.is_about_someone_else() || review.is_under(&place, "family fh fhx");
    let is_decade = stated.unit.is_none();
    (!describes_another && (is_decade || !is_elsewhere) && (is_introduced || !is_anothers)).then_some(stated)
}

fn stated_age(place: Place) -> Option<StatedAge> {
    if let Some(decade) = decade(&place) {
        return Some(decade);
    }
    let (number, end) = number(place)?;
    let bytes = place.word().bytes.start..end.word().bytes.end;
    let in_years =
        |last| Some(StatedAge { years: number..=number, bytes: bytes.clone(), unit: Some(""), last });
    let is_labelled =
        place.follows("aged") || (place.follows("age") && place.previous().is_some_and(labels_age));
    let Some(unit) = end.next().filter(|unit| unit.word().gap.trim_matches([' ', '-', '\n']).is_empty())
    else {
        return in_years(end).filter(|_| is_labelled);
    };
    let old = unit
        .next()
        .filter(|old| old.is("old o"))
        .or_else(|| unit.next().filter(|of| of.is("of"))?.next().filter(|age| age.is("age")));
    let is_fused = unit.is("yo yof yom yoa")
        || (unit.is("y") && unit.precedes("f m"))
        || (unit.word().lower.starts_with("yo") && unit.word().text[2..].starts_with(char::is_uppercase));
    let per_year = [("month months mo mos", 12), ("week weeks wk wks", 52), ("day days", 365)]
        .into_iter()
        .find(|(names, _)| unit.is(names));
    match (old, per_year) {
        (Some(old), None) if unit.is(YEARS) => in_years(old),
        // "A 3-day-old laceration" is no person.
        (Some(old), Some((_, per_year)))
            if old
                .forwards()
                .take(3)
                .any(|noun| noun.is("male female boy girl infant baby child man woman")) =>
        {
            let years = number / per_year;
            Some(StatedAge {
                years: years..=years,
                bytes: bytes.start..unit.word().bytes.end,
                unit: Some("-year"),
                last: old,
            })
        }
        (_, Some(_)) => None,
        _ if is_fused || is_terse(&place, &unit) => in_years(unit),
        _ => in_years(end).filter(|_| is_labelled),
    }
}

/// "Age: 46" and "the patient, age 46", but not "bone age 12" or "menarche age 12".
fn labels_age(age: Place) -> bool {
    age.previous().is_none_or(|before| {
        let is_field =
            age.word().is_capitalized() && age.next().is_some_and(|value| value.word().gap.contains(':'));
        before.is("patient pt male female man woman")
            || before.known.name.has(before.phrase(0, 0))
            || (is_field && !before.is("gestational bone"))
    })
}

/// "46F with", but not "T 99 F" or "a 16F Foley".
fn is_terse(number: &Place, letter: &Place) -> bool {
    let opens =
        number.previous().is_none() || number.follows("a an this is") || number.word().gap.contains(':');
    let goes_on = letter.next().is_none_or(|next| {
        next.word().gap.contains(',')
            || next.is("with w who s h p c presents presenting presented admitted here pmh pmhx hx pod on")
    });
    let is_temperature = crate::facts::measure_before(number).is_some();
    matches!(letter.word().text, "F" | "M") && opens && goes_on && !is_temperature
}

/// "A woman in her 40s", but not "had surgery in her 20s".
fn decade<'a>(place: &Place<'a>) -> Option<StatedAge<'a>> {
    let in_figures =
        place.next().filter(|s| s.is("s")).and_then(|s| Some((place.word().text.parse::<u32>().ok()?, s)));
    let (start, last) = in_figures
        .or_else(|| Some((20 + 10 * DECADES.iter().position(|name| place.is(name))? as u32, *place)))?;
    let mut lead = place.backwards().skip_while(|word| word.is("early mid late"));
    let is_now = lead.next()?.is("her his")
        && lead.next()?.is("in")
        && lead.next()?.is("is woman man male female lady gentleman");
    is_now.then(|| StatedAge {
        years: start..=start.saturating_add(9),
        bytes: place.word().bytes.start..last.word().bytes.end,
        unit: None,
        last,
    })
}

/// A whole number in figures or in words, and its last word.
fn number(place: Place) -> Option<(u32, Place)> {
    let ones = |place: &Place| ONES.iter().position(|name| place.is(name)).map(|index| index as u32 + 1);
    if let Some(tens) = TENS.iter().position(|name| place.is(name)).map(|index| 20 + 10 * index as u32) {
        let more = place.next().and_then(|next| Some((ones(&next).filter(|ones| *ones < 10)?, next)));
        return Some(more.map_or((tens, place), |(ones, last)| (tens + ones, last)));
    }
    let ends_a_longer_one = place.previous().is_some_and(|tens| TENS.iter().any(|name| tens.is(name)));
    let number = place.word().text.parse().ok().or_else(|| ones(&place).filter(|_| !ends_a_longer_one))?;
    Some((number, place))
}
