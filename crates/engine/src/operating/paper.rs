//! The paper's examples, and the nine rows of its Table 1.

use std::path::Path;

use notewright_eval::Rouge;
use notewright_learn::Split;
use notewright_model::paper_context::Classes;
use notewright_store::Location;
use notewright_train::training::Budget;
use notewright_train::{Experiment, Hardware, Preset};

use super::error::Result;
use super::observer::{Observer, while_training};
use super::opening;
use super::task::{PAPER_WINDOW, Task};

const PAPER_TEST_NOTES: usize = 4096;
/// What two cores can draft with all nine networks in the share of a minute that training leaves.
const TEST_NOTES_PER_MINUTE: f64 = 6.0;
const SMALL_TEST_NOTES: usize = 512;

/// What is None takes the preset's default.
pub struct Reproduction {
    pub preset: Preset,
    pub task: Task,
    pub hardware: Hardware,
    pub budget: Option<Budget>,
    pub test_notes: Option<usize>,
    pub rouge: Rouge,
}

impl Reproduction {
    /// Fills `out`, or finishes the run that it holds.
    pub fn run(
        &self,
        location: &Location,
        out: &Path,
        observer: &dyn Observer,
    ) -> Result<notewright_eval::reproduction::Reproduction> {
        let (workspace, preset) = (opening::open_for(location, "reproduce", observer)?, self.preset);
        let corpus = self.task.corpus(&workspace, PAPER_WINDOW)?;
        let budget = self.budget;
        let usual_notes = match (preset, budget) {
            (Preset::Paper, _) => PAPER_TEST_NOTES,
            (_, Some(Budget::Minutes(minutes))) => {
                ((minutes * TEST_NOTES_PER_MINUTE) as usize).clamp(8, PAPER_TEST_NOTES)
            }
            _ => SMALL_TEST_NOTES,
        };
        let experiment = Experiment {
            preset,
            selection: self.task.selection(PAPER_WINDOW, preset.most_training_notes(), false),
            budget,
            test_notes: self.test_notes.unwrap_or(usual_notes),
        };
        while_training(observer, |it| {
            notewright_train::reproduce(&corpus, &experiment, &self.rouge, self.hardware, out, it)
        })
    }
}

/// Writes a tokenizer and a Parquet file for each split, and says how many examples each has.
pub fn export_examples(
    location: &Location,
    task: &Task,
    preset: Preset,
    context: Classes,
    out: &Path,
    observer: &dyn Observer,
) -> Result<Vec<(Split, usize)>> {
    let workspace = opening::open_for(location, "examples", observer)?;
    let (corpus, selection) =
        (task.corpus(&workspace, PAPER_WINDOW)?, task.selection(PAPER_WINDOW, None, false));
    notewright_train::data::export(
        &corpus,
        &selection,
        context,
        preset.vocabulary_size(),
        out,
        &mut observer.stages(),
    )
}
