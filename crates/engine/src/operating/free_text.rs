//! The paper's own draft: what a network writes when left to itself. For research, and never served.

use notewright_chart::{Chart, with_plain_breaks};
use notewright_eval::network::{PAPER_BEAM, Prompt};
use notewright_model::{Model, ModelError, Priority, Token};
use serde::Serialize;

const WARNING: &str = "UNCHECKED: a network's free text. It invents facts, and may repeat other patients' notes. Not for patient care.";

#[derive(Clone, Copy)]
pub enum Decoding {
    Beam {
        width: usize,
    },
    /// `temperature` is above zero.
    Sampling {
        temperature: f64,
        seed: u64,
    },
}

pub struct FreeWriting<'a> {
    pub note_type: &'a str,
    pub chart: &'a Chart,
    /// The note so far.
    pub opening: &'a str,
    pub decoding: Decoding,
    pub most_tokens: usize,
}

#[derive(Debug, Serialize)]
pub struct FreeText {
    pub warning: &'static str,
    /// The opening, and what the network added.
    pub text: String,
    /// How many it added.
    pub tokens: usize,
    /// Whether the limit or the network's window ended it, and not the network.
    pub cut: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum FreeTextError {
    #[error(
        "the chart and the note so far take {tokens} tokens, and this model reads {window}; shorten the note"
    )]
    NoRoom { tokens: usize, window: usize },
    #[error(transparent)]
    Model(#[from] ModelError),
}

impl Decoding {
    pub const PAPER: Self = Self::Beam { width: PAPER_BEAM };
}

impl FreeWriting<'_> {
    /// Neither memory has a say in the result.
    pub fn run(&self, model: &Model) -> Result<FreeText, FreeTextError> {
        let network = &model.network;
        // A space belongs to the token after it, so the network is left to write it.
        let opening = with_plain_breaks(self.opening.trim_end());
        let context = network.context(self.note_type, self.chart, &opening)?;
        let prompt = Prompt::new(network, &context, &opening, self.most_tokens)?;
        if prompt.tokens.len() >= network.window() {
            return Err(FreeTextError::NoRoom { tokens: prompt.tokens.len(), window: network.window() });
        }
        let mut tokens =
            match self.decoding {
                Decoding::Beam { width: 0 | 1 } => model
                    .open(self.note_type, self.chart, Priority::Keystroke)?
                    .greedy_by_network(&prompt.tokens, prompt.longest, |token| prompt.allows(token))?,
                Decoding::Beam { width } => prompt.beam_search(width),
                Decoding::Sampling { temperature, seed } => sample(model, &prompt, temperature, seed),
            };
        tokens.pop_if(|last| *last == network.end_of_note());
        Ok(FreeText {
            warning: WARNING,
            text: opening + &model.vocabulary().decode(&tokens),
            tokens: tokens.len(),
            cut: tokens.len() == prompt.longest,
        })
    }
}

fn sample(model: &Model, prompt: &Prompt, temperature: f64, seed: u64) -> Vec<Token> {
    let mut reader = model.network.clone().reader(Priority::Keystroke);
    let (mut random, mut tokens) = (fastrand::Rng::with_seed(seed), prompt.tokens.clone());
    for _ in 0..prompt.longest {
        let probabilities = reader.predict(&tokens, &[&[]]).concat();
        let allowed = (0..).zip(probabilities).filter(|&(token, _)| prompt.allows(token));
        match draw(allowed, temperature, &mut random) {
            Some(token) if token != model.network.end_of_note() => tokens.push(token),
            _ => break,
        }
    }
    tokens.split_off(prompt.tokens.len())
}

/// By the Gumbel-max trick, which needs no sum that a low temperature could take to zero.
fn draw(
    choices: impl Iterator<Item = (Token, f32)>,
    temperature: f64,
    random: &mut fastrand::Rng,
) -> Option<Token> {
    let score =
        |(token, probability)| (token, f64::from(probability).ln() - temperature * (-random.f64().ln()).ln());
    choices.map(score).max_by(|one, other| one.1.total_cmp(&other.1)).map(|(token, _)| token)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use notewright_model::decoder::Decoder;
    use notewright_model::{Instructions, tiny};

    use super::*;

    fn write(opening: &str, decoding: Decoding, most_tokens: usize) -> Result<FreeText, FreeTextError> {
        let folder = tempfile::tempdir().unwrap();
        tiny::write_checkpoint(folder.path(), &[" year"]).unwrap();
        let model = Model::new(Arc::new(Decoder::load(folder.path(), Instructions::best()).unwrap()));
        FreeWriting { note_type: "Progress", chart: &Chart::default(), opening, decoding, most_tokens }
            .run(&model)
    }

    #[test]
    fn the_fast_greedy_path_gives_what_the_network_alone_would() {
        for opening in ["", "ab ab ab ab"] {
            let greedy = write(opening, Decoding::Beam { width: 1 }, 60).unwrap();
            let cold = write(opening, Decoding::Sampling { temperature: 1e-12, seed: 0 }, 60).unwrap();
            assert!(greedy.tokens > 0 && greedy.text.starts_with(opening));
            assert_eq!(greedy.text, cold.text);
        }
    }

    #[test]
    fn tokens_are_drawn_as_often_as_the_temperature_says() {
        let mut random = fastrand::Rng::with_seed(1);
        for (temperature, expected) in [(1.0, 3200_usize), (0.5, 3765), (2.0, 2667)] {
            let draws =
                (0..4000).map(|_| draw([(0, 0.8), (1, 0.2), (2, 0.0)].into_iter(), temperature, &mut random));
            assert!(draws.filter(|&token| token == Some(0)).count().abs_diff(expected) < 100);
        }
    }

    #[test]
    fn writing_ends_with_the_window() {
        for decoding in
            [Decoding::Beam { width: 1 }, Decoding::PAPER, Decoding::Sampling { temperature: 1.0, seed: 0 }]
        {
            assert!(write(&"1".repeat(tiny::WINDOW - 25), decoding, 500).unwrap().tokens < 25);
        }
        let full = write(&"1".repeat(tiny::WINDOW), Decoding::PAPER, 500);
        assert!(matches!(full, Err(FreeTextError::NoRoom { .. })));
    }
}
