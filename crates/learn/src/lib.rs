//! A site's notes and their split, and adapting the assistant to them without training the network.
//! Knows nothing of storage.

mod anonymous;
mod pace;
mod phrases;
mod sample;
mod split;
mod threshold;
mod typist;

use std::collections::HashMap;
use std::sync::Arc;

use notewright_assist::Assistant;
use notewright_chart::{Chart, Note, Patient};
use notewright_model::memory::{Gate, Phrases, fit_gate, mean_loss};
use notewright_model::{ModelError, Priority};
use serde::{Deserialize, Serialize};

pub use pace::Pace;
pub use phrases::{Counts, count_site};
pub use sample::{Cohort, Example};
pub use split::Split;
pub use typist::{Retyped, Shown, retype};

/// One patient in so many is held out, up to `MOST_HELD_OUT`.
const HELD_OUT_SHARE: usize = 5;
const MOST_HELD_OUT: usize = 180;
/// Fewer held-out patients than this would fit the gate and the threshold to chance.
const FEWEST_HELD_OUT: usize = 8;
const GATE_BYTES_PER_NOTE: usize = 2000;
/// The threshold gets a short stretch of many notes, since notes differ more than their parts do.
const RETYPED_BYTES_PER_NOTE: usize = 360;
const MOST_RETYPED_NOTES: usize = 40;

/// A site's notes, by patient. Patients are numbered from zero.
pub trait Corpus {
    type Error: From<ModelError>;

    fn patients(&self) -> usize;

    /// With the id in the export, which is the same in every workspace.
    fn patient(&self, patient: usize) -> Result<Patient, Self::Error>;

    /// The patient's notes, newest first, until they hold about `byte_limit` bytes.
    fn notes(&self, patient: usize, byte_limit: usize) -> Result<Vec<Note>, Self::Error>;

    /// The chart that the author of one of those notes saw.
    fn chart(&self, patient: usize, note: &Note) -> Result<Chart, Self::Error>;
}

/// What was fitted on patients whom the phrase memory had not seen. It holds no text.
#[derive(Debug, Serialize, Deserialize)]
pub struct Fit {
    pub gate: Gate,
    pub threshold: f32,
    /// None if there were too few patients, and the defaults stand.
    pub scores: Option<Scores>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Scores {
    pub held_out_patients: usize,
    /// Nats per token, on held-out notes that the gate was not trained on.
    pub network_loss: f64,
    pub mixed_loss: f64,
}

/// A stage's name, and how many of how many steps are done.
pub type Progress<'a> = &'a mut dyn FnMut(&'static str, usize, usize);

struct HeldOutNote {
    note_type: String,
    text: String,
    chart: Chart,
}

/// Fits the gate and the display threshold for the network of `assistant`, which has learned nothing.
/// A patient whom the network `was_trained_on` is held out last, since it would seem better than it is.
pub fn fit<C: Corpus>(
    assistant: &Assistant,
    corpus: &C,
    was_trained_on: impl Fn(usize) -> bool,
    progress: Progress,
) -> Result<Fit, C::Error> {
    let mut patients = phrases::shuffled_patients(corpus);
    patients.sort_by_cached_key(|&patient| was_trained_on(patient));
    let (held_out, seen) = patients.split_at((patients.len() / HELD_OUT_SHARE).min(MOST_HELD_OUT));
    if held_out.len() < FEWEST_HELD_OUT {
        return Ok(Fit { gate: Gate::default(), threshold: assistant.threshold, scores: None });
    }
    let mut assistant = assistant.clone();
    let vocabulary = assistant.model.vocabulary();
    let entries: HashMap<_, _> =
        phrases::count(vocabulary, corpus, seen, progress)?.phrases.entries().collect();
    assistant.model.phrases = Some(Arc::new(Phrases::new(entries, vocabulary.size())?));

    let mut random = fastrand::Rng::with_seed(0);
    let mut notes = Vec::new();
    for &patient in held_out {
        if let Some(note) = random.choice(corpus.notes(patient, phrases::BYTES_PER_PATIENT)?) {
            let chart = corpus.chart(patient, &note)?;
            notes.push(HeldOutNote { note_type: note.note_type, text: note.text, chart });
        }
    }
    let (validation_notes, training_notes) = notes.split_at((notes.len() / 3).min(MOST_RETYPED_NOTES));
    let mut examples = |notes: &[HeldOutNote], stage| -> Result<_, ModelError> {
        let mut examples = Vec::new();
        for (number, note) in notes.iter().enumerate() {
            progress(stage, number, notes.len());
            let start = &note.text[..note.text.floor_char_boundary(GATE_BYTES_PER_NOTE)];
            examples.extend(
                assistant.model.open(&note.note_type, &note.chart, Priority::Background)?.examples(start)?,
            );
        }
        Ok(examples)
    };
    let training = examples(training_notes, "Reading notes to fit the gate")?;
    let validation = examples(validation_notes, "Reading notes to test the gate")?;
    let gate = fit_gate(&training, &validation);
    let scores = Scores {
        held_out_patients: held_out.len(),
        network_loss: mean_loss(None, &validation),
        mixed_loss: mean_loss(Some(&gate), &validation),
    };

    assistant.model.gate = Arc::new(gate.clone());
    assistant.threshold = threshold::LOWEST;
    let mut shown = Vec::new();
    for (number, note) in validation_notes.iter().enumerate() {
        progress("Retyping notes to set the threshold", number, validation_notes.len());
        let start =
            random.usize(..=note.text.len().min(GATE_BYTES_PER_NOTE).saturating_sub(RETYPED_BYTES_PER_NOTE));
        let mut open = assistant.open(&note.note_type, &note.chart)?;
        shown.extend(retype(&mut open, &note.text, start..start + RETYPED_BYTES_PER_NOTE)?.shown);
    }
    Ok(Fit { gate, threshold: threshold::for_target_precision(shown), scores: Some(scores) })
}
