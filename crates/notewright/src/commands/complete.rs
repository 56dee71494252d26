//! `notewright complete`: one suggestion, for scripts and for trying things out.

use std::path::{Path, PathBuf};

use anyhow::Context;
use notewright_chart::{Chart, Window};
use notewright_server::wire::ChartBody;
use notewright_store::Workspace;

use crate::model_folder::ModelOptions;

#[derive(clap::Args)]
pub struct Complete {
    /// The text before the cursor [default: standard input]
    #[arg(allow_hyphen_values = true)]
    before: Option<String>,
    /// The text after the cursor
    #[arg(long, default_value = "", value_name = "TEXT", allow_hyphen_values = true)]
    after: String,
    /// Use this imported patient's chart
    #[arg(long, value_name = "ID")]
    patient: Option<String>,
    /// Use the chart in this JSON file, as `notewright chart --json` prints it
    #[arg(long, value_name = "FILE", conflicts_with = "patient")]
    chart: Option<PathBuf>,
    #[arg(long, default_value = "Progress", value_name = "TYPE")]
    note_type: String,
    /// Print {"text": "..."} instead of the bare suggestion
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    model: ModelOptions,
}

impl Complete {
    pub fn run(self, folder: &Path) -> anyhow::Result<()> {
        let workspace = Workspace::open(folder)?;
        let chart = self.chart(&workspace)?;
        let before = match self.before {
            Some(before) => before,
            None => std::io::read_to_string(std::io::stdin()).context("cannot read standard input")?,
        };
        let mut note = crate::assistant::load(&workspace, &self.model)?.0.open(&self.note_type, &chart)?;
        let text = note.complete(&before, &self.after)?.map(|suggestion| suggestion.text).unwrap_or_default();
        println!("{}", if self.json { serde_json::json!({ "text": text }).to_string() } else { text });
        Ok(())
    }

    fn chart(&self, workspace: &Workspace) -> anyhow::Result<Chart> {
        if let Some(id) = &self.patient {
            let key = workspace.patient(id)?.context("no patient has this id")?.key;
            return Ok(workspace.chart(key, workspace.default_time(key)?, Window::default())?);
        }
        let Some(path) = &self.chart else { return Ok(Chart::default()) };
        let read = || anyhow::Ok(serde_json::from_slice::<ChartBody>(&std::fs::read(path)?)?.into());
        read().with_context(|| format!("cannot read the chart in {}", path.display()))
    }
}
