//! The pretrained Llama network, for tuning. Fields are named as in the checkpoint.

mod projection;

use std::path::Path;

use burn::module::{Module, Param};
use burn::tensor::{Device, Tensor};
use half::bf16;
use notewright_model::decoder::{Checkpoint, Config};
use notewright_model::{ModelError, Token};
use safetensors::Dtype;
use serde::{Deserialize, Serialize};

use super::weights::{Initializer, Stored, write_tensors};
use super::{Network, Pass};
use crate::TrainError;
use crate::ops::{Heads, Turns, attend, normalize, swiglu, values};
use projection::Projection;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// Adapters of this rank on every layer's projections (Hu et al. 2021).
    Lora {
        rank: usize,
    },
    Full,
}

#[derive(Module, Debug)]
pub struct Llama {
    embed_tokens: Projection,
    layers: Vec<Layer>,
    norm: Norm,
    /// None when tied to `embed_tokens`.
    lm_head: Option<Projection>,
    #[module(skip)]
    heads: Heads,
    #[module(skip)]
    rotary_frequencies: Vec<f32>,
}

#[derive(Module, Debug)]
struct Layer {
    input_layernorm: Norm,
    qkv_proj: Projection,
    o_proj: Projection,
    post_attention_layernorm: Norm,
    gate_up_proj: Projection,
    down_proj: Projection,
}

/// Its gains are trained by both methods.
#[derive(Module, Debug)]
struct Norm {
    weight: Param<Tensor<1>>,
    name: String,
    epsilon: f32,
}

impl Llama {
    pub fn load(folder: &Path, method: Method, seed: u64, device: &Device) -> Result<Self, ModelError> {
        let (config, checkpoint) = (Config::read(&folder.join("config.json"))?, Checkpoint::open(folder)?);
        let (hidden, intermediate) = (config.hidden_size, config.intermediate_size);
        let heads = Heads { queries: config.num_attention_heads, keys: config.key_value_heads() };
        let [queries, keys] = [heads.queries, heads.keys].map(|heads| heads * config.head_size());
        let initializer = &mut Initializer::new(seed, device);
        let norm = |name: String, initializer: &mut Initializer| {
            let weight = initializer.given([hidden], checkpoint.values(&name, &[hidden])?);
            Ok::<_, ModelError>(Norm { weight, name, epsilon: config.rms_norm_eps })
        };
        let table = |name: &str, initializer: &mut Initializer| {
            let method = if method == Method::Full { method } else { Method::Lora { rank: 0 } };
            Projection::load(
                &checkpoint,
                vec![(name.to_owned(), config.vocab_size)],
                hidden,
                method,
                initializer,
            )
        };
        let layer = |number: usize, initializer: &mut Initializer| {
            let name = |name: &str| format!("model.layers.{number}.{name}.weight");
            let mut projection = |inputs, parts: &[(&str, usize)]| {
                let parts = parts.iter().map(|&(part, outputs)| (name(part), outputs)).collect();
                Projection::load(&checkpoint, parts, inputs, method, initializer)
            };
            Ok(Layer {
                qkv_proj: projection(
                    hidden,
                    &[("self_attn.q_proj", queries), ("self_attn.k_proj", keys), ("self_attn.v_proj", keys)],
                )?,
                o_proj: projection(queries, &[("self_attn.o_proj", hidden)])?,
                gate_up_proj: projection(
                    hidden,
                    &[("mlp.gate_proj", intermediate), ("mlp.up_proj", intermediate)],
                )?,
                down_proj: projection(intermediate, &[("mlp.down_proj", hidden)])?,
                input_layernorm: norm(name("input_layernorm"), initializer)?,
                post_attention_layernorm: norm(name("post_attention_layernorm"), initializer)?,
            })
        };
        let network = Self {
            embed_tokens: table("model.embed_tokens.weight", initializer)?,
            layers: (0..config.num_hidden_layers)
                .map(|number| layer(number, initializer))
                .collect::<Result<_, ModelError>>()?,
            norm: norm("model.norm.weight".to_owned(), initializer)?,
            lm_head: (!config.tie_word_embeddings)
                .then(|| table("lm_head.weight", initializer))
                .transpose()?,
            heads,
            rotary_frequencies: config.rotary_frequencies(),
        };
        checkpoint.refuse_unread()?;
        Ok(network)
    }

    /// Writes the weights as a Hugging Face checkpoint, with the adapters added to those of `base`.
    pub fn export(&self, base: &Path, path: &Path) -> Result<(), TrainError> {
        let (checkpoint, mut tensors) = (Checkpoint::open(base)?, Vec::new());
        let mut keep = |name: &str, shape: &[usize], values: &[f32]| {
            let bytes = values.iter().flat_map(|&value| bf16::from_f32(value).to_le_bytes()).collect();
            tensors.push(Stored { name: name.to_owned(), shape: shape.to_vec(), bytes });
        };
        let projections =
            self.layers.iter().flat_map(|it| [&it.qkv_proj, &it.o_proj, &it.gate_up_proj, &it.down_proj]);
        for projection in projections.chain([&self.embed_tokens]).chain(&self.lm_head) {
            projection.export(&checkpoint, &mut keep)?;
        }
        let norms = self.layers.iter().flat_map(|it| [&it.input_layernorm, &it.post_attention_layernorm]);
        for Norm { weight, name, .. } in norms.chain([&self.norm]) {
            keep(name, &weight.dims(), &values(weight.val()));
        }
        write_tensors(&tensors, Dtype::BF16, path)
    }
}

impl Network for Llama {
    fn states(&self, sequences: &[&[Token]], pass: &mut Pass) -> Tensor<2> {
        let turns = Turns::new(pass.positions(), &self.rotary_frequencies);
        let [queries, keys] =
            [self.heads.queries, self.heads.keys].map(|heads| heads * 2 * self.rotary_frequencies.len());
        let mut rows = self.embed_tokens.rows(pass.tokens(sequences));
        for layer in &self.layers {
            let projected = layer.qkv_proj.forward(layer.input_layernorm.forward(rows.clone()));
            let part = |start, width| projected.clone().narrow(1, start, width);
            let [key_rows, value_rows] = [turns.apply(part(queries, keys)), part(queries + keys, keys)]
                .map(|it| pass.after(pass.start, it));
            let inputs = [turns.apply(part(0, queries)), key_rows, value_rows];
            let read = attend(inputs, self.heads, pass.sights(|position| 0..position + 1), 0.0);
            rows = layer.o_proj.forward(read) + rows;
            let gates_and_ups =
                layer.gate_up_proj.forward(layer.post_attention_layernorm.forward(rows.clone()));
            rows = layer.down_proj.forward(swiglu(gates_and_ups)) + rows;
        }
        self.norm.forward(rows)
    }

    fn logits(&self, states: Tensor<2>) -> Tensor<2> {
        self.lm_head.as_ref().unwrap_or(&self.embed_tokens).forward(states)
    }
}

impl Norm {
    fn forward(&self, rows: Tensor<2>) -> Tensor<2> {
        normalize(rows, self.weight.val(), false, self.epsilon)
    }
}
