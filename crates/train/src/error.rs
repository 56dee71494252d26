use std::path::{Path, PathBuf};

use notewright_model::ModelError;

/// No variant holds a note's text.
#[derive(Debug, thiserror::Error)]
pub enum TrainError {
    #[error("{path}: {cause}")]
    File { path: PathBuf, cause: std::io::Error },
    #[error("{path} cannot be used: {cause}")]
    Damaged { path: PathBuf, cause: String },
    #[error("{0} is from a newer release of Notewright")]
    Newer(PathBuf),
    #[error("{0} holds other files; choose an empty folder")]
    Occupied(PathBuf),
    #[error("{0} holds a run with other settings; repeat that command to finish it, or remove the folder")]
    OtherRun(PathBuf),
    #[error("another process is training in {0}")]
    Busy(PathBuf),
    #[error("no patient with notes falls in the {0} split; import more notes, or try another seed")]
    EmptySplit(&'static str),
    #[error("the notes have changed since the run in {0} began; remove the folder to start again")]
    NotesChanged(PathBuf),
    #[error("the loss stopped being a number at step {0}; try a lower --rate")]
    Diverged(u64),
    #[error("this build has no {0} support; build it with `cargo install --features {0}`")]
    NotBuilt(&'static str),
    #[error(transparent)]
    Model(#[from] ModelError),
}

impl TrainError {
    pub(crate) fn file(path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        |cause| Self::File { path: path.to_owned(), cause }
    }

    pub(crate) fn damaged<E: ToString>(path: &Path) -> impl FnOnce(E) -> Self {
        |cause| Self::Damaged { path: path.to_owned(), cause: cause.to_string() }
    }
}
