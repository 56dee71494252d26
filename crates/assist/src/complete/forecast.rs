//! Remembers predictions from one keystroke to the next. It changes their cost, never their value.

use std::collections::HashMap;
use std::sync::Arc;

use notewright_model::{ModelError, Predictor, Token};

/// Each holds a probability for every token.
const MOST_KEPT: usize = 128;
/// A token less likely than this is never worth a row of the network.
const LIKELY: f32 = 0.04;

pub struct Forecaster {
    pub predictor: Predictor,
    trunk: Vec<Token>,
    kept: HashMap<Vec<Token>, Arc<Forecast>>,
    /// Whether each token would run on from a word before it.
    extends_word: Vec<bool>,
}

/// What comes after one branch.
pub struct Forecast {
    pub probabilities: Vec<f32>,
    pub likely: Vec<Token>,
    /// The chance that a word which the branch ends in is complete.
    pub word_ends: f32,
}

impl Forecaster {
    pub fn new(predictor: Predictor) -> Self {
        let vocabulary = predictor.model().vocabulary();
        let extends_word =
            (0..vocabulary.size() as Token).map(|token| extends_word(vocabulary.bytes(token))).collect();
        Self { predictor, trunk: Vec::new(), kept: HashMap::new(), extends_word }
    }

    pub fn bytes(&self) -> usize {
        let forecasts = self.kept.values().map(|forecast| size_of_val(&forecast.probabilities[..]));
        self.predictor.bytes() + forecasts.sum::<usize>()
    }

    pub fn trunk(&self) -> &[Token] {
        &self.trunk
    }

    pub fn move_to(&mut self, trunk: &[Token]) {
        let sees_the_same = self.predictor.forgotten(trunk) == self.predictor.forgotten(&self.trunk);
        let advance = trunk
            .strip_prefix(self.trunk.as_slice())
            .filter(|_| sees_the_same && self.kept.len() < MOST_KEPT);
        let rebase =
            |(branch, forecast): (Vec<Token>, _)| Some((branch.strip_prefix(advance?)?.to_vec(), forecast));
        self.kept = std::mem::take(&mut self.kept).into_iter().filter_map(rebase).collect();
        self.trunk = trunk.to_vec();
    }

    /// Takes one pass of the network at most.
    pub fn forecasts(&mut self, branches: &[Vec<Token>]) -> Result<Vec<Arc<Forecast>>, ModelError> {
        let missing: Vec<&[Token]> =
            branches.iter().map(Vec::as_slice).filter(|branch| !self.kept.contains_key(*branch)).collect();
        if !missing.is_empty() {
            for (branch, probabilities) in missing.iter().zip(self.predictor.predict(&self.trunk, &missing)?)
            {
                self.kept.insert(branch.to_vec(), Arc::new(self.summarize(probabilities)));
            }
        }
        Ok(branches.iter().map(|branch| self.kept[branch].clone()).collect())
    }

    fn summarize(&self, probabilities: Vec<f32>) -> Forecast {
        let (mut likely, mut word_ends) = (Vec::new(), 0.0);
        for ((&probability, &extends), token) in probabilities.iter().zip(&self.extends_word).zip(0..) {
            word_ends += probability * f32::from(!extends);
            if probability >= LIKELY {
                likely.push(token);
            }
        }
        Forecast { probabilities, likely, word_ends }
    }
}

/// An apostrophe counts, so that "doesn" is no word.
pub fn extends_word(bytes: &[u8]) -> bool {
    bytes
        .first()
        .is_some_and(|&byte| byte.is_ascii_alphanumeric() || b"_'".contains(&byte) || !byte.is_ascii())
}
