use std::fmt;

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

/// Where a row is in its file. A table's header is row 1; a bundle's first entry is row 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    pub row: u64,
    /// Differs from the row once a field has spanned lines.
    pub line: Option<u64>,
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

impl Place {
    pub(crate) fn row(row: u64) -> Place {
        Place { row, line: None }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.line.filter(|line| *line != self.row) {
            Some(line) => write!(formatter, "row {} (line {line})", self.row),
            None => write!(formatter, "row {}", self.row),
        }
    }
}

/// A value as a message shows it: short, and harmless to a terminal.
pub(crate) fn quoted(value: &str) -> String {
    format!("{:?}", value.chars().take(40).collect::<String>())
}
