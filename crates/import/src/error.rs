use std::fmt;

pub use notewright_rows::{Place, printable, quoted};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{file}: {cause}")]
    File { file: String, cause: String },
    #[error("{file}, {place}: {cause}")]
    Row { file: String, place: Place, cause: String },
    #[error("{0}")]
    Request(String),
    #[error(
        "{file}: {collision}.\nIf these are different people, add --prefix NAME to keep this export's ids apart. \
         If they are the same people, add --same-patients"
    )]
    Collision { file: String, collision: notewright_store::Error },
    #[error("cannot write the list of rows left out: {0}")]
    Report(#[from] csv::Error),
    #[error("{0}")]
    Store(notewright_store::Error),
    /// Ends a thread or a scan early. Whatever stopped it has the error that gets reported.
    #[error("stopped")]
    Stopped,
}

impl Error {
    pub(crate) fn file(file: &str, cause: impl fmt::Display) -> Error {
        Error::File { file: file.to_owned(), cause: cause.to_string() }
    }

    pub(crate) fn row(file: &str, place: Place, cause: impl fmt::Display) -> Error {
        Error::Row { file: file.to_owned(), place, cause: cause.to_string() }
    }
}

impl From<notewright_store::Error> for Error {
    fn from(error: notewright_store::Error) -> Error {
        Error::Store(error)
    }
}
