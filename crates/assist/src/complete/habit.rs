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
    /// The last suggestion, and the last of which only a part was taken: where, and what.
    shown: Option<(usize, String)>,
    partly_taken: Option<(usize, String)>,
    taken_whole: u16,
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
            (self.shown, self.partly_taken) = (None, None);
        }
        self.observe_extent(text);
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

    fn observe_extent(&mut self, text: &str) {
        if let Some((start, shown)) = self.shown.take() {
            let added = &text[start..];
            if added == shown && least_to_take(&shown) != shown {
                self.taken_whole = self.taken_whole.saturating_add(1);
            } else if added != shown && added == least_to_take(&shown) {
                self.partly_taken = Some((start, shown));
            }
        }
        self.partly_taken
            .take_if(|(start, shown)| shown.strip_prefix(&text[*start..]).is_none_or(str::is_empty));
    }

    /// What was passed over, and the rest of a run of which one who takes whole runs took only a word:
    /// each with the factor by which it is less likely.
    pub fn doubts(&self) -> Vec<(String, f32)> {
        let PassedOver { rests, chance } = self.passed_over();
        let factor = 0.2_f32.powi(self.taken_whole.into()).max(0.01);
        let run = self.partly_taken.iter().filter(|_| self.taken_whole > 0);
        let run = run.map(|(start, shown)| (shown[self.text.len() - start..].to_owned(), factor));
        rests.into_iter().map(|rest| (rest, chance)).chain(run).collect()
    }

    /// Call it after `observe`.
    pub fn note_shown(&mut self, suggestion: &str) {
        self.offers.retain(|(start, _)| *start < self.text.len());
        self.shown = Some((self.text.len(), suggestion.to_owned()));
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
