//! The three networks. Each turns packed sequences into one state per token, and states into logits.

mod encoder_decoder;
mod experts;
mod layers;
mod llama;
mod memory_compressed;
mod paper;
mod pass;
mod weights;

use burn::module::Module;
use burn::tensor::Tensor;
use notewright_model::Token;

pub use encoder_decoder::EncoderDecoderConfig;
pub use llama::{Llama, Method};
pub use memory_compressed::MemoryCompressedConfig;
pub use paper::{PaperConfig, PaperNetwork};
pub use pass::{Cache, Pass};
pub use weights::{load_weights, save_weights};

/// A sequence is the start token, a context and a note, as `Context::followed_by` gives them.
pub trait Network: Module + Sync {
    /// The place of the first token that has a state.
    fn first_state(&self, _sequence: &[Token]) -> usize {
        0
    }

    /// The states of the last `pass.lengths` tokens of each sequence.
    fn states(&self, sequences: &[&[Token]], pass: &mut Pass) -> Tensor<2>;

    fn logits(&self, states: Tensor<2>) -> Tensor<2>;
}
