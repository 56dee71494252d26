//! Erasing a patient from every file.
//!
//! Deleting the record decides it. Before that only the phrases are withdrawn, which their next user counts
//! again. What comes after is noted in the same transaction, and each step of it can be repeated.

use notewright_store::{Action, Error as StoreError, Forgetting, LessonState, Location, Subject, Workspace};

use super::error::{Error, Result};
use super::observer::{Notice, Observer};
use super::{audit, counting, trained_models};

pub struct Forgotten {
    /// By an earlier run, which is now finished if it was not.
    pub was_earlier: bool,
    /// The ids of records that remain, and may be the same person's.
    pub probable_duplicates: Vec<String>,
}

/// While an import is writing, it fails and changes nothing.
pub fn forget(location: &Location, id: &str, observer: &dyn Observer) -> Result<Forgotten> {
    let workspace = Workspace::open_existing(location)?;
    let _learning = workspace.lock_learning()?;
    // These two must be written once the record is gone, so a damaged one stops it now.
    let (log, _) = (workspace.audit_log()?, workspace.notebook()?);
    finish_interrupted(&workspace, observer)?;
    let withdraw_lesson = || {
        counting::remove_if_damaged(&workspace, observer)?;
        if workspace.lesson_state()? == LessonState::Absent {
            Ok(())
        } else {
            workspace.learned()?.withdraw()
        }
    };
    let probable_duplicates = match workspace.patient(id)? {
        Some(stored) => workspace.probable_duplicates(stored.key)?,
        None => workspace.probable_duplicates_of_forgotten(id)?,
    };
    let forgetting = workspace.begin_forgetting(id, &audit::operator(), withdraw_lesson)?;
    if forgetting.is_none() && !log.has_forgotten(&Subject::stored(id))? {
        return Err(Error::NoSuchPatient);
    }
    let complete = || {
        forgetting.iter().try_for_each(|forgetting| finish(&workspace, forgetting, observer))?;
        counting::count_again(&workspace, observer)?;
        if workspace.needs_scrubbing()? {
            workspace.scrub()?;
        }
        Ok(())
    };
    complete().map_err(|cause| Error::PartlyForgotten(Box::new(cause)))?;
    Ok(Forgotten { was_earlier: forgetting.is_none(), probable_duplicates })
}

/// Erases the notes written after launches from the EHR at `url`, and says how many there were.
pub fn forget_in_ehr(location: &Location, id: &str, url: &str) -> Result<usize> {
    let workspace = Workspace::open_existing(location)?;
    let subject = Subject { patient: id.to_owned(), ehr: Some(url.trim_end_matches('/').to_owned()) };
    let mut notebook = workspace.notebook()?;
    audit::record(&workspace, Action::Forget, Some(&subject), "")?;
    Ok(notebook.forget(&[subject])?)
}

/// Waits for a `forget` that is under way, or finishes one that was interrupted. Rewriting the records takes
/// too long and too much space to be done in passing.
pub fn resume(workspace: &Workspace, observer: &dyn Observer) -> Result<()> {
    if workspace.unfinished_forgetting()?.is_some() {
        let _learning = workspace.lock_learning()?;
        match finish_interrupted(workspace, observer) {
            // Only the note of what to do is left, and an import holds it.
            Err(Error::Store(StoreError::Busy)) => {}
            finished => finished?,
        }
    }
    if workspace.needs_scrubbing()? {
        observer.notice(Notice::TracesRemain);
    }
    Ok(())
}

fn finish_interrupted(workspace: &Workspace, observer: &dyn Observer) -> Result<()> {
    let Some(forgetting) = workspace.unfinished_forgetting()? else { return Ok(()) };
    observer.notice(Notice::FinishingForget);
    finish(workspace, &forgetting, observer)
}

fn finish(workspace: &Workspace, forgetting: &Forgetting, observer: &dyn Observer) -> Result<()> {
    for folder in trained_models::remove_those_trained_on(workspace, &forgetting.subjects)? {
        observer.notice(Notice::RemovedModel(folder));
    }
    let mut log = workspace.audit_log()?;
    for subject in &forgetting.subjects {
        log.record(audit::event(&forgetting.operator, Action::Forget, Some(subject), ""))?;
    }
    Ok(workspace.finish_forgetting(forgetting)?)
}
