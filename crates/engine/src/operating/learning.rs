//! The site's phrase memory, and the gate and threshold that go with it.

use std::num::NonZeroU16;
use std::path::Path;

use notewright_learn::Fit;
use notewright_learn::{Corpus, Split};
use notewright_store::{Lesson, Location, Workspace};

use super::corpus::StoredCorpus;
use super::error::{Error, Result};
use super::model_choice::ModelChoice;
use super::observer::{Notice, Observer};
use super::pretrained::Pretrained;
use super::provenance::Provenance;
use super::{assembly, counting, network, opening, trials};

pub struct LessonSummary {
    pub phrases: usize,
    pub fit: Fit,
}

/// With no model named or tuned, it chooses one for so many clinicians typing at once.
pub fn learn(
    location: &Location,
    model: &ModelChoice,
    clinicians: NonZeroU16,
    observer: &dyn Observer,
) -> Result<LessonSummary> {
    let workspace = opening::open_for(location, "learn", observer)?;
    // Before the model is downloaded.
    StoredCorpus::with_notes(&workspace)?;
    let _learning = workspace.lock_learning()?;
    let mut model = model.clone();
    if let Some(tuned) = model.tuned(&workspace)? {
        observer.notice(Notice::KeptTunedModel(tuned));
    } else if model.0.is_none()
        && let Some(sizing) = trials::size(&workspace, clinicians, observer)?
    {
        model.0 = Pretrained::named(sizing.model.as_ref()).map(Pretrained::folder).transpose()?;
        observer.notice(Notice::ChoseModel(sizing.to_string()));
    }
    learn_with(&workspace, &model.folder(&workspace, observer)?, observer)
}

/// Hold the learning lock.
pub fn learn_with(
    workspace: &Workspace,
    model_folder: &Path,
    observer: &dyn Observer,
) -> Result<LessonSummary> {
    let corpus = StoredCorpus::of(workspace)?;
    let seed = network::record(model_folder)?.map(|record| record.plan.selection.seed);
    let was_trained_on = |patient| {
        seed.is_some_and(|seed| {
            corpus.patient(patient).is_ok_and(|it| Split::of(&it.id, seed) == Split::Train)
        })
    };
    let assistant = assembly::unlearned(Some(workspace), network::load(model_folder)?)?;
    counting::remove_if_damaged(workspace, observer)?;
    let fit = notewright_learn::fit(&assistant, &corpus, was_trained_on, &mut observer.stages())?;
    let (vocabulary, tokenizer) = (assistant.model.vocabulary(), model_folder.join("tokenizer.json"));
    let lesson = Lesson {
        vocabulary_fingerprint: vocabulary.fingerprint(),
        vocabulary_size: vocabulary.size() as u32,
        fit: Provenance::new(workspace, model_folder)?.stored_with(&fit)?,
        outlines: String::new(),
        tokenizer: std::fs::read(&tokenizer).map_err(Error::of_file(&tokenizer))?,
    };
    Ok(LessonSummary { phrases: counting::count(&corpus, vocabulary, lesson, observer)?, fit })
}
