//! The fact rule: added text states no age, sex, name, date, drug, dose, lab or vital value, or side
//! that the chart or the note does not support. Each kind of fact has its own file.

mod age;
mod dates;
mod doses;
mod drugs;
mod known;
mod measures;
mod names;
mod numbers;
mod place;
mod sex;
mod sides;
#[cfg(test)]
mod tests;

use crate::words::words;
pub use age::decade_named;
pub use dates::is_month;
pub use doses::DRUG_UNITS;
pub use drugs::{STILL_TAKEN, is_about_allergy};
pub use known::{Known, says_no_allergy};
pub use measures::{measure_before, measure_named, possible_names};
pub use numbers::is_part_of_a_name;
pub use place::{Passage, Place, RELATIVES};
pub use sex::{PRONOUNS, sex_by_letter, sex_of};

/// How much of a long note counts as support; it bounds a keystroke's work.
const NOTE_BYTES: usize = 16_000;

/// None where a word is no fact of the rule's kind, else whether it is supported.
type Verdict = Option<bool>;

/// The first rule with a verdict decides, so `numbers`, which doubts every number, comes after those
/// that know what a number means.
const RULES: [fn(&Place) -> Verdict; 9] = [
    drugs::judge,
    age::judge,
    measures::judge,
    doses::judge,
    numbers::judge,
    sex::judge,
    sides::judge,
    dates::judge,
    names::judge,
];

pub fn allows(known: &Known, before: &str, addition: &str) -> bool {
    read(known, before, addition, |passage| passage.added_places().all(|place| is_supported(&place)))
}

/// For text from the patient's own earlier note, whose names, dates and sides are on the chart for that reason.
pub fn still_holds(place: &Place) -> bool {
    [drugs::judge, age::judge, measures::judge, doses::judge, sex::judge]
        .iter()
        .find_map(|rule| rule(place))
        .unwrap_or(true)
}

fn is_supported(place: &Place) -> bool {
    RULES.iter().find_map(|rule| rule(place)).unwrap_or(true)
}

/// The rest of the age or value that `before` plainly leads up to, straight from the chart.
pub fn expected_value(known: &Known, before: &str) -> Option<String> {
    // A stand-in digit makes the place where the value would go a word that rules can look at.
    let (value, begun) = read(known, before, "0", |passage| {
        let place = passage.added_places().next()?;
        let value = age::expected(&place).or_else(|| measures::expected(&place))?;
        (!place.word().gap.is_empty()).then(|| (value, place.typed().to_owned()))
    })?;
    value.strip_prefix(&begun).filter(|rest| !rest.is_empty()).map(str::to_owned)
}

fn read<T>(known: &Known, before: &str, addition: &str, conclude: impl FnOnce(&Passage) -> T) -> T {
    let before = &before[before.ceil_char_boundary(before.len().saturating_sub(NOTE_BYTES))..];
    let text = format!("{before}{addition}");
    conclude(&Passage::new(known, &text, &words(&text), before.len()))
}
