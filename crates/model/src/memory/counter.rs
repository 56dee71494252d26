//! Counts the site's phrases in distinct patients, and keeps those of enough people.

use notewright_chart::{FEWEST_PEOPLE, Person, are_enough_people};
use rayon::prelude::*;

use super::phrases::{LONGEST_ORDER, key};
use crate::Token;

/// Ends each note, so that no phrase runs into the next.
const BOUNDARY: Token = Token::MAX;

/// Holds 8 bytes a token, and up to 2^32 tokens.
#[derive(Default)]
pub struct PhraseCounter {
    tokens: Vec<Token>,
    /// For each token, its patient's place in `people`.
    patients: Vec<u32>,
    people: Vec<Person>,
}

/// A token of a phrase, and where in the corpus that phrase starts.
type Occurrence = (Token, u32);

/// Stored entries in the format of `PhraseSource`, packed because there may be tens of millions.
#[derive(Default)]
struct Entries {
    index: Vec<(i64, usize)>,
    /// Each entry's length, then its numbers.
    numbers: Vec<u32>,
}

impl PhraseCounter {
    /// Call it once for each patient: a phrase counts once however many of `notes` repeat it.
    pub fn add_patient(&mut self, person: Person, notes: &[Vec<Token>]) {
        let patient = self.people.len() as u32;
        self.people.push(person);
        for note in notes {
            self.tokens.extend(note);
            self.tokens.push(BOUNDARY);
        }
        self.patients.resize(self.tokens.len(), patient);
    }

    /// Every context that has a follower in enough people, in the order of the keys.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = (i64, Vec<u8>)> + use<> {
        let mut occurrences: Vec<Occurrence> =
            (0..self.tokens.len() as u32).map(|start| (0, start)).collect();
        let mut entries = Entries::default();
        self.count(&mut Vec::new(), &mut occurrences, &mut entries);
        let Entries { mut index, numbers } = entries;
        index.par_sort_unstable();
        index.dedup_by_key(|(key, _)| *key);
        index.into_iter().map(move |(key, start)| {
            let entry = &numbers[start + 1..][..numbers[start] as usize];
            (key, entry.iter().flat_map(|number| number.to_le_bytes()).collect())
        })
    }

    /// Splits the occurrences of `context` by their next token, and goes on into each common enough part.
    fn count(&self, context: &mut Vec<Token>, occurrences: &mut [Occurrence], entries: &mut Entries) {
        let mut entry = vec![self.holders(occurrences).count() as u32];
        for (next, start) in occurrences.iter_mut() {
            *next = self.tokens[*start as usize + context.len()];
        }
        occurrences.sort_unstable();
        for followed in occurrences.chunk_by_mut(|a, b| a.0 == b.0) {
            let token = followed[0].0;
            if token == BOUNDARY || followed.len() < FEWEST_PEOPLE {
                continue;
            }
            let patients = self.holders(followed).count();
            // All who have a context have been found to be enough, on the way to it.
            let is_settled = !context.is_empty() && patients == entry[0] as usize;
            if patients < FEWEST_PEOPLE || !(is_settled || are_enough_people(self.holders(followed))) {
                continue;
            }
            entry.extend([token, patients as u32]);
            if context.len() < LONGEST_ORDER {
                context.push(token);
                self.count(context, followed, entries);
                context.pop();
            }
        }
        if entry.len() > 1 {
            entries.index.push((key(context), entries.numbers.len()));
            entries.numbers.push(entry.len() as u32);
            entries.numbers.extend(entry);
        }
    }

    /// The occurrences are in corpus order, so each patient's stand together.
    fn holders(&self, occurrences: &[Occurrence]) -> impl Iterator<Item = &Person> {
        let patient = |occurrence: &Occurrence| self.patients[occurrence.1 as usize] as usize;
        occurrences
            .chunk_by(move |a, b| patient(a) == patient(b))
            .map(move |own| &self.people[patient(&own[0])])
    }
}
