//! Beam search as in tensor2tensor.

use std::sync::Arc;

use notewright_model::paper_context::MOST_TOKENS;
use notewright_model::{Context, LanguageModel, ModelError, Priority, Reader, Token, likeliest};

pub const PAPER_BEAM: usize = 2;
/// The paper gives none, so it is the library's default.
const ALPHA: f64 = 0.6;

/// What a network has read when it begins to write freely.
pub struct Prompt<'a> {
    network: &'a Arc<dyn LanguageModel>,
    pub tokens: Vec<Token>,
    /// The most tokens that may follow. None do if the window is full.
    pub longest: usize,
}

impl<'a> Prompt<'a> {
    /// `opening` is the note so far.
    pub fn new(
        network: &'a Arc<dyn LanguageModel>,
        context: &Context,
        opening: &str,
        most_tokens: usize,
    ) -> Result<Self, ModelError> {
        // A letter is added and taken off again, so that the context ends as it does in running text.
        let (mut tokens, note_start) =
            context.followed_by(network.vocabulary(), if opening.is_empty() { "A" } else { opening })?;
        if opening.is_empty() {
            tokens.truncate(note_start);
        }
        let longest = most_tokens.min(network.window().saturating_sub(tokens.len()));
        Ok(Self { network, tokens, longest })
    }

    /// Text or the note's end, but no other special token.
    pub fn allows(&self, token: Token) -> bool {
        token == self.network.end_of_note() || !self.network.vocabulary().bytes(token).is_empty()
    }

    /// The last token is the note's end, unless the note was cut.
    pub fn beam_search(&self, width: usize) -> Vec<Token> {
        let mut reader = self.network.clone().reader(Priority::Keystroke);
        let end = self.network.end_of_note();
        search(&mut *reader, &self.tokens, end, (width, self.longest), |token| self.allows(token))
    }
}

pub fn draft(network: &Arc<dyn LanguageModel>, context: &Context) -> Result<String, ModelError> {
    Ok(network.vocabulary().decode(&Prompt::new(network, context, "", MOST_TOKENS)?.beam_search(PAPER_BEAM)))
}

fn search(
    reader: &mut dyn Reader,
    prompt: &[Token],
    end: Token,
    (width, longest): (usize, usize),
    is_allowed: impl Fn(Token) -> bool,
) -> Vec<Token> {
    let penalty = |length: usize| ((5 + length) as f64 / 6.0).powf(ALPHA);
    let mut alive = vec![(0.0, Vec::new())];
    let mut finished: Option<(f64, Vec<Token>)> = None;
    for length in 1..=longest {
        let Some((best_log, best)) = alive.first() else { break };
        if finished.as_ref().is_some_and(|(score, _)| *score > best_log / penalty(longest)) {
            break;
        }
        let shared = (0..best.len())
            .take_while(|&place| alive.iter().all(|(_, tokens)| tokens[place] == best[place]))
            .count();
        let branches: Vec<_> = alive.iter().map(|(_, tokens)| &tokens[shared..]).collect();
        let mut candidates = Vec::new();
        for ((log, tokens), probabilities) in
            alive.iter().zip(reader.predict(&[prompt, &best[..shared]].concat(), &branches))
        {
            for (token, _) in likeliest(&probabilities, 2 * width, &is_allowed) {
                candidates.push((
                    log + f64::from(probabilities[token as usize]).ln(),
                    [tokens, &[token][..]].concat(),
                ));
            }
        }
        candidates.sort_by(|one, other| other.0.total_cmp(&one.0));
        let ended: Vec<_>;
        (ended, alive) =
            candidates.into_iter().take(2 * width).partition(|(_, tokens)| tokens.last() == Some(&end));
        alive.truncate(width);
        let ended = ended.into_iter().map(|(log, tokens)| (log / penalty(length), tokens));
        finished = finished.into_iter().chain(ended).max_by(|one, other| one.0.total_cmp(&other.0));
    }
    // A note that runs to the limit is whole too, since the true notes are cut there.
    let cut = alive
        .into_iter()
        .map(|(log, tokens)| (log / penalty(longest), tokens))
        .filter(|(_, tokens)| tokens.len() == longest);
    finished
        .into_iter()
        .chain(cut)
        .max_by(|one, other| one.0.total_cmp(&other.0))
        .map(|(_, tokens)| tokens)
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The next token depends on the last alone. Token 0 ends a note.
    struct Chain([[f32; 4]; 4]);

    impl Reader for Chain {
        fn bytes(&self) -> usize {
            0
        }

        fn predict(&mut self, trunk: &[Token], branches: &[&[Token]]) -> Vec<Vec<f32>> {
            branches
                .iter()
                .map(|branch| self.0[*branch.last().or(trunk.last()).unwrap() as usize].to_vec())
                .collect()
        }
    }

    #[test]
    fn the_second_best_start_wins_when_it_leads_somewhere() {
        let mut chain = Chain([[0.0, 0.6, 0.4, 0.0], [0.25; 4], [0.0, 0.0, 0.0, 1.0], [1.0, 0.0, 0.0, 0.0]]);
        assert_eq!(search(&mut chain, &[0], 0, (2, 20), |_| true), [2, 3, 0]);
        assert_eq!(search(&mut chain, &[0], 0, (2, 20), |token| token != 2), [1, 3, 0]);
    }

    #[test]
    fn a_note_that_never_ends_is_cut() {
        assert_eq!(search(&mut Chain([[1e-9, 1.0, 0.0, 0.0]; 4]), &[0], 0, (2, 3), |_| true), [1, 1, 1]);
    }
}
