//! The paper's method: a word of very low likelihood, with the model's replacements.
//!
//! Most surprising words are merely rare. One counts only where the model expected a particular word,
//! and the passage, with the words that follow, is far likelier with that one.

use std::collections::HashMap;
use std::ops::Range;

use notewright_chart::lexer::lex;
use notewright_model::ModelError;
use notewright_text::{Document, is_clinical_word};

use super::{Finding, FindingKind, Reading, Review};
use crate::rule::Cursor;

/// Nats from which a word is looked at.
const SURPRISING: f32 = 13.0;
/// How sure the model must have been of another word.
const EXPECTED: f32 = 0.3;
/// How many nats likelier the passage must become.
const THRESHOLD: f32 = 12.0;
const FOLLOWING_WORDS: usize = 3;

/// Names, shorthand and terms of art are rare by nature, and a word that is used again is meant.
pub fn suspects(review: &Review) -> Vec<Range<usize>> {
    let tokens = lex(review.text);
    let mut uses = HashMap::<&str, usize>::new();
    tokens.iter().for_each(|token| *uses.entry(&token.plain).or_default() += 1);
    let mut claimed = vec![false; review.text.len()];
    review.statements.iter().for_each(|it| claimed[it.in_note(&it.mention.statement)].fill(true));
    let suspects = tokens.windows(2).filter(|pair| {
        let word = &pair[1];
        let is_plain = word.text.len() > 2 && word.text.bytes().all(|it| it.is_ascii_lowercase());
        is_plain
            && !pair[0].is_sign()
            && review.text[pair[0].end()..word.start] == *" "
            && uses[&*word.plain] == 1
            && !claimed[word.start]
            && !is_clinical_word(word.text)
            && review.known.is_common_word(word.text)
            && !review.known.facts.history.has(word.text)
    });
    suspects.map(|pair| pair[1].bytes()).collect()
}

pub fn judge(
    review: &Review,
    reading: &mut Reading,
    bytes: Range<usize>,
) -> Result<Option<Finding>, ModelError> {
    let Some(surprise) = reading.word(bytes.clone()).filter(|surprise| surprise.nats >= SURPRISING) else {
        return Ok(None);
    };
    let (before, word) = (&review.text[..bytes.start], &review.text[bytes.clone()]);
    // That "the" would fit says nothing against a word, and neither does a rare word's common start.
    let is_word =
        |text: &&str| text.len() > 3 && text.chars().all(char::is_alphabetic) && !word.starts_with(*text);
    let predicted = surprise
        .predictions
        .iter()
        .filter_map(|(text, probability)| Some((text.strip_prefix(' ').filter(is_word)?, *probability)));
    let predicted: Vec<_> = predicted.collect();
    if predicted.first().is_none_or(|(_, likeliest)| *likeliest < EXPECTED) {
        return Ok(None);
    }
    let cursor = Cursor::new(review.known, &before[before.rfind('\n').unwrap_or(0)..], &Document::default());
    let replacements: Vec<_> =
        predicted.iter().map(|(text, _)| *text).filter(|text| cursor.allows(text)).take(3).collect();
    // If the expected word comes next, this one only stands before it.
    let next = review.text[bytes.end..review.end_of_words(bytes.end, 1)].trim();
    if replacements
        .first()
        .is_none_or(|expected| *expected != predicted[0].0 || expected.eq_ignore_ascii_case(next))
    {
        return Ok(None);
    }
    let nats = reading.try_out(
        bytes.clone(),
        &[word, replacements[0]],
        review.end_of_words(bytes.end, FOLLOWING_WORDS),
    )?;
    Ok(Some(Finding {
        suggestions: replacements.into_iter().map(str::to_owned).collect(),
        needs_choice: true,
        margin: Some(nats[0] - nats[1] - THRESHOLD),
        ..Finding::new(bytes, FindingKind::Unlikely, format!("\"{word}\" is very unlikely here."))
    }))
}
