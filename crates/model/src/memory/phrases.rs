//! The site's phrases, as they are read while a note is typed.

use std::collections::HashMap;

use super::{Followers, hash_step};
use crate::{ModelError, Token};

/// The most tokens of context; a stored phrase is one longer.
pub(super) const LONGEST_ORDER: usize = 12;

/// Gives back the entries that `PhraseCounter` made, one at a time, so none is read before it is needed.
///
/// An entry's key is the hash of a context. Its value is little-endian `u32`s: the patients who have
/// the context, then pairs of a following token and the patients who have that too.
pub trait PhraseSource: Send + Sync {
    fn entry(&self, key: i64) -> Result<Option<Vec<u8>>, ModelError>;
}

impl PhraseSource for HashMap<i64, Vec<u8>> {
    fn entry(&self, key: i64) -> Result<Option<Vec<u8>>, ModelError> {
        Ok(self.get(&key).cloned())
    }
}

pub struct Phrases {
    source: Box<dyn PhraseSource>,
    vocabulary_size: usize,
    /// The followers of the empty context, which every prediction needs.
    pub(crate) single_tokens: Followers,
}

impl Phrases {
    pub fn new(source: impl PhraseSource + 'static, vocabulary_size: usize) -> Result<Self, ModelError> {
        let mut phrases =
            Self { source: Box::new(source), vocabulary_size, single_tokens: Followers::default() };
        phrases.single_tokens = phrases.after(&[])?.unwrap_or_default();
        Ok(phrases)
    }

    /// Whether enough people's notes hold these tokens in a row.
    pub fn contains(&self, phrase: &[Token]) -> Result<bool, ModelError> {
        let Some((last, context)) = phrase.split_last() else { return Ok(false) };
        Ok(self
            .after(context)?
            .is_some_and(|followers| followers.counts.iter().any(|(token, _)| token == last)))
    }

    /// The followers of the last one, two and three tokens, and of the longest known context beyond.
    pub(crate) fn recall(&self, history: &[Token]) -> Result<[Followers; 4], ModelError> {
        let mut found: [Followers; 4] = Default::default();
        for order in 1..=LONGEST_ORDER.min(history.len()) {
            // A context that is not stored is part of no longer one that is.
            let Some(followers) = self.after(&history[history.len() - order..])? else { break };
            found[order.min(4) - 1] = followers;
        }
        Ok(found)
    }

    pub(crate) fn after(&self, context: &[Token]) -> Result<Option<Followers>, ModelError> {
        let Some(entry) = self.source.entry(key(context))? else { return Ok(None) };
        let damaged = || ModelError::Phrases("an entry is damaged".into());
        let (patients, pairs) = entry.split_first_chunk().ok_or_else(damaged)?;
        let counts: Vec<_> = (pairs.as_chunks::<4>().0.as_chunks().0.iter())
            .map(|&[token, patients]| (Token::from_le_bytes(token), u32::from_le_bytes(patients) as f32))
            .collect();
        if counts.iter().any(|&(token, patients)| token as usize >= self.vocabulary_size || patients == 0.0) {
            return Err(damaged());
        }
        Ok(Some(Followers { order: context.len(), occasions: u32::from_le_bytes(*patients) as f32, counts }))
    }
}

pub(super) fn key(context: &[Token]) -> i64 {
    context.iter().copied().fold(0, hash_step) as i64
}
