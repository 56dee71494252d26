//! Learns, within one note, what it means when the clinician types on past a suggestion.
//!
//! One who takes every right suggestion has thereby ruled that word out. One who types through
//! suggestions has not, and would only be disturbed if the word went away.

use super::choice::{is_word_character, least_to_take};

#[derive(Default)]
pub struct Habit {
    text: String,
    /// What was offered and not taken, and that `text` has neither left nor finished: where, and what.
    offers: Vec<(usize, String)>,
    taken: u16,
    typed_through: u16,
}

pub struct PassedOver {
    /// What is still untyped of each word.
    pub rests: Vec<String>,
    /// The factor by which being passed over makes a word less likely.
    pub chance: f32,
}

impl Habit {
    pub fn observe(&mut self, text: &str) {
        if !text.starts_with(&self.text) {
            self.offers.clear();
        }
        let (mut took, mut typed_through) = (false, false);
        self.offers.retain(|(start, offer)| match text[*start..].strip_prefix(offer.as_str()) {
            Some(_) if *start == self.text.len() => {
                took = true;
                false
            }
            Some("") => true,
            Some(rest) => {
                typed_through |= !rest.starts_with(is_word_character);
                false
            }
            None => offer.starts_with(&text[*start..]),
        });
        if took {
            self.offers.clear();
            self.taken = self.taken.saturating_add(1);
        } else if typed_through {
            self.typed_through = self.typed_through.saturating_add(1);
        }
        text.clone_into(&mut self.text);
    }

    /// Call it after `observe`.
    pub fn note_shown(&mut self, suggestion: &str) {
        self.offers.retain(|(start, _)| *start < self.text.len());
        self.offers.push((self.text.len(), least_to_take(suggestion).to_owned()));
    }

    pub fn passed_over(&self) -> PassedOver {
        let passed = self.offers.iter().filter(|(start, _)| self.taken > 0 && *start < self.text.len());
        let rests = passed.map(|(start, offer)| offer[self.text.len() - start..].to_owned()).collect();
        // Until a few suggestions have been taken, the benefit of the doubt goes to typing through.
        let ignored = f32::from(self.typed_through) + 0.01 + 4.0 * 0.5_f32.powi(self.taken.into());
        PassedOver { rests, chance: ignored / (ignored + f32::from(self.taken)) }
    }
}
