//! `notewright train`: tune the pretrained network, or train one of the paper's from nothing.

use std::num::NonZeroU64;
use std::path::PathBuf;

use notewright_engine::operating::{Network, Trained, Training};
use notewright_model::paper_context::Classes;
use notewright_store::Location;
use notewright_train::networks::Method;
use notewright_train::{Architecture, Preset, Scores};

use super::model_options::ModelOptions;
use super::task_options::{PresetName, RunOptions, TaskOptions, positive, usage_error};
use crate::output;
use crate::terminal::Terminal;

#[derive(clap::Args)]
pub struct Train {
    /// What to train
    #[arg(long, default_value = "pretrained", ignore_case = true)]
    network: NetworkName,
    /// Tune every weight of the pretrained network, in place of LoRA adapters
    #[arg(long, conflicts_with_all = ["preset", "context"])]
    full: bool,
    /// The rank of the LoRA adapters [default: 16]
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..=512), conflicts_with_all = ["full", "preset", "context"])]
    rank: Option<u16>,
    /// The size of T-ED or T-DMCA [default: small]
    #[arg(long)]
    preset: Option<PresetName>,
    /// What T-ED or T-DMCA reads: Type, Hint, Demographics, Medications, Labs, Notes [default: TDMLN]
    #[arg(long, value_name = "LETTERS")]
    context: Option<Classes>,
    /// The highest learning rate
    #[arg(long, value_parser = positive)]
    rate: Option<f64>,
    /// The most training notes
    #[arg(long, value_name = "N")]
    notes: Option<NonZeroU64>,
    /// Also learn identifiers and repeated text, and read the notes any number of times, as the paper does. The model may then give them up
    #[arg(long)]
    unguarded: bool,
    /// The model's folder. Without it, the model goes into the workspace, which serves a tuned one from then on
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    run: RunOptions,
    #[command(flatten)]
    task: TaskOptions,
    #[command(flatten)]
    model: ModelOptions,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum NetworkName {
    /// The model that --model names, tuned on the context that it reads in serving
    Pretrained,
    /// The paper's encoder-decoder
    TEd,
    /// The paper's decoder with memory-compressed attention and experts
    TDmca,
}

impl Train {
    pub fn run(self, location: &Location) -> anyhow::Result<()> {
        let training = Training {
            network: self.network(),
            task: self.task.task(),
            hardware: self.run.device.hardware(),
            budget: self.run.budget(),
            rate: self.rate,
            most_notes: self.notes.map(|most| most.get() as usize),
            is_unguarded: self.unguarded,
            out: self.out,
        };
        let Trained { scores, folder, lesson } = training.run(location, &Terminal)?;
        let Scores { steps, tokens, seconds, first_loss, kept_loss, kept_step, .. } = scores;
        output::text(&format!(
            "Took {steps} steps over {tokens} tokens in {:.1} minutes.\n\
             Loss on held-out notes: {first_loss:.3} nats per token before, {kept_loss:.3} at step {kept_step}, which is kept.\n",
            seconds / 60.0
        ))?;
        let folder = folder.display();
        output::line(format_args!(
            "The model is in {folder}. It is patient data: protect it as you do the notes."
        ))?;
        let Some(lesson) = lesson else { return Ok(()) };
        super::learn::print(&lesson)?;
        output::line(
            "This workspace now uses the tuned model, unless --model or NOTEWRIGHT_MODEL names another.",
        )
    }

    fn network(&self) -> Network {
        match self.network.architecture() {
            Some(_) if self.full || self.rank.is_some() => {
                usage_error("--full and --rank are for --network pretrained")
            }
            None if self.preset.is_some() || self.context.is_some() => {
                usage_error("--preset and --context are for --network t-ed or t-dmca")
            }
            Some(architecture) => Network::Paper {
                architecture,
                preset: self.preset.map_or(Preset::Small, Preset::from),
                context: self.context.unwrap_or(Classes::WITHOUT_HINT),
            },
            None => {
                let lora = self.rank.map_or(Method::USUAL, |rank| Method::Lora { rank: rank.into() });
                Network::Pretrained {
                    model: self.model.choice(),
                    method: if self.full { Method::Full } else { lora },
                }
            }
        }
    }
}

impl NetworkName {
    pub fn architecture(self) -> Option<Architecture> {
        match self {
            Self::Pretrained => None,
            Self::TEd => Some(Architecture::EncoderDecoder),
            Self::TDmca => Some(Architecture::MemoryCompressed),
        }
    }
}
