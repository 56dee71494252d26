//! What a network must not learn to write: a patient's identifiers, and text that their notes repeat.
//!
//! The network still reads such text, as it will in serving. The text only carries no loss.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::sync::LazyLock;

use notewright_chart::{Patient, is_personal_name};
use notewright_model::{Token, Vocabulary};
use regex::bytes::Regex;

/// A run of this many tokens is learned once per patient.
const REPEAT_TOKENS: usize = 8;

static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"\p{L}+"));
static IDENTIFIER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"[\w.+-]+@[\w-]+\.[\w.-]+|(?:https?://|www\.)\S+",
        r"|\(?\b\d{3}\)?[ .-]?\d{3}[ .-]\d{4}\b|\+\d[\d ().-]{7,}\d|\b\d{3}-\d{2}-\d{4}\b",
        r"|\b[A-Za-z]*-?\d{5,}[\w-]*",
        r"|\b\d{1,2}[/.-]\d{1,2}[/.-](?:\d{4}|\d{2})\b|\b\d{4}-\d{1,2}-\d{1,2}\b",
        r"|(?i:\b(?:\d{1,2}[ -])?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?[ -](?:\d{1,2}[a-z]{0,2},? )?\d{4}\b)",
        r"|\b\d+ (?:\p{Lu}\p{L}+ ){1,3}(?:Street|St|Avenue|Ave|Road|Rd|Lane|Ln|Drive|Boulevard|Blvd|Court|Way)\b",
        r"|\b(?:Mr|Mrs|Ms|Miss|Dr|Prof)\.? +(?<name>\p{Lu}[\p{L}'-]+(?: \p{Lu}\p{Ll}[\p{L}'-]+)?)",
    ))
});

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
        let (identifiers, mut start) = (self.identifiers(&text), 0);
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
        let identifiers = self.identifiers(text.as_bytes());
        text.char_indices()
            .filter(|(place, _)| !identifiers.iter().any(|it| it.contains(place)))
            .map(|(_, letter)| letter)
            .collect()
    }

    fn identifiers(&self, text: &[u8]) -> Vec<Range<usize>> {
        let patterns = IDENTIFIER
            .captures_iter(text)
            .map(|found| found.name("name").unwrap_or(found.get_match()).range());
        let names = WORD.find_iter(text).filter(|word| {
            let word = String::from_utf8_lossy(word.as_bytes());
            word.starts_with(char::is_uppercase)
                && (self.names.contains(&word.to_lowercase()) || is_personal_name(&word))
        });
        let numbers = self.numbers.iter().flat_map(|number| {
            let places =
                text.windows(number.len()).enumerate().filter(|(_, window)| *window == number.as_bytes());
            places.map(|(start, window)| start..start + window.len())
        });
        patterns.chain(names.map(|word| word.range())).chain(numbers).collect()
    }
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is fixed")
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
    fn copied_text_is_learned_once() {
        check(&["Keeps a ferret.", "Well;Keeps a ferret!"], "Well;______________!");
    }
}
