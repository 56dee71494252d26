//! From a site's notes to examples on disk: one per note, with the chart that its author saw.

mod export;
mod file;
mod merges;
mod vocabulary;
mod withheld;

use std::path::Path;

use notewright_learn::{Cohort, Corpus, Example as Note, Progress, Split};
use notewright_model::paper_context::{self, END, MOST_TOKENS};
use notewright_model::{Context, MOST_BYTES_PER_TOKEN, ModelError, Token, Vocabulary, context};
use serde::{Deserialize, Serialize};

use crate::{TrainError, files};
pub use export::export;
use file::{Encoded, ExampleWriter};
pub use file::{Example, Examples};
use withheld::{Repeats, Withholder};

pub const TRAINING: &str = "training.examples";
pub const VALIDATION: &str = "validation.examples";
const COUNTS: &str = "counts.json";
const MOST_VALIDATION_NOTES: usize = 1000;
/// A tuned example is at most this share of the window, in quarters, which bounds the memory of a step.
const TUNED_QUARTERS: usize = 3;

/// Which notes become examples.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Selection {
    /// Splits the patients, and seeds everything else.
    pub seed: u64,
    /// The charts' window, which the site applies.
    pub window: String,
    pub most_notes: Option<usize>,
    /// Whether identifiers, and what repeats within a person or family, are left out of the loss.
    pub is_guarded: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Counts {
    pub training_patients: usize,
    pub training_notes: usize,
    pub validation_notes: usize,
    /// In the training notes, as cut.
    pub note_tokens: usize,
    pub withheld_tokens: usize,
}

pub enum Encoder {
    /// The paper's grammar, with every class.
    Paper(Vocabulary),
    /// The context that a pretrained network reads in serving.
    Served { vocabulary: Vocabulary, window: usize, end: Token },
}

impl Encoder {
    /// Trains a vocabulary on the training split, unless `folder` holds it already.
    pub fn paper<S: Corpus>(
        site: &S,
        selection: &Selection,
        size: usize,
        folder: &Path,
        progress: Progress,
    ) -> Result<Self, S::Error>
    where
        S::Error: From<TrainError>,
    {
        let path = folder.join(files::TOKENIZER);
        if !path.exists() {
            progress("Training the vocabulary", 0, 1);
            files::replace(&path, vocabulary::train(site, selection, size)?.as_bytes())?;
        }
        Ok(Self::Paper(vocabulary::read(&path)?))
    }

    pub fn vocabulary(&self) -> &Vocabulary {
        let (Self::Paper(vocabulary) | Self::Served { vocabulary, .. }) = self;
        vocabulary
    }

    fn encode(&self, Note { note_type, text, chart, .. }: &Note) -> Result<Encoded, ModelError> {
        let (context, mut note, most, end) = match self {
            Self::Paper(vocabulary) => {
                let parts = paper_context::parts(vocabulary, note_type, chart, text)?;
                (parts.to_vec(), vocabulary.encode_start(text, MOST_TOKENS)?, MOST_TOKENS, END)
            }
            Self::Served { vocabulary, window, end } => {
                let context = Context::Text(context::encode(
                    vocabulary,
                    note_type,
                    chart,
                    context::Focus::default(),
                    context::budget(*window),
                )?);
                let (mut tokens, start) = context.followed_by(
                    vocabulary,
                    &text[..text.floor_char_boundary(window * MOST_BYTES_PER_TOKEN)],
                )?;
                let note = tokens.split_off(start);
                (
                    vec![tokens],
                    note,
                    (window * TUNED_QUARTERS / 4).saturating_sub(start).clamp(1, window / 2),
                    *end,
                )
            }
        };
        note.push(end);
        note.truncate(most);
        Ok(Encoded { context, note, withheld: Vec::new() })
    }
}

/// Writes the training and validation examples into `folder`, unless they are there already.
pub fn prepare<S: Corpus>(
    site: &S,
    selection: &Selection,
    encoder: &Encoder,
    folder: &Path,
    progress: Progress,
) -> Result<Counts, S::Error>
where
    S::Error: From<TrainError>,
{
    if folder.join(COUNTS).exists() {
        return Ok(files::read_json(&folder.join(COUNTS))?);
    }
    let (training, validation) =
        (cohort(site, selection, Split::Train)?, cohort(site, selection, Split::Validation)?);
    let mut counts = Counts::default();
    let mut writer = ExampleWriter::create(&folder.join(VALIDATION))?;
    validation.visit(MOST_VALIDATION_NOTES, selection.seed, |note, _| {
        counts.validation_notes += 1;
        Ok(writer.add(&encoder.encode(&note)?)?)
    })?;
    writer.finish()?;

    let mut writer = ExampleWriter::create(&folder.join(TRAINING))?;
    let mut repeats = Repeats::default();
    let mut current: Option<(usize, Withholder)> = None;
    training.visit(selection.most_notes.unwrap_or(usize::MAX), selection.seed, |note, patients_done| {
        progress("Encoding the training notes", patients_done, training.patients());
        let (_, withholder) = match &mut current {
            Some(current) if current.0 == note.patient => current,
            other => {
                counts.training_patients += 1;
                other.insert((note.patient, Withholder::new(&site.patient(note.patient)?)))
            }
        };
        let mut encoded = encoder.encode(&note)?;
        if selection.is_guarded {
            encoded.withheld = withholder.places(encoder.vocabulary(), &encoded.note, &mut repeats);
        }
        // A note that only repeats another would take a step's place and teach nothing.
        if encoded.withheld.len() == encoded.note.len() {
            return Ok(());
        }
        counts.training_notes += 1;
        counts.note_tokens += encoded.note.len();
        counts.withheld_tokens += encoded.withheld.len();
        Ok(writer.add(&encoded)?)
    })?;
    writer.finish()?;
    files::write_json(&folder.join(COUNTS), &counts)?;
    Ok(counts)
}

pub(crate) fn cohort<'a, S: Corpus>(
    site: &'a S,
    selection: &Selection,
    split: Split,
) -> Result<Cohort<'a, S>, S::Error>
where
    S::Error: From<TrainError>,
{
    let cohort = Cohort::of(site, selection.seed, &[split])?;
    if cohort.patients() == 0 {
        return Err(TrainError::EmptySplit(split.name()).into());
    }
    Ok(cohort)
}
