pub use notewright_rows::{Place, quoted};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{file}: {cause}")]
    File { file: String, cause: std::io::Error },
    #[error("{file}, {place}: {cause}")]
    Row { file: String, place: Place, cause: String },
    #[error("{file}: patient {id} may be two people: {doubt}")]
    Collision { file: String, id: String, doubt: &'static str },
    #[error("the EHR's answer does not hold the patient")]
    NoPatient,
}

impl Error {
    pub(crate) fn file(file: &str, cause: std::io::Error) -> Error {
        Error::File { file: file.to_owned(), cause }
    }

    pub(crate) fn row(file: &str, place: Place, cause: impl std::fmt::Display) -> Error {
        Error::Row { file: file.to_owned(), place, cause: cause.to_string() }
    }
}
