//! Puts the assistant together from a model's folder and a workspace.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, bail};
use notewright_assist::{
    Assistant, Checked, Extent, KeepGoing, OpenNote, Piece, Reviewer, Stop, WordSurprise,
};
use notewright_chart::{Chart, DrugNames};
use notewright_learn::Fit;
use notewright_model::decoder::Decoder;
use notewright_model::memory::{PhraseSource, Phrases};
use notewright_model::{Instructions, LanguageModel, Model, ModelError};
use notewright_server::AssistantError;
use notewright_store::{Learned, Workspace};
use notewright_train::{Hardware, Kind, PaperModel, Plan, Record};

use crate::model_folder::ModelOptions;

const DAMAGED: &str = "learned.sqlite is damaged; run `notewright learn`";

/// Gives the assistant's types the server's traits.
pub struct Served<T>(pub T);

struct StoredPhrases {
    learned: Mutex<Learned>,
    vocabulary_fingerprint: i64,
}

/// With all that the workspace has learned.
pub fn load(workspace: &Workspace, model: &ModelOptions) -> anyhow::Result<Served<Assistant>> {
    with_model(workspace, &model.folder(workspace)?).map(Served)
}

pub fn with_model(workspace: &Workspace, model_folder: &Path) -> anyhow::Result<Assistant> {
    let mut assistant = unlearned(workspace, model_folder)?;
    let learned = workspace.learned()?;
    let Some(lesson) = learned.lesson()? else { return Ok(assistant) };
    let vocabulary_fingerprint = lesson.vocabulary_fingerprint;
    if vocabulary_fingerprint != assistant.model.vocabulary().fingerprint() {
        eprintln!(
            "warning: what was learned is for another model's tokens and is not used; run `notewright learn`"
        );
        return Ok(assistant);
    }
    let fit: Fit = serde_json::from_str(&lesson.fit).context(DAMAGED)?;
    assistant.outlines = Arc::new(serde_json::from_str(&lesson.outlines).context(DAMAGED)?);
    let phrases = StoredPhrases { learned: Mutex::new(learned), vocabulary_fingerprint };
    assistant.model.phrases = Some(Arc::new(Phrases::new(phrases, assistant.model.vocabulary().size())?));
    assistant.model.gate = Arc::new(fit.gate);
    assistant.threshold = fit.threshold;
    Ok(assistant)
}

/// The network and the workspace's drug names.
pub fn unlearned(workspace: &Workspace, model_folder: &Path) -> anyhow::Result<Assistant> {
    let mut drugs = DrugNames::built_in();
    for (name, ingredients) in workspace.drug_names()? {
        drugs.add(&name, &ingredients.iter().map(String::as_str).collect::<Vec<_>>());
    }
    for name in workspace.medication_names()? {
        drugs.add_ordered(&name);
    }
    let network: Arc<dyn LanguageModel> = match Record::read(model_folder)? {
        Some(Record { scores: None, .. }) => bail!(
            "{} holds a run that has not finished; repeat its `notewright train`",
            model_folder.display()
        ),
        Some(Record { plan: Plan { network: Kind::Paper { .. }, .. }, .. }) => {
            Arc::new(PaperModel::load(model_folder, &Hardware::Cpu.device()?)?)
        }
        _ => Arc::new(Decoder::load(model_folder, Instructions::best())?),
    };
    Ok(Assistant::new(Model::new(network), drugs))
}

impl notewright_server::Assistant for Served<Assistant> {
    fn refresh(&self) -> Result<bool, AssistantError> {
        Ok(false)
    }

    fn open(
        &self,
        note_type: &str,
        chart: &Chart,
    ) -> Result<Box<dyn notewright_server::OpenNote>, AssistantError> {
        Ok(Box::new(Served(self.0.open(note_type, chart)?)))
    }

    fn reviewer(
        &self,
        note_type: &str,
        chart: &Chart,
    ) -> Result<Box<dyn notewright_server::Reviewer>, AssistantError> {
        Ok(Box::new(Served(self.0.reviewer(note_type, chart)?)))
    }
}

impl notewright_server::OpenNote for Served<OpenNote> {
    fn complete(
        &mut self,
        before: &str,
        after: &str,
        keep_going: KeepGoing,
    ) -> Result<String, AssistantError> {
        Ok(self
            .0
            .complete_while(before, after, keep_going)?
            .map(|suggestion| suggestion.text)
            .unwrap_or_default())
    }

    fn bytes(&self) -> usize {
        self.0.bytes()
    }
}

impl notewright_server::Reviewer for Served<Reviewer> {
    fn check(&mut self, text: &str, keep_going: KeepGoing) -> Result<Option<Checked>, AssistantError> {
        Ok(self.0.check(text, keep_going)?)
    }

    fn surprise(
        &mut self,
        text: &str,
        keep_going: KeepGoing,
    ) -> Result<Option<Vec<WordSurprise>>, AssistantError> {
        Ok(self.0.surprise(text, keep_going)?)
    }

    fn draft(
        &mut self,
        before: &str,
        extent: Extent,
        emit: &mut dyn FnMut(Piece) -> bool,
    ) -> Result<Stop, AssistantError> {
        Ok(self.0.draft(before, extent, emit)?)
    }

    fn bytes(&self) -> usize {
        self.0.bytes()
    }
}

impl PhraseSource for StoredPhrases {
    fn entry(&self, key: i64) -> Result<Option<Vec<u8>>, ModelError> {
        let learned = self.learned.lock().unwrap_or_else(PoisonError::into_inner);
        learned
            .phrase(self.vocabulary_fingerprint, key)
            .map_err(|cause| ModelError::Phrases(cause.to_string()))
    }
}
