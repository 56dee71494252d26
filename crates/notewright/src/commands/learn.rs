//! `notewright learn`: the site's phrase memory, and the gate and threshold that go with it.

use std::path::Path;

use anyhow::ensure;
use notewright_assist::Outlines;
use notewright_eval::{Site, Split};
use notewright_learn::Corpus;
use notewright_model::Vocabulary;
use notewright_store::{Lesson, Location, Workspace};
use notewright_train::Record;

use crate::corpus::StoredCorpus;
use crate::model_folder::ModelOptions;
use crate::progress::progress;

#[derive(clap::Args)]
pub struct Learn {
    #[command(flatten)]
    model: ModelOptions,
}

impl Learn {
    pub fn run(self, location: &Location) -> anyhow::Result<()> {
        let workspace = crate::operator::open_for(location, "learn")?;
        ensure!(
            StoredCorpus::of(&workspace)?.patients() > 0,
            "the workspace has no notes to learn from; run `notewright import` on some"
        );
        learn(&workspace, &self.model.folder(&workspace)?)
    }
}

pub fn learn(workspace: &Workspace, model_folder: &Path) -> anyhow::Result<()> {
    let _lock = workspace.lock_learning()?;
    let corpus = StoredCorpus::of(workspace)?;
    let seed = Record::read(model_folder)?.map(|record| record.plan.selection.seed);
    let was_trained_on = |patient| {
        seed.is_some_and(|seed| {
            corpus.patient(patient).is_ok_and(|it| Split::of(&it.id, seed) == Split::Train)
        })
    };
    let assistant = crate::assistant::unlearned(workspace, model_folder)?;
    let fit = notewright_learn::fit(&assistant, &corpus, was_trained_on, &mut progress()?)?;
    let vocabulary = assistant.model.vocabulary();
    let lesson = Lesson {
        vocabulary_fingerprint: vocabulary.fingerprint(),
        vocabulary_size: vocabulary.size().try_into()?,
        fit: serde_json::to_string(&fit)?,
        outlines: String::new(),
        tokenizer: std::fs::read(model_folder.join("tokenizer.json"))?,
    };
    let phrases = count_and_store(&corpus, vocabulary, lesson)?;
    println!("Learned what follows {phrases} phrases, each from three patients or more.");
    match fit.scores {
        Some(scores) => println!(
            "Fitted on {} held-out patients: {:.2} nats per token, against {:.2} for the network alone.\n\
                 A suggestion shows from a confidence of {:.2}.",
            scores.held_out_patients, scores.mixed_loss, scores.network_loss, fit.threshold
        ),
        None => {
            println!("Too few patients have notes to hold some out, so the default gate and threshold stand.")
        }
    }
    Ok(())
}

/// Runs `remove`, which takes a patient out of the workspace, and counts the phrases again without them.
pub fn without_patient<T>(
    workspace: &mut Workspace,
    remove: impl FnOnce(&mut Workspace) -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    let _lock = workspace.lock_learning()?;
    let Some(lesson) = workspace.learned()?.lesson()? else { return remove(workspace) };
    // The phrases go first, so that an interruption cannot leave them behind.
    let lesson = Lesson { outlines: serde_json::to_string(&Outlines::default())?, ..lesson };
    workspace.learned()?.replace(&lesson, [])?;
    let removed = remove(workspace);
    let vocabulary = Vocabulary::new(&lesson.tokenizer, lesson.vocabulary_size as usize, 0)?;
    count_and_store(&StoredCorpus::of(workspace)?, &vocabulary, lesson)?;
    removed
}

fn count_and_store(corpus: &StoredCorpus, vocabulary: &Vocabulary, lesson: Lesson) -> anyhow::Result<usize> {
    let counts = notewright_learn::count_site(vocabulary, corpus, &mut progress()?)?;
    let lesson = Lesson { outlines: serde_json::to_string(&counts.outlines)?, ..lesson };
    let entries = counts.phrases.entries();
    let count = entries.len();
    corpus.workspace.learned()?.replace(&lesson, entries)?;
    Ok(count)
}
