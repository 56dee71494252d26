//! `notewright reproduce`: the nine rows of the paper's Table 1.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use notewright_store::Location;
use notewright_train::training::Budget;
use notewright_train::{Experiment, Observer, Preset};

use super::task_options::{PresetName, RougeOptions, RunOptions, TaskOptions};
use crate::output;
use crate::progress::{progress, training_status};

const PAPER_TEST_NOTES: usize = 4096;
/// What two cores can draft with all nine networks in the share of a minute that training leaves.
const TEST_NOTES_PER_MINUTE: f64 = 6.0;
const SMALL_TEST_NOTES: usize = 512;

#[derive(clap::Args)]
#[command(mut_arg("minutes", |option| option.help("Take about so many minutes in all [default: 90 for small; the paper's steps for paper]")))]
pub struct Reproduce {
    #[arg(long, default_value = "small")]
    preset: PresetName,
    /// Gets report.html, table.json and each row's model. The same command resumes a stopped run
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The most test notes to score [default: 4096 for paper; for small, 6 per minute]
    #[arg(long, value_name = "N")]
    notes: Option<NonZeroUsize>,
    #[command(flatten)]
    run: RunOptions,
    #[command(flatten)]
    task: TaskOptions,
    #[command(flatten)]
    rouge: RougeOptions,
}

impl Reproduce {
    pub fn run(self, location: &Location) -> anyhow::Result<()> {
        let (workspace, preset, rouge) = (
            crate::operator::open_for(location, "reproduce")?,
            Preset::from(self.preset),
            self.rouge.rouge()?,
        );
        let corpus = self.task.corpus(&workspace, TaskOptions::PAPER_WINDOW)?;
        let budget = self.run.budget().or((preset == Preset::Small).then_some(Budget::Minutes(90.0)));
        let usual_notes = match (preset, budget) {
            (Preset::Paper, _) => PAPER_TEST_NOTES,
            (_, Some(Budget::Minutes(minutes))) => {
                ((minutes * TEST_NOTES_PER_MINUTE) as usize).clamp(8, PAPER_TEST_NOTES)
            }
            _ => SMALL_TEST_NOTES,
        };
        let experiment = Experiment {
            preset,
            selection: self.task.selection(TaskOptions::PAPER_WINDOW, preset.most_training_notes(), false),
            budget,
            test_notes: self.notes.map_or(usual_notes, NonZeroUsize::get),
        };
        let observer = &mut Observer { progress: &mut progress()?, status: &mut training_status()? };
        let report = notewright_train::reproduce(
            &corpus,
            &experiment,
            &rouge,
            self.run.device.hardware(),
            &self.out,
            observer,
        )?;
        eprintln!(
            "Wrote {}. The folder is patient data: protect it as you do the notes.",
            self.out.join("report.html").display()
        );
        output::text(&report.text())
    }
}
