//! The Llama network. Fields are named as in the checkpoint.

use rayon::prelude::*;

use super::attention::HeadCache;
use super::checkpoint::Checkpoint;
use super::config::Config;
use super::linear::{Linear, Product};
use super::tree::{Ancestry, Slot};
use crate::kernels::Instructions;
use crate::kernels::math::{rms_norm, silu, softmax};
use crate::{ModelError, Priority};

pub struct Network {
    pub config: Config,
    instructions: Instructions,
    rotary_frequencies: Vec<f32>,
    embed_tokens: Linear,
    layers: Vec<Layer>,
    norm: Vec<f32>,
    /// None when tied to `embed_tokens`.
    lm_head: Option<Linear>,
}

struct Layer {
    input_layernorm: Vec<f32>,
    qkv_proj: Linear,
    o_proj: Linear,
    post_attention_layernorm: Vec<f32>,
    gate_up_proj: Linear,
    down_proj: Linear,
}

/// One note's share of a pass. Its rows attend to its own caches and to no others.
pub struct Rows<'a> {
    pub slots: &'a [Slot],
    pub ancestries: Vec<Ancestry>,
    pub caches: &'a mut [HeadCache],
}

/// The sine and cosine of a position's angle, for each pair of a head's channels.
type Turns = Vec<(f32, f32)>;

impl Network {
    pub fn load(
        config: Config,
        checkpoint: &Checkpoint,
        instructions: Instructions,
    ) -> Result<Self, ModelError> {
        let (hidden, intermediate) = (config.hidden_size, config.intermediate_size);
        let queries = config.num_attention_heads * config.head_size();
        let keys = config.key_value_heads() * config.head_size();
        let linear = |prefix: &str, inputs: usize, parts: &[(&str, usize)]| {
            let tensor = |(name, outputs): &(&str, usize)| {
                checkpoint.tensor(&format!("{prefix}{name}.weight"), &[*outputs, inputs])
            };
            Ok(Linear::new(instructions, inputs, &parts.iter().map(tensor).collect::<Result<Vec<_>, _>>()?))
        };
        let embed_tokens = linear("model.", hidden, &[("embed_tokens", config.vocab_size)])?;
        let untied_head = || linear("", hidden, &[("lm_head", config.vocab_size)]);
        let lm_head = (!config.tie_word_embeddings).then(untied_head).transpose()?;
        let layer = |number| {
            let prefix = format!("model.layers.{number}.");
            let (attention, mlp) = (format!("{prefix}self_attn."), format!("{prefix}mlp."));
            Ok(Layer {
                input_layernorm: checkpoint.values(&format!("{prefix}input_layernorm.weight"), &[hidden])?,
                qkv_proj: linear(
                    &attention,
                    hidden,
                    &[("q_proj", queries), ("k_proj", keys), ("v_proj", keys)],
                )?,
                o_proj: linear(&attention, queries, &[("o_proj", hidden)])?,
                post_attention_layernorm: checkpoint
                    .values(&format!("{prefix}post_attention_layernorm.weight"), &[hidden])?,
                gate_up_proj: linear(
                    &mlp,
                    hidden,
                    &[("gate_proj", intermediate), ("up_proj", intermediate)],
                )?,
                down_proj: linear(&mlp, intermediate, &[("down_proj", hidden)])?,
            })
        };
        let network = Self {
            layers: (0..config.num_hidden_layers).map(layer).collect::<Result<_, ModelError>>()?,
            norm: checkpoint.values("model.norm.weight", &[hidden])?,
            rotary_frequencies: config.rotary_frequencies(),
            config,
            instructions,
            embed_tokens,
            lm_head,
        };
        checkpoint.refuse_unread()?;
        Ok(network)
    }

    /// One for each key-value head of each layer.
    pub fn empty_caches(&self) -> Vec<HeadCache> {
        let heads = self.layers.len() * self.config.key_value_heads();
        (0..heads).map(|_| HeadCache::new(self.config.head_size())).collect()
    }

    /// Appends each note's slots to its caches, and returns all their states after the last layer.
    pub fn read(&self, notes: &mut [Rows], priority: Priority) -> Vec<Vec<f32>> {
        let slots: Vec<Slot> = notes.iter().flat_map(|note| note.slots).copied().collect();
        let embed =
            |slot: &Slot| self.embed_tokens.channel(slot.token as usize)[..self.config.hidden_size].to_vec();
        let turns = |slot: &Slot| {
            self.rotary_frequencies.iter().map(|rate| (rate * slot.position as f32).sin_cos()).collect()
        };
        let (mut states, turns): (Vec<_>, Vec<Turns>) =
            slots.par_iter().map(|slot| (embed(slot), turns(slot))).unzip();
        let mut update = None;
        for (depth, layer) in self.layers.iter().enumerate() {
            priority.give_way();
            let projected = self.add_norm_apply(&mut states, update, &layer.input_layernorm, &layer.qkv_proj);
            let attended = self.attend(depth, &projected, &turns, notes);
            let gate_up = self.add_norm_apply(
                &mut states,
                Some(attended),
                &layer.post_attention_layernorm,
                &layer.gate_up_proj,
            );
            update = Some(layer.down_proj.apply(
                (0..slots.len()).into_par_iter(),
                #[inline(always)]
                |row, input| {
                    let row = gate_up.row(row);
                    let (gates, ups) = row.split_at(self.config.intermediate_size);
                    for ((input, &gate), up) in input.iter_mut().zip(gates).zip(ups) {
                        *input = silu(gate) * up;
                    }
                },
            ));
        }
        if let Some(update) = update {
            states.iter_mut().enumerate().for_each(|(row, state)| update.add_row_to(row, state));
        }
        states
    }

    /// The next token's probabilities after each state.
    pub fn probabilities(&self, mut states: Vec<Vec<f32>>) -> Vec<Vec<f32>> {
        let head = self.lm_head.as_ref().unwrap_or(&self.embed_tokens);
        let logits = self.add_norm_apply(&mut states, None, &self.norm, head);
        let normalize = |row| {
            self.instructions.vectorize(
                #[inline(always)]
                || {
                    let mut row = logits.row(row);
                    row.truncate(self.config.vocab_size);
                    softmax(&mut row);
                    row
                },
            )
        };
        (0..states.len()).into_par_iter().map(normalize).collect()
    }

    /// Adds the last block's `update` to the states on the way, which saves a trip over them.
    fn add_norm_apply(
        &self,
        states: &mut [Vec<f32>],
        update: Option<Product>,
        norm: &[f32],
        linear: &Linear,
    ) -> Product {
        linear.apply(
            states.par_iter_mut().enumerate(),
            #[inline(always)]
            |(row, state), input| {
                if let Some(update) = &update {
                    update.add_row_to(row, state);
                }
                rms_norm(state, norm, self.config.rms_norm_eps, input);
            },
        )
    }

    fn attend(&self, depth: usize, projected: &Product, turns: &[Turns], notes: &mut [Rows]) -> Product {
        let size = self.config.head_size();
        let (query_heads, key_heads) = (self.config.num_attention_heads, self.config.key_value_heads());
        let group = query_heads / key_heads * size;
        let rotated = |(row, turns): (usize, &Turns)| {
            self.instructions.vectorize(
                #[inline(always)]
                || {
                    let mut row = projected.row(row);
                    row.chunks_mut(size).take(query_heads + key_heads).for_each(|head| turn(head, turns));
                    row[..query_heads * size]
                        .iter_mut()
                        .for_each(|query| *query *= (size as f32).sqrt().recip());
                    row
                },
            )
        };
        let rows: Vec<_> = turns.par_iter().enumerate().with_min_len(8).map(rotated).collect();
        let (mut work, mut places, mut rest) = (Vec::new(), Vec::new(), &rows[..]);
        for Rows { ancestries, caches, .. } in notes {
            let own;
            (own, rest) = rest.split_at(ancestries.len());
            places.extend((0..own.len()).map(|row| (work.len(), row)));
            let caches = caches[depth * key_heads..][..key_heads].iter_mut();
            work.extend(caches.enumerate().map(|(head, cache)| (head, cache, own, &ancestries[..])));
        }
        let read_by_head = |(head, cache, rows, ancestries): (usize, &mut HeadCache, &[Vec<f32>], _)| {
            let mut queries = Vec::with_capacity(rows.len() * group);
            for row in rows {
                let part = |first_head| &row[(first_head + head) * size..][..size];
                cache.push(part(query_heads), part(query_heads + key_heads));
                queries.extend_from_slice(&row[head * group..][..group]);
            }
            cache.attend(self.instructions, &mut queries, ancestries);
            queries
        };
        let heads: Vec<Vec<f32>> = work.into_par_iter().map(read_by_head).collect();
        self.layers[depth].o_proj.apply(
            places.into_par_iter(),
            #[inline(always)]
            |(first_head, row), input| {
                for (input, head) in input.chunks_mut(group).zip(&heads[first_head..][..key_heads]) {
                    input.copy_from_slice(&head[row * group..][..group]);
                }
            },
        )
    }
}

/// The rotary position embedding, which pairs a head's first half with its second.
#[inline(always)]
fn turn(head: &mut [f32], turns: &Turns) {
    let (firsts, seconds) = head.split_at_mut(turns.len());
    for ((first, second), (sine, cosine)) in firsts.iter_mut().zip(seconds).zip(turns) {
        (*first, *second) = (*first * cosine - *second * sine, *second * cosine + *first * sine);
    }
}
