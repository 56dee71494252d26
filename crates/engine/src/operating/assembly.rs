//! Puts the assistant together from a network and a workspace.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use notewright_assist::Assistant;
use notewright_chart::DrugNames;
use notewright_learn::Fit;
use notewright_model::memory::{PhraseSource, Phrases};
use notewright_model::{LanguageModel, Model, ModelError};
use notewright_store::{Error as StoreError, Learned, LessonState, Workspace};

use super::error::Result;
use super::model_choice::ModelChoice;
use super::observer::{Notice, Observer};
use super::provenance::Provenance;
use super::{counting, forgetting, network};

struct StoredPhrases {
    learned: Mutex<Learned>,
    vocabulary_fingerprint: i64,
}

/// With all that the workspace has learned.
pub fn load_assistant(
    workspace: Option<&Workspace>,
    model: &ModelChoice,
    observer: &dyn Observer,
) -> Result<Assistant> {
    let Some(workspace) = workspace else {
        return unlearned(None, network::load(&model.pretrained(observer)?)?);
    };
    catch_up(workspace, observer)?;
    let folder = model.folder(workspace, observer)?;
    assemble(workspace, network::load(&folder)?, &folder, observer)
}

/// Does what an interrupted `forget`, or an upgrade, has left to whoever next needs the assistant.
pub fn catch_up(workspace: &Workspace, observer: &dyn Observer) -> Result<()> {
    forgetting::resume(workspace, observer)?;
    if matches!(workspace.lesson_state(), Ok(LessonState::Withdrawn)) {
        let _learning = workspace.lock_learning()?;
        counting::count_again(workspace, observer)?;
    }
    Ok(())
}

/// A lesson that is withdrawn, damaged or for other tokens is left out.
pub fn assemble(
    workspace: &Workspace,
    network: Arc<dyn LanguageModel>,
    model_folder: &Path,
    observer: &dyn Observer,
) -> Result<Assistant> {
    let assistant = unlearned(Some(workspace), network)?;
    match taught(assistant.clone(), workspace, model_folder, observer) {
        Err(damage @ StoreError::Damaged { .. }) => {
            observer.notice(Notice::LessonUnused(damage));
            Ok(assistant)
        }
        taught => Ok(taught?),
    }
}

/// The network and the workspace's drug names.
pub fn unlearned(workspace: Option<&Workspace>, network: Arc<dyn LanguageModel>) -> Result<Assistant> {
    let mut drugs = DrugNames::built_in();
    if let Some(workspace) = workspace {
        for (name, ingredients) in workspace.drug_names()? {
            drugs.add(&name, &ingredients.iter().map(String::as_str).collect::<Vec<_>>());
        }
        for name in workspace.medication_names()? {
            drugs.add_ordered(&name);
        }
    }
    Ok(Assistant::new(Model::new(network), drugs))
}

fn taught(
    mut assistant: Assistant,
    workspace: &Workspace,
    model_folder: &Path,
    observer: &dyn Observer,
) -> Result<Assistant, StoreError> {
    if workspace.lesson_state()? == LessonState::Absent {
        return Ok(assistant);
    }
    let learned = workspace.learned_here()?;
    let Some(lesson) = learned.lesson()?.filter(|it| !it.outlines.is_empty()) else { return Ok(assistant) };
    let (vocabulary_fingerprint, vocabulary) = (lesson.vocabulary_fingerprint, assistant.model.vocabulary());
    if vocabulary_fingerprint != vocabulary.fingerprint() {
        observer.notice(Notice::OtherVocabulary);
        return Ok(assistant);
    }
    let damage = learned.damaged();
    let phrases = StoredPhrases { learned: Mutex::new(learned), vocabulary_fingerprint };
    let (Ok(fit), Ok(provenance), Ok(outlines), Ok(phrases)) = (
        serde_json::from_str::<Fit>(&lesson.fit),
        serde_json::from_str::<Provenance>(&lesson.fit),
        serde_json::from_str(&lesson.outlines),
        Phrases::new(phrases, vocabulary.size()),
    ) else {
        return Err(damage);
    };
    if let Some(objection) = provenance.objection(workspace, model_folder) {
        observer.notice(objection);
    }
    assistant.outlines = Arc::new(outlines);
    assistant.model.phrases = Some(Arc::new(phrases));
    assistant.model.gate = Arc::new(fit.gate);
    assistant.threshold = fit.threshold;
    Ok(assistant)
}

impl PhraseSource for StoredPhrases {
    fn entry(&self, key: i64) -> Result<Option<Vec<u8>>, ModelError> {
        let learned = self.learned.lock().unwrap_or_else(PoisonError::into_inner);
        learned
            .phrase(self.vocabulary_fingerprint, key)
            .map_err(|cause| ModelError::Phrases(cause.to_string()))
    }
}
