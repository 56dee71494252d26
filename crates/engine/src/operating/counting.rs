//! Counts the site's phrases and outlines, which takes no network.

use notewright_model::Vocabulary;
use notewright_store::{Error as StoreError, Lesson, LessonState, Workspace};

use super::corpus::StoredCorpus;
use super::error::{Error, Result};
use super::observer::{Notice, Observer};

/// Stores `lesson` with new outlines and phrases, and says how many phrases. Hold the learning lock.
pub fn count(
    corpus: &StoredCorpus,
    vocabulary: &Vocabulary,
    lesson: Lesson,
    observer: &dyn Observer,
) -> Result<usize> {
    let counts = notewright_learn::count_site(vocabulary, corpus, &mut observer.stages())?;
    let lesson = Lesson { outlines: serde_json::to_string(&counts.outlines)?, ..lesson };
    let entries = counts.phrases.entries();
    let count = entries.len();
    corpus.workspace.learned()?.replace(&lesson, entries)?;
    Ok(count)
}

/// Counts a withdrawn lesson again, and keeps its gate. Hold the learning lock.
pub fn count_again(workspace: &Workspace, observer: &dyn Observer) -> Result<()> {
    match count_withdrawn(workspace, observer) {
        // Damage to the records has no name yet, so this is the lesson's.
        Err(Error::Store(StoreError::Damaged { .. })) => Ok(remove(workspace, observer)?),
        counted => counted,
    }
}

/// Hold the learning lock.
pub fn remove_if_damaged(workspace: &Workspace, observer: &dyn Observer) -> Result<(), StoreError> {
    match workspace.check_learned().and_then(|()| workspace.lesson_state()) {
        Err(StoreError::Damaged { .. }) => remove(workspace, observer),
        checked => checked.map(drop),
    }
}

fn count_withdrawn(workspace: &Workspace, observer: &dyn Observer) -> Result<()> {
    if workspace.lesson_state()? != LessonState::Withdrawn {
        return Ok(());
    }
    let learned = workspace.learned()?;
    learned.scrub()?;
    let Some(lesson) = learned.lesson()? else { return Ok(()) };
    let vocabulary = Vocabulary::new(&lesson.tokenizer, lesson.vocabulary_size as usize, 0)
        .ok()
        .filter(|vocabulary| vocabulary.fingerprint() == lesson.vocabulary_fingerprint)
        .ok_or_else(|| learned.damaged())?;
    count(&StoredCorpus::of(workspace)?, &vocabulary, lesson, observer).map(drop)
}

fn remove(workspace: &Workspace, observer: &dyn Observer) -> Result<(), StoreError> {
    workspace.remove_learned()?;
    observer.notice(Notice::LessonRemoved);
    Ok(())
}
