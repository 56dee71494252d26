use std::sync::Arc;

use notewright_chart::Chart;

use crate::{ModelError, Priority, Token, Vocabulary, context};

/// A network that predicts the next token. Its weights are shared and read-only.
pub trait LanguageModel: Send + Sync {
    fn vocabulary(&self) -> &Vocabulary;

    /// The most tokens that a trunk and a branch may hold together.
    fn window(&self) -> usize;

    /// What it reads before a note. `opening` starts the true note, for a network that takes the paper's hint.
    fn context(&self, note_type: &str, chart: &Chart, _opening: &str) -> Result<Context, ModelError> {
        context::encode(
            self.vocabulary(),
            note_type,
            chart,
            context::Focus::default(),
            context::budget(self.window()),
        )
        .map(Context::Text)
    }

    /// The token that follows a whole note.
    fn end_of_note(&self) -> Token {
        self.vocabulary().start()
    }

    /// A reader with an empty cache. Each open note owns one, which keeps patients apart.
    fn reader(self: Arc<Self>, priority: Priority) -> Box<dyn Reader>;
}

pub trait Reader: Send {
    /// For each branch, the probability of every token after `trunk` followed by that branch.
    ///
    /// The result depends on the arguments alone; what was read before only makes it cheaper.
    /// `trunk` must not be empty. With no branches, it is only read ahead.
    fn predict(&mut self, trunk: &[Token], branches: &[&[Token]]) -> Vec<Vec<f32>>;

    /// How many tokens at the end of `trunk` its cache lacks. A network that cannot read a text in parts
    /// leaves this at zero, and is then always waited for.
    fn unread(&self, _trunk: &[Token]) -> usize {
        0
    }

    /// A reader that begins with what this one has read, if that is cheaper than reading it.
    fn fork(&self, _priority: Priority) -> Option<Box<dyn Reader>> {
        None
    }

    /// About how much memory its cache holds.
    fn bytes(&self) -> usize;
}

pub enum Context {
    /// Running text, which is cut into tokens together with the note.
    Text(String),
    Tokens(Vec<Token>),
}

impl Context {
    /// The start token, the context and then `note`, with the place where the note's tokens begin.
    pub fn followed_by(
        &self,
        vocabulary: &Vocabulary,
        note: &str,
    ) -> Result<(Vec<Token>, usize), ModelError> {
        let mut tokens = vec![vocabulary.start()];
        match self {
            Self::Tokens(context) => {
                tokens.extend(context.iter().copied().chain(vocabulary.encode(note)?));
                Ok((tokens, 1 + context.len()))
            }
            Self::Text(context) => {
                tokens.extend(vocabulary.encode(&format!("{context}{note}"))?);
                let (mut start, mut bytes) = (tokens.len(), 0);
                while bytes < note.len() && start > 1 {
                    start -= 1;
                    bytes += vocabulary.bytes(tokens[start]).len();
                }
                Ok((tokens, start))
            }
        }
    }
}
