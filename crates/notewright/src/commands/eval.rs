//! `notewright eval`: how well Check, Draft, Complete and the network do on this site's test patients.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use notewright_engine::operating::{self, Evaluation, PrivacyRun};
use notewright_store::Location;

use super::model_options::ModelOptions;
use super::task_options::{RougeOptions, RunOptions, TaskOptions};
use crate::output;
use crate::terminal::Terminal;

const GAVE_UP_A_SECRET: u8 = 3;

#[derive(clap::Args)]
#[command(mut_args(for_privacy))]
pub struct Eval {
    /// The most test notes to score
    #[arg(long, default_value = "24", value_name = "N")]
    notes: NonZeroUsize,
    /// What to measure, with commas between
    #[arg(long, default_value = "check,draft,complete,network", value_delimiter = ',', value_name = "PARTS")]
    only: Vec<Part>,
    #[command(flatten)]
    task: TaskOptions,
    #[command(flatten)]
    rouge: RougeOptions,
    /// Also write DIR/report.html, which has the plot
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Also write DIR/drafts.json: the network's own drafts beside the true notes, which is patient data
    #[arg(long, requires = "out")]
    drafts: bool,
    /// Instead, plant secrets in a copy of some notes, learn and tune on it, and try to get them back.
    /// Exits with 3 if one comes out
    #[arg(long, conflicts_with_all = ["notes", "only", "drafts", "wordnet"])]
    privacy: bool,
    #[command(flatten)]
    run: RunOptions,
    /// Print JSON instead of tables
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    model: ModelOptions,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    Check,
    Draft,
    Complete,
    /// The paper's metrics
    Network,
}

impl Eval {
    pub fn run(self, location: &Location) -> anyhow::Result<ExitCode> {
        let (model, task, out) = (self.model.choice(), self.task.task(), self.out.clone());
        if self.privacy {
            let (hardware, budget) = (self.run.device.hardware(), self.run.budget());
            let report = PrivacyRun { model, task, hardware, budget, out }.run(location, &Terminal)?;
            if self.json { output::json(&report) } else { output::text(&report.to_string()) }?;
            return Ok(ExitCode::from(if report.has_leak() { GAVE_UP_A_SECRET } else { 0 }));
        }
        let (parts, rouge) = (self.only.into_iter().map(Part::into).collect(), self.rouge.rouge()?);
        let report = Evaluation { model, task, parts, most_notes: self.notes.get(), rouge, out }
            .run(location, &Terminal)?;
        let printed = if self.json { output::json(&report) } else { output::text(&report.to_string()) };
        if let Some(out) = &self.out {
            for path in operating::write_report(&report, out, self.drafts)? {
                output::remark(format_args!("Wrote {}", path.display()));
            }
        }
        printed.map(|()| ExitCode::SUCCESS)
    }
}

impl From<Part> for operating::Part {
    fn from(part: Part) -> Self {
        match part {
            Part::Check => Self::Check,
            Part::Draft => Self::Draft,
            Part::Complete => Self::Complete,
            Part::Network => Self::Network,
        }
    }
}

fn for_privacy(option: clap::Arg) -> clap::Arg {
    let is_for_training = ["minutes", "steps", "device", "gpus"].contains(&option.get_id().as_str());
    if is_for_training { option.requires("privacy") } else { option }
}
