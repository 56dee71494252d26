//! Complete: what a simulated typist saves on a stretch of each note.

use notewright_assist::Assistant;
use notewright_learn::{Example, Progress, retype};
use notewright_model::ModelError;
use serde::Serialize;

use crate::Estimate;

const RETYPED_BYTES: usize = 240;
/// The stretch lies within this much of the note, since the model must first read what precedes it.
const WITHIN_BYTES: usize = 2000;

#[derive(Debug, Serialize)]
pub struct CompleteScores {
    pub characters: usize,
    /// One less keystrokes per character.
    pub saved: Option<Estimate>,
    /// Suggestions taken per suggestion shown.
    pub precision: Option<Estimate>,
    /// Suggestions shown per keystroke.
    pub coverage: Option<Estimate>,
}

pub fn score(
    assistant: &Assistant,
    examples: &[Example],
    seed: u64,
    progress: Progress,
) -> Result<CompleteScores, ModelError> {
    let mut random = fastrand::Rng::with_seed(seed);
    let (mut saved, mut precision, mut coverage, mut characters) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for (number, Example { patient, note_type, text, chart }) in examples.iter().enumerate() {
        progress("Retyping notes", number, examples.len());
        let start = random.usize(..=text.len().min(WITHIN_BYTES).saturating_sub(RETYPED_BYTES));
        let retyped = retype(&mut assistant.open(note_type, chart)?, text, start..start + RETYPED_BYTES)?;
        let taken = retyped.shown.iter().filter(|shown| shown.taken).count();
        let ratio = |above: usize, below: usize| (*patient, above as f64, below as f64);
        saved.push(ratio(retyped.characters - retyped.keystrokes, retyped.characters));
        precision.push(ratio(taken, retyped.shown.len()));
        coverage.push(ratio(retyped.shown.len(), retyped.keystrokes));
        characters += retyped.characters;
    }
    let [saved, precision, coverage] = [saved, precision, coverage].map(Estimate::ratio);
    Ok(CompleteScores { characters, saved, precision, coverage })
}
