//! The paper's sizes and schedules, and small ones that learn in minutes on two cores.

use notewright_model::paper_context::Classes;
use serde::{Deserialize, Serialize};

use crate::Kind;
use crate::networks::{EncoderDecoderConfig, MemoryCompressedConfig, Method, PaperConfig};
use crate::training::{BatchSize, Budget, Recipe, Schedule};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    Small,
    Paper,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Architecture {
    EncoderDecoder,
    MemoryCompressed,
}

impl Preset {
    pub fn vocabulary_size(self) -> usize {
        match self {
            Self::Small => 2000,
            Self::Paper => 32_000,
        }
    }

    /// None means every note. A short run could not read more than this many.
    pub fn most_training_notes(self) -> Option<usize> {
        (self == Self::Small).then_some(100_000)
    }

    /// In steps, so that a slower computer takes longer and learns the same.
    pub fn budget(self, architecture: Architecture) -> Budget {
        match (self, architecture) {
            (Self::Small, Architecture::EncoderDecoder) => Budget::Steps(1300),
            (Self::Small, Architecture::MemoryCompressed) => Budget::Steps(3300),
            (Self::Paper, Architecture::EncoderDecoder) => Budget::Steps(500_000),
            (Self::Paper, Architecture::MemoryCompressed) => Budget::Steps(150_000),
        }
    }

    pub fn network(self, architecture: Architecture, context: Classes) -> Kind {
        Kind::Paper { config: self.config(architecture), vocabulary_size: self.vocabulary_size(), context }
    }

    pub fn config(self, architecture: Architecture) -> PaperConfig {
        match (self, architecture) {
            (Self::Paper, Architecture::EncoderDecoder) => {
                PaperConfig::EncoderDecoder(EncoderDecoderConfig {
                    hidden: 512,
                    filter: 2048,
                    heads: 8,
                    encoder_layers: 6,
                    decoder_layers: 6,
                    dropout: 0.1,
                    attention_dropout: 0.1,
                })
            }
            (Self::Small, Architecture::EncoderDecoder) => {
                PaperConfig::EncoderDecoder(EncoderDecoderConfig {
                    hidden: 128,
                    filter: 256,
                    heads: 4,
                    encoder_layers: 1,
                    decoder_layers: 2,
                    dropout: 0.1,
                    attention_dropout: 0.0,
                })
            }
            (Self::Paper, Architecture::MemoryCompressed) => {
                PaperConfig::MemoryCompressed(MemoryCompressedConfig {
                    hidden: 1024,
                    filter: 2048,
                    heads: 8,
                    layers: 5,
                    experts: 64,
                    block: 256,
                    kernels: [3, 31],
                    dropout: 0.1,
                })
            }
            (Self::Small, Architecture::MemoryCompressed) => {
                PaperConfig::MemoryCompressed(MemoryCompressedConfig {
                    hidden: 128,
                    filter: 192,
                    heads: 4,
                    layers: 3,
                    experts: 4,
                    // The note's opening still sees the demographics at the start of a full context.
                    block: 320,
                    kernels: [3, 7],
                    dropout: 0.1,
                })
            }
        }
    }

    pub fn recipe(self, architecture: Architecture) -> Recipe {
        let is_prepended = architecture == Architecture::MemoryCompressed;
        let paper = Recipe {
            batch: BatchSize::Tokens(if is_prepended { 8192 } else { 4096 }),
            rate: if is_prepended { 7.0e-4 } else { 9.9e-4 },
            schedule: Schedule::InverseRoot { warm_up: if is_prepended { 2000 } else { 8000 } },
            second_beta: if is_prepended { 0.98 } else { 0.997 },
            smoothing: if is_prepended { 0.0 } else { 0.1 },
            weight_decay: 0.0,
            learns_context: is_prepended,
            parts: 1,
            in_parallel: false,
            keeps_last: false,
            most_epochs: None,
            validations: 100,
            validation_notes: 1000,
        };
        match self {
            Self::Paper => paper,
            Self::Small => Recipe {
                batch: BatchSize::Examples(8),
                rate: 3e-3,
                schedule: Schedule::Plateau { warm_up: 40 },
                second_beta: 0.98,
                weight_decay: 0.1,
                smoothing: 0.0,
                parts: 2,
                in_parallel: true,
                validations: 20,
                validation_notes: 96,
                ..paper
            },
        }
    }
}

impl Method {
    pub const USUAL: Self = Self::Lora { rank: 16 };

    pub fn recipe(self) -> Recipe {
        Recipe {
            batch: BatchSize::Examples(2),
            rate: if self == Self::Full { 2e-4 } else { 3e-3 },
            schedule: Schedule::Plateau { warm_up: 8 },
            second_beta: 0.99,
            weight_decay: 0.0,
            smoothing: 0.0,
            learns_context: false,
            // One note at a time: its activations take gigabytes.
            parts: 2,
            in_parallel: false,
            keeps_last: false,
            most_epochs: Some(1.0),
            validations: 4,
            validation_notes: 24,
        }
    }
}
