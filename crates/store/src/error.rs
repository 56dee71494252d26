use std::path::{Path, PathBuf};

use rusqlite::ErrorCode;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot use {}: {cause}", path.display())]
    File { path: PathBuf, cause: std::io::Error },
    #[error(
        "{} was written by a newer Notewright (its version is {found}, this program knows {known}); \
         upgrade the program",
        path.display()
    )]
    NewerVersion { path: PathBuf, found: i64, known: i64 },
    #[error("{} holds no workspace; check the path, or make one with `notewright import`", .0.display())]
    NoWorkspace(PathBuf),
    #[error("{} {fault}; {}", path.display(), way_out(path))]
    Damaged { path: PathBuf, fault: &'static str },
    #[error(
        "{} {fault}. Use another backup. Failing that, copy the folder, and see what is left of it with \
         `notewright verify --workspace COPY`",
        path.display()
    )]
    BadBackup { path: PathBuf, fault: String },
    #[error("another program, most likely an import, is writing to the workspace; try again when it is done")]
    Busy,
    #[error("cannot write the workspace: the disk is full or failing")]
    Disk,
    #[error("the workspace keeps time in the zone {0}, which this computer does not know")]
    UnknownTimeZone(String),
    #[error("patient id {} is already in use and may be another person: {doubt}", id.escape_debug())]
    Collision { id: String, doubt: &'static str },
    #[error(
        "{} is encrypted or damaged. If it is encrypted, give its key with --key-file. Otherwise, {}",
        .0.display(),
        way_out(.0)
    )]
    NeedsKey(PathBuf),
    #[error(
        "the key does not open {}: it is another key, or the file still needs `notewright encrypt`, or it is \
         damaged. If it is damaged, {}",
        .0.display(),
        way_out(.0)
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
    #[error("the database cannot be reached: {0}")]
    Away(String),
    #[error("the database cannot be used: {0}")]
    Unusable(String),
    #[error("PostgreSQL failed with the code {0}; its own log says why")]
    Postgres(String),
    #[error("an id or a name is longer than the 2,500 bytes that PostgreSQL can index")]
    TooLongToIndex,
    #[error("the database {0} holds no workspace; make one with `notewright import` or `notewright move`")]
    EmptyDatabase(String),
    /// SQLite does not say which. `Location::damage` finds out.
    #[error("a database of the workspace failed ({0}); `notewright verify` names a damaged one")]
    Database(rusqlite::Error),
}

impl Error {
    pub(crate) fn of_file(path: &Path) -> impl Fn(std::io::Error) -> Error + Copy {
        |cause| Error::File { path: path.to_owned(), cause }
    }

    pub(crate) fn refused(path: &Path, cause: &'static str) -> Error {
        Error::Refused { path: path.to_owned(), cause }
    }

    pub(crate) fn damaged(path: &Path, fault: &'static str) -> Error {
        Error::Damaged { path: path.to_owned(), fault }
    }

    /// Names the file, where it is known which database failed.
    pub(crate) fn in_database(self, path: &Path) -> Error {
        let Error::Database(cause) = self else { return self };
        match cause.sqlite_error_code() {
            // Damage also shows as a table that is not there, or a value of the wrong type.
            None | Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown) => {
                Error::damaged(path, "is damaged")
            }
            Some(_) => Error::of_file(path)(std::io::Error::other(cause)),
        }
    }
}

fn way_out(damaged: &Path) -> &'static str {
    match damaged.file_name().and_then(|name| name.to_str()).unwrap_or_default() {
        "workspace.sqlite" => {
            "restore a backup with `notewright restore`, or import the exports into a new workspace"
        }
        "notes.sqlite" => {
            "restore a backup with `notewright restore`, or stop the server and move the file away, which gives up \
             unsigned notes, undelivered ones and dot phrases"
        }
        "learned.sqlite" => "run `notewright learn`, which replaces it",
        "access.sqlite" => {
            "stop the server and remove the file, which signs everyone out and ends every API token"
        }
        "audit.key" | "audit.seal" => {
            "copy that file back from a backup, or stop the server and move the audit.* files to your archive, \
             which starts a new log"
        }
        "audit.sqlite" => {
            "restore a backup with `notewright restore`, or stop the server and move the audit.* files to your \
             archive, which starts a new log"
        }
        _ => "copy that file back from a backup, or remove its folder and run `notewright train` again",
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
