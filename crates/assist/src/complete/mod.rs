//! Completion: search the model for likely continuations, and offer the one that saves the most.

mod choice;
mod forecast;
mod habit;
mod search;

use notewright_model::{ModelError, Predictor};

use crate::KeepGoing;
use crate::facts::{self, Known};
use crate::words::is_word_character;
pub use choice::first_word;
use forecast::Forecaster;
use habit::Habit;

/// Serves until `learn` has fitted one.
pub const DEFAULT_THRESHOLD: f32 = 0.42;
/// How much of a long note is looked at. The start moves in large steps, so that the cache holds.
const NOTE_BYTES: usize = 32_768;

#[derive(Clone, Debug, PartialEq)]
pub struct Suggestion {
    pub text: String,
    /// The chance that its first word is right; of all of it where that word is a single character.
    pub confidence: f32,
}

pub struct Completer {
    forecaster: Forecaster,
    habit: Habit,
    threshold: f32,
}

impl Completer {
    pub fn new(predictor: Predictor, threshold: f32) -> Self {
        Self { forecaster: Forecaster::new(predictor), habit: Habit::default(), threshold }
    }

    pub fn bytes(&self) -> usize {
        self.forecaster.bytes()
    }

    pub fn complete(
        &mut self,
        known: &Known,
        (before, after): (&str, &str),
        keep_going: KeepGoing,
    ) -> Result<Option<Suggestion>, ModelError> {
        let skipped = before.len().saturating_sub(NOTE_BYTES) / NOTE_BYTES * NOTE_BYTES;
        let before = &before[before.floor_char_boundary(skipped)..].replace("\r\n", "\n");
        self.habit.observe(before);
        let is_inside_a_word = before.ends_with(is_word_character) && after.starts_with(is_word_character);
        if is_inside_a_word {
            return Ok(None);
        }
        let passed_over = self.habit.passed_over();
        let mut candidates =
            search::continuations(&mut self.forecaster, before, &passed_over, self.threshold, keep_going)?;
        if !keep_going() {
            return Ok(None);
        }
        candidates.retain(|candidate| !choice::repeats(&candidate.text, after));
        let mut best = choice::best(&candidates, self.threshold, |text| facts::allows(known, before, text));
        if let Some(value) =
            facts::expected_value(known, before).filter(|value| !choice::repeats(value, after))
            && !after.trim_start_matches(' ').starts_with(char::is_numeric)
            && best.as_ref().is_none_or(|best| !best.text.starts_with(&value))
        {
            best = Some(Suggestion { text: value, confidence: 1.0 });
        }
        if let Some(suggestion) = &mut best {
            self.habit.note_shown(&suggestion.text);
            if after.starts_with(is_word_character) {
                suggestion.text.push(' ');
            }
        }
        Ok(best)
    }
}
