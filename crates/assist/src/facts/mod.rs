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

use notewright_chart::{Chart, DrugNames};
use notewright_model::Model;

use crate::words::{Wording, words};
pub use known::Known;
use place::{Passage, Place};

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

pub struct FactRule {
    known: Known,
}

impl FactRule {
    pub fn new(chart: &Chart, drugs: &DrugNames, model: Model) -> Self {
        Self { known: Known::new(chart, drugs, model) }
    }

    pub fn allows(&self, before: &str, addition: &str) -> bool {
        self.read(before, addition, |passage| {
            let is_supported = |place: Place| RULES.iter().find_map(|rule| rule(&place)).unwrap_or(true);
            passage.added_places().all(is_supported)
        })
    }

    /// The rest of the age or value that `before` plainly leads up to, straight from the chart.
    pub fn expected_value(&self, before: &str) -> Option<String> {
        // A stand-in digit makes the place where the value would go a word that rules can look at.
        let (value, begun) = self.read(before, "0", |passage| {
            let place = passage.added_places().next()?;
            let value = age::expected(&place).or_else(|| measures::expected(&place))?;
            (!place.word().gap.is_empty()).then(|| (value, place.typed().to_owned()))
        })?;
        value.strip_prefix(&begun).filter(|rest| !rest.is_empty()).map(str::to_owned)
    }

    fn read<T>(&self, before: &str, addition: &str, conclude: impl FnOnce(&Passage) -> T) -> T {
        let before = &before[before.ceil_char_boundary(before.len().saturating_sub(NOTE_BYTES))..];
        let text = format!("{before}{addition}");
        let words = words(&text);
        let first_added = words.partition_point(|word| word.bytes.end <= before.len());
        let note = Wording::of(&words[..first_added]);
        conclude(&Passage {
            known: &self.known,
            text: &text,
            typed: before.len(),
            words: &words,
            first_added,
            note,
        })
    }
}
