use notewright_chart::Sex;

use super::{Place, Verdict};
use crate::words::Word;

pub const PRONOUNS: &str = "she her hers herself he him his himself";
const FEMALE: &str = "she her hers herself female woman lady girl gentlewoman mrs ms miss yof";
const MALE: &str = "he him his himself male man gentleman gent guy boy mr yom";
const FEMALE_ROLES: &str = "widow mother grandmother housewife waitress";
const MALE_ROLES: &str = "widower father grandfather";

pub fn judge(place: &Place) -> Verdict {
    let follows_label = place.follows("yo y o old sex gender")
        || (place.word().is_all_capitals() && place.previous().is_some_and(|age| age.word().is_number()));
    let stated = sex_by_letter(place)
        .filter(|_| follows_label)
        .or_else(|| sex_by_role(place))
        .or_else(|| sex_of(place.word()))?;
    // "Her husband is a" must not lead to the patient's sex, while "her husband and her" may.
    if place.is_about_someone_else() && !place.is(PRONOUNS) {
        return Some(place.is_clearly_begun());
    }
    Some(match place.known.sex {
        Some(charted) => charted == stated,
        None => place.is_clearly_begun() || is_the_notes_only_sex(place, stated),
    })
}

/// "The patient is a widow", but not "lives with a sister".
fn sex_by_role(place: &Place) -> Option<Sex> {
    let roles = [(FEMALE_ROLES, Sex::Female), (MALE_ROLES, Sex::Male)];
    let (_, sex) = roles.into_iter().find(|(words, _)| place.is(words))?;
    place.describes_patient().then_some(sex)
}

fn is_the_notes_only_sex(place: &Place, stated: Sex) -> bool {
    let mut so_far = place.passage.typed_words().iter().filter_map(sex_of).peekable();
    so_far.peek().is_some() && so_far.all(|sex| sex == stated)
}

pub fn sex_of(word: &Word) -> Option<Sex> {
    // "MS" and "MR" are conditions and scans; "ms" and "miss" are no titles.
    if word.is_among("ms mr miss") && (word.is_all_capitals() || !word.is_capitalized()) {
        None
    } else if word.is_among(FEMALE) {
        Some(Sex::Female)
    } else {
        word.is_among(MALE).then_some(Sex::Male)
    }
}

/// "F", "yoF", and with a race "WF" and "AAF".
pub fn sex_by_letter(place: &Place) -> Option<Sex> {
    if place.is("f yof wf aaf") && !place.precedes("u") {
        Some(Sex::Female)
    } else {
        place.is("m yom wm aam").then_some(Sex::Male)
    }
}
