//! The paper's method: a word of very low likelihood, with the model's replacements.
//!
//! Most surprising words are merely rare. One counts only where the model expected a particular word,
//! and the passage, with the words that follow, is far likelier with that one.

use std::collections::HashMap;

use notewright_model::ModelError;

use super::{Finding, FindingKind, Reading, Review};
use crate::facts::{self, Place};

/// Nats from which a word is looked at.
const SURPRISING: f32 = 13.0;
/// How sure the model must have been of another word.
const EXPECTED: f32 = 0.3;
/// How many nats likelier the passage must become.
const THRESHOLD: f32 = 12.0;
const FOLLOWING_WORDS: usize = 3;

/// Names, abbreviations and drugs are rare by nature, and a word that is used again is meant.
pub fn suspects<'a>(review: &'a Review) -> Vec<Place<'a>> {
    let mut uses = HashMap::<&str, usize>::new();
    review.passage.words.iter().for_each(|word| *uses.entry(&word.lower).or_default() += 1);
    let is_suspect = |place: &Place| {
        let word = place.word();
        let is_plain = !word.is_number() && !word.is_capitalized() && word.gap == " " && word.text.len() > 2;
        is_plain
            && uses[&*word.lower] == 1
            && !review.drugs.iter().any(|drug| drug.bytes.contains(&word.bytes.start))
            && !review.known.history.has(place.phrase(0, 0))
    };
    review.places_within(0..review.passage.text.len()).filter(is_suspect).collect()
}

pub fn judge(review: &Review, reading: &mut Reading, place: &Place) -> Result<Option<Finding>, ModelError> {
    let word = place.word();
    let Some(surprise) = reading.word(word.bytes.clone()).filter(|surprise| surprise.nats >= SURPRISING)
    else {
        return Ok(None);
    };
    let before = &review.passage.text[..word.bytes.start];
    // That "the" would fit says nothing against a word, and neither does a rare word's common start.
    let is_word = |text: &&str| {
        text.len() > 3 && text.chars().all(char::is_alphabetic) && !word.lower.starts_with(*text)
    };
    let predicted = surprise
        .predictions
        .iter()
        .filter_map(|(text, probability)| Some((text.strip_prefix(' ').filter(is_word)?, *probability)));
    let (replacements, probabilities): (Vec<_>, Vec<_>) =
        predicted.filter(|(text, _)| facts::allows(review.known, before, text)).take(3).unzip();
    // If the expected word comes next, this one only stands before it.
    let is_put_off = replacements.first().is_some_and(|expected| place.precedes(expected));
    if is_put_off || probabilities.first().is_none_or(|likeliest| *likeliest < EXPECTED) {
        return Ok(None);
    }
    let end = review.end_of_words(word.bytes.end, FOLLOWING_WORDS);
    let nats = reading.try_out(word.bytes.clone(), &[word.text, replacements[0]], end)?;
    let message = format!("\"{}\" is very unlikely here.", word.text);
    let finding = Finding::new(word.bytes.clone(), FindingKind::Unlikely, message)
        .suggesting(replacements.into_iter().map(str::to_owned));
    Ok(Some(Finding { margin: Some(nats[0] - nats[1] - THRESHOLD), ..finding }))
}
