//! What `complete`, `check` and `draft` share.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use notewright_assist::Assistant;
use notewright_chart::Chart;
use notewright_engine::operating;
use notewright_server::limits::NOTE_CHARACTERS;
use notewright_server::wire::ChartBody;
use notewright_store::{Location, Workspace};

use super::chart::ChartOptions;
use super::model_options::ModelOptions;
use crate::terminal::Terminal;

#[derive(clap::Args)]
#[command(mut_args(of_patient))]
pub struct NoteOptions {
    /// Use this imported patient's chart
    #[arg(long, value_name = "ID")]
    patient: Option<String>,
    #[command(flatten)]
    when: ChartOptions,
    /// Use the chart in this JSON file, as `notewright chart --json` prints it
    #[arg(long, value_name = "FILE", conflicts_with_all = ["patient", "at", "window"])]
    chart: Option<PathBuf>,
    /// The kind of note, such as Progress or Discharge
    #[arg(long, default_value = "Progress", value_name = "TYPE")]
    pub note_type: String,
    #[command(flatten)]
    model: ModelOptions,
}

impl NoteOptions {
    pub fn has_chart(&self) -> bool {
        self.patient.is_some() || self.chart.is_some()
    }

    /// The chart is read first, so that a wrong id or file fails at once.
    pub fn load(&self, location: &Location) -> anyhow::Result<(Chart, Assistant)> {
        if let Some(id) = &self.patient {
            let workspace = Workspace::open_existing(location)?;
            let chart = self.when.read(&workspace, id)?.chart;
            return Ok((
                chart,
                operating::load_assistant(Some(&workspace), &self.model.choice(), &Terminal)?,
            ));
        }
        let chart = match &self.chart {
            Some(path) => {
                let read = || {
                    let json = std::fs::read_to_string(path)?;
                    anyhow::Ok(serde_json::from_str::<ChartBody>(json.trim_start_matches('\u{feff}'))?)
                };
                read().with_context(|| format!("cannot read the chart in {}", path.display()))?.into()
            }
            None => Chart::default(),
        };
        let workspace = operating::open_if_present(location, &Terminal)?;
        Ok((chart, operating::load_assistant(workspace.as_ref(), &self.model.choice(), &Terminal)?))
    }
}

/// A note's text from a file, or for `-` from standard input.
pub fn read_note(path: &Path) -> anyhow::Result<String> {
    let text = if path == "-" {
        std::io::read_to_string(std::io::stdin()).context("cannot read standard input")?
    } else {
        std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?
    };
    ensure!(
        text.chars().count() <= NOTE_CHARACTERS,
        "the note is longer than the limit of {NOTE_CHARACTERS} characters"
    );
    Ok(text.strip_prefix('\u{feff}').unwrap_or(&text).to_owned())
}

fn of_patient(option: clap::Arg) -> clap::Arg {
    if ["at", "window"].contains(&option.get_id().as_str()) { option.requires("patient") } else { option }
}
