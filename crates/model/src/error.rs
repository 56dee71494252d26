use std::path::PathBuf;

/// No variant holds a note's text, so that an error is safe to log.
#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error("cannot read {path}: {cause}")]
    Read { path: PathBuf, cause: std::io::Error },
    #[error("{path}: {cause}")]
    Checkpoint { path: PathBuf, cause: String },
    #[error("the model's tokenizer.json: {0}")]
    Tokenizer(String),
    #[error("the model's tokenizer cannot encode this text")]
    Encoding,
    #[error("cannot read the phrase memory ({0}); run `notewright learn` again")]
    Phrases(String),
}

impl ModelError {
    pub(crate) fn read(path: impl Into<PathBuf>) -> impl FnOnce(std::io::Error) -> Self {
        |cause| Self::Read { path: path.into(), cause }
    }

    pub(crate) fn checkpoint(path: impl Into<PathBuf>, cause: impl ToString) -> Self {
        Self::Checkpoint { path: path.into(), cause: cause.to_string() }
    }
}
