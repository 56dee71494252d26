use std::io;
use std::path::{Path, PathBuf};

use notewright_eval::{NoTestNotes, TooFewPatients};
use notewright_model::ModelError;
use notewright_train::TrainError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// No variant holds a note's text or a patient's id.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the workspace has no patient with this id")]
    NoSuchPatient,
    #[error("there is no token of this name")]
    NoSuchToken,
    #[error("the workspace has no notes; run `notewright import` on some")]
    NoNotes,
    #[error("this account has no data folder")]
    NoDataFolder,
    #[error("cannot use {}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("the patient is deleted, but traces may remain; run this command again. The cause")]
    PartlyForgotten(#[source] Box<Error>),
    #[error("--model {} is neither a folder nor SmolLM2-135M, SmolLM2-360M or SmolLM2-1.7B", .0.display())]
    UnknownModel(PathBuf),
    #[error(
        "could not download the model {model}. Without a network, run `notewright download` on another \
         computer, copy the folder it prints, and pass it as `--model DIR`. The cause: {cause}"
    )]
    Download { model: &'static str, cause: DownloadError },
    #[error(
        "cannot load the model in {}: {cause}. Copy its files back from a backup. Or, for a pretrained model, run \
         `notewright download`; for a trained one, remove the folder and run `notewright train`",
        folder.display()
    )]
    DamagedModel { folder: PathBuf, cause: String },
    #[error("{} holds a run that has not finished; repeat its `notewright train`", .0.display())]
    UnfinishedRun(PathBuf),
    #[error(
        "a trained model and its examples are patient data that the workspace's key does not cover; name a \
         folder on an encrypted volume with --out"
    )]
    ModelNotEncrypted,
    #[error(
        "training did not lower the loss from {first_loss:.3} in {steps} steps; give it more time or more notes, \
         or a lower --rate"
    )]
    NoGain { first_loss: f64, steps: u64 },
    #[error("the model was trained with seed {0}; another would test it on patients that it has seen")]
    OtherSeed(u64),
    #[error("the window cannot be used: {0}")]
    Window(String),
    #[error("a key inside the workspace would protect nothing; keep it elsewhere")]
    KeyInsideWorkspace,
    #[error("a patient was forgotten during the training, so its model is not kept; run `train` again")]
    ForgottenMeanwhile,
    #[error(
        "{} holds imported patients, and invented ones must not join them. Give the demo another folder with \
         --workspace DIR",
        .0.display()
    )]
    NotTheDemo(PathBuf),
    #[error("the demo's ward is faulty: {0}")]
    Ward(String),
    #[error(transparent)]
    Store(#[from] notewright_store::Error),
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error(transparent)]
    Train(#[from] TrainError),
    #[error(transparent)]
    NoTestNotes(#[from] NoTestNotes),
    #[error(transparent)]
    TooFewPatients(#[from] TooFewPatients),
    #[error(transparent)]
    Time(#[from] jiff::Error),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
}

#[derive(Debug, thiserror::Error)]
pub enum DownloadError {
    #[error("HF_ENDPOINT must begin with https:// or http://")]
    Endpoint,
    #[error("cannot write to {}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("{file} from {host}: {cause}")]
    Request { file: &'static str, host: String, cause: Box<ureq::Error> },
    #[error("{file}: the download stopped; the next attempt goes on from here: {cause}")]
    Stopped { file: &'static str, cause: io::Error },
    #[error("the SHA-256 checksum of {file} is {found}, not {expected}, so it was discarded")]
    Checksum { file: &'static str, found: String, expected: &'static str },
    #[error(transparent)]
    Store(#[from] notewright_store::Error),
}

impl Error {
    pub(super) fn of_file(path: &Path) -> impl Fn(io::Error) -> Error {
        |cause| Error::File { path: path.to_owned(), cause }
    }

    pub(super) fn damaged_model(folder: &Path, cause: impl ToString) -> Error {
        Error::DamagedModel { folder: folder.to_owned(), cause: cause.to_string() }
    }
}
