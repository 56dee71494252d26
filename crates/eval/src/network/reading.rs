//! How well a network predicts a true note, token by token.

use std::sync::Arc;

use notewright_model::paper_context::MOST_TOKENS;
use notewright_model::{
    Context, LanguageModel, MOST_BYTES_PER_TOKEN, ModelError, Priority, Token, likeliest,
};
use serde::{Deserialize, Serialize};

/// Bits per byte cover this much of a note, which is the same text for every tokenizer.
const OPENING_BYTES: usize = 1000;
/// Each position takes a whole distribution's memory.
const POSITIONS_AT_ONCE: usize = 64;
const GUESSES: usize = 5;

/// Sums over a note's first 500 tokens.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Likelihood {
    pub tokens: usize,
    pub nats: f64,
    /// Tokens that the network thought the likeliest.
    pub right: usize,
    pub opening_bytes: usize,
    pub opening_nats: f64,
}

/// A true token and the network's best guesses at it, each with its probability: a row of the paper's Table 2.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Guess {
    pub truth: (String, f32),
    pub likeliest: Vec<(String, f32)>,
}

/// Also gives the text that was scored.
pub fn likelihood(
    network: &Arc<dyn LanguageModel>,
    context: &Context,
    note: &str,
) -> Result<(Likelihood, String), ModelError> {
    let (mut sums, mut scored) = (Likelihood::default(), Vec::new());
    read(network, context, note, |token, probabilities| {
        let nats = -f64::from(probabilities[token as usize].max(f32::MIN_POSITIVE)).ln();
        let bytes = network.vocabulary().bytes(token).len();
        sums.tokens += 1;
        sums.nats += nats;
        sums.right += usize::from(likeliest(probabilities, 1, |_| true).iter().any(|best| best.0 == token));
        if sums.opening_bytes < OPENING_BYTES && bytes > 0 {
            sums.opening_bytes += bytes;
            sums.opening_nats += nats;
        }
        scored.push(token);
    })?;
    Ok((sums, network.vocabulary().decode(&scored)))
}

pub fn guesses(
    network: &Arc<dyn LanguageModel>,
    context: &Context,
    note: &str,
) -> Result<Vec<Guess>, ModelError> {
    let mut guesses = Vec::new();
    read(network, context, note, |token, probabilities| {
        let entry = |token: Token| (network.vocabulary().decode(&[token]), probabilities[token as usize]);
        guesses.push(Guess {
            truth: entry(token),
            likeliest: likeliest(probabilities, GUESSES, |_| true)
                .into_iter()
                .map(|(token, _)| entry(token))
                .collect(),
        });
    })?;
    Ok(guesses)
}

/// Shows `see` each true token, the end of the note included, with the probabilities that stood for its place.
fn read(
    network: &Arc<dyn LanguageModel>,
    context: &Context,
    note: &str,
    mut see: impl FnMut(Token, &[f32]),
) -> Result<(), ModelError> {
    let opening = &note[..note.floor_char_boundary(MOST_TOKENS * MOST_BYTES_PER_TOKEN)];
    let (mut tokens, note_start) = context.followed_by(network.vocabulary(), opening)?;
    tokens.extend((opening == note).then(|| network.end_of_note()));
    tokens.truncate(network.window().min(note_start + MOST_TOKENS));
    let mut reader = network.clone().reader(Priority::Keystroke);
    for start in (note_start..tokens.len()).step_by(POSITIONS_AT_ONCE) {
        let (trunk, rest) = tokens.split_at(start);
        let branches: Vec<_> = (0..rest.len().min(POSITIONS_AT_ONCE)).map(|length| &rest[..length]).collect();
        reader
            .predict(trunk, &branches)
            .iter()
            .zip(rest)
            .for_each(|(probabilities, &token)| see(token, probabilities));
    }
    Ok(())
}
