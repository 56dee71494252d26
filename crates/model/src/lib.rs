//! Context encoding, the language-model trait, the fast decoder and the two memories.
//! Knows nothing of storage or HTTP.

pub mod context;
pub mod decoder;
mod error;
mod greedy;
mod kernels;
mod language_model;
pub mod memory;
mod paced;
pub mod paper_context;
mod predictor;
mod priority;
pub mod speed;
pub mod tiny;
mod vocabulary;

pub use error::ModelError;
pub use greedy::likeliest;
pub use kernels::{Instructions, math};
pub use language_model::{Context, LanguageModel, Reader};
pub use paced::{ROWS_PER_KEYSTROKE, ROWS_PER_SLICE, Sight};
pub use predictor::{Model, Predictor, ReadSoFar};
pub use priority::Priority;
pub use vocabulary::{MOST_BYTES_PER_TOKEN, Token, Vocabulary, byte_letters};
