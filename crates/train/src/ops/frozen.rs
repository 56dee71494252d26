//! A weight matrix that is not trained. On the CPU it runs on the decoder's 8-bit kernels in both directions,
//! so adapters are fitted to the arithmetic that will serve them.

use std::fmt;
use std::sync::Arc;

use burn::tensor::{Device, Tensor};
use notewright_model::Instructions;
use notewright_model::decoder::Linear;
use rayon::prelude::*;

use super::fused::{Output, Rows, fuse, is_cpu};
use super::{Times, matrix, select_rows};

/// A gradient is rounded in stretches of this many outputs, each on its own scale. On one scale,
/// the true token's gradient would round the rest of a vocabulary to zero.
const STRETCH: usize = 1024;
/// Enough to reuse each weight well, and few enough for the inputs to stay in the processor's cache.
const ROWS_PER_PRODUCT: usize = 96;

#[derive(Clone)]
pub enum Frozen {
    Float(Box<Tensor<2>>),
    EightBit(Arc<EightBit>),
}

pub struct EightBit {
    inputs: usize,
    outputs: usize,
    forward: Linear,
    /// The transpose, one stretch of outputs at a time.
    backward: Vec<Linear>,
}

impl Frozen {
    /// `weights` has a row of `inputs` for each output.
    pub fn new(weights: Vec<f32>, inputs: usize, device: &Device) -> Self {
        if !is_cpu(device) {
            return Self::Float(matrix(weights, inputs, device).into());
        }
        let (instructions, rows) = (Instructions::best(), weights.chunks(inputs).collect::<Vec<_>>());
        let columns: Vec<_> = (0..inputs).collect();
        let transposed = |rows: &[&[f32]]| {
            Linear::of_channels(instructions, rows.len(), &columns, |&column, values| {
                values.iter_mut().zip(rows).for_each(|(value, row)| *value = row[column]);
            })
        };
        Self::EightBit(Arc::new(EightBit {
            inputs,
            outputs: rows.len(),
            forward: Linear::of_channels(instructions, inputs, &rows, |row, values| {
                values.copy_from_slice(row)
            }),
            backward: rows.chunks(STRETCH).map(transposed).collect(),
        }))
    }

    pub fn apply(&self, rows: Tensor<2>) -> Tensor<2> {
        match self {
            Self::Float(weights) => rows.times(weights.clone().transpose()),
            Self::EightBit(weights) => fuse([rows], |[rows]| {
                let (values, width) = (
                    multiply(&rows, std::slice::from_ref(&weights.forward), weights.inputs, weights.outputs),
                    weights.outputs,
                );
                let weights = weights.clone();
                let gradient =
                    move |output: Rows| [multiply(&output, &weights.backward, STRETCH, weights.inputs)];
                Output { values, width, gradient: Box::new(gradient) }
            }),
        }
    }

    /// The weights of some outputs, which for an embedding table are tokens' vectors.
    pub fn rows(&self, outputs: impl Iterator<Item = usize>) -> Tensor<2> {
        match self {
            Self::Float(weights) => select_rows(*weights.clone(), outputs),
            Self::EightBit(weights) => {
                let values = outputs
                    .flat_map(|output| weights.forward.channel(output).into_iter().take(weights.inputs));
                matrix(values.collect(), weights.inputs, &Device::flex())
            }
        }
    }
}

/// The sum of each layer's product with its own `stretch` of the rows.
fn multiply(rows: &Rows, layers: &[Linear], stretch: usize, outputs: usize) -> Vec<f32> {
    let (width, mut sums) = (rows.width(), vec![0.0; rows.count() * outputs]);
    let blocks =
        sums.par_chunks_mut(ROWS_PER_PRODUCT * outputs).zip(rows.par_chunks(ROWS_PER_PRODUCT * width));
    blocks.for_each(|(sums, rows)| {
        for (layer, start) in layers.iter().zip((0..width).step_by(stretch)) {
            let length = stretch.min(width - start);
            let product = layer.apply(
                rows.par_chunks(width),
                #[inline(always)]
                |row, input| input[..length].copy_from_slice(&row[start..][..length]),
            );
            sums.chunks_mut(outputs).enumerate().for_each(|(row, sums)| product.add_row_to(row, sums));
        }
    });
    sums
}

impl fmt::Debug for Frozen {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("Frozen")
    }
}
