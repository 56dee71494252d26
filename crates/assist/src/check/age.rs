//! The patient's age, where the note gives another than the chart does.

use super::stated_age::{StatedAge, is_sex_noun, stated_age};
use super::{Finding, FindingKind, Review};
use crate::chart_row::Section;
use crate::facts::{Place, RELATIVES, sex_of};

/// An age after these is another time's or another person's.
const ELSEWHERE: &str = "at since by until till when was before after from over under than about around her his their \
    our my born delivered as onset menarche";
/// Before "a 5-year-old", these make it someone else.
const OF_ANOTHER: &str = "has have had with born to than like cares caring";
const THINGS: &str = "pacemaker graft wound scar injury fracture device implant implants prosthesis stent valve lesion film study";
/// Within so many words after a relative, "she" or "he" may mean that relative.
const WORDS_IN_MIND: usize = 15;
/// De-identified records give all the oldest patients one age.
const OLDEST_EXACT_AGE: u32 = 89;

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
            && lead().skip(1).take(2).any(|word| word.is(OF_ANOTHER) && !word.precedes("see evaluate")));
    let describes_another = stated
        .last
        .forwards()
        .take(3)
        .take_while(|word| !word.is("with who whose and here"))
        .any(|word| word.is(RELATIVES) && !word.precedes("of") && !word.word().gap.contains([',', '(']));
    let is_a_thing = stated.last.next().is_some_and(|noun| noun.is(THINGS) && noun.word().is_joined());
    let is_anothers = place.is_about_someone_else() || review.is_under(&place, "family fh fhx");
    let is_decade = stated.unit.is_none();
    let is_patients =
        !describes_another && !is_a_thing && !has_another_subject(&place) && (is_introduced || !is_anothers);
    (is_patients && (is_decade || !is_elsewhere)).then_some(stated)
}

/// "The graft is 12 years old", and "she is 85" after a word on her mother.
fn has_another_subject(age: &Place) -> bool {
    let mut lead = age.backwards().filter(|word| !word.is("now only just currently has"));
    let Some(subject) = lead.next().filter(|verb| verb.is("is are turned")).and_then(|_| lead.next()) else {
        return false;
    };
    if subject.is("she he") {
        return sex_of(subject.word()) != age.known.sex && age.known.sex.is_some()
            || subject.all_before().take(WORDS_IN_MIND).any(|word| word.is_among(RELATIVES));
    }
    let is_name = subject.word().is_capitalized() && !subject.is("it they");
    !(is_name || is_sex_noun(&subject) || subject.is("patient pt client child baby who and age"))
}
