//! One or more of a checkpoint's matrices that share their input, as one product.
//!
//! Burn's own LoRA adds the adapter to the matrix at every step, which costs the whole matrix's gradient.
//! Here the adapter runs beside a matrix that stays at 8 bits.

use burn::module::{Module, Param};
use burn::tensor::Tensor;
use notewright_model::ModelError;
use notewright_model::decoder::Checkpoint;

use super::Method;
use crate::networks::weights::Initializer;
use crate::ops::{Frozen, Times, select_rows, values};

/// LoRA's alpha over its rank.
const ADAPTER_SCALE: f32 = 2.0;

#[derive(Module, Debug)]
pub struct Projection {
    weights: Weights,
    /// Each matrix's name and outputs.
    #[module(skip)]
    parts: Vec<(String, usize)>,
    inputs: usize,
}

#[derive(Module, Debug)]
enum Weights {
    /// A row for each output.
    Trained(Param<Tensor<2>>),
    Adapted(Adapted),
}

#[derive(Module, Debug)]
struct Adapted {
    #[module(skip)]
    base: Frozen,
    adapter: Option<Adapter>,
}

#[derive(Module, Debug)]
struct Adapter {
    down: Param<Tensor<2>>,
    up: Param<Tensor<2>>,
}

impl Projection {
    /// A rank of zero leaves the matrices as they are.
    pub fn load(
        checkpoint: &Checkpoint,
        parts: Vec<(String, usize)>,
        inputs: usize,
        method: Method,
        initializer: &mut Initializer,
    ) -> Result<Self, ModelError> {
        let values = stacked(checkpoint, &parts, inputs)?;
        let outputs = values.len() / inputs;
        let weights = match method {
            Method::Full => Weights::Trained(initializer.given([outputs, inputs], values)),
            Method::Lora { rank } => Weights::Adapted(Adapted {
                base: Frozen::new(values, inputs, &initializer.device.clone().without_autodiff()),
                adapter: (rank > 0).then(|| Adapter {
                    down: initializer.uniform([inputs, rank], (3.0 * inputs as f32).recip()),
                    up: initializer.constant([rank, outputs], 0.0),
                }),
            }),
        };
        Ok(Self { weights, parts, inputs })
    }

    pub fn forward(&self, rows: Tensor<2>) -> Tensor<2> {
        match &self.weights {
            Weights::Trained(weight) => rows.times(weight.val().transpose()),
            Weights::Adapted(Adapted { base, adapter: None }) => base.apply(rows),
            Weights::Adapted(Adapted { base, adapter: Some(Adapter { down, up }) }) => {
                base.apply(rows.clone()) + (rows.times(down.val()) * ADAPTER_SCALE).times(up.val())
            }
        }
    }

    /// Tokens' vectors, from an embedding table.
    pub fn rows(&self, tokens: Vec<usize>) -> Tensor<2> {
        match &self.weights {
            Weights::Trained(weight) => select_rows(weight.val(), tokens),
            Weights::Adapted(adapted) => adapted.base.rows(tokens.into_iter()),
        }
    }

    /// Hands `keep` each matrix's name, shape and tuned values.
    pub fn export(
        &self,
        base: &Checkpoint,
        keep: &mut impl FnMut(&str, &[usize], &[f32]),
    ) -> Result<(), ModelError> {
        let tuned = match &self.weights {
            Weights::Trained(weight) => values(weight.val()),
            Weights::Adapted(Adapted { adapter, .. }) => {
                let mut weights = stacked(base, &self.parts, self.inputs)?;
                if let Some(Adapter { down, up }) = adapter {
                    let changes = values(up.val().transpose().matmul(down.val().transpose()));
                    weights
                        .iter_mut()
                        .zip(changes)
                        .for_each(|(weight, change)| *weight += change * ADAPTER_SCALE);
                }
                weights
            }
        };
        let mut start = 0;
        for (name, outputs) in &self.parts {
            keep(name, &[*outputs, self.inputs], &tuned[start..][..outputs * self.inputs]);
            start += outputs * self.inputs;
        }
        Ok(())
    }
}

fn stacked(
    checkpoint: &Checkpoint,
    parts: &[(String, usize)],
    inputs: usize,
) -> Result<Vec<f32>, ModelError> {
    let matrices = parts.iter().map(|(name, outputs)| checkpoint.values(name, &[*outputs, inputs]));
    Ok(matrices.collect::<Result<Vec<_>, _>>()?.concat())
}
