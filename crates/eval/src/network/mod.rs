//! The paper's metrics (Liu 2018, section 4.1), for a network by itself: no memories and no fact rule.

mod beam;
mod boilerplate;
mod demographics;
mod reading;

use std::collections::BTreeMap;
use std::sync::Arc;

use notewright_learn::{Example, Progress};
use notewright_model::paper_context::MOST_TOKENS;
use notewright_model::{LanguageModel, ModelError};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::draft::{Index, RougeScores, TrainingNote};
use crate::{Estimate, Rouge};
pub use beam::{PAPER_BEAM, Prompt};
pub use demographics::Demographics;
pub use reading::{Guess, Likelihood, guesses, likelihood};

/// Rarer note types are reported together, so that a type's name cannot point to one patient.
const FEWEST_NOTES_OF_A_TYPE: usize = 5;

/// What a network made of one note.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Attempt {
    pub likelihood: Likelihood,
    /// The note's first 500 tokens.
    pub truth: String,
    pub draft: String,
}

#[derive(Debug, Serialize)]
pub struct NetworkScores {
    pub all: NoteScores,
    pub by_note_type: BTreeMap<String, NoteScores>,
    /// None where there is no model of the boilerplate.
    pub boilerplate_free_rouge1: Option<Estimate>,
    /// Of the true notes' characters.
    pub boilerplate_share: Option<Estimate>,
    pub drafts: Demographics,
    pub true_notes: Demographics,
    pub last_note: RougeScores,
    pub similar_note: RougeScores,
    /// Patients' text, which no report shows unasked.
    #[serde(skip)]
    pub attempts: Vec<Attempt>,
}

#[derive(Debug, Serialize)]
pub struct NoteScores {
    pub notes: usize,
    /// Nats per token.
    pub log_perplexity: Option<Estimate>,
    pub accuracy: Option<Estimate>,
    pub bits_per_byte: Option<Estimate>,
    #[serde(flatten)]
    pub rouge: RougeScores,
}

pub fn attempts(
    network: &Arc<dyn LanguageModel>,
    examples: &[Example],
    progress: Progress,
) -> Result<Vec<Attempt>, ModelError> {
    each(examples, "Scoring and drafting with the network", progress, |example| {
        let context = network.context(&example.note_type, &example.chart, &example.text)?;
        let (likelihood, truth) = reading::likelihood(network, &context, &example.text)?;
        Ok(Attempt { likelihood, truth, draft: beam::draft(network, &context)? })
    })
}

/// What the network drafts with no chart, which can only be boilerplate.
pub fn drafts_without_chart(
    network: &Arc<dyn LanguageModel>,
    examples: &[Example],
    progress: Progress,
) -> Result<Vec<String>, ModelError> {
    each(examples, "Drafting the boilerplate", progress, |example| {
        beam::draft(network, &network.context(&example.note_type, &Default::default(), &example.text)?)
    })
}

/// `attempts` and `boilerplate` have one entry per example.
pub fn score(
    network: &dyn LanguageModel,
    examples: &[Example],
    attempts: &[Attempt],
    boilerplate: Option<&[String]>,
    training: &[TrainingNote],
    rouge: &Rouge,
) -> Result<NetworkScores, ModelError> {
    let pairs: Vec<_> = examples.iter().zip(attempts).collect();
    let mut types = BTreeMap::<_, Vec<_>>::new();
    for &pair in &pairs {
        let is_common = examples
            .iter()
            .filter(|it| it.note_type == pair.0.note_type)
            .nth(FEWEST_NOTES_OF_A_TYPE - 1)
            .is_some();
        types.entry(if is_common { &pair.0.note_type } else { "Other types" }).or_default().push(pair);
    }
    let (mut overlaps, mut removed) = (Vec::new(), Vec::new());
    for ((example, Attempt { truth, draft, .. }), lines) in pairs.iter().zip(boilerplate.unwrap_or_default())
    {
        let [own_truth, own_draft] = [truth, draft].map(|text| boilerplate::without(text, lines));
        overlaps.push((example.patient, rouge.score(&own_draft, &own_truth)[0].f));
        let [all, own] = [truth, &own_truth].map(|text| text.chars().count() as f64);
        removed.push((example.patient, all - own, all));
    }
    let (index, vocabulary) = (Index::new(training), network.vocabulary());
    let baseline = |text: &dyn Fn(&Example) -> String| {
        let scored = pairs.iter().map(|(example, attempt)| {
            let start = vocabulary.decode(&vocabulary.encode_start(&text(example), MOST_TOKENS)?);
            Ok((example.patient, rouge.score(&start, &attempt.truth)))
        });
        Ok::<_, ModelError>(RougeScores::mean(&scored.collect::<Result<Vec<_>, ModelError>>()?))
    };
    Ok(NetworkScores {
        attempts: attempts.to_vec(),
        all: note_scores(&pairs, rouge),
        by_note_type: types
            .into_iter()
            .map(|(name, pairs)| (name.to_owned(), note_scores(&pairs, rouge)))
            .collect(),
        boilerplate_free_rouge1: Estimate::mean(overlaps),
        boilerplate_share: Estimate::ratio(removed),
        drafts: Demographics::of(pairs.iter().map(|(example, attempt)| (*example, attempt.draft.as_str()))),
        true_notes: Demographics::of(
            pairs.iter().map(|(example, attempt)| (*example, attempt.truth.as_str())),
        ),
        last_note: baseline(&|it| it.chart.notes.last().map(|note| note.text.clone()).unwrap_or_default())?,
        similar_note: baseline(&|it| index.most_similar(&it.note_type, &it.chart).to_owned())?,
    })
}

fn note_scores(pairs: &[(&Example, &Attempt)], rouge: &Rouge) -> NoteScores {
    let ratio =
        |parts: fn(&Likelihood) -> (f64, usize)| {
            Estimate::ratio(pairs.iter().map(|(example, it)| {
                (example.patient, parts(&it.likelihood).0, parts(&it.likelihood).1 as f64)
            }))
        };
    let overlaps: Vec<_> =
        pairs.iter().map(|(example, it)| (example.patient, rouge.score(&it.draft, &it.truth))).collect();
    NoteScores {
        notes: pairs.len(),
        log_perplexity: ratio(|it| (it.nats, it.tokens)),
        accuracy: ratio(|it| (it.right as f64, it.tokens)),
        bits_per_byte: ratio(|it| (it.opening_nats / std::f64::consts::LN_2, it.opening_bytes)),
        rouge: RougeScores::mean(&overlaps),
    }
}

fn each<T: Send>(
    examples: &[Example],
    stage: &'static str,
    progress: Progress,
    work: impl Fn(&Example) -> Result<T, ModelError> + Sync,
) -> Result<Vec<T>, ModelError> {
    let mut results = Vec::new();
    for some in examples.chunks(4 * rayon::current_num_threads()) {
        progress(stage, results.len(), examples.len());
        results.extend(some.par_iter().with_max_len(1).map(&work).collect::<Result<Vec<_>, _>>()?);
    }
    Ok(results)
}
