//! Lab and vital values: in figures, in words such as "normal", and their units.

use notewright_chart::MeasureKey;

use super::numbers::{is_part_of_a_name, is_quantity};
use super::{Place, Verdict};
use crate::words::words;

/// What may stand between a measure's name and its present value.
const LINKS: &str = "is was of at level count rate today now currently remains this morning am";
/// What may stand there before a value of another time, a goal or a comparison.
const OTHER_LINKS: &str = "are were levels has had been to from up down about around approximately above below over \
    under than less greater yesterday on admission goal target stable improved rose fell dropped increased \
    decreased within also still slightly mildly markedly significantly not came back returned measured noted \
    found reported be showed shows result value elevated high low normal unchanged remained risen rising bumped \
    climbed jumped fallen falling declined trended trending improving worsened reached further again only just \
    running equal concentration reading repeat which labs s";
/// The most words between a name and its value.
const MOST_LINKS: usize = 6;
/// After "recheck potassium at" or "give potassium", a number is a time or a dose.
const PLANS: &str = "monitor check recheck follow trend replete give given start keep maintain if";
const JUDGEMENTS: &str = "normal abnormal negative positive elevated high low undetectable wnl unremarkable";
const UNITS: &str =
    "mg mcg g gm meq mmol ng pg iu units kg kilograms pounds lb lbs cm inches celsius fahrenheit c f";

pub fn judge(place: &Place) -> Verdict {
    if place.is(UNITS) {
        let (measure, _) = measure_before(&place.previous().filter(is_quantity)?)?;
        let unit = place.known.latest(&measure).and_then(|latest| latest.unit.as_ref());
        let is_charted =
            unit.is_some_and(|unit| words(unit).iter().any(|part| part.lower == place.word().lower));
        return Some(is_charted || place.is_clearly_begun() || place.is_in_note(2, 0));
    }
    if !(is_quantity(place) || place.is(JUDGEMENTS)) || is_part_of_a_name(place) {
        return None;
    }
    let (measure, links) = measure_before(place)?;
    let is_charted = place.known.latest(&measure).is_some_and(|latest| {
        let is_judged_so = place.is("abnormal") && latest.abnormal;
        means_now(place, links) && (is_judged_so || latest.value.eq_ignore_ascii_case(place.word().text))
    });
    // A charted value outranks the note's own, which may be an earlier one.
    let is_repeated = place.known.latest(&measure).is_none() && place.is_in_note(links + 1, 0);
    Some(is_charted || is_repeated || place.is_clearly_begun())
}

/// The latest value of the measure that was just named.
pub fn expected(place: &Place) -> Option<String> {
    let (measure, links) = measure_before(place)?;
    let value = &place.known.latest(&measure)?.value;
    let is_plain =
        words(value).len() <= 2 && place.word().gap.trim().chars().all(|sign| ":=+".contains(sign));
    (means_now(place, links) && is_plain).then(|| value.clone())
}

/// The measure that a value here would belong to, and how many words stand between them.
pub fn measure_before(place: &Place) -> Option<(MeasureKey, usize)> {
    possible_names(place).enumerate().find_map(|(links, name)| Some((measure_named(&name)?, links)))
}

/// The words at which the name of a value here could end, nearest first.
pub fn possible_names<'a>(value: &Place<'a>) -> impl Iterator<Item = Place<'a>> + use<'a> {
    let word_before = |after: &Place<'a>| {
        let goes_on = after.word().gap == ", " && after.is("at which");
        after.previous().filter(|_| goes_on || !after.word().gap.contains([',', ';', '.']))
    };
    let past_link =
        move |word: &Place<'a>| word_before(word).filter(|_| word.is(LINKS) || word.is(OTHER_LINKS));
    std::iter::successors(word_before(value), past_link).take(MOST_LINKS + 1)
}

/// The measure whose name ends with this word.
pub fn measure_named(last: &Place) -> Option<MeasureKey> {
    MeasureKey::named_at_end(&last.passage.text[..last.word().bytes.end], &last.known.measures)
}

fn means_now(place: &Place, links: usize) -> bool {
    let is_compared = place.word().gap.contains(['<', '>']);
    let is_planned = place.backwards().take(links + 3).any(|word| word.is(PLANS));
    let is_linked = place.backwards().take(links).all(|link| link.is(LINKS));
    is_linked && !is_compared && !is_planned && !place.is_about_someone_else()
}
