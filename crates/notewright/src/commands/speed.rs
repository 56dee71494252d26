//! `notewright speed`: how fast this computer runs the model, as JSON.

use std::path::PathBuf;

use anyhow::Context;
use notewright_engine::operating::{self, Network};
use notewright_model::paper_context::Classes;
use notewright_model::{Instructions, speed};
use notewright_store::Location;
use notewright_train::networks::Method;

use super::model_options::ModelOptions;
use super::note_options::{NoteOptions, read_note};
use super::task_options::{DeviceOptions, PresetName};
use super::train::NetworkName;
use crate::output;
use crate::terminal::Terminal;

#[derive(clap::Subcommand)]
pub enum Speed {
    /// Time reading a chart and scoring tokens, beside the processor's limits
    Decoder {
        /// avx512, avx2 or portable [default: the fastest that this processor has]
        #[arg(long, value_name = "SET")]
        instructions: Option<String>,
        #[command(flatten)]
        model: ModelOptions,
    },
    /// Time a greedy continuation of a note's opening
    Draft {
        /// The opening, in UTF-8; - is standard input
        #[arg(default_value = "-")]
        file: PathBuf,
        #[command(flatten)]
        note: NoteOptions,
    },
    /// Time training steps on random tokens
    Training {
        #[arg(long, default_value = "pretrained", ignore_case = true)]
        network: NetworkName,
        #[arg(long, default_value = "small")]
        preset: PresetName,
        #[arg(long, default_value = "9", value_name = "N")]
        steps: u64,
        #[command(flatten)]
        device: DeviceOptions,
        #[command(flatten)]
        model: ModelOptions,
    },
}

impl Speed {
    pub fn run(self, location: &Location) -> anyhow::Result<()> {
        match self {
            Self::Decoder { instructions, model } => {
                let is_wanted =
                    |set: &Instructions| instructions.as_ref().is_none_or(|name| name == set.name());
                let set = Instructions::available()
                    .find(is_wanted)
                    .context("this processor lacks that instruction set")?;
                output::json(&speed::Speed::measure(&model.choice().pretrained(&Terminal)?, set)?)
            }
            Self::Draft { file, note } => {
                let (opening, (chart, assistant)) = (read_note(&file)?, note.load(location)?);
                output::json(&speed::DraftTiming::measure(
                    &assistant.model,
                    &note.note_type,
                    &chart,
                    &opening,
                )?)
            }
            Self::Training { network, preset, steps, device, model } => {
                let network = match network.architecture() {
                    Some(architecture) => {
                        Network::Paper { architecture, preset: preset.into(), context: Classes::WITHOUT_HINT }
                    }
                    None => Network::Pretrained { model: model.choice(), method: Method::USUAL },
                };
                output::json(&operating::time_training(&network, device.hardware(), steps, &Terminal)?)
            }
        }
    }
}
