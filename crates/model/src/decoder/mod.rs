//! An 8-bit CPU decoder for Llama-architecture checkpoints in the Hugging Face layout.

mod attention;
mod batch;
mod cache;
mod checkpoint;
mod config;
mod linear;
mod network;
mod tree;

use std::path::Path;
use std::sync::Arc;

use batch::Queue;
use cache::Cache;
pub use checkpoint::Checkpoint;
pub use config::Config;
pub use linear::Linear;
use network::Network;

use crate::{Instructions, LanguageModel, ModelError, Priority, Reader, Token, Vocabulary};

pub struct Decoder {
    network: Network,
    vocabulary: Vocabulary,
    queue: Queue,
}

#[derive(Clone)]
struct CachedReader {
    decoder: Arc<Decoder>,
    priority: Priority,
    cache: Cache,
}

impl Decoder {
    /// Reads `config.json`, `tokenizer.json` and the `.safetensors` files of `folder`.
    pub fn load(folder: &Path, instructions: Instructions) -> Result<Self, ModelError> {
        let config = Config::read(&folder.join("config.json"))?;
        let tokenizer_path = folder.join("tokenizer.json");
        let tokenizer = std::fs::read(&tokenizer_path).map_err(ModelError::read(&tokenizer_path))?;
        let vocabulary = Vocabulary::new(&tokenizer, config.vocab_size, config.start_token())?;
        Ok(Self {
            network: Network::load(config, &Checkpoint::open(folder)?, instructions)?,
            vocabulary,
            queue: Queue::default(),
        })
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
        Box::new(CachedReader { cache: Cache::new(&self.network), decoder: self, priority })
    }
}

impl Reader for CachedReader {
    fn predict(&mut self, trunk: &[Token], branches: &[&[Token]]) -> Vec<Vec<f32>> {
        let mut task = std::mem::take(&mut self.cache).into_task(trunk, branches);
        if self.priority == Priority::Keystroke && rayon::current_thread_index().is_none() {
            task = self.decoder.serve_in_batch(task);
        }
        while task.probabilities.is_none() {
            self.priority.run(|| cache::pass(&self.decoder.network, &mut [&mut task], self.priority));
        }
        self.cache = task.cache;
        task.probabilities.unwrap_or_default()
    }

    fn unread(&self, trunk: &[Token]) -> usize {
        self.cache.unread(trunk)
    }

    fn fork(&self, priority: Priority) -> Option<Box<dyn Reader>> {
        Some(Box::new(Self { priority, ..self.clone() }))
    }

    fn bytes(&self) -> usize {
        self.cache.bytes()
    }
}
