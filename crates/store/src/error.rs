use std::path::{Path, PathBuf};

use rusqlite::ErrorCode;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot use {}: {cause}", path.display())]
    File { path: PathBuf, cause: std::io::Error },
    #[error(
        "this workspace was written by a newer Notewright (its version is {found}, this program knows {known}); \
         upgrade the program"
    )]
    NewerVersion { found: i64, known: i64 },
    #[error("another program, most likely an import, is writing to the workspace; try again when it is done")]
    Busy,
    #[error("cannot write the workspace: the disk is full or failing")]
    Disk,
    #[error("the workspace keeps time in the zone {0}, which this computer does not know")]
    UnknownTimeZone(String),
    #[error("patient id {} is already in use and may be another person: {doubt}", id.escape_debug())]
    Collision { id: String, doubt: &'static str },
    #[error("{} is encrypted or damaged; if it is encrypted, give its key with --key-file", .0.display())]
    NeedsKey(PathBuf),
    #[error(
        "the key does not open {}: either it is another key, or the file still needs `notewright encrypt`",
        .0.display()
    )]
    WrongKey(PathBuf),
    #[error("{} {cause}", path.display())]
    Refused { path: PathBuf, cause: &'static str },
    #[error("there is already a token of this name; revoke it first, or choose another name")]
    TokenExists,
    #[error("the audit log has been altered: {0}")]
    Altered(String),
    #[error("this computer has no source of random numbers")]
    NoRandomness,
    #[error("the workspace's database failed: {0}")]
    Database(rusqlite::Error),
}

impl Error {
    pub(crate) fn of_file(path: &Path) -> impl Fn(std::io::Error) -> Error + Copy {
        |cause| Error::File { path: path.to_owned(), cause }
    }

    pub(crate) fn refused(path: &Path, cause: &'static str) -> Error {
        Error::Refused { path: path.to_owned(), cause }
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Error {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy) => Error::Busy,
            Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => Error::Disk,
            _ => Error::Database(error),
        }
    }
}
