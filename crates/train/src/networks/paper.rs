//! Either of the paper's networks.

use burn::module::Module;
use burn::tensor::{Device, Tensor};
use notewright_model::Token;
use serde::{Deserialize, Serialize};

use super::encoder_decoder::{EncoderDecoder, EncoderDecoderConfig};
use super::memory_compressed::{MemoryCompressed, MemoryCompressedConfig};
use super::weights::Initializer;
use super::{Network, Pass};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "model_type")]
pub enum PaperConfig {
    #[serde(rename = "t-ed")]
    EncoderDecoder(EncoderDecoderConfig),
    #[serde(rename = "t-dmca")]
    MemoryCompressed(MemoryCompressedConfig),
}

#[derive(Module, Debug)]
#[expect(clippy::large_enum_variant, reason = "there is one, and Burn cannot box a module")]
pub enum PaperNetwork {
    EncoderDecoder(EncoderDecoder),
    MemoryCompressed(MemoryCompressed),
}

impl PaperConfig {
    pub fn name(self) -> &'static str {
        match self {
            Self::EncoderDecoder(_) => "T-ED",
            Self::MemoryCompressed(_) => "T-DMCA",
        }
    }

    /// Whether a network can be built from sizes that were read from a file.
    pub fn is_sound(self) -> bool {
        let (hidden, heads, widths, counts) = match self {
            Self::EncoderDecoder(it) => {
                (it.hidden, it.heads, [it.filter; 4], [it.encoder_layers, it.decoder_layers])
            }
            Self::MemoryCompressed(it) => (
                it.hidden,
                it.heads,
                [it.filter, it.block, it.kernels[0], it.kernels[1]],
                [it.layers, it.experts.saturating_sub(2)],
            ),
        };
        widths.iter().chain(&[hidden / 4, heads]).all(|size| (1..=8192).contains(size))
            && counts.iter().all(|count| (1..=256).contains(count))
            && hidden.is_multiple_of(heads)
            && hidden.is_multiple_of(2)
    }

    pub fn build(self, tokens: usize, seed: u64, device: &Device) -> PaperNetwork {
        let initializer = &mut Initializer::new(seed, device);
        match self {
            Self::EncoderDecoder(config) => {
                PaperNetwork::EncoderDecoder(EncoderDecoder::new(config, tokens, initializer))
            }
            Self::MemoryCompressed(config) => {
                PaperNetwork::MemoryCompressed(MemoryCompressed::new(config, tokens, initializer))
            }
        }
    }
}

impl Network for PaperNetwork {
    fn first_state(&self, sequence: &[Token]) -> usize {
        match self {
            Self::EncoderDecoder(network) => network.first_state(sequence),
            Self::MemoryCompressed(network) => network.first_state(sequence),
        }
    }

    fn states(&self, sequences: &[&[Token]], pass: &mut Pass) -> Tensor<2> {
        match self {
            Self::EncoderDecoder(network) => network.states(sequences, pass),
            Self::MemoryCompressed(network) => network.states(sequences, pass),
        }
    }

    fn logits(&self, states: Tensor<2>) -> Tensor<2> {
        match self {
            Self::EncoderDecoder(network) => network.logits(states),
            Self::MemoryCompressed(network) => network.logits(states),
        }
    }
}
