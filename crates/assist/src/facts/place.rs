//! A word in its surroundings, as the rules see it.

use super::Known;
use crate::words::{Word, Wording};

/// Letters from which a word counts as clearly begun.
const CLEARLY_BEGUN: usize = 3;

/// Bounds the work on text without sentence ends.
const LONGEST_SENTENCE: usize = 80;

pub const RELATIVES: &str = "mother father mom dad parent parents husband wife spouse partner son daughter sister brother \
    sibling siblings children kids twins sons daughters sisters brothers grandmother grandfather grandson granddaughter aunt uncle cousin niece nephew friend boyfriend \
    girlfriend roommate neighbor caregiver donor stepmother stepfather stepson stepdaughter stepsister stepbrother \
    grandchild grandchildren grandparents fiance fiancee";

/// The note so far with an addition at its end.
pub struct Passage<'a> {
    pub known: &'a Known,
    pub text: &'a str,
    /// The bytes of `text` that the clinician wrote.
    pub typed: usize,
    pub words: &'a [Word<'a>],
    /// The first word that the addition has a part in.
    first_added: usize,
    /// The words before that one.
    pub note: Wording,
}

#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub passage: &'a Passage<'a>,
    pub known: &'a Known,
    index: usize,
}

impl<'a> Passage<'a> {
    pub fn new(known: &'a Known, text: &'a str, words: &'a [Word<'a>], typed: usize) -> Self {
        let first_added = words.partition_point(|word| word.bytes.end <= typed);
        Self { known, text, typed, words, first_added, note: Wording::of(&words[..first_added]) }
    }

    pub fn added_places(&self) -> impl Iterator<Item = Place<'_>> {
        self.places_from(self.typed)
    }

    /// The words that end after this offset.
    pub fn places_from(&self, byte: usize) -> impl Iterator<Item = Place<'_>> {
        (self.words.partition_point(|word| word.bytes.end <= byte)..self.words.len()).map(|index| Place {
            passage: self,
            known: self.known,
            index,
        })
    }

    pub fn typed_words(&self) -> &[Word<'_>] {
        &self.words[..self.first_added]
    }
}

impl<'a> Place<'a> {
    pub fn word(&self) -> &'a Word<'a> {
        &self.passage.words[self.index]
    }

    /// The word before, if the sentence has one.
    pub fn previous(&self) -> Option<Self> {
        (!self.word().starts_sentence).then(|| Self { index: self.index - 1, ..*self })
    }

    pub fn next(&self) -> Option<Self> {
        let next = self.passage.words.get(self.index + 1)?;
        (!next.starts_sentence).then(|| Self { index: self.index + 1, ..*self })
    }

    /// The sentence's earlier words, nearest first.
    pub fn backwards(&self) -> impl Iterator<Item = Self> + use<'a> {
        std::iter::successors(self.previous(), Self::previous).take(LONGEST_SENTENCE)
    }

    pub fn forwards(&self) -> impl Iterator<Item = Self> + use<'a> {
        std::iter::successors(self.next(), Self::next).take(LONGEST_SENTENCE)
    }

    /// The words before this one, nearest first, whatever the sentence.
    pub fn all_before(&self) -> impl Iterator<Item = &'a Word<'a>> + use<'a> {
        self.passage.words[..self.index].iter().rev()
    }

    pub fn is(&self, list: &str) -> bool {
        self.word().is_among(list)
    }

    pub fn follows(&self, list: &str) -> bool {
        self.previous().is_some_and(|previous| previous.is(list))
    }

    pub fn precedes(&self, list: &str) -> bool {
        self.next().is_some_and(|next| next.is(list))
    }

    /// This word with up to `before` words before it and `after` words after it.
    pub fn phrase(&self, before: usize, after: usize) -> &'a [Word<'a>] {
        let words = self.passage.words;
        &words[self.index.saturating_sub(before)..words.len().min(self.index + 1 + after)]
    }

    pub fn is_in_note(&self, before: usize, after: usize) -> bool {
        self.passage.note.has(self.phrase(before, after))
    }

    pub fn is_in_note_or_history(&self, before: usize, after: usize) -> bool {
        self.is_in_note(before, after) || self.known.history.has(self.phrase(before, after))
    }

    /// The part of this word that the clinician wrote.
    pub fn typed(&self) -> &'a str {
        let word = self.word();
        &word.text[..self.passage.typed.saturating_sub(word.bytes.start).min(word.text.len())]
    }

    /// A number never is: its next digit is a new fact.
    pub fn is_clearly_begun(&self) -> bool {
        !self.word().is_number() && self.typed().chars().count() >= CLEARLY_BEGUN
    }

    /// After "The patient is" and "Ms. Lee is", but not "There is" or "It is".
    pub fn follows_patient_is(&self) -> bool {
        let is_person = |subject: Place| {
            subject.is("patient pt he she this child")
                || subject.follows("mr mrs ms miss")
                || self.known.name.has(subject.phrase(0, 0))
        };
        self.previous().filter(|verb| verb.is("is")).and_then(|verb| verb.previous()).is_some_and(is_person)
    }

    /// The same with an article.
    pub fn introduces_patient(&self) -> bool {
        self.previous().is_some_and(|article| article.is("a an") && article.follows_patient_is())
    }

    /// The same with a few words more, as in "is a very pleasant", but not "is a woman with".
    pub fn describes_patient(&self) -> bool {
        let phrase = std::iter::once(*self).chain(self.backwards().take(5));
        phrase.take_while(|word| !word.is("with who whose of and")).any(|word| word.introduces_patient())
    }

    /// Whether the last person whom the sentence names is someone other than the patient.
    pub fn is_about_someone_else(&self) -> bool {
        let person = self.backwards().find(|place| place.is("patient pt") || place.is(RELATIVES));
        person.is_some_and(|person| person.is(RELATIVES))
    }
}
