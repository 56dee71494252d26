//! How a network is trained, and for how long.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub batch: BatchSize,
    /// Adam's highest learning rate.
    pub rate: f64,
    pub schedule: Schedule,
    pub second_beta: f32,
    pub weight_decay: f32,
    pub smoothing: f32,
    /// Whether the context carries loss too.
    pub learns_context: bool,
    /// A batch goes through the network in so many parts.
    pub parts: usize,
    /// Whether the parts take a thread each. Not with dropout on attention, whose random numbers come from one stream.
    pub in_parallel: bool,
    /// Whether the last checkpoint is the result, in place of the one that validates best.
    pub keeps_last: bool,
    /// The run ends after reading the notes so often, even with budget left. What is read often is remembered.
    pub most_epochs: Option<f64>,
    pub validations: usize,
    pub validation_notes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BatchSize {
    Examples(usize),
    /// As many examples as fit. For an encoder and a decoder, the longer side counts.
    Tokens(usize),
}

/// Both rise in a straight line for `warm_up` steps.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Schedule {
    /// The paper's: it then falls with the square root of the step.
    InverseRoot { warm_up: u64 },
    /// It holds for half of the budget, and then falls in a straight line to zero.
    Plateau { warm_up: u64 },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Budget {
    Steps(u64),
    Minutes(f64),
}

impl Recipe {
    /// Steps count from one. `done` is the share of the budget that the steps before have used.
    pub fn rate_at(&self, step: u64, done: f64) -> f64 {
        let (Schedule::InverseRoot { warm_up } | Schedule::Plateau { warm_up }) = self.schedule;
        let warmth = step as f64 / warm_up as f64;
        let falling = match self.schedule {
            Schedule::InverseRoot { .. } => warmth.sqrt().recip(),
            Schedule::Plateau { .. } => 2.0 * (1.0 - done),
        };
        self.rate * warmth.min(falling).min(1.0)
    }
}

impl Budget {
    pub(super) fn done(self, steps: u64, seconds: f64) -> f64 {
        match self {
            Self::Steps(all) => steps as f64 / all as f64,
            Self::Minutes(minutes) => seconds / 60.0 / minutes,
        }
        .min(1.0)
    }
}
