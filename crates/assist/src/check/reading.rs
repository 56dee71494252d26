//! The model's reading of a note: how surprising each token was, and how other words would have fared.

mod replacements;

use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};

use notewright_chart::lexer::lex;
use notewright_model::{ModelError, Predictor, ReadSoFar, Token, likeliest};

use super::KeepGoing;

/// Tokens read in one pass.
const STRIDE: usize = 128;
const PREDICTIONS: usize = 5;
/// Bounds what is remembered of replacements from one check to the next. A long note needs more, or
/// each check would try them all again.
const MOST_REMEMBERED: usize = 20_000;
const REMEMBERED_PER_TOKEN: usize = 64;

/// Keeps its results, so that checking again costs only what follows the first change.
pub struct Reading {
    predictor: Predictor,
    text: String,
    tokens: Vec<Token>,
    /// The first of `tokens` that belongs to the note.
    first: usize,
    /// How many of `tokens` the network has read.
    reached: usize,
    /// Where in the text each of the note's tokens ends.
    ends: Vec<usize>,
    /// One place for each of the note's tokens.
    scores: Vec<Option<Score>>,
    /// Surprise at a branch's last token, by the length of its trunk.
    tried: HashMap<(usize, Vec<Token>), f32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct WordSurprise {
    pub bytes: Range<usize>,
    pub nats: f32,
    /// The likeliest tokens at the word's start, with their probabilities.
    pub predictions: Vec<(String, f32)>,
}

struct Score {
    nats: f32,
    likeliest: Vec<(Token, f32)>,
}

impl Reading {
    pub fn new(predictor: Predictor) -> Self {
        Self {
            predictor,
            text: String::new(),
            tokens: Vec::new(),
            first: 0,
            reached: 0,
            ends: Vec::new(),
            scores: Vec::new(),
            tried: HashMap::new(),
        }
    }

    pub fn bytes(&self) -> usize {
        self.predictor.bytes()
    }

    pub fn borrow(&mut self, read: ReadSoFar) {
        self.predictor.borrow(read);
    }

    /// None if it was ended early.
    pub fn surprise(
        &mut self,
        text: &str,
        keep_going: KeepGoing,
    ) -> Result<Option<Vec<WordSurprise>>, ModelError> {
        self.start(text)?;
        let words: Vec<_> = lex(text).iter().filter(|it| !it.is_sign()).map(|word| word.bytes()).collect();
        let mut scored = 0;
        while scored < words.len() {
            if !self.approach(words[scored].start, keep_going)? {
                return Ok(None);
            }
            scored += self.score(&words[scored..])?;
        }
        Ok(Some(words.into_iter().filter_map(|word| self.word(word)).collect()))
    }

    pub(crate) fn start(&mut self, text: &str) -> Result<(), ModelError> {
        if text == self.text && !self.tokens.is_empty() {
            return Ok(());
        }
        let tokens = self.predictor.encode(text)?;
        let vocabulary = self.predictor.model().vocabulary();
        let (mut ends, mut rest) = (Vec::new(), text.as_bytes());
        for piece in tokens.iter().skip(1).rev().map(|&token| vocabulary.bytes(token)) {
            // The tokenizer drops bytes that it has no token for.
            let Some(end) = (1..=rest.len())
                .rev()
                .find(|&end| rest[..end].ends_with(piece) || piece.ends_with(&rest[..end]))
            else {
                break;
            };
            ends.push(end);
            rest = &rest[..end.saturating_sub(piece.len())];
        }
        ends.reverse();
        let first = tokens.len() - ends.len();
        let unchanged = tokens.iter().zip(&self.tokens).take_while(|(new, old)| new == old).count();
        self.scores.truncate(if first == self.first { unchanged.saturating_sub(first) } else { 0 });
        self.scores.resize_with(ends.len(), || None);
        self.reached = self.reached.min(unchanged);
        let has_room = self.tried.len() < MOST_REMEMBERED + REMEMBERED_PER_TOKEN * ends.len();
        self.tried.retain(|(trunk, _), _| has_room && *trunk <= unchanged);
        (self.text, self.tokens, self.first, self.ends) = (text.to_owned(), tokens, first, ends);
        Ok(())
    }

    /// Reads up to near `byte` a stride at a time, so that a long chart or passage can be paused or given up.
    /// False if it was ended early.
    pub(super) fn approach(&mut self, byte: usize, keep_going: KeepGoing) -> Result<bool, ModelError> {
        let trunk = &self.tokens[..self.first + self.token_at(byte)];
        while keep_going() {
            // What is read before the window moves would have to be read again.
            let is_kept = |step: &&[Token]| self.predictor.forgotten(step) == self.predictor.forgotten(trunk);
            let Some(step) = trunk.get(..self.reached + STRIDE).filter(is_kept) else { return Ok(true) };
            self.predictor.predict(step, &[])?;
            self.reached = step.len();
        }
        Ok(false)
    }

    /// Scores as many of `words` as lie within a stride of the first, and returns that number.
    ///
    /// The tokens between them are read but not scored, which spares each the whole vocabulary's probabilities.
    pub(super) fn score(&mut self, words: &[Range<usize>]) -> Result<usize, ModelError> {
        let Some(first_word) = words.first() else { return Ok(0) };
        let stride = STRIDE.min(self.predictor.longest_branch());
        let limit = self.token_at(first_word.start) + stride;
        let count = words.partition_point(|word| *self.tokens_of(word).end() < limit).max(1);
        let tokens = words[..count].iter().flat_map(|word| self.tokens_of(word));
        let mut missing: Vec<_> =
            tokens.filter(|&token| matches!(self.scores.get(token), Some(None))).collect();
        while let Some(&start) = missing.first() {
            let now: Vec<_> =
                missing.drain(..missing.partition_point(|&token| token < start + stride)).collect();
            let (trunk, unread) = self.tokens.split_at(self.first + start);
            let branches: Vec<_> = now.iter().map(|token| &unread[..token - start]).collect();
            let score = |number: usize, next: Vec<f32>| Score {
                nats: nats(next[unread[now[number] - start] as usize]),
                likeliest: likeliest(&next, PREDICTIONS, |_| true),
            };
            for (&token, score) in now.iter().zip(self.predictor.conclude(trunk, &branches, score)?) {
                self.scores[token] = Some(score);
                self.reached = self.reached.max(self.first + token);
            }
        }
        Ok(count)
    }

    /// None until the word has been scored.
    pub(super) fn word(&self, bytes: Range<usize>) -> Option<WordSurprise> {
        let scores: Vec<_> =
            self.scores.get(self.tokens_of(&bytes))?.iter().map(Option::as_ref).collect::<Option<_>>()?;
        let spell = |token| self.predictor.model().vocabulary().decode(&[token]);
        let predictions = scores
            .first()?
            .likeliest
            .iter()
            .map(|&(token, probability)| (spell(token), probability))
            .collect();
        Some(WordSurprise { bytes, nats: scores.iter().map(|score| score.nats).sum(), predictions })
    }

    fn tokens_of(&self, word: &Range<usize>) -> RangeInclusive<usize> {
        self.token_at(word.start)..=self.token_at(word.end - 1)
    }

    /// Which of the note's tokens holds this byte.
    fn token_at(&self, byte: usize) -> usize {
        self.ends.partition_point(|&end| end <= byte)
    }
}

fn nats(probability: f32) -> f32 {
    -probability.max(1e-20).ln()
}
