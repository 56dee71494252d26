//! Times training steps on random tokens, for `bench/training.py` to set beside PyTorch.

use std::time::Instant;

use burn::tensor::Device;
use notewright_model::paper_context::SEPARATOR;
use serde::Serialize;

use crate::data::Example;
use crate::networks::{Llama, Network};
use crate::training::{Recipe, Replicas, loss};
use crate::{Hardware, Kind, TrainError};

/// They compile a GPU's kernels, and make the optimizer's state.
const WARM_UP_STEPS: u64 = 2;
/// Every vocabulary has these, and none of them is special.
const TOKENS: std::ops::Range<u32> = 20..250;

/// A batch's size. Every example is equally long, so that no other program needs padding.
#[derive(Clone, Copy, Serialize)]
pub struct Shape {
    pub examples: usize,
    pub context: usize,
    pub note: usize,
}

#[derive(Serialize)]
pub struct Speed {
    pub network: Kind,
    pub recipe: Recipe,
    pub shape: Shape,
    pub trained_parameters: usize,
    /// Of the median step, with the optimizer's.
    pub seconds_per_step: f64,
    pub tokens_per_second: f64,
    /// The untrained network's on one example, here and on the CPU. They should agree to two digits.
    pub loss: Option<f64>,
    pub loss_on_cpu: Option<f64>,
}

impl Speed {
    pub fn measure(
        network: Kind,
        recipe: Recipe,
        shape: Shape,
        hardware: Hardware,
        steps: u64,
    ) -> Result<Self, TrainError> {
        let speed = Self {
            network: network.clone(),
            recipe,
            shape,
            trained_parameters: 0,
            seconds_per_step: 0.0,
            tokens_per_second: 0.0,
            loss: None,
            loss_on_cpu: None,
        };
        match network {
            Kind::Paper { config, vocabulary_size, .. } => {
                speed.of(hardware, steps, |device| Ok(config.build(vocabulary_size, 0, device)))
            }
            Kind::Tuned { base, method } => {
                speed.of(hardware, steps, |device| Ok(Llama::load(&base, method, 0, device)?))
            }
        }
    }

    fn of<N: Network>(
        mut self,
        hardware: Hardware,
        steps: u64,
        build: impl Fn(&Device) -> Result<N, TrainError> + Sync,
    ) -> Result<Self, TrainError> {
        let Shape { examples, context, note } = self.shape;
        let mut random = fastrand::Rng::with_seed(0);
        let mut example = |_| {
            let tokens = (0..context + note)
                .map(|place| if place + 1 == context { SEPARATOR } else { random.u32(TOKENS) });
            Example { tokens: tokens.collect(), note_start: context, withheld: Vec::new() }
        };
        let probe = [example(0)];
        self.loss_on_cpu = loss(&build(&Device::flex())?, &probe, &self.recipe).mean();
        let mut replicas = Replicas::new(&hardware.devices()?, &self.recipe, build)?;
        self.loss = loss(&replicas.network().valid(), &probe, &self.recipe).mean();
        self.trained_parameters = replicas.network().num_params();
        // A step waits for its loss, and so for all of the step before it.
        let mut seconds = Vec::new();
        for step in 0..WARM_UP_STEPS + steps.max(1) {
            let (batch, start): (Vec<_>, _) = ((0..examples).map(&mut example).collect(), Instant::now());
            (replicas, _) = replicas.step(&batch, &self.recipe, step, 1e-5);
            seconds.extend((step >= WARM_UP_STEPS).then(|| start.elapsed().as_secs_f64()));
        }
        seconds.sort_by(f64::total_cmp);
        self.seconds_per_step = seconds[seconds.len() / 2];
        self.tokens_per_second = (examples * (context + note)) as f64 / self.seconds_per_step;
        Ok(self)
    }
}
