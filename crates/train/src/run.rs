//! One training run, from a site's notes to a model folder.

use std::path::Path;

use burn::module::Module;
use notewright_learn::{Corpus, Progress};
use notewright_model::Vocabulary;
use notewright_model::decoder::Config;

use crate::data::{self, Counts, Encoder, Examples};
use crate::files::{self, CONFIG, TOKENIZER, WEIGHTS};
use crate::networks::{Llama, Network, save_weights};
use crate::record::{self, Kind, Plan, Record, Scores};
use crate::serving::StoredConfig;
use crate::training::{Replicas, Status, Trainer};
use crate::{Hardware, TrainError};

/// Holds the examples and checkpoints until the run has finished.
const UNFINISHED: &str = "unfinished";
const TOKENIZER_CONFIG: &str = "tokenizer_config.json";

pub struct Observer<'a> {
    pub progress: Progress<'a>,
    /// Also gets the run's name.
    pub status: &'a mut dyn FnMut(&str, &Status),
}

/// Trains into `folder`, or finishes the run that it holds.
pub fn train<S: Corpus>(
    site: &S,
    plan: &Plan,
    hardware: Hardware,
    folder: &Path,
    observer: &mut Observer,
) -> Result<Scores, S::Error>
where
    S::Error: From<TrainError>,
{
    hardware.device()?;
    let _lock = files::claim(folder, record::FILE)?;
    if let Some(scores) = Record::begin(folder, plan)?.scores {
        files::remove_folder(&folder.join(UNFINISHED))?;
        return Ok(scores);
    }
    let examples = folder.join(UNFINISHED);
    files::create_folder(&examples)?;
    let encoder = match &plan.network {
        Kind::Paper { vocabulary_size, .. } => {
            Encoder::paper(site, &plan.selection, *vocabulary_size, &examples, observer.progress)?
        }
        Kind::Tuned { base, .. } => {
            let config = Config::read(&base.join(CONFIG))?;
            let vocabulary = Vocabulary::new(
                &files::read(&base.join(TOKENIZER))?,
                config.vocab_size,
                config.start_token(),
            )?;
            Encoder::Served { vocabulary, window: config.window(), end: config.end_token() }
        }
    };
    let counts = data::prepare(site, &plan.selection, &encoder, &examples, observer.progress)?;
    let prepared = Prepared { folder: &examples, counts, tokens: encoder.vocabulary().size() };
    Ok(prepared.train(plan, hardware, folder, &mut |status| (observer.status)("Training", status))?)
}

/// Examples on disk, which several runs may share.
pub struct Prepared<'a> {
    pub folder: &'a Path,
    pub counts: Counts,
    /// The vocabulary's size.
    pub tokens: usize,
}

impl Prepared<'_> {
    pub fn train(
        &self,
        plan: &Plan,
        hardware: Hardware,
        folder: &Path,
        report: &mut dyn FnMut(&Status),
    ) -> Result<Scores, TrainError> {
        let unfinished = folder.join(UNFINISHED);
        files::create_folder(folder)?;
        let record = Record { data: Some(self.counts), ..Record::begin(folder, plan)? };
        if let Some(scores) = record.scores {
            return Ok(scores);
        }
        files::create_folder(&unfinished)?;
        let (devices, seed) = (hardware.devices()?, plan.selection.seed);
        let classes = if let Kind::Paper { context, .. } = plan.network { Some(context) } else { None };
        let trainer = Trainer {
            recipe: &plan.recipe,
            budget: plan.budget,
            seed,
            training: &Examples::open(&self.folder.join(data::TRAINING), classes)?,
            validation: &Examples::open(&self.folder.join(data::VALIDATION), classes)?,
            folder: &unfinished,
        };
        let copy =
            |from: &Path, name: &str| files::replace(&folder.join(name), &files::read(&from.join(name))?);
        let scores = match &plan.network {
            &Kind::Paper { config, context, .. } => {
                let build = |device: &_| Ok::<_, TrainError>(config.build(self.tokens, seed, device));
                let (network, scores) =
                    fit(&trainer, Replicas::new(&devices, &plan.recipe, build)?, hardware, report)?;
                save_weights(&network, &folder.join(WEIGHTS))?;
                copy(self.folder, TOKENIZER)?;
                files::write_json(
                    &folder.join(CONFIG),
                    &StoredConfig { network: config, vocab_size: self.tokens, context },
                )?;
                scores
            }
            Kind::Tuned { base, method } => {
                let build = |device: &_| Llama::load(base, *method, seed, device);
                let (network, scores) =
                    fit(&trainer, Replicas::new(&devices, &plan.recipe, build)?, hardware, report)?;
                network.valid().export(base, &folder.join(WEIGHTS))?;
                [TOKENIZER, CONFIG].iter().try_for_each(|name| copy(base, name))?;
                if base.join(TOKENIZER_CONFIG).exists() {
                    copy(base, TOKENIZER_CONFIG)?;
                } else {
                    // Otherwise `transformers` assumes Llama's own special tokens.
                    files::replace(
                        &folder.join(TOKENIZER_CONFIG),
                        br#"{"tokenizer_class": "PreTrainedTokenizerFast"}"#,
                    )?;
                }
                scores
            }
        };
        Record { scores: Some(scores.clone()), ..record }.write(folder)?;
        files::remove_folder(&unfinished)?;
        Ok(scores)
    }
}

fn fit<N: Network>(
    trainer: &Trainer,
    replicas: Replicas<N>,
    hardware: Hardware,
    report: &mut dyn FnMut(&Status),
) -> Result<(N, Scores), TrainError> {
    let (network, state) = trainer.run(replicas, report)?;
    let (Some(first), Some(kept)) = (state.curve.first(), state.kept) else {
        return Err(TrainError::damaged(trainer.folder)("it holds no validation"));
    };
    let scores = Scores {
        device: hardware.name().to_owned(),
        trained_parameters: network.num_params(),
        steps: state.step,
        examples: state.examples,
        tokens: state.tokens,
        seconds: state.seconds,
        first_loss: first.validation,
        kept_loss: kept.validation,
        kept_step: kept.step,
        curve: state.curve,
    };
    Ok((network, scores))
}
