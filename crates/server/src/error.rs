use std::net::SocketAddr;
use std::path::{Path, PathBuf};

/// Why the server did not start.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("refusing to serve other computers without {0}; see docs/operations.md")]
    Unprotected(&'static str),
    #[error("in the configuration, {0}")]
    Config(&'static str),
    #[error("cannot use {}: {cause}", path.display())]
    File { path: PathBuf, cause: String },
    #[error("cannot listen on {address}: {cause}")]
    Listen { address: SocketAddr, cause: std::io::Error },
    #[error("an access token must be one or more ASCII letters, digits or punctuation marks, with no spaces")]
    BadToken,
    #[error(transparent)]
    Connect(#[from] notewright_connect::Error),
    #[error(transparent)]
    Store(#[from] notewright_store::Error),
    #[error(transparent)]
    System(#[from] std::io::Error),
}

impl Error {
    pub(crate) fn file(path: &Path, cause: impl ToString) -> Self {
        Self::File { path: path.to_owned(), cause: cause.to_string() }
    }
}
