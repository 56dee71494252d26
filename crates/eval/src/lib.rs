//! Measures the assistant on a site's own test patients. Knows nothing of storage or HTTP.

mod check;
mod complete;
mod draft;
mod estimate;
pub mod network;
mod privacy;
mod report;
mod rouge;

use std::collections::HashMap;
use std::sync::Arc;

use notewright_assist::Assistant;
use notewright_learn::{Cohort, Corpus, Progress, Split};
use notewright_model::memory::Phrases;

pub use check::{CheckScores, CurvePoint, ErrorKind, KindScores};
pub use complete::CompleteScores;
pub use draft::{DraftScores, Revising, RougeScores, TrainingNote, WordShares};
pub use estimate::Estimate;
pub use privacy::{Holders, Planted, PrivacyReport, PrivacyRow, TooFewPatients};
pub use report::{Report, reproduction};
pub use rouge::{Overlap, Rouge};

/// Drug names to plant and similar notes come from this many training notes.
pub const TRAINING_NOTES: usize = 2000;

pub struct Settings {
    /// The model's name, for the report.
    pub model: String,
    pub seed: u64,
    pub most_notes: usize,
    pub check: bool,
    pub draft: bool,
    pub complete: bool,
    pub network: bool,
    pub rouge: Rouge,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "none of the {patients} patients with notes is a test patient, as about one in ten is; \
     import more notes, or try another seed"
)]
pub struct NoTestNotes {
    pub patients: usize,
}

/// `assistant` is the one that is served, which may have learned from every patient.
pub fn evaluate<S: Corpus>(
    assistant: &Assistant,
    site: &S,
    settings: &Settings,
    progress: Progress,
) -> Result<Report, S::Error>
where
    S::Error: From<NoTestNotes>,
{
    let seed = settings.seed;
    let cohort = |splits: &[Split]| Cohort::of(site, seed, splits);
    let test = cohort(&[Split::Test])?;
    let examples = test.sample(settings.most_notes, seed, |example| example)?;
    if examples.is_empty() {
        return Err(NoTestNotes { patients: site.patients() }.into());
    }
    let has_learned = assistant.model.phrases.is_some();
    let mut assistant = assistant.clone();
    if has_learned && (settings.check || settings.draft || settings.complete) {
        learn_only_from(&cohort(&[Split::Train, Split::Validation])?, &mut assistant, progress)?;
    }
    let mut training = Vec::new();
    if settings.check || settings.draft || settings.network {
        progress("Reading training notes", 0, 1);
        training = cohort(&[Split::Train])?.sample(TRAINING_NOTES, seed, draft::TrainingNote::from)?;
    }
    let training_texts = training.iter().map(|note| note.text.as_str());
    Ok(Report {
        format_version: report::FORMAT_VERSION,
        model: settings.model.clone(),
        seed,
        has_learned,
        site_patients: site.patients(),
        test_patients: examples.chunk_by(|one, other| one.patient == other.patient).count(),
        test_notes: examples.len(),
        check: (settings.check)
            .then(|| check::score(&assistant, &examples, training_texts, seed, progress))
            .transpose()?,
        draft: (settings.draft)
            .then(|| draft::score(&assistant, &examples, &training, &settings.rouge, progress))
            .transpose()?,
        complete: (settings.complete)
            .then(|| complete::score(&assistant, &examples, seed, progress))
            .transpose()?,
        network: (settings.network)
            .then(|| {
                let network = &assistant.model.network;
                let attempts = network::attempts(network, &examples, progress)?;
                let boilerplate = network::drafts_without_chart(network, &examples, progress)?;
                network::score(
                    &**network,
                    &examples,
                    &attempts,
                    Some(&boilerplate),
                    &training,
                    &settings.rouge,
                )
            })
            .transpose()?,
    })
}

/// Counts the phrases and outlines again. The gate and the threshold, which hold no text, stay.
fn learn_only_from<C: Corpus>(
    corpus: &C,
    assistant: &mut Assistant,
    progress: Progress,
) -> Result<(), C::Error> {
    let vocabulary = assistant.model.vocabulary();
    let counts = notewright_learn::count_site(vocabulary, corpus, progress)?;
    let entries: HashMap<_, _> = counts.phrases.entries().collect();
    assistant.model.phrases = Some(Arc::new(Phrases::new(entries, vocabulary.size())?));
    assistant.outlines = Arc::new(counts.outlines);
    Ok(())
}
