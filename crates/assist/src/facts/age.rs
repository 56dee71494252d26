use std::ops::RangeInclusive;

use super::numbers::is_quantity;
use super::{Place, Verdict};

const YEARS: &str = "year years yr yrs yo y yof yom";
const SHORTER_SPANS: &str = "month months mo week weeks wk day days";
const DECADES: &str = "twenties thirties forties fifties sixties seventies eighties nineties";
/// Words for a time of life, and the ages that they may be used of.
const STAGES: [(&str, RangeInclusive<u32>); 8] = [
    ("newborn neonate", 0..=0),
    ("infant baby", 0..=1),
    ("toddler", 1..=3),
    ("child", 0..=17),
    ("teenager teenage teen adolescent", 10..=21),
    ("young", 0..=45),
    ("elderly geriatric", 65..=u32::MAX),
    ("octogenarian", 80..=89),
];

pub fn judge(place: &Place) -> Verdict {
    let known = place.known;
    if let Some(years) = time_of_life(place) {
        return Some(
            known.age.is_some_and(|age| years.contains(&age))
                || place.is_in_note(0, 0)
                || place.is_clearly_begun(),
        );
    }
    if is_quantity(place) && is_age(place) {
        let is_in_years = place.next().is_none_or(|unit| !unit.is(SHORTER_SPANS));
        return Some(match known.age {
            Some(_) => is_in_years && is_patients_age(place),
            None => place.next().is_some() && place.is_in_note(1, 1) && !place.is_about_someone_else(),
        });
    }
    // "-year-old" makes an age of the number before it, also of one that the clinician typed.
    let unit = if place.is("old") { place.previous()? } else { *place };
    let number = unit.previous().filter(|number| is_quantity(number) && is_age(number))?;
    let could_be_so = known.age.is_none() || is_patients_age(&number) || number.is_about_someone_else();
    if unit.is(YEARS) {
        Some(could_be_so)
    } else {
        unit.is(SHORTER_SPANS).then(|| !unit.typed().is_empty() || unit.is_in_note(1, 0))
    }
}

/// The patient's age, where the note is about to give it for the first time.
pub fn expected(place: &Place) -> Option<String> {
    let age = place.known.age.filter(|&age| age > 0)?;
    let article = place.previous().filter(|_| place.introduces_patient())?;
    let is_given = place.passage.note.has_text(&age.to_string()) || place.passage.note.has_text("year old");
    let begins_with_vowel = matches!(age, 8 | 11 | 18 | 80..=89);
    // Notes do say "a 82-year-old", but "an" before any other age leads to something else.
    let article_fits = article.is("a") || (article.is("an") && begins_with_vowel);
    (article_fits && !is_given && !place.is_about_someone_else()).then(|| format!("{age}-year-old"))
}

/// The first year of "twenties" and so on.
pub fn decade_named(place: &Place) -> Option<u32> {
    DECADES.split(' ').zip((20..).step_by(10)).find_map(|(name, start)| place.is(name).then_some(start))
}

fn time_of_life(place: &Place) -> Option<RangeInclusive<u32>> {
    if let Some(start) = decade_named(place) {
        return Some(start..=start + 9);
    }
    let (_, years) = STAGES.into_iter().find(|(words, _)| place.is(words))?;
    // The infant of a delivery note is not the patient.
    (place.is("elderly") || place.describes_patient()).then_some(years)
}

fn is_patients_age(number: &Place) -> bool {
    number.known.age.is_some_and(|age| number.word().text == age.to_string())
        && !number.is_about_someone_else()
}

fn is_age(number: &Place) -> bool {
    let unit = number.next().filter(|unit| unit.is(YEARS) || unit.is(SHORTER_SPANS));
    let says_old = |next: Place| next.is("old o") || (next.is("of") && next.precedes("age"));
    number.follows("age aged")
        || number.precedes("yo yof yom")
        || (number.next().is_none() && number.follows_patient_is())
        || unit.and_then(|unit| unit.next()).is_some_and(says_old)
        || (number.introduces_patient() && (unit.is_some() || number.next().is_none()))
}
