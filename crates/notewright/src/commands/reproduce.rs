//! `notewright reproduce`: the nine rows of the paper's Table 1.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use notewright_engine::operating::Reproduction;
use notewright_store::Location;

use super::task_options::{PresetName, RougeOptions, RunOptions, TaskOptions};
use crate::output;
use crate::terminal::Terminal;

#[derive(clap::Args)]
#[command(mut_arg("minutes", |option| option.help("Take about so many minutes in all [default: the preset's steps, however long they take]")))]
pub struct Reproduce {
    #[arg(long, default_value = "small")]
    preset: PresetName,
    /// Gets report.html, table.json and each row's model. The same command resumes a stopped run
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The most test notes to score [default: 4096 for paper; for small 512, or 6 for each of --minutes]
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
        let reproduction = Reproduction {
            preset: self.preset.into(),
            task: self.task.task(),
            hardware: self.run.device.hardware(),
            budget: self.run.budget(),
            test_notes: self.notes.map(NonZeroUsize::get),
            rouge: self.rouge.rouge()?,
        };
        let report = reproduction.run(location, &self.out, &Terminal)?;
        output::remark(format_args!(
            "Wrote {}. The folder is patient data: protect it as you do the notes.",
            self.out.join("report.html").display()
        ));
        output::text(&report.text())
    }
}
