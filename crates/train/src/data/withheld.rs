//! What a network must not learn to write: a patient's identifiers, and text that their or their family's notes repeat.
//!
//! The network still reads such text, as it will in serving. The text only carries no loss.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use notewright_chart::{Patient, Person};
use notewright_model::{Token, Vocabulary};
use notewright_text::Identifiers;

/// A run of this many tokens is learned once per person or family.
const REPEAT_TOKENS: usize = 8;
/// Keeps `Repeats` within about 300 MB.
const MOST_RECENT_RUNS: usize = 14_000_000;

/// Reads one patient's notes, in any order.
pub struct Withholder {
    identifiers: Identifiers,
    person: Person,
    seen: HashSet<u64>,
}

/// The runs that earlier patients' notes had, under each of their marks. The oldest are forgotten.
#[derive(Default)]
pub struct Repeats {
    recent: HashSet<u64>,
    older: HashSet<u64>,
    hasher: RandomState,
}

impl Repeats {
    /// Remembers the run, and says whether another record of this person or family had it.
    fn add(&mut self, person: &Person, run: u64) -> bool {
        if self.recent.len() >= MOST_RECENT_RUNS {
            self.older = std::mem::take(&mut self.recent);
        }
        let keys = || person.marks().iter().map(|mark| mark ^ run);
        let is_repeat = keys().any(|key| self.recent.contains(&key) || self.older.contains(&key));
        self.recent.extend(keys());
        is_repeat
    }
}

impl Withholder {
    pub fn new(patient: &Patient) -> Self {
        Self { identifiers: Identifiers::of(patient), person: Person::of(patient), seen: HashSet::new() }
    }

    /// The places in `note` that carry no loss.
    pub fn places(&mut self, vocabulary: &Vocabulary, note: &[Token], repeats: &mut Repeats) -> Vec<u32> {
        let text: Vec<u8> = note.iter().flat_map(|&token| vocabulary.bytes(token)).copied().collect();
        let (identifiers, mut start) = (self.identifiers.find(&readable(&text)).all(), 0);
        let is_identifier = |&token: &Token| {
            let bytes = start..start + vocabulary.bytes(token).len();
            start = bytes.end;
            identifiers.iter().any(|it| it.start < bytes.end && bytes.start < it.end)
        };
        let mut withheld: Vec<bool> = note.iter().map(is_identifier).collect();
        for (start, run) in note.windows(REPEAT_TOKENS).enumerate() {
            let run = repeats.hasher.hash_one(run);
            if !self.seen.insert(run) || repeats.add(&self.person, run) {
                withheld[start..start + REPEAT_TOKENS].fill(true);
            }
        }
        (0..).zip(withheld).filter_map(|(place, withheld)| withheld.then_some(place)).collect()
    }

    pub fn without_identifiers(&self, text: &str) -> String {
        let identifiers = self.identifiers.find(text).all();
        text.char_indices()
            .filter(|(place, _)| !identifiers.iter().any(|it| it.contains(place)))
            .map(|(_, letter)| letter)
            .collect()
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
        let mut repeats = Repeats::default();
        let places = notes
            .iter()
            .map(|note| withholder.places(&vocabulary, &vocabulary.encode(note).unwrap(), &mut repeats))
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
    fn what_a_relative_had_is_a_repeat_and_what_a_stranger_had_is_not() {
        let mut repeats = Repeats::default();
        let person = |name: &str| Person::of(&Patient { name: Some(name.into()), ..Patient::default() });
        let are_repeats = ["Ann Tarn", "Bo Quill", "TARN, CY"].map(|name| repeats.add(&person(name), 7));
        assert_eq!(are_repeats, [false, false, true]);
    }

    #[test]
    fn copied_text_is_learned_once() {
        check(&["Keeps a ferret.", "Well;Keeps a ferret!"], "Well;______________!");
    }
}
