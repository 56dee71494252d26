//! The likeliest continuation, token by token, in fewer passes than it has tokens.

use crate::{ModelError, Predictor, Token};

/// With the last certain token, as many as the kernels multiply in one reading of the weights.
const MOST_PROPOSED: usize = 11;
/// A proposal this likely to be reached and right is worth its row.
const WORTH_PROPOSING: f32 = 0.03;

impl Predictor {
    /// Up to `most` tokens after `trunk`, ending before the end of the note. The memories propose what
    /// comes next and one pass verifies it, which changes the time and never the result.
    pub fn greedy(&mut self, trunk: &[Token], most: usize) -> Result<Vec<Token>, ModelError> {
        self.propose_and_verify(trunk, most, |predictor, tokens, branches| {
            predictor
                .conclude(tokens, branches, |_, probabilities| likeliest(&probabilities, 1, |_| true)[0].0)
        })
    }

    /// As `greedy`, but the network alone chooses. Its window must hold `trunk` and `most` more tokens.
    pub fn greedy_by_network(
        &mut self,
        trunk: &[Token],
        most: usize,
        is_allowed: impl Fn(Token) -> bool,
    ) -> Result<Vec<Token>, ModelError> {
        let end = self.model().network.end_of_note();
        let choose = |probabilities: &Vec<f32>| {
            likeliest(probabilities, 1, &is_allowed).first().map_or(end, |it| it.0)
        };
        self.propose_and_verify(trunk, most, |predictor, tokens, branches| {
            Ok(predictor.ask_network(tokens, branches).iter().map(choose).collect())
        })
    }

    /// `choose` gives the token that follows each branch.
    fn propose_and_verify(
        &mut self,
        trunk: &[Token],
        most: usize,
        choose: impl Fn(&mut Self, &[Token], &[&[Token]]) -> Result<Vec<Token>, ModelError>,
    ) -> Result<Vec<Token>, ModelError> {
        let (mut tokens, end) = (trunk.to_vec(), self.model().network.end_of_note());
        while tokens.len() < trunk.len() + most {
            let mut proposed = self.propose(&tokens)?;
            proposed.truncate(trunk.len() + most - tokens.len() - 1);
            let branches: Vec<_> = (0..=proposed.len()).map(|length| &proposed[..length]).collect();
            let chosen = choose(self, &tokens, &branches)?;
            let agreed =
                chosen.iter().zip(&proposed).take_while(|(chosen, proposed)| chosen == proposed).count();
            tokens.extend(chosen[..=agreed].iter().take_while(|&&token| token != end));
            if chosen[..=agreed].contains(&end) {
                break;
            }
        }
        Ok(tokens.split_off(trunk.len()))
    }

    fn propose(&self, trunk: &[Token]) -> Result<Vec<Token>, ModelError> {
        let (mut text, mut chance) = (trunk.to_vec(), 1.0);
        while text.len() - trunk.len() < MOST_PROPOSED.min(self.longest_branch())
            && let Some((token, odds)) = self.guess(&text, &[])?
            && chance * odds >= WORTH_PROPOSING
        {
            text.push(token);
            // From there on the network would see another part of the note.
            if self.forgotten(&text) != self.forgotten(trunk) {
                text.pop();
                break;
            }
            chance *= odds.sqrt();
        }
        Ok(text.split_off(trunk.len()))
    }
}

/// The `count` likeliest tokens with their probabilities, the likeliest first and the lower of two that tie.
pub fn likeliest(
    probabilities: &[f32],
    count: usize,
    is_allowed: impl Fn(Token) -> bool,
) -> Vec<(Token, f32)> {
    let (mut best, mut least) = (Vec::<(Token, f32)>::with_capacity(count + 1), f32::NEG_INFINITY);
    for (token, &probability) in (0..).zip(probabilities) {
        if (probability > least || best.len() < count) && is_allowed(token) {
            best.insert(best.partition_point(|kept| kept.1 >= probability), (token, probability));
            best.truncate(count);
            least = best.last().map_or(f32::INFINITY, |kept| kept.1);
        }
    }
    best
}
