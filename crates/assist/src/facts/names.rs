//! People's names. No list holds them all, so a capitalized word is doubted by its place and rarity.

use notewright_chart::is_personal_name;

use super::{Place, Verdict};

const PATIENT_TITLES: &str = "mr mrs ms miss";
const OTHER_TITLES: &str = "dr drs doctor prof professor nurse named dear";
/// Labels that a name follows after a colon.
const ROLES: &str = "name patient surgeon assistant attending physician provider resident author pcp re by";
/// Words that a name often follows, but that other capitalized words follow too.
const LEADS: &str = "by per with husband wife son daughter mother father sister brother friend";
/// A word this long is a medical term far more often than a name.
const TERM_LETTERS: usize = 12;

pub fn judge(place: &Place) -> Verdict {
    let word = place.word();
    let is_title = |title: &Place| {
        title.is(OTHER_TITLES) || (title.is(PATIENT_TITLES) && !title.word().is_all_capitals())
    };
    let title = place.previous().filter(is_title);
    let has_label = place.follows(ROLES) && word.gap.contains(':');
    let is_listed = is_personal_name(word.text);
    let may_be_a_name = word.is_capitalized() || (is_listed && title.is_some());
    if !may_be_a_name {
        return None;
    }
    let is_patients = place.known.name.has(place.phrase(0, 0));
    if title.is_some() || (has_label && !place.is("dr the none")) {
        let fits_patient = is_patients && (place.follows(PATIENT_TITLES) || place.follows("name patient re"));
        return Some(fits_patient || place.is_in_note_or_history(1, 0) || place.is_clearly_begun());
    }
    let is_known = is_patients || place.is_in_note_or_history(0, 0);
    if is_listed && (word.text.len() > 3 || !word.is_all_capitals()) {
        return Some(is_known || place.is_clearly_begun());
    }
    // "A Foley" and "3-0 Vicryl" are things, whoever they were named for.
    let is_thing = place.follows("a an the") || place.previous().is_some_and(|size| size.word().is_number());
    if word.is_all_capitals() || is_thing || word.text.len() >= TERM_LETTERS || is_title(place) {
        return None;
    }
    let follows_name = place.previous().is_some_and(|first| {
        word.gap == " "
            && (is_personal_name(first.word().text) || first.previous().is_some_and(|title| is_title(&title)))
    });
    let is_doubtful = follows_name || place.follows(LEADS) || !place.known.is_ordinary_word(&word.lower);
    is_doubtful.then(|| is_known || place.typed().chars().count() >= 2)
}
