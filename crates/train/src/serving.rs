//! The paper's networks behind the same trait as the pretrained decoder.

use std::path::Path;
use std::sync::Arc;

use burn::tensor::activation::softmax;
use burn::tensor::{Device, Tensor};
use notewright_chart::Chart;
use notewright_model::paper_context::{self, Classes, END, MOST_TOKENS, SEPARATOR};
use notewright_model::{Context, LanguageModel, ModelError, Priority, Reader, Token, Vocabulary};
use serde::{Deserialize, Serialize};

use crate::networks::{Cache, Network, PaperConfig, PaperNetwork, Pass, load_weights};
use crate::ops::{select_rows, values};
use crate::{TrainError, files};

/// The `config.json` of one of the paper's networks.
#[derive(Serialize, Deserialize)]
pub struct StoredConfig {
    #[serde(flatten)]
    pub network: PaperConfig,
    pub vocab_size: usize,
    pub context: Classes,
}

pub struct PaperModel {
    network: PaperNetwork,
    vocabulary: Vocabulary,
    classes: Classes,
}

/// A sequence that has been read.
#[derive(Clone, Default)]
struct Reading {
    tokens: Vec<Token>,
    cache: Cache,
    states: Option<Tensor<2>>,
}

struct CachedReader {
    model: Arc<PaperModel>,
    priority: Priority,
    /// Those of the last call.
    readings: Vec<Reading>,
}

impl PaperModel {
    pub fn new(network: PaperNetwork, vocabulary: Vocabulary, classes: Classes) -> Self {
        Self { network, vocabulary, classes }
    }

    pub fn load(folder: &Path, device: &Device) -> Result<Self, TrainError> {
        let path = folder.join(files::CONFIG);
        let config: StoredConfig = files::read_json(&path)?;
        if !config.network.is_sound()
            || !(paper_context::SPECIAL_TOKENS.len()..1 << 20).contains(&config.vocab_size)
        {
            return Err(TrainError::damaged(&path)("the sizes do not fit together"));
        }
        let vocabulary =
            Vocabulary::new(&files::read(&folder.join(files::TOKENIZER))?, config.vocab_size, SEPARATOR)?;
        let network =
            load_weights(config.network.build(config.vocab_size, 0, device), &folder.join(files::WEIGHTS))?;
        Ok(Self::new(network, vocabulary, config.context))
    }
}

impl LanguageModel for PaperModel {
    fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    fn window(&self) -> usize {
        2 * (MOST_TOKENS + 2)
    }

    fn context(&self, note_type: &str, chart: &Chart, opening: &str) -> Result<Context, ModelError> {
        Ok(Context::Tokens(self.classes.join(&paper_context::parts(
            &self.vocabulary,
            note_type,
            chart,
            opening,
        )?)))
    }

    fn end_of_note(&self) -> Token {
        END
    }

    fn reader(self: Arc<Self>, priority: Priority) -> Box<dyn Reader> {
        Box::new(CachedReader { model: self, priority, readings: Vec::new() })
    }
}

impl Reader for CachedReader {
    fn predict(&mut self, trunk: &[Token], branches: &[&[Token]]) -> Vec<Vec<f32>> {
        // A branch that begins another is read along with it.
        let mut leaves: Vec<&[Token]> = branches.iter().copied().chain([&[][..]]).collect();
        leaves.sort_by(|one, other| other.cmp(one));
        leaves.dedup_by(|shorter, longer| longer.starts_with(shorter));
        self.read(leaves.iter().map(|leaf| [trunk, leaf].concat()).collect());
        let network = &self.model.network;
        let mut probabilities = vec![Vec::new(); branches.len()];
        for (leaf, reading) in leaves.iter().zip(&self.readings) {
            let own: Vec<_> = (0..branches.len())
                .filter(|&it| probabilities[it].is_empty() && leaf.starts_with(branches[it]))
                .collect();
            let Some(states) = reading.states.clone().filter(|_| !own.is_empty()) else { continue };
            let trunk_row = (trunk.len() - 1).saturating_sub(network.first_state(&reading.tokens));
            let last_row = states.dims()[0] - 1;
            let states =
                select_rows(states, own.iter().map(|&it| last_row.min(trunk_row + branches[it].len())));
            let rows = values(softmax(network.logits(states), 1));
            own.iter()
                .zip(rows.chunks(self.model.vocabulary.size()))
                .for_each(|(&it, row)| probabilities[it] = row.to_vec());
        }
        probabilities
    }

    fn bytes(&self) -> usize {
        self.readings.iter().map(|reading| reading.cache.bytes()).sum()
    }
}

impl CachedReader {
    /// Goes on with each sequence from the earlier reading that shares most of it.
    fn read(&mut self, sequences: Vec<Vec<Token>>) {
        let shared = |reading: &Reading, tokens: &[Token]| {
            reading.tokens.iter().zip(tokens).take_while(|(a, b)| a == b).count()
        };
        let nearest = |tokens: &Vec<Token>| {
            self.readings.iter().max_by_key(|it| shared(it, tokens)).cloned().unwrap_or_default()
        };
        // The earlier readings go first, since a table with one owner is written in place.
        self.readings = sequences.iter().map(nearest).collect();
        let network = &self.model.network;
        for (reading, tokens) in self.readings.iter_mut().zip(sequences) {
            self.priority.give_way();
            let first = network.first_state(&tokens);
            let positions =
                shared(reading, &tokens).min(tokens.len() - 1).saturating_sub(first)..tokens.len() - first;
            reading.states = None;
            let mut pass = Pass::continuing(&mut reading.cache, positions.clone());
            let states = network.states(&[&tokens], &mut pass);
            reading.states = Some(pass.after(positions.start, states));
            reading.tokens = tokens;
        }
    }
}
