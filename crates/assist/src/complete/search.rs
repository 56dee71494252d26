//! A best-first search over tokens for the continuations of a text.
//!
//! The last word may be half typed, so the search starts before it and follows every way of cutting it
//! into tokens. Each round reads its most promising branches, and the memories' guesses at what follows
//! them, in one pass of the network: a few rows cost little more than one.

use std::collections::BTreeMap;

use notewright_model::{ModelError, Token, Vocabulary};

use super::choice::LEAST_CHANCE_OF_ENDING;
use super::forecast::{Forecast, Forecaster, extends_word};
use super::habit::Doubt;
use crate::KeepGoing;

/// Bounds a keystroke's wait, since each round takes one pass at most.
const ROUNDS: usize = 4;
/// Only a run with this chance gets the last round, or more than the usual rows. A row costs a tenth of a pass.
const SURE_RUN: f32 = 0.7;
const USUAL_ROWS: usize = 4;
/// As many as the kernels multiply in one reading of the weights.
const MOST_ROWS: usize = 12;
/// A word that goes on more often than this allows is not ended without asking the network.
const NEARLY_ALWAYS: f32 = 0.9;

pub struct Candidate {
    pub text: String,
    /// That the note goes on with `text`, and that a word ends there.
    pub probability: f32,
}

/// Every likely continuation of `before` that ends where a word ends.
pub fn continuations(
    forecaster: &mut Forecaster,
    before: &str,
    doubts: &[Doubt],
    threshold: f32,
    keep_going: KeepGoing,
) -> Result<Vec<Candidate>, ModelError> {
    let model = forecaster.predictor.model().clone();
    let vocabulary = model.vocabulary();
    let tokens = forecaster.predictor.encode(before)?;
    let (trunk, last_word) = tokens.split_at(last_word_start(vocabulary, &tokens));
    let typed = spell(vocabulary, last_word);
    // The tokenizer drops bytes that it has no token for, and then the model has not seen the text's end.
    let is_seen = before.as_bytes().ends_with(&typed) || typed.ends_with(before.as_bytes());
    if !is_seen || last_word.len() >= forecaster.predictor.longest_branch() / 2 {
        return Ok(Vec::new());
    }
    forecaster.move_to(trunk);

    // The first round reads what is certain to matter: the typed word as it stands, and what is in doubt.
    let mut first: Vec<Vec<Token>> = (0..last_word.len()).map(|end| last_word[..end].to_vec()).collect();
    for Doubt { rest, .. } in doubts {
        let tokens = forecaster.predictor.encode(&format!("{before}{rest}"))?;
        if let Some(path) = tokens.strip_prefix(trunk).filter(|path| path.len() <= MOST_ROWS) {
            first.extend((1..=path.len()).map(|end| path[..end].to_vec()));
        }
    }
    let mut search = Search {
        vocabulary,
        doubts,
        typed,
        open: BTreeMap::from([(Vec::new(), 1.0)]),
        endings: BTreeMap::new(),
        consistent: 0.0,
    };
    search.read(forecaster, first)?;
    for round in (2..=ROUNDS).take_while(|_| keep_going()) {
        let least_chance = if round < ROUNDS { threshold } else { threshold.max(SURE_RUN) };
        let branches = search.most_promising(forecaster, least_chance)?;
        search.read(forecaster, branches)?;
    }
    search.end_unread(forecaster, LEAST_CHANCE_OF_ENDING * threshold)?;
    Ok(search.candidates())
}

struct Search<'a> {
    vocabulary: &'a Vocabulary,
    typed: Vec<u8>,
    doubts: &'a [Doubt],
    /// Branches not read yet, with their probabilities.
    open: BTreeMap<Vec<Token>, f64>,
    /// Texts with the probability that they come and end a word, summed over their tokenizations.
    endings: BTreeMap<Vec<u8>, f64>,
    /// The probability of all that agrees with `typed`, as far as it is known.
    consistent: f64,
}

impl Search<'_> {
    fn most_promising(
        &self,
        forecaster: &Forecaster,
        least_chance: f32,
    ) -> Result<Vec<Vec<Token>>, ModelError> {
        let chances =
            self.open.iter().map(|(branch, &probability)| (branch.clone(), self.chance(probability)));
        let mut waiting: Vec<_> = chances.filter(|(_, chance)| *chance >= least_chance).collect();
        let mut chosen = Vec::new();
        while chosen.len() < MOST_ROWS
            && let Some(best) = (0..waiting.len()).max_by(|&a, &b| waiting[a].1.total_cmp(&waiting[b].1))
        {
            let (branch, chance) = waiting.swap_remove(best);
            if chosen.len() >= USUAL_ROWS && chance < SURE_RUN {
                break;
            }
            if branch.len() >= forecaster.predictor.longest_branch() {
                continue;
            }
            if spell(self.vocabulary, &branch).len() >= self.typed.len()
                && let Some((token, odds)) = forecaster.predictor.guess(forecaster.trunk(), &branch)?
                && chance * odds >= least_chance
            {
                waiting.push(([&branch[..], &[token]].concat(), chance * odds));
            }
            chosen.push(branch);
        }
        Ok(chosen)
    }

    fn read(&mut self, forecaster: &mut Forecaster, mut branches: Vec<Vec<Token>>) -> Result<(), ModelError> {
        // In this order a parent comes before its children, which it opens.
        branches.sort();
        branches.dedup();
        for (branch, forecast) in branches.iter().zip(forecaster.forecasts(&branches)?) {
            if let Some(probability) = self.open.remove(branch) {
                let children = branches
                    .iter()
                    .filter_map(|other| other.split_last().filter(|(_, parent)| parent == branch));
                self.expand(branch, probability, &forecast, children.map(|(&token, _)| token).collect());
            }
        }
        Ok(())
    }

    /// Opens the branch's likely children, and those in `children`, which are being read anyway.
    fn expand(&mut self, branch: &[Token], probability: f64, forecast: &Forecast, mut children: Vec<Token>) {
        let text = spell(self.vocabulary, branch);
        let of = |token: Token| f64::from(forecast.probabilities[token as usize]);
        let mut ending_scale = 1.0;
        if let Some(untyped) = self.typed.get(text.len()..).filter(|rest| !rest.is_empty()) {
            let covering = self.vocabulary.starting_with(untyped);
            let covered: f64 = covering.iter().map(|&token| of(token)).sum();
            self.consistent += probability * covered;
            children.extend(covering.iter().filter(|&&token| of(token) >= 0.005 * covered));
            children.extend((1..untyped.len()).filter_map(|end| self.vocabulary.token_of(&untyped[..end])));
        } else {
            children.extend(&forecast.likely);
            if ends_in_word(&text) {
                ending_scale = self.end(text.clone(), probability * f64::from(forecast.word_ends));
            }
        }
        children.sort_unstable();
        children.dedup();
        for token in children {
            let piece = self.vocabulary.bytes(token);
            let longer = [&text, piece].concat();
            if piece.is_empty() || !(longer.starts_with(&self.typed) || self.typed.starts_with(&longer)) {
                continue;
            }
            let mut probability =
                probability * of(token) * if extends_word(piece) { 1.0 } else { ending_scale };
            // A closing sign needs no look ahead to be an ending.
            if piece.last().is_some_and(|sign| b".,:;)%".contains(sign)) {
                probability *= self.end(longer, probability);
            }
            self.open.insert([branch, &[token]].concat(), probability);
        }
    }

    /// Counts an ending, and returns the factor by which a doubt makes it and all after it less likely.
    fn end(&mut self, text: Vec<u8>, probability: f64) -> f64 {
        let untyped = text.strip_prefix(self.typed.as_slice());
        let doubt = self.doubts.iter().find(|doubt| untyped == Some(doubt.rest.as_bytes()));
        let factor = doubt.map_or(1.0, |doubt| f64::from(doubt.factor));
        if factor < 1.0 {
            self.discount(&text, probability * (1.0 - factor));
        }
        *self.endings.entry(text).or_default() += probability * factor;
        factor
    }

    /// Takes what `text` has lost from the whole, and from the endings that lie on the way to it.
    fn discount(&mut self, text: &[u8], lost: f64) {
        self.consistent -= lost;
        for (shorter, probability) in &mut self.endings {
            let rest = text.strip_prefix(shorter.as_slice()).filter(|rest| !rest.is_empty());
            if rest.is_some_and(|rest| !(ends_in_word(shorter) && extends_word(rest))) {
                *probability -= lost;
            }
        }
    }

    /// Where the memories know that a word ends with a token, its branch needs no row of the network.
    fn end_unread(&mut self, forecaster: &Forecaster, least_chance: f32) -> Result<(), ModelError> {
        for (branch, probability) in std::mem::take(&mut self.open) {
            let text = spell(self.vocabulary, &branch);
            if let Some(&last) = branch.last()
                && self.chance(probability) >= least_chance
                && text.len() > self.typed.len()
                && text.last().is_some_and(u8::is_ascii_alphabetic)
                && let ends @ NEARLY_ALWAYS.. = forecaster.usually_ends_word(last)?
            {
                self.end(text, probability * f64::from(ends));
            }
        }
        Ok(())
    }

    fn candidates(&self) -> Vec<Candidate> {
        let candidate = |(text, &probability): (&Vec<u8>, &f64)| {
            let text = str::from_utf8(text.strip_prefix(self.typed.as_slice())?).ok()?;
            (!text.is_empty())
                .then(|| Candidate { text: text.to_owned(), probability: self.chance(probability) })
        };
        self.endings.iter().filter_map(candidate).collect()
    }

    fn chance(&self, probability: f64) -> f32 {
        (probability / self.consistent.max(f64::MIN_POSITIVE)).min(1.0) as f32
    }
}

/// The first token that further typing could still change: of the last word with the space before it,
/// or of the last run of signs or of white space.
fn last_word_start(vocabulary: &Vocabulary, tokens: &[Token]) -> usize {
    let class = |byte: &u8| match byte {
        b'0'..=b'9' => None,
        _ if byte.is_ascii_whitespace() => Some(0),
        _ if byte.is_ascii_punctuation() => Some(1),
        _ => Some(2),
    };
    let joins = |pair: &[Token]| {
        let (left, right) = (vocabulary.bytes(pair[0]), vocabulary.bytes(pair[1]));
        let last = left.last().and_then(class);
        last.is_some() && last == right.first().and_then(class) && last == right.last().and_then(class)
    };
    // The first token opens the text and always belongs to the trunk.
    (tokens.len() - 1 - tokens.windows(2).rev().take_while(|pair| joins(pair)).count()).max(1)
}

fn spell(vocabulary: &Vocabulary, tokens: &[Token]) -> Vec<u8> {
    tokens.iter().flat_map(|&token| vocabulary.bytes(token)).copied().collect()
}

fn ends_in_word(text: &[u8]) -> bool {
    text.last().is_some_and(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii())
}
