//! The training loop. A step depends only on the seed and the steps before it, so a resumed run is the same run.

mod batches;
mod checkpoint;
mod recipe;
mod replicas;
mod step;
mod threads;

use std::path::Path;
use std::time::{Duration, Instant};

use notewright_eval::reproduction::LossPoint;

use crate::TrainError;
use crate::data::Examples;
use crate::networks::Network;
use batches::Batches;
use checkpoint::Checkpoints;
pub use checkpoint::State;
pub use recipe::{BatchSize, Budget, Recipe, Schedule};
pub use replicas::Replicas;
pub use step::{Loss, gradients, loss};

/// Between two checkpoints pass at least so many seconds, and so many times as long as writing one takes.
const CHECKPOINT_SECONDS: u64 = 20;
const CHECKPOINT_SPACING: u32 = 30;

pub struct Trainer<'a> {
    pub recipe: &'a Recipe,
    pub budget: Budget,
    pub seed: u64,
    pub training: &'a Examples,
    pub validation: &'a Examples,
    /// Holds the checkpoints.
    pub folder: &'a Path,
}

/// After a step.
pub struct Status {
    pub step: u64,
    /// From 0 to 1.
    pub done: f64,
    pub loss: f64,
    /// Present if this step ended in a validation.
    pub validation: Option<f64>,
    pub tokens_per_second: f64,
    pub seconds_left: f64,
}

impl Trainer<'_> {
    /// Goes on from the last checkpoint, if there is one. Returns the network that is kept.
    pub fn run<N: Network>(
        &self,
        mut replicas: Replicas<N>,
        report: &mut dyn FnMut(&Status),
    ) -> Result<(N, State), TrainError> {
        let checkpoints = Checkpoints(self.folder);
        let mut state = State::default();
        if let Some(stored) = checkpoints.state()? {
            state = stored;
            replicas.resume(&checkpoints, state.step)?;
        }
        let (began, earlier_seconds) = (Instant::now(), state.seconds);
        let (mut batches, mut next_checkpoint) =
            (Batches::new(self.training, self.seed, self.recipe.batch), began);
        let mut latest = None;
        loop {
            state.seconds = earlier_seconds + began.elapsed().as_secs_f64();
            // However short the time, there is one step.
            let done = if state.step == 0 { 0.0 } else { self.done(&state) };
            let network = replicas.network();
            let is_new = state.curve.last().is_none_or(|point| point.step < state.step);
            let is_due = (done * self.recipe.validations as f64) as usize >= state.validations;
            let validation = (is_new && (is_due || done >= 1.0))
                .then(|| self.validate(network, state.step))
                .transpose()?;
            if let Some(validation) = validation {
                let training = std::mem::take(&mut state.recent).mean();
                let point = LossPoint { step: state.step, training, validation };
                state.curve.push(point);
                if self.recipe.keeps_last || state.kept.is_none_or(|kept| validation < kept.validation) {
                    state.kept = Some(point);
                }
                state.validations = (done * self.recipe.validations as f64) as usize + 1;
            }
            if validation.is_some() || Instant::now() >= next_checkpoint {
                let start = Instant::now();
                checkpoints.save(network, &replicas.0[0].optimizer, &state)?;
                next_checkpoint = Instant::now()
                    + (start.elapsed() * CHECKPOINT_SPACING).max(Duration::from_secs(CHECKPOINT_SECONDS));
            }
            if let Some(loss) = latest.or(validation) {
                let (tokens_per_second, seconds_left) = (
                    state.tokens as f64 / state.seconds,
                    if done > 0.0 { state.seconds / done - state.seconds } else { 0.0 },
                );
                report(&Status { step: state.step, done, loss, validation, tokens_per_second, seconds_left });
            }
            if done >= 1.0 {
                return Ok((
                    checkpoints.weights(network.clone(), state.kept.map_or(0, |kept| kept.step))?,
                    state,
                ));
            }

            let mut batch = batches.at(state.examples, network)?;
            batch.truncate(self.most_examples().map_or(usize::MAX, |most| (most - state.examples) as usize));
            let step_seed = fastrand::Rng::with_seed(self.seed).u64(..).wrapping_add(state.step);
            let loss;
            (replicas, loss) =
                replicas.step(&batch, self.recipe, step_seed, self.recipe.rate_at(state.step + 1, done));
            if !loss.nats.is_finite() {
                return Err(TrainError::Diverged(state.step));
            }
            state.step += 1;
            state.examples += batch.len() as u64;
            state.tokens += batch.iter().map(|example| example.tokens.len() as u64).sum::<u64>();
            state.recent = state.recent + loss;
            latest = state.recent.mean();
        }
    }

    /// From 0 to 1.
    fn done(&self, state: &State) -> f64 {
        let of_epochs = self.most_examples().map_or(0.0, |most| state.examples as f64 / most as f64);
        self.budget.done(state.step, state.seconds).max(of_epochs).min(1.0)
    }

    fn most_examples(&self) -> Option<u64> {
        self.recipe.most_epochs.map(|epochs| (epochs * self.training.count() as f64).ceil() as u64)
    }

    fn validate(&self, network: &impl Network, step: u64) -> Result<f64, TrainError> {
        // Evenly through the file, where each patient's notes stand together.
        let (all, count) =
            (self.validation.count(), self.validation.count().min(self.recipe.validation_notes));
        let examples = (0..count)
            .map(|number| self.validation.get(number * all / count))
            .collect::<Result<Vec<_>, _>>()?;
        loss(&network.valid(), &examples, self.recipe)
            .mean()
            .filter(|loss| loss.is_finite())
            .ok_or(TrainError::Diverged(step))
    }
}
