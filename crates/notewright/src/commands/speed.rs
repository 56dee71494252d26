//! `notewright speed`: how fast this computer runs the model, as JSON.

use std::path::PathBuf;

use anyhow::Context;
use notewright_model::paper_context::Classes;
use notewright_model::{Instructions, speed};
use notewright_store::Location;
use notewright_train::networks::Method;
use notewright_train::{Kind, Preset, Shape};

use super::note_options::{NoteOptions, read_note};
use super::task_options::{DeviceOptions, PresetName};
use super::train::NetworkName;
use crate::model_folder::ModelOptions;
use crate::output;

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
                output::json(&speed::Speed::measure(&model.pretrained()?, set)?)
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
                let preset = Preset::from(preset);
                let (kind, recipe, shape) = match network.architecture() {
                    Some(architecture) => {
                        let side = if preset == Preset::Paper { 500 } else { 256 };
                        let shape = Shape { examples: 8, context: side, note: side };
                        (
                            preset.network(architecture, Classes::WITHOUT_HINT),
                            preset.recipe(architecture),
                            shape,
                        )
                    }
                    None => {
                        let kind = Kind::Tuned { base: model.pretrained()?, method: Method::USUAL };
                        (kind, Method::USUAL.recipe(), Shape { examples: 2, context: 128, note: 384 })
                    }
                };
                output::json(&notewright_train::Speed::measure(
                    kind,
                    recipe,
                    shape,
                    device.hardware(),
                    steps,
                )?)
            }
        }
    }
}
