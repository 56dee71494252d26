//! T-DMCA: one decoder reads the context and the note, with local and memory-compressed attention in turn.

use burn::module::{Module, Param};
use burn::tensor::Tensor;
use burn::tensor::activation::relu;
use notewright_model::Token;
use serde::{Deserialize, Serialize};

use super::experts::Experts;
use super::layers::{Attention, Dense, Embedding, LayerNorm};
use super::weights::Initializer;
use super::{Network, Pass};
use crate::ops::{depthwise_convolution, matrix, select_rows};

/// Positions in one slot of the compressed memory.
const STRIDE: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MemoryCompressedConfig {
    pub hidden: usize,
    pub filter: usize,
    pub heads: usize,
    /// The first is local. The middle one has the experts in place of convolutions.
    pub layers: usize,
    pub experts: usize,
    /// Local attention sees a position's own block and the one before.
    pub block: usize,
    /// Of the two convolutions in a feed-forward layer.
    pub kernels: [usize; 2],
    /// On inputs and residuals.
    pub dropout: f64,
}

#[derive(Module, Debug)]
pub struct MemoryCompressed {
    embedding: Embedding,
    layers: Vec<Layer>,
    norm: LayerNorm,
    block: usize,
    dropout: f64,
}

#[derive(Module, Debug)]
struct Layer {
    attention_norm: LayerNorm,
    attention: Attention,
    /// The strided convolution, as a product with `STRIDE` rows side by side. None in a local layer.
    compression: Option<Dense>,
    feed_forward_norm: LayerNorm,
    feed_forward: FeedForward,
}

#[derive(Module, Debug)]
#[expect(clippy::large_enum_variant, reason = "a network has a few, and Burn cannot box a module")]
enum FeedForward {
    Convolutions([Separable; 2]),
    Experts(Experts),
}

#[derive(Module, Debug)]
struct Separable {
    depthwise: Param<Tensor<2>>,
    pointwise: Dense,
}

impl MemoryCompressed {
    pub fn new(config: MemoryCompressedConfig, tokens: usize, initializer: &mut Initializer) -> Self {
        let MemoryCompressedConfig { hidden, filter, kernels, block, dropout, .. } = config;
        let layer = |number: usize, initializer: &mut Initializer| Layer {
            attention_norm: LayerNorm::new(hidden, initializer),
            attention: Attention::new(hidden, config.heads, initializer),
            compression: (number % 2 == 1).then(|| Dense::new(STRIDE * hidden, hidden, initializer)),
            feed_forward_norm: LayerNorm::new(hidden, initializer),
            feed_forward: if number == config.layers / 2 {
                FeedForward::Experts(Experts::new(config.experts, hidden, filter, initializer))
            } else {
                FeedForward::Convolutions([
                    Separable::new(kernels[0], hidden, filter, initializer),
                    Separable::new(kernels[1], filter, hidden, initializer),
                ])
            },
        };
        Self {
            embedding: Embedding::new(tokens, hidden, initializer),
            layers: (0..config.layers).map(|number| layer(number, initializer)).collect(),
            norm: LayerNorm::new(hidden, initializer),
            block,
            dropout,
        }
    }
}

impl Network for MemoryCompressed {
    fn states(&self, sequences: &[&[Token]], pass: &mut Pass) -> Tensor<2> {
        let mut rows = pass.dropout(self.embedding.forward(&pass.tokens(sequences), pass), self.dropout);
        for layer in &self.layers {
            rows = layer.attention_norm.residual(rows, pass, self.dropout, |rows, pass| {
                match &layer.compression {
                    Some(compression) => compressed_attention(&layer.attention, compression, rows, pass),
                    None => layer.attention.causal(rows, pass, 0.0, |position| {
                        (position / self.block).saturating_sub(1) * self.block
                    }),
                }
            });
            rows = layer.feed_forward_norm.residual(rows, pass, self.dropout, |rows, pass| {
                match &layer.feed_forward {
                    FeedForward::Convolutions([up, down]) => down.forward(relu(up.forward(rows, pass)), pass),
                    FeedForward::Experts(experts) => experts.forward(rows, pass),
                }
            });
        }
        self.norm.forward(rows)
    }

    fn logits(&self, states: Tensor<2>) -> Tensor<2> {
        self.embedding.logits(states)
    }
}

/// Slot 0 is position 0 itself, and slot j sums up positions 3j-3 to 3j-1. Position i sees slots up to i/3.
fn compressed_attention(
    attention: &Attention,
    compression: &Dense,
    rows: Tensor<2>,
    pass: &mut Pass,
) -> Tensor<2> {
    let (width, device) = (rows.dims()[1], rows.device());
    // The last cached slot is made again, so that there is always one to make.
    let kept = pass.start.saturating_sub(1) / STRIDE;
    let (mut sources, mut is_first, mut first_row) = (Vec::new(), Vec::new(), 0);
    for length in &pass.lengths {
        for slot in kept..=(pass.start + length - 1) / STRIDE {
            sources.extend((0..STRIDE).map(|step| first_row + (slot * STRIDE + step).saturating_sub(STRIDE)));
            is_first.push(f32::from(slot == 0));
        }
        first_row += length;
    }
    let sources =
        select_rows(pass.after(pass.start, rows.clone()), sources).reshape([is_first.len(), STRIDE * width]);
    let is_first = matrix(is_first, 1, &device);
    let slots = compression.forward(sources.clone()) * (is_first.clone().neg() + 1.0)
        + sources.narrow(1, 0, width) * is_first;
    let memory = attention.keys_and_values(slots).map(|table| pass.after(kept, table));
    attention.forward(rows, memory, pass.sights(|position| 0..position / STRIDE + 1), 0.0)
}

impl Separable {
    fn new(kernel: usize, inputs: usize, outputs: usize, initializer: &mut Initializer) -> Self {
        Self {
            depthwise: initializer.uniform([kernel, inputs], 2.0 / (kernel * (inputs + 1)) as f32),
            pointwise: Dense::new(inputs, outputs, initializer),
        }
    }

    fn forward(&self, rows: Tensor<2>, pass: &mut Pass) -> Tensor<2> {
        let (count, earlier) = (rows.dims()[0], pass.start.min(self.depthwise.dims()[0] - 1));
        let rows = pass.after(pass.start, rows);
        self.pointwise.forward(if pass.start == 0 {
            depthwise_convolution(rows, self.depthwise.val(), &pass.lengths)
        } else {
            let recent = rows.narrow(0, pass.start - earlier, earlier + count);
            depthwise_convolution(recent, self.depthwise.val(), &[earlier + count]).narrow(0, earlier, count)
        })
    }
}
