use std::path::Path;

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use crate::{ModelError, Token};

/// Each token in the window costs every keystroke time and every open note memory.
const LONGEST_WINDOW: usize = 2048;

/// A checkpoint's `config.json`.
#[derive(Deserialize)]
pub struct Config {
    model_type: String,
    pub vocab_size: usize,
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub num_hidden_layers: usize,
    pub num_attention_heads: usize,
    num_key_value_heads: Option<usize>,
    head_dim: Option<usize>,
    pub max_position_embeddings: usize,
    pub rms_norm_eps: f32,
    bos_token_id: Option<Token>,
    /// A token, or a list of them.
    #[serde(default)]
    eos_token_id: Value,
    #[serde(default)]
    pub tie_word_embeddings: bool,
    #[serde(default)]
    attention_bias: bool,
    #[serde(default)]
    mlp_bias: bool,
    hidden_act: Option<String>,
    rope_theta: Option<f32>,
    rope_scaling: Option<Rope>,
    /// Where `transformers` 5 puts the two fields above.
    rope_parameters: Option<Rope>,
}

#[derive(Deserialize)]
struct Rope {
    rope_theta: Option<f32>,
    #[serde(flatten, deserialize_with = "RopeScaling::by_either_name")]
    scaling: RopeScaling,
}

#[derive(Deserialize)]
#[serde(tag = "rope_type", rename_all = "lowercase")]
enum RopeScaling {
    Default,
    Linear { factor: f32 },
    Llama3 { factor: f32, low_freq_factor: f32, high_freq_factor: f32, original_max_position_embeddings: f32 },
}

impl RopeScaling {
    /// Older checkpoints say `type` for `rope_type`, and `transformers` saves those with both.
    fn by_either_name<'de, D: Deserializer<'de>>(fields: D) -> Result<Self, D::Error> {
        let mut fields = Map::deserialize(fields)?;
        if let Some(kind) = fields.remove("type") {
            fields.entry("rope_type").or_insert(kind);
        }
        Self::deserialize(Value::Object(fields)).map_err(D::Error::custom)
    }
}

impl Config {
    pub fn read(path: &Path) -> Result<Self, ModelError> {
        let json = std::fs::read(path).map_err(ModelError::read(path))?;
        let config: Self = serde_json::from_slice(&json).map_err(|cause| {
            ModelError::checkpoint(path, format!("not the configuration of a Llama model: {cause}"))
        })?;
        match config.fault() {
            Some(fault) => Err(ModelError::checkpoint(path, fault)),
            None => Ok(config),
        }
    }

    pub fn window(&self) -> usize {
        self.max_position_embeddings.min(LONGEST_WINDOW)
    }

    /// A model without one has learned that a text begins where another ends.
    pub fn start_token(&self) -> Token {
        self.bos_token_id.or(self.stated_end_token()).unwrap_or_default()
    }

    pub fn end_token(&self) -> Token {
        self.stated_end_token().unwrap_or(self.start_token())
    }

    fn stated_end_token(&self) -> Option<Token> {
        let token = self.eos_token_id.get(0).unwrap_or(&self.eos_token_id).as_u64();
        token.filter(|&token| token < self.vocab_size as u64).map(|token| token as Token)
    }

    pub fn key_value_heads(&self) -> usize {
        self.num_key_value_heads.unwrap_or(self.num_attention_heads)
    }

    pub fn head_size(&self) -> usize {
        self.head_dim.unwrap_or_else(|| self.hidden_size / self.num_attention_heads)
    }

    /// Radians per position, for each pair of a head's channels.
    pub fn rotary_frequencies(&self) -> Vec<f32> {
        let rope = self.rope_parameters.as_ref().or(self.rope_scaling.as_ref());
        let theta = rope.and_then(|rope| rope.rope_theta).or(self.rope_theta).unwrap_or(10_000.0);
        let pairs = self.head_size() / 2;
        let scaled = |frequency: f32| match rope.map(|rope| &rope.scaling) {
            None | Some(RopeScaling::Default) => frequency,
            Some(RopeScaling::Linear { factor }) => frequency / factor,
            Some(RopeScaling::Llama3 {
                factor,
                low_freq_factor,
                high_freq_factor,
                original_max_position_embeddings,
            }) => {
                let turns = original_max_position_embeddings * frequency / std::f32::consts::TAU;
                let kept = ((turns - low_freq_factor) / (high_freq_factor - low_freq_factor)).clamp(0.0, 1.0);
                frequency * (kept + (1.0 - kept) / factor)
            }
        };
        (0..pairs).map(|pair| scaled(theta.powf(-(pair as f32) / pairs as f32))).collect()
    }

    fn fault(&self) -> Option<&'static str> {
        let sizes = [self.vocab_size, self.hidden_size, self.intermediate_size, self.num_hidden_layers];
        let heads = [self.num_attention_heads, self.key_value_heads()];
        if self.model_type != "llama" {
            Some("only models of type \"llama\" are supported")
        } else if self.attention_bias
            || self.mlp_bias
            || self.hidden_act.as_ref().is_some_and(|name| name != "silu")
        {
            Some("biases, and activations other than \"silu\", are not supported")
        } else if sizes.iter().chain(&heads).any(|size| !(1..1 << 20).contains(size))
            || !heads[0].is_multiple_of(heads[1])
            || !(2..=1024).contains(&self.head_size())
            || !self.head_size().is_multiple_of(2)
            || self.start_token() as usize >= self.vocab_size
        {
            Some("the sizes do not fit together")
        } else if self.bos_token_id.or(self.stated_end_token()).is_none() {
            Some("neither bos_token_id nor eos_token_id names a token")
        } else if self.max_position_embeddings < 128 {
            Some("the model must read at least 128 tokens")
        } else {
            None
        }
    }
}
