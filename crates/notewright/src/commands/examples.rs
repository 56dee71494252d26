//! `notewright examples`: the paper's task as Parquet files.

use std::path::PathBuf;

use notewright_model::paper_context::Classes;
use notewright_store::Location;
use notewright_train::Preset;

use super::task_options::{PresetName, TaskOptions};
use crate::progress::progress;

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
        let workspace = crate::operator::open_for(location, "examples")?;
        let corpus = self.task.corpus(&workspace, TaskOptions::PAPER_WINDOW)?;
        let (selection, size) = (
            self.task.selection(TaskOptions::PAPER_WINDOW, None, false),
            Preset::from(self.preset).vocabulary_size(),
        );
        for (split, count) in notewright_train::data::export(
            &corpus,
            &selection,
            self.context,
            size,
            &self.out,
            &mut progress()?,
        )? {
            println!("{}.parquet: {count} examples", split.name());
        }
        Ok(())
    }
}
