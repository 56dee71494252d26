//! Remembers predictions from one keystroke to the next. It changes their cost, never their value.
//! Under a deadline, it also knows what the network has yet to read.

use std::collections::HashMap;
use std::sync::Arc;

use notewright_model::{Instructions, ModelError, Predictor, Sight, Token};

/// Each holds a probability for every token.
const MOST_KEPT: usize = 128;
/// A token less likely than this is never worth a row of the network.
const LIKELY: f32 = 0.04;
/// Tokens that are scanned at once.
const BLOCK: usize = 128;
/// Of the text after the cursor, more than the network's window holds.
const BYTES_AHEAD: usize = 16_384;

/// What the network has yet to read of an open note.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Backlog {
    #[default]
    Nothing,
    /// Text after the cursor, which only a jump would need. The next edit undoes its reading.
    AfterCursor,
    /// The chart or text before the cursor, which the next keystroke needs.
    BeforeCursor,
}

/// The text past the trunk. It is cut into tokens only if there is time to read it.
enum Ahead {
    Text { before: String, after: String },
    Tokens(Vec<Token>),
}

pub struct Forecaster {
    pub predictor: Predictor,
    trunk: Vec<Token>,
    kept: HashMap<Vec<Token>, Arc<Forecast>>,
    /// One for each token that would end a word before it, and otherwise zero.
    word_breaks: Vec<f32>,
    /// What the kept forecasts rest on. None without a deadline.
    sight: Option<Sight>,
    ahead: Option<Ahead>,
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
        let word_breaks = (0..vocabulary.size() as Token)
            .map(|token| f32::from(!extends_word(vocabulary.bytes(token))))
            .collect();
        Self { predictor, trunk: Vec::new(), kept: HashMap::new(), word_breaks, sight: None, ahead: None }
    }

    /// From now on no forecast waits for much reading. `catch_up` begins with `context`.
    pub fn set_deadline(&mut self, context: Vec<Token>) {
        self.kept.clear();
        (self.trunk, self.sight) = (context, Some(Sight::Whole));
    }

    /// Tells `catch_up` what stands around the cursor.
    pub fn note_cursor(&mut self, before: &str, after: &str) {
        let after = &after[..after.floor_char_boundary(BYTES_AHEAD)];
        self.ahead = (self.sight.is_some() && !after.trim().is_empty())
            .then(|| Ahead::Text { before: before.to_owned(), after: after.to_owned() });
    }

    pub fn backlog(&self) -> Backlog {
        match &self.ahead {
            // Reading ahead may have replaced the trunk, which is only that of the last search.
            Some(Ahead::Tokens(tokens)) if self.predictor.unread(tokens) == 0 => Backlog::Nothing,
            Some(Ahead::Tokens(_)) => Backlog::AfterCursor,
            _ if self.predictor.unread(&self.trunk) > 0 => Backlog::BeforeCursor,
            Some(Ahead::Text { .. }) => Backlog::AfterCursor,
            None => Backlog::Nothing,
        }
    }

    /// Reads one slice of the backlog.
    pub fn catch_up(&mut self) -> Result<(), ModelError> {
        if self.backlog() == Backlog::AfterCursor
            && let Some(Ahead::Text { before, after }) = &self.ahead
        {
            let mut tokens = self.predictor.encode(&format!("{before}{after}"))?;
            // Any further, and the network would drop text that it needs at the cursor.
            tokens.truncate(self.predictor.next_forgetting(&self.predictor.encode(before)?));
            self.ahead = Some(Ahead::Tokens(tokens));
        }
        self.predictor.read_slice(match &self.ahead {
            Some(Ahead::Tokens(tokens)) => tokens,
            _ => &self.trunk,
        });
        Ok(())
    }

    pub fn bytes(&self) -> usize {
        let forecasts = self.kept.values().map(|forecast| size_of_val(&forecast.probabilities[..]));
        let ahead = self.ahead.as_ref().map_or(0, |ahead| match ahead {
            Ahead::Text { before, after } => before.len() + after.len(),
            Ahead::Tokens(tokens) => tokens.capacity() * size_of::<Token>(),
        });
        self.predictor.bytes() + forecasts.sum::<usize>() + ahead
    }

    pub fn trunk(&self) -> &[Token] {
        &self.trunk
    }

    pub fn move_to(&mut self, trunk: &[Token]) {
        let sight = self.sight.map(|_| self.predictor.hurry(trunk));
        let sees_the_same = std::mem::replace(&mut self.sight, sight) == sight
            && self.predictor.forgotten(trunk) == self.predictor.forgotten(&self.trunk);
        let advance = trunk
            .strip_prefix(self.trunk.as_slice())
            .filter(|_| sees_the_same && self.kept.len() < MOST_KEPT);
        let rebase =
            |(branch, forecast): (Vec<Token>, _)| Some((branch.strip_prefix(advance?)?.to_vec(), forecast));
        self.kept = std::mem::take(&mut self.kept).into_iter().filter_map(rebase).collect();
        self.trunk = trunk.to_vec();
    }

    /// How often a word has ended with `token` in the memories, from zero to one. Zero if they lack it.
    pub fn usually_ends_word(&self, token: Token) -> Result<f32, ModelError> {
        let followers = self.predictor.followers_of(&self.trunk, token)?;
        let all: f32 = followers.iter().map(|(_, count)| count).sum();
        let breaks: f32 =
            followers.iter().map(|&(next, count)| count * self.word_breaks[next as usize]).sum();
        Ok(breaks / (all + 0.1))
    }

    /// Takes one pass of the network at most.
    pub fn forecasts(&mut self, branches: &[Vec<Token>]) -> Result<Vec<Arc<Forecast>>, ModelError> {
        let missing: Vec<&[Token]> =
            branches.iter().map(Vec::as_slice).filter(|branch| !self.kept.contains_key(*branch)).collect();
        if !missing.is_empty() {
            let summarize = |_, probabilities| Arc::new(Forecast::of(probabilities, &self.word_breaks));
            let forecasts = self.predictor.conclude(&self.trunk, &missing, summarize)?;
            self.kept.extend(missing.iter().map(|branch| branch.to_vec()).zip(forecasts));
        }
        Ok(branches.iter().map(|branch| self.kept[branch].clone()).collect())
    }
}

impl Forecast {
    fn of(probabilities: Vec<f32>, word_breaks: &[f32]) -> Self {
        let (mut likely, mut lanes) = (Vec::new(), [0.0; BLOCK]);
        Instructions::best().vectorize(
            #[inline(always)]
            || {
                for (number, (block, breaks)) in
                    probabilities.chunks(BLOCK).zip(word_breaks.chunks(BLOCK)).enumerate()
                {
                    lanes
                        .iter_mut()
                        .zip(block)
                        .zip(breaks)
                        .for_each(|((sum, probability), breaks)| *sum += probability * breaks);
                    if block.iter().fold(false, |any, &probability| any | (probability >= LIKELY)) {
                        let tokens = ((number * BLOCK) as Token..).zip(block);
                        likely.extend(
                            tokens.filter(|(_, probability)| **probability >= LIKELY).map(|(token, _)| token),
                        );
                    }
                }
            },
        );
        Self { probabilities, likely, word_ends: lanes.iter().sum() }
    }
}

/// An apostrophe counts, so that "doesn" is no word.
pub fn extends_word(bytes: &[u8]) -> bool {
    bytes
        .first()
        .is_some_and(|&byte| byte.is_ascii_alphanumeric() || b"_'".contains(&byte) || !byte.is_ascii())
}
