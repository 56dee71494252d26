//! An 8-bit CPU decoder for Llama-architecture checkpoints in the Hugging Face layout.

mod attention;
mod checkpoint;
mod config;
mod linear;
mod network;
mod tree;

use std::path::Path;
use std::sync::Arc;

use attention::HeadCache;
pub use checkpoint::Checkpoint;
pub use config::Config;
pub use linear::Linear;
use network::Network;
use tree::Tree;

use crate::{Instructions, LanguageModel, ModelError, Priority, Reader, Token, Vocabulary};

/// Enough to reuse each weight well, and few enough for the inputs to stay in the processor's cache.
const ROWS_PER_PASS: usize = 144;
/// The last product is several layers' worth, and a keystroke may be waiting for it to end.
const STATES_PER_PRODUCT: usize = 24;

pub struct Decoder {
    network: Network,
    vocabulary: Vocabulary,
}

struct CachedReader {
    decoder: Arc<Decoder>,
    priority: Priority,
    tree: Tree,
    caches: Vec<HeadCache>,
    /// Each slot's state after the last layer.
    states: Vec<Vec<f32>>,
}

impl Decoder {
    /// Reads `config.json`, `tokenizer.json` and the `.safetensors` files of `folder`.
    pub fn load(folder: &Path, instructions: Instructions) -> Result<Self, ModelError> {
        let config = Config::read(&folder.join("config.json"))?;
        let tokenizer_path = folder.join("tokenizer.json");
        let tokenizer = std::fs::read(&tokenizer_path).map_err(ModelError::read(&tokenizer_path))?;
        let vocabulary = Vocabulary::new(&tokenizer, config.vocab_size, config.bos_token_id)?;
        Ok(Self { network: Network::load(config, &Checkpoint::open(folder)?, instructions)?, vocabulary })
    }
}

impl LanguageModel for Decoder {
    fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    fn window(&self) -> usize {
        self.network.config.window()
    }

    fn end_of_note(&self) -> Token {
        self.network.config.end_token()
    }

    fn reader(self: Arc<Self>, priority: Priority) -> Box<dyn Reader> {
        let caches = self.network.empty_caches();
        Box::new(CachedReader { decoder: self, priority, tree: Tree::default(), caches, states: Vec::new() })
    }
}

impl Reader for CachedReader {
    fn predict(&mut self, trunk: &[Token], branches: &[&[Token]]) -> Vec<Vec<f32>> {
        self.roll_back_to(trunk);
        let ends = self.tree.grow(trunk, branches);
        let network = &self.decoder.network;
        self.priority.run(|| {
            for slots in self.tree.slots()[self.states.len()..].chunks(ROWS_PER_PASS) {
                let numbers = self.states.len()..self.states.len() + slots.len();
                let ancestries: Vec<_> = numbers.map(|number| self.tree.ancestry(number)).collect();
                self.states.extend(network.read(slots, &ancestries, &mut self.caches, self.priority));
            }
            let probabilities = |ends: &[usize]| {
                network.probabilities(ends.iter().map(|&end| self.states[end].clone()).collect())
            };
            ends.chunks(STATES_PER_PRODUCT)
                .inspect(|_| self.priority.give_way())
                .flat_map(probabilities)
                .collect()
        })
    }
}

impl CachedReader {
    fn roll_back_to(&mut self, trunk: &[Token]) {
        let kept = self.tree.prune(trunk);
        let moves: Vec<_> = kept.iter().copied().zip(0..).filter(|(from, to)| from != to).collect();
        for cache in &mut self.caches {
            cache.compact(&moves, kept.len());
        }
        for &(from, to) in &moves {
            self.states.swap(from, to);
        }
        self.states.truncate(kept.len());
    }
}
