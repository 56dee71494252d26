//! Words and pronouns that give the patient another sex than the chart does.

use std::collections::HashSet;

use notewright_chart::{Sex, is_personal_name};

use super::age::patients_age;
use super::stated_age::is_sex_noun;
use super::{Finding, FindingKind, Review, cased_like};
use crate::chart_row::{Section, sex_word};
use crate::facts::{PRONOUNS, Place, RELATIVES, sex_by_letter, sex_of};

/// Female, then male. A word may stand twice: "her" is both "his" and "him".
const COUNTERPARTS: [(&str, &str); 16] = [
    ("female", "male"),
    ("woman", "man"),
    ("lady", "gentleman"),
    ("lady", "man"),
    ("woman", "gentleman"),
    ("lady", "gent"),
    ("woman", "guy"),
    ("girl", "boy"),
    ("she", "he"),
    ("her", "his"),
    ("her", "him"),
    ("hers", "his"),
    ("herself", "himself"),
    ("ms", "mr"),
    ("mrs", "mr"),
    ("f", "m"),
];
const FEMALE_RELATIVES: &str =
    "mother mom wife daughter sister grandmother granddaughter aunt niece girlfriend maternal";
const MALE_RELATIVES: &str = "father dad husband son brother grandfather grandson uncle nephew boyfriend";
const OTHER_PEOPLE: &str = "dr doctor physician surgeon nurse therapist psychiatrist cardiologist neurologist provider pcp \
    attending resident interpreter teacher officer child baby infant newborn fetus twin person someone";
/// For how many sentences a pronoun may still mean the person who was named.
const SENTENCES_IN_MIND: usize = 3;

pub fn check(review: &Review) -> Vec<Finding> {
    let Some(charted) = review.chart.sex else { return Vec::new() };
    let beside_ages = nouns_beside_ages(review);
    let mut findings = Vec::new();
    // Sentences since someone was named who may be of the other sex.
    let mut since_other = usize::MAX;
    for place in review.places() {
        since_other = since_other.saturating_add(usize::from(place.word().starts_sentence));
        let is_patient = beside_ages.contains(&place.word().bytes.start) || is_patient_noun(&place);
        let stated = sex_by_letter(&place).filter(|_| is_patient).or_else(|| sex_of(place.word()));
        let is_other_sex = stated.is_some_and(|stated| stated != charted);
        if is_other_sex && place.is(PRONOUNS) {
            if since_other < SENTENCES_IN_MIND {
                since_other = 0;
            } else if !is_no_pronoun(&place) && !review.is_under(&place, "family fh fhx") {
                findings.push(finding(review, &place, charted));
            }
        } else if is_other_sex && is_patient {
            findings.push(finding(review, &place, charted));
        } else if is_other_sex || may_be_of_other_sex(&place, charted) {
            since_other = 0;
        }
    }
    findings
}

/// Where the word for the patient stands in each "46-year-old right-handed woman", "46 yo F" and "man aged 46".
fn nouns_beside_ages(review: &Review) -> HashSet<usize> {
    let noun_beside = |place: Place| {
        let last = patients_age(review, place)?.last;
        let is_noun = |word: &Place| {
            // Further on, a small letter is likelier a unit or a part of "f/u".
            let may_be_letter =
                word.word().is_all_capitals() || word.word().bytes.start <= last.word().bytes.end + 1;
            sex_of(word.word()).is_some() || (may_be_letter && sex_by_letter(word).is_some())
        };
        let phrase = std::iter::once(last).chain(last.forwards().take(7));
        let after = phrase
            .take_while(|word| !word.is("with who whose that was is has presents") && !word.is(RELATIVES));
        let before = place.backwards().find(|word| !word.is("aged age of"));
        let before = before.filter(|word| is_sex_noun(word) || (word.is("f m") && place.word().gap == "/"));
        let noun = before.or_else(|| after.into_iter().find(is_noun))?;
        (!noun.is(PRONOUNS)).then(|| noun.word().bytes.start)
    };
    review.places().filter_map(noun_beside).collect()
}

/// "Sex: F", "Mr. Varga" for the patient Varga, "the patient is a man", "this gentleman" and "well-nourished male".
fn is_patient_noun(place: &Place) -> bool {
    if place.is("mr mrs ms") {
        return place
            .next()
            .is_some_and(|name| place.known.name.has(name.phrase(0, 0)) && name.precedes("is"));
    }
    let lead = || place.backwards().take(7).take_while(|word| !word.is("with of by to from for and"));
    let is_subject = |word: Place| word.is("patient pt this") && word.precedes("is");
    let modifies_a_thing = place.precedes("genitalia pattern chaperone partner relative phallus infant newborn baby fetus external anatomy pelvis");
    let is_examined = lead().take(4).any(|word| word.is("developed nourished appearing pleasant"))
        && !place.is_about_someone_else();
    let is_described = lead().take(3).any(|word| word.is("this")) || lead().any(is_subject) || is_examined;
    (place.follows("sex gender") && !place.precedes("partner"))
        || (is_described && !modifies_a_thing && place.word().text.len() > 2 && !place.is(PRONOUNS))
}

fn may_be_of_other_sex(place: &Place, charted: Sex) -> bool {
    let same_sex = if charted == Sex::Female { FEMALE_RELATIVES } else { MALE_RELATIVES };
    let is_named = place.word().is_capitalized()
        && is_personal_name(place.word().text)
        && !place.known.name.has(place.phrase(0, 0));

    (place.is(RELATIVES) && !place.is(same_sex))
        || place.is(OTHER_PEOPLE)
        || (is_named && !place.follows("mr mrs ms"))
}

/// "His bundle", "HER-2" and "his or her".
fn is_no_pronoun(place: &Place) -> bool {
    let is_paired = |other: Option<Place>| other.is_some_and(|other| other.is(PRONOUNS) || other.is("or s"));
    let has_slash = place.word().gap == "/" || place.next().is_some_and(|next| next.word().gap == "/");
    let is_either = has_slash
        || (place.follows("or") && is_paired(place.previous().and_then(|or| or.previous())))
        || (place.precedes("or") && is_paired(place.next().and_then(|or| or.next())));
    is_either
        || place.precedes("bundle purkinje 2")
        || place.previous().is_some_and(|of| of.follows("bundle"))
}

fn finding(review: &Review, place: &Place, charted: Sex) -> Finding {
    let word = place.word();
    // Of "yoF" only the last letter is wrong.
    let start = sex_by_letter(place).map_or(0, |_| word.text.len() - 1);
    let counterparts = COUNTERPARTS
        .iter()
        .map(|&(female, male)| if charted == Sex::Female { (male, female) } else { (female, male) });
    let fixes = counterparts
        .filter(|(wrong, _)| *wrong == &word.lower[start..])
        .map(|(_, right)| cased_like(&word.text[start..], right));
    let message =
        format!("\"{}\" differs from the chart, which has the patient as {}.", word.text, sex_word(charted));
    Finding::new(word.bytes.start + start..word.bytes.end, FindingKind::Sex, message)
        .resting_on([review.row(Section::Patient, 0)])
        .suggesting(fixes)
}
