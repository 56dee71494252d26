//! T-ED: the Transformer's encoder reads the context, and its decoder writes the note.

use burn::module::{Module, Param};
use burn::tensor::Tensor;
use burn::tensor::activation::relu;
use notewright_model::Token;
use notewright_model::paper_context::SEPARATOR;
use serde::{Deserialize, Serialize};

use super::layers::{Attention, Dense, Embedding, LayerNorm};
use super::weights::Initializer;
use super::{Network, Pass};
use crate::ops::Sight;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct EncoderDecoderConfig {
    pub hidden: usize,
    pub filter: usize,
    pub heads: usize,
    pub encoder_layers: usize,
    pub decoder_layers: usize,
    /// On inputs, residuals and ReLUs.
    pub dropout: f64,
    pub attention_dropout: f64,
}

#[derive(Module, Debug)]
pub struct EncoderDecoder {
    embedding: Embedding,
    /// Added to every position of the context.
    target_space: Param<Tensor<1>>,
    encoder: Vec<EncoderLayer>,
    encoder_norm: LayerNorm,
    decoder: Vec<DecoderLayer>,
    decoder_norm: LayerNorm,
    dropout: f64,
    attention_dropout: f64,
}

#[derive(Module, Debug)]
struct EncoderLayer {
    attention_norm: LayerNorm,
    attention: Attention,
    feed_forward: FeedForward,
}

#[derive(Module, Debug)]
struct DecoderLayer {
    attention_norm: LayerNorm,
    attention: Attention,
    context_norm: LayerNorm,
    context_attention: Attention,
    feed_forward: FeedForward,
}

#[derive(Module, Debug)]
struct FeedForward {
    norm: LayerNorm,
    up: Dense,
    down: Dense,
}

impl EncoderDecoder {
    pub fn new(config: EncoderDecoderConfig, tokens: usize, initializer: &mut Initializer) -> Self {
        let EncoderDecoderConfig { hidden, filter, heads, dropout, attention_dropout, .. } = config;
        let encoder_layer = |initializer: &mut Initializer| EncoderLayer {
            attention_norm: LayerNorm::new(hidden, initializer),
            attention: Attention::new(hidden, heads, initializer),
            feed_forward: FeedForward::new(hidden, filter, initializer),
        };
        let decoder_layer = |initializer: &mut Initializer| DecoderLayer {
            attention_norm: LayerNorm::new(hidden, initializer),
            attention: Attention::new(hidden, heads, initializer),
            context_norm: LayerNorm::new(hidden, initializer),
            context_attention: Attention::new(hidden, heads, initializer),
            feed_forward: FeedForward::new(hidden, filter, initializer),
        };
        Self {
            embedding: Embedding::new(tokens, hidden, initializer),
            target_space: initializer.uniform([hidden], (hidden as f32).recip()),
            encoder: (0..config.encoder_layers).map(|_| encoder_layer(initializer)).collect(),
            encoder_norm: LayerNorm::new(hidden, initializer),
            decoder: (0..config.decoder_layers).map(|_| decoder_layer(initializer)).collect(),
            decoder_norm: LayerNorm::new(hidden, initializer),
            dropout,
            attention_dropout,
        }
    }

    fn encode(&self, contexts: &[&[Token]], random: Option<fastrand::Rng>) -> Tensor<2> {
        let pass = &mut Pass::whole(contexts.iter().map(|context| context.len()).collect(), random);
        let embedded =
            self.embedding.forward(&pass.tokens(contexts), pass) + self.target_space.val().unsqueeze();
        let mut rows = pass.dropout(embedded, self.dropout);
        for EncoderLayer { attention_norm, attention, feed_forward } in &self.encoder {
            rows = attention_norm.residual(rows, pass, self.dropout, |rows, pass| {
                let memory = attention.keys_and_values(rows.clone());
                attention.forward(
                    rows,
                    memory,
                    whole_contexts(contexts, pass),
                    pass.dropout_rate(self.attention_dropout),
                )
            });
            rows = feed_forward.forward(rows, pass, self.dropout);
        }
        self.encoder_norm.forward(rows)
    }
}

impl Network for EncoderDecoder {
    /// The separator after the context.
    fn first_state(&self, sequence: &[Token]) -> usize {
        sequence.iter().skip(1).position(|&token| token == SEPARATOR).map_or(0, |place| place + 1)
    }

    fn states(&self, sequences: &[&[Token]], pass: &mut Pass) -> Tensor<2> {
        // Without a context, the start token stands in for one.
        let contexts: Vec<_> = sequences
            .iter()
            .map(|it| it.get(1..self.first_state(it)).filter(|it| !it.is_empty()).unwrap_or(&it[..1]))
            .collect();
        let encoded =
            (pass.start == 0).then(|| self.encode(&contexts, pass.random.as_mut().map(fastrand::Rng::fork)));
        let mut rows = pass.dropout(self.embedding.forward(&pass.tokens(sequences), pass), self.dropout);
        for layer in &self.decoder {
            rows = layer.attention_norm.residual(rows, pass, self.dropout, |rows, pass| {
                layer.attention.causal(rows, pass, self.attention_dropout, |_| 0)
            });
            rows = layer.context_norm.residual(rows, pass, self.dropout, |rows, pass| {
                let made = encoded
                    .clone()
                    .map_or([None, None], |it| layer.context_attention.keys_and_values(it).map(Some));
                let memory = made.map(|table| pass.once(contexts[0].len(), table));
                layer.context_attention.forward(
                    rows,
                    memory,
                    whole_contexts(&contexts, pass),
                    pass.dropout_rate(self.attention_dropout),
                )
            });
            rows = layer.feed_forward.forward(rows, pass, self.dropout);
        }
        self.decoder_norm.forward(rows)
    }

    fn logits(&self, states: Tensor<2>) -> Tensor<2> {
        self.embedding.logits(states)
    }
}

impl FeedForward {
    fn new(hidden: usize, filter: usize, initializer: &mut Initializer) -> Self {
        Self {
            norm: LayerNorm::new(hidden, initializer),
            up: Dense::new(hidden, filter, initializer),
            down: Dense::new(filter, hidden, initializer),
        }
    }

    fn forward(&self, rows: Tensor<2>, pass: &mut Pass, dropout: f64) -> Tensor<2> {
        self.norm.residual(rows, pass, dropout, |rows, pass| {
            self.down.forward(pass.dropout(relu(self.up.forward(rows)), dropout))
        })
    }
}

fn whole_contexts(contexts: &[&[Token]], pass: &Pass) -> Vec<Sight> {
    let sight = |(context, &length): (&&[Token], &usize)| Sight {
        keys: context.len(),
        visible: vec![0..context.len(); length],
    };
    contexts.iter().zip(&pass.lengths).map(sight).collect()
}
