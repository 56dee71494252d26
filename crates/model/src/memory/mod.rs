//! Two cheap memories, the site's phrases and this patient's text, and the gate that weighs them
//! against the network.

mod counter;
pub(crate) mod experts;
mod gate;
pub(crate) mod own_text;
mod phrases;
mod trainer;

pub use counter::PhraseCounter;
pub use gate::Gate;
pub use phrases::{PhraseSource, Phrases};
pub use trainer::{Example, fit_gate, mean_loss};

use crate::Token;

/// What a memory has seen after the last `order` tokens.
#[derive(Clone, Default)]
pub(crate) struct Followers {
    pub order: usize,
    /// How often those tokens were seen at all, which includes followers too rare to keep.
    pub occasions: f32,
    pub counts: Vec<(Token, f32)>,
}

impl Followers {
    pub fn commonest(&self) -> Option<(Token, f32)> {
        self.counts.iter().copied().max_by(|a, b| a.1.total_cmp(&b.1))
    }
}

/// Part of the stored format, so not the standard library's hash, which may change.
pub(crate) fn hash_step(hash: u64, number: u32) -> u64 {
    let mixed = (hash ^ (u64::from(number) + 1)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9).rotate_left(32)
}
