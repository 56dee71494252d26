//! An age, in the ways that clinicians write it. It may be anyone's.

use std::ops::{Range, RangeInclusive};

use crate::facts::{PRONOUNS, Place, decade_named, measure_before, sex_of};

const YEARS: &str = "year years yr yrs y";
/// A number outside these that stands without a unit is more likely a count or a score.
const BARE_AGES: RangeInclusive<u32> = 11..=110;
const TENS: [&str; 8] = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];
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

pub struct StatedAge<'a> {
    pub years: RangeInclusive<u32>,
    /// What the charted age would replace, and what would have to follow it.
    pub bytes: Range<usize>,
    pub unit: Option<&'static str>,
    /// The phrase's last word.
    pub last: Place<'a>,
}

pub fn stated_age(place: Place) -> Option<StatedAge> {
    if let Some(decade) = decade(&place) {
        return Some(decade);
    }
    let (number, end) = number(place)?;
    let bytes = place.word().bytes.start..end.word().bytes.end;
    let in_years =
        |last| Some(StatedAge { years: number..=number, bytes: bytes.clone(), unit: Some(""), last });
    let is_labelled =
        place.follows("aged") || (place.follows("age") && place.previous().is_some_and(labels_age));
    let is_unit = |unit: &Place| unit.word().is_joined() || (unit.word().gap == "/" && unit.is("f m"));
    let without_unit =
        || in_years(end).filter(|_| is_labelled || (BARE_AGES.contains(&number) && is_bare(&place, &end)));
    let Some(unit) = end.next().filter(is_unit) else { return without_unit() };
    let old = unit
        .next()
        .filter(|old| old.is("old o"))
        .or_else(|| unit.next().filter(|of| of.is("of"))?.next().filter(|age| age.is("age")));
    let is_fused = unit.is("yo yof yom yoa")
        || (unit.is(YEARS)
            && unit
                .next()
                .is_some_and(|noun| noun.word().is_joined() && (noun.is("f m") || is_sex_noun(&noun))))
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
        _ => without_unit(),
    }
}

/// "She is 58", "the patient, 58,", "a woman of 58" and "F/58", but not "she is 58 kg".
fn is_bare(number: &Place, end: &Place) -> bool {
    let has_sign =
        number.passage.text[end.word().bytes.end..].trim_start().starts_with(['%', '+', '\'', '"', '°']);
    let stands_alone = end.next().is_none_or(|next| {
        next.word().gap.contains([',', ';', ')'])
            || (next.is("and with who now today presents presenting presented here")
                && next.next().is_none_or(|more| !more.word().is_number()))
    });
    // "PT" is a clotting time.
    let is_person = |word: &Place| {
        (word.is("patient pt") && word.word().text != "PT")
            || is_sex_noun(word)
            || word.known.name.has(word.phrase(0, 0))
    };
    let mut lead = number.backwards().filter(|word| !word.is("now just currently has"));
    let is_led_up_to =
        lead.next().is_some_and(|last| match (&*last.word().lower, number.word().gap.trim()) {
            ("is" | "turned", "") => lead.next().is_some_and(|subject| {
                is_person(&subject)
                    || subject.is("she he")
                    || (subject.is("age") && subject.follows("her his s"))
            }),
            ("of", "") => last.follows("woman man lady gentleman"),
            ("f" | "m", "/") => last.previous().is_none() || last.word().gap.contains(':'),
            (_, "," | "(" | "/") => is_person(&last),
            _ => false,
        });
    is_led_up_to && stands_alone && !has_sign
}

pub fn is_sex_noun(place: &Place) -> bool {
    sex_of(place.word()).is_some() && !place.is(PRONOUNS) && !place.is("mr mrs ms miss")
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
    let is_temperature = measure_before(number).is_some();
    matches!(letter.word().text, "F" | "M") && opens && goes_on && !is_temperature
}

/// "A woman in her 40s", but not "had surgery in her 20s".
fn decade<'a>(place: &Place<'a>) -> Option<StatedAge<'a>> {
    let in_figures =
        place.next().filter(|s| s.is("s")).and_then(|s| Some((place.word().text.parse::<u32>().ok()?, s)));
    let (start, last) = in_figures.or_else(|| Some((decade_named(place)?, *place)))?;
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
