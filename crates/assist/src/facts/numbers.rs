//! Any number may be a date, a dose or a value, so one that no other rule knows needs a reason.

use notewright_chart::MeasureKey;

use super::{Place, Verdict};

const SMALL_NUMBERS: &str = "zero one two three four five six seven eight nine ten half";
const LARGE_NUMBERS: &str = "eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty thirty \
    forty fifty sixty seventy eighty ninety hundred thousand";
/// What is counted in these is a size of equipment, not a finding.
const GAUGES: &str = "french fr gauge blade lead point";

pub fn judge(place: &Place) -> Verdict {
    if !place.word().is_number() && !place.is(LARGE_NUMBERS) {
        return None;
    }
    Some(
        is_part_of_a_name(place)
            || is_part_of_a_phrase(place)
            || place.is_in_note(2, 0)
            || place.is_clearly_begun(),
    )
}

pub fn is_quantity(place: &Place) -> bool {
    place.word().is_number() || place.is(SMALL_NUMBERS) || place.is(LARGE_NUMBERS)
}

/// As in "S1", "B12", "A1c", "T12" and "COVID-19", but not "HR72", "K4" or "Feb20".
pub fn is_part_of_a_name(place: &Place) -> bool {
    let word = place.word();
    let Some(letters) = place.previous().filter(|letters| !letters.word().is_number()) else { return false };
    let Ok(number @ 0..100) = word.text.parse::<u8>() else { return false };
    if word.gap == "-" {
        return letters.is("covid") && number == 19;
    }
    let names_a_measure = MeasureKey::named_at_end(letters.word().text, &[]).is_some();
    let is_plain = !names_a_measure && !super::dates::is_month(&letters) && !letters.is("q m f");
    word.gap.is_empty()
        && (is_plain || (letters.is("t") && number <= 12) || (letters.is("co") && number == 2))
}

fn is_part_of_a_phrase(place: &Place) -> bool {
    let word = place.word();
    let rest = &place.passage.text[word.bytes.end..];
    let is_small = |most: u8| word.text.parse::<u8>().is_ok_and(|number| number <= most);
    let starts_line = word.gap.contains('\n') || word.bytes.start == 0;
    let is_suture_size = word.text.strip_suffix("-0").is_some_and(|size| size.len() <= 2);
    (starts_line && is_small(40) && (rest == "." || rest.starts_with(". ") || rest.starts_with(')')))
        || is_suture_size
        || (place.follows("type") && is_small(2))
        || (place.follows("x times")
            && is_small(4)
            && place.previous().is_some_and(|sign| sign.follows("oriented o")))
        || (place.precedes(GAUGES) && is_small(30))
        || (place.follows("nerves cn") && place.is("2 2-12"))
        || (place.follows("through") && place.is("12"))
}
