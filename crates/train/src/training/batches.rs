//! The examples in a new seeded order at every epoch.

use super::BatchSize;
use crate::TrainError;
use crate::data::{Example, Examples};
use crate::networks::Network;

pub struct Batches<'a> {
    examples: &'a Examples,
    seed: u64,
    size: BatchSize,
    epoch: Option<u64>,
    order: Vec<usize>,
}

impl<'a> Batches<'a> {
    pub fn new(examples: &'a Examples, seed: u64, size: BatchSize) -> Self {
        Self { examples, seed, size, epoch: None, order: Vec::new() }
    }

    /// The batch that follows `used` examples.
    pub fn at(&mut self, used: u64, network: &impl Network) -> Result<Vec<Example>, TrainError> {
        let (mut batch, mut load) = (Vec::new(), 0);
        loop {
            let example = self.example(used + batch.len() as u64)?;
            let encoded = network.first_state(&example.tokens);
            let (weight, most) = match self.size {
                BatchSize::Examples(most) => (1, most),
                BatchSize::Tokens(most) => (encoded.max(example.tokens.len() - encoded), most),
            };
            load += weight;
            if load > most && !batch.is_empty() {
                return Ok(batch);
            }
            batch.push(example);
        }
    }

    fn example(&mut self, place: u64) -> Result<Example, TrainError> {
        let count = self.examples.count();
        let epoch = place / count as u64;
        if self.epoch.replace(epoch) != Some(epoch) {
            self.order = (0..count).collect();
            fastrand::Rng::with_seed(self.seed.rotate_left(32) ^ epoch).shuffle(&mut self.order);
        }
        self.examples.get(self.order[(place % count as u64) as usize])
    }
}
