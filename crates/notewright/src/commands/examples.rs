//! `notewright examples`: the paper's task as Parquet files.

use std::path::PathBuf;

use notewright_engine::operating;
use notewright_model::paper_context::Classes;
use notewright_store::Location;

use super::task_options::{PresetName, TaskOptions};
use crate::output;
use crate::terminal::Terminal;

#[derive(clap::Args)]
pub struct Examples {
    /// An empty folder, which gets tokenizer.json and a Parquet file for each split
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Sets the vocabulary's size
    #[arg(long, default_value = "paper")]
    preset: PresetName,
    /// What the context holds: Type, Hint, Demographics, Medications, Labs, Notes
    #[arg(long, default_value = "THDMLN", value_name = "LETTERS")]
    context: Classes,
    #[command(flatten)]
    task: TaskOptions,
}

impl Examples {
    pub fn run(self, location: &Location) -> anyhow::Result<()> {
        let (task, preset) = (self.task.task(), self.preset.into());
        for (split, count) in
            operating::export_examples(location, &task, preset, self.context, &self.out, &Terminal)?
        {
            output::line(format_args!("{}.parquet: {count} examples", split.name()))?;
        }
        Ok(())
    }
}
