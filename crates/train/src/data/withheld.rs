//! What a network must not learn to write: a patient's identifiers, and text that their notes repeat.
//!
//! The network still reads such text, as it will in serving. The text only carries no loss.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::sync::LazyLock;

use notewright_chart::Patient;
use notewright_model::{Token, Vocabulary};
use regex::Regex;

/// A run of this many tokens is learned once per patient.
const REPEAT_TOKENS: usize = 8;

static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\p{L}+").expect("the pattern is fixed"));

/// Reads one patient's notes, in any order.
pub struct Withholder {
    /// In lower case.
    names: HashSet<String>,
    numbers: Vec<String>,
    seen: HashSet<u64>,
    hasher: RandomState,
}

impl Withholder {
    pub fn new(patient: &Patient) -> Self {
        let names = patient.name.iter().flat_map(|name| name.split(|letter: char| !letter.is_alphabetic()));
        let numbers = std::iter::once(&patient.id).chain(&patient.record_number);
        Self {
            names: names.filter(|word| word.chars().nth(1).is_some()).map(str::to_lowercase).collect(),
            // A short id would match doses and ages.
            numbers: numbers.filter(|number| number.len() >= 4).cloned().collect(),
            seen: HashSet::new(),
            hasher: RandomState::new(),
        }
    }

    /// The places in `note` that carry no loss.
    pub fn places(&mut self, vocabulary: &Vocabulary, note: &[Token]) -> Vec<u32> {
        let text: Vec<u8> = note.iter().flat_map(|&token| vocabulary.bytes(token)).copied().collect();
        let (identifiers, mut start) = (self.identifiers(&readable(&text)), 0);
        let is_identifier = |&token: &Token| {
            let bytes = start..start + vocabulary.bytes(token).len();
            start = bytes.end;
            identifiers.iter().any(|it| it.start < bytes.end && bytes.start < it.end)
        };
        let mut withheld: Vec<bool> = note.iter().map(is_identifier).collect();
        for (start, run) in note.windows(REPEAT_TOKENS).enumerate() {
            if !self.seen.insert(self.hasher.hash_one(run)) {
                withheld[start..start + REPEAT_TOKENS].fill(true);
            }
        }
        (0..).zip(withheld).filter_map(|(place, withheld)| withheld.then_some(place)).collect()
    }

    pub fn without_identifiers(&self, text: &str) -> String {
        let identifiers = self.identifiers(text);
        text.char_indices()
            .filter(|(place, _)| !identifiers.iter().any(|it| it.contains(place)))
            .map(|(_, letter)| letter)
            .collect()
    }

    /// Those that any reader would see, and those that only the export tells.
    fn identifiers(&self, text: &str) -> Vec<Range<usize>> {
        let names = WORD.find_iter(text).filter(|word| {
            word.as_str().starts_with(char::is_uppercase)
                && self.names.contains(&word.as_str().to_lowercase())
        });
        let numbers = self.numbers.iter().flat_map(|number| text.match_indices(number));
        let mut all = notewright_text::identifiers(text);
        all.extend(names.map(|word| word.range()));
        all.extend(numbers.map(|(start, number)| start..start + number.len()));
        all
    }
}

/// A note may be cut within a character. Spaces stand for its bytes, so that all offsets hold.
fn readable(bytes: &[u8]) -> String {
    bytes.utf8_chunks().map(|chunk| chunk.valid().to_owned() + &" ".repeat(chunk.invalid().len())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `notes` are one patient's. In `expected`, what carries no loss in the last is drawn as "_".
    #[track_caller]
    fn check(notes: &[&str], expected: &str) {
        let folder = tempfile::tempdir().unwrap();
        notewright_model::tiny::write_checkpoint(folder.path(), &[]).unwrap();
        let vocabulary = super::super::vocabulary::read(&folder.path().join("tokenizer.json")).unwrap();
        let mut withholder = Withholder::new(&Patient {
            id: "X-42".into(),
            name: Some("Ottoline Quarrender".into()),
            ..Patient::default()
        });
        let places = notes
            .iter()
            .map(|note| withholder.places(&vocabulary, &vocabulary.encode(note).unwrap()))
            .collect::<Vec<_>>()
            .pop()
            .unwrap();
        let drawn: String = notes
            .last()
            .unwrap()
            .chars()
            .zip(0..)
            .map(|(letter, place)| if places.contains(&place) { '_' } else { letter })
            .collect();
        assert_eq!(drawn, expected);
    }

    #[test]
    fn identifiers_from_the_export_and_from_patterns_carry_no_loss() {
        check(&["QUARRENDER (X-42) saw Dr. Zyzzy"], "__________ (____) saw Dr. _____");
        check(&["Call (555) 010-4477 or o@example.org"], "Call ______________ or _____________");
        check(&["MRN 8841207, born 3/4/1950, 12 Fern Lane"], "MRN _______, born ________, ____________");
        check(&["born March 4th, 1950; seen 04-JAN-2031"], "born _______________; seen ___________");
        check(&["BP 120/80, K 4.1, heparin 5000 units"], "BP 120/80, K 4.1, heparin 5000 units");
    }

    #[test]
    fn a_word_that_begins_like_a_month_is_no_date() {
        for text in ["Output decreased 1000 mL", "Marked 2000 mL loss", "Augmentin 1000 mg"] {
            check(&[text], text);
        }
    }

    #[test]
    fn a_broken_character_moves_no_offset() {
        assert_eq!(readable(b"\xa9 caf\xc3\xa9 \xe2\x82"), "  café   ");
    }

    #[test]
    fn copied_text_is_learned_once() {
        check(&["Keeps a ferret.", "Well;Keeps a ferret!"], "Well;______________!");
    }
}
