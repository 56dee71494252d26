//! What the paper's two networks share, as tensor2tensor had it in August 2018.

use burn::module::{Module, Param};
use burn::tensor::Tensor;
use notewright_model::paper_context::SEPARATOR;

use super::Pass;
use super::weights::Initializer;
use crate::ops::{Heads, Sight, Times, attend, matrix, normalize, select_rows};

const EPSILON: f32 = 1e-6;

/// The tokens' vectors, which are also the output layer.
#[derive(Module, Debug)]
pub struct Embedding {
    table: Param<Tensor<2>>,
}

#[derive(Module, Debug)]
pub struct Dense {
    weight: Param<Tensor<2>>,
    bias: Param<Tensor<1>>,
}

#[derive(Module, Debug)]
pub struct LayerNorm {
    gain: Param<Tensor<1>>,
    bias: Param<Tensor<1>>,
}

#[derive(Module, Debug)]
pub struct Attention {
    query: Param<Tensor<2>>,
    key: Param<Tensor<2>>,
    value: Param<Tensor<2>>,
    output: Param<Tensor<2>>,
    heads: usize,
}

impl Embedding {
    pub fn new(tokens: usize, width: usize, initializer: &mut Initializer) -> Self {
        Self { table: initializer.uniform([tokens, width], (width as f32).recip()) }
    }

    /// With each position's signal. The separator has no vector, which is how a sequence is shifted right.
    pub fn forward(&self, tokens: &[usize], pass: &Pass) -> Tensor<2> {
        let (table, width) = (self.table.val(), self.table.dims()[1]);
        let scales =
            tokens.iter().map(|&token| if token == SEPARATOR as usize { 0.0 } else { (width as f32).sqrt() });
        let half = width / 2;
        let rates: Vec<_> =
            (0..half).map(|pair| 10_000_f32.powf(-(pair as f32) / (half - 1) as f32)).collect();
        let mut signals = vec![0.0; tokens.len() * width];
        for (signal, position) in signals.chunks_mut(width).zip(pass.positions()) {
            for (pair, rate) in rates.iter().enumerate() {
                (signal[pair], signal[half + pair]) = (rate * position as f32).sin_cos();
            }
        }
        let (scales, signals) =
            (matrix(scales.collect(), 1, &table.device()), matrix(signals, width, &table.device()));
        select_rows(table, tokens.iter().copied()) * scales + signals
    }

    pub fn logits(&self, states: Tensor<2>) -> Tensor<2> {
        states.times(self.table.val().transpose())
    }
}

impl Dense {
    pub fn new(inputs: usize, outputs: usize, initializer: &mut Initializer) -> Self {
        Self { weight: initializer.glorot(inputs, outputs), bias: initializer.constant([outputs], 0.0) }
    }

    pub fn forward(&self, rows: Tensor<2>) -> Tensor<2> {
        rows.times(self.weight.val()) + self.bias.val().unsqueeze()
    }
}

impl LayerNorm {
    pub fn new(width: usize, initializer: &mut Initializer) -> Self {
        Self { gain: initializer.constant([width], 1.0), bias: initializer.constant([width], 0.0) }
    }

    pub fn forward(&self, rows: Tensor<2>) -> Tensor<2> {
        normalize(rows, self.gain.val(), true, EPSILON) + self.bias.val().unsqueeze()
    }

    /// Adds what `block` makes of the normalized rows.
    pub fn residual(
        &self,
        rows: Tensor<2>,
        pass: &mut Pass,
        dropout: f64,
        block: impl FnOnce(Tensor<2>, &mut Pass) -> Tensor<2>,
    ) -> Tensor<2> {
        let update = block(self.forward(rows.clone()), pass);
        pass.dropout(update, dropout) + rows
    }
}

impl Attention {
    pub fn new(width: usize, heads: usize, initializer: &mut Initializer) -> Self {
        let [query, key, value, output] = [(); 4].map(|()| initializer.glorot(width, width));
        Self { query, key, value, output, heads }
    }

    pub fn keys_and_values(&self, memory: Tensor<2>) -> [Tensor<2>; 2] {
        [&self.key, &self.value].map(|weight| memory.clone().times(weight.val()))
    }

    pub fn forward(
        &self,
        rows: Tensor<2>,
        [keys, values]: [Tensor<2>; 2],
        sights: Vec<Sight>,
        dropout: f64,
    ) -> Tensor<2> {
        let heads = Heads { queries: self.heads, keys: self.heads };
        attend([rows.times(self.query.val()), keys, values], heads, sights, dropout).times(self.output.val())
    }

    /// Each position reads its own sequence, from `first_visible` up to itself.
    pub fn causal(
        &self,
        rows: Tensor<2>,
        pass: &mut Pass,
        dropout: f64,
        first_visible: impl Fn(usize) -> usize,
    ) -> Tensor<2> {
        let memory = self.keys_and_values(rows.clone()).map(|table| pass.after(pass.start, table));
        self.forward(
            rows,
            memory,
            pass.sights(|position| first_visible(position)..position + 1),
            pass.dropout_rate(dropout),
        )
    }
}
