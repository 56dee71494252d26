//! How long work reports its progress, and what it has to say besides its result.

use std::fmt;
use std::path::PathBuf;

use notewright_train::training::Status;

/// Gets a stage's name, and how many of how many steps are done.
pub type StageProgress = Box<dyn FnMut(&'static str, usize, usize)>;
/// Also gets the run's name.
pub type TrainingProgress = Box<dyn FnMut(&str, &Status)>;

/// Each callback that it hands out is dropped when its work ends.
pub trait Observer {
    /// Notices come as they arise, so that a later failure loses none.
    fn notice(&self, notice: Notice);

    fn stages(&self) -> StageProgress {
        Box::new(|_, _, _| {})
    }

    fn training(&self) -> TrainingProgress {
        Box::new(|_, _| {})
    }

    /// The callback gets the number of bytes that are here.
    fn download(&self, _total_bytes: u64) -> Box<dyn FnMut(u64)> {
        Box::new(|_| {})
    }
}

/// None holds a note's text or a patient's id.
#[derive(Debug)]
pub enum Notice {
    NewWorkspace(String),
    Downloading { file: &'static str, model: &'static str, folder: PathBuf },
    WaitingForDownload,
    FinishingForget,
    RemovedModel(PathBuf),
    NoWorkspace(String),
    NewAuditLog,
    TracesRemain,
    OtherVocabulary,
    ChoseModel(String),
    KeptTunedModel(PathBuf),
    ChosenModelMissing { model: &'static str, used: PathBuf },
    GateOfOtherModel(String),
    GateOfUnknownModel,
    LessonUnused(notewright_store::Error),
    LessonRemoved,
    LessonLeftOut(notewright_store::Error),
    NoManifest,
    AlteredBeforeBackup(notewright_store::Error),
    ProbingUntuned,
}

impl Notice {
    pub fn is_warning(&self) -> bool {
        use Notice::*;
        !matches!(
            self,
            NewWorkspace(_)
                | Downloading { .. }
                | WaitingForDownload
                | FinishingForget
                | RemovedModel(_)
                | ChoseModel(_)
                | KeptTunedModel(_)
        )
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NewWorkspace(place) => {
                write!(out, "There is no workspace in {place}. Creating a new, empty one.")
            }
            Self::Downloading { file, model, folder } => {
                write!(out, "Downloading {file} of {model} to {}", folder.display())
            }
            Self::WaitingForDownload => write!(out, "Waiting for another download of the same model"),
            Self::FinishingForget => write!(out, "Finishing a `forget` that was interrupted"),
            Self::RemovedModel(folder) => write!(
                out,
                "Removed the model in {}, which may have learned from the patient. Run `notewright train` again.",
                folder.display()
            ),
            Self::NoWorkspace(place) => write!(out, "there is no workspace in {place}"),
            Self::NewAuditLog => write!(out, "the workspace has no audit log, so a new one is started"),
            Self::TracesRemain => {
                write!(
                    out,
                    "a `forget` has not removed all traces yet; unless it is still running, run it again"
                )
            }
            Self::OtherVocabulary => write!(
                out,
                "what was learned is for another model's tokens and is not used; run `notewright learn`"
            ),
            Self::ChoseModel(reasons) => write!(out, "{reasons}"),
            Self::KeptTunedModel(folder) => write!(out, "Keeping the tuned model in {}", folder.display()),
            Self::ChosenModelMissing { model, used } => write!(
                out,
                "`learn` chose {model}, which is not here and could not be downloaded, so {} is used",
                used.display()
            ),
            Self::GateOfOtherModel(name) => write!(
                out,
                "the gate and threshold were fitted for another model ({name}), so more suggestions may be wrong; \
                 run `notewright learn` with this one"
            ),
            Self::GateOfUnknownModel => write!(
                out,
                "the gate and threshold may have been fitted for another model; run `notewright learn` with this one"
            ),
            Self::LessonUnused(damage) => write!(out, "what was learned is not used: {damage}"),
            Self::LessonRemoved => {
                write!(
                    out,
                    "learned.sqlite was damaged and has been removed; `notewright learn` makes a new one"
                )
            }
            Self::LessonLeftOut(damage) => write!(out, "the backup lacks what was learned: {damage}"),
            Self::NoManifest => write!(
                out,
                "the backup has no manifest.json, so only the structure of its files and the audit chain were checked"
            ),
            Self::AlteredBeforeBackup(alteration) => {
                write!(out, "already when the backup was made, {alteration}")
            }
            Self::ProbingUntuned => {
                write!(out, "tuning did not lower the loss, so the network that is probed is the untuned one")
            }
        }
    }
}

/// Runs `work` with the kind of observer that training takes.
pub(super) fn while_training<T>(
    observer: &dyn Observer,
    work: impl FnOnce(&mut notewright_train::Observer) -> T,
) -> T {
    work(&mut notewright_train::Observer {
        progress: &mut observer.stages(),
        status: &mut observer.training(),
    })
}

#[cfg(test)]
pub(super) struct Quiet;

#[cfg(test)]
impl Observer for Quiet {
    fn notice(&self, _: Notice) {}
}
