use std::sync::Arc;

use crate::{Priority, Token, Vocabulary};

/// A network that predicts the next token. Its weights are shared and read-only.
pub trait LanguageModel: Send + Sync {
    fn vocabulary(&self) -> &Vocabulary;

    /// The most tokens that a trunk and a branch may hold together.
    fn window(&self) -> usize;

    /// A reader with an empty cache. Each open note owns one, which keeps patients apart.
    fn reader(self: Arc<Self>, priority: Priority) -> Box<dyn Reader>;
}

pub trait Reader: Send {
    /// For each branch, the probability of every token after `trunk` followed by that branch.
    ///
    /// The result depends on the arguments alone; what was read before only makes it cheaper.
    /// `trunk` must not be empty. With no branches, it is only read ahead.
    fn predict(&mut self, trunk: &[Token], branches: &[&[Token]]) -> Vec<Vec<f32>>;
}
