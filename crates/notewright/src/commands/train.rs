//! `notewright train`: tune the pretrained network, or train one of the paper's from nothing.

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use anyhow::ensure;
use notewright_model::paper_context::Classes;
use notewright_store::Location;
use notewright_train::networks::Method;
use notewright_train::training::Budget;
use notewright_train::{Architecture, Kind, Observer, Plan, Preset, Scores};

use super::task_options::{PresetName, RunOptions, TaskOptions, positive, usage_error};
use crate::model_folder::ModelOptions;
use crate::progress::{progress, training_status};
use crate::trained_models;

const TUNING_MINUTES: f64 = 40.0;
/// Several times what tuning on a CPU reads in its default time.
const MOST_TUNING_NOTES: usize = 20_000;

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
        let hardware = self.run.device.hardware();
        hardware.device()?;
        let workspace = crate::operator::open_for(location, "train")?;
        ensure!(self.out.is_some() || !workspace.is_encrypted(), trained_models::NOT_ENCRYPTED);
        let name = match self.network {
            NetworkName::Pretrained => trained_models::TUNED,
            NetworkName::TEd => "t-ed",
            NetworkName::TDmca => "t-dmca",
        };
        let architecture = self.network.architecture();
        let corpus = self.task.corpus(&workspace, self.network.usual_window())?;
        let plan = self.plan(architecture)?;
        let unfinished = trained_models::unfinished(&workspace, name);
        let observer = &mut Observer { progress: &mut progress()?, status: &mut training_status()? };
        let scores = notewright_train::train(
            &corpus,
            &plan,
            hardware,
            self.out.as_ref().unwrap_or(&unfinished),
            observer,
        )?;
        let Scores { steps, tokens, seconds, first_loss, kept_loss, kept_step, .. } = scores;
        println!(
            "Took {steps} steps over {tokens} tokens in {:.1} minutes.\n\
             Loss on held-out notes: {first_loss:.3} nats per token before, {kept_loss:.3} at step {kept_step}, which is kept.",
            seconds / 60.0
        );
        if self.out.is_none() && kept_step == 0 {
            trained_models::remove(&unfinished)?;
        }
        ensure!(
            kept_step > 0,
            "training did not lower the loss; give it more time or more notes, or a lower --rate"
        );
        let model = self.out.clone().map_or_else(|| trained_models::install(&workspace, name), Ok)?;
        println!("The model is in {}. It is patient data: protect it as you do the notes.", model.display());
        if self.out.is_none() && architecture.is_none() {
            super::learn::learn(&workspace, &model)?;
            println!(
                "This workspace now uses the tuned model, unless --model or NOTEWRIGHT_MODEL names another."
            );
        }
        Ok(())
    }

    fn plan(&self, architecture: Option<Architecture>) -> anyhow::Result<Plan> {
        let mut plan = match architecture {
            Some(_) if self.full || self.rank.is_some() => {
                usage_error("--full and --rank are for --network pretrained")
            }
            None if self.preset.is_some() || self.context.is_some() => {
                usage_error("--preset and --context are for --network t-ed or t-dmca")
            }
            Some(architecture) => {
                let preset = self.preset.map_or(Preset::Small, Preset::from);
                Plan {
                    network: preset.network(architecture, self.context.unwrap_or(Classes::WITHOUT_HINT)),
                    selection: self.task.selection(
                        self.network.usual_window(),
                        preset.most_training_notes(),
                        true,
                    ),
                    recipe: preset.recipe(architecture),
                    budget: preset.budget(architecture),
                }
            }
            None => {
                let lora = self.rank.map_or(Method::USUAL, |rank| Method::Lora { rank: rank.into() });
                tuning_plan(
                    &self.model.pretrained()?,
                    if self.full { Method::Full } else { lora },
                    &self.task,
                )?
            }
        };
        if self.unguarded {
            (plan.selection.is_guarded, plan.recipe.most_epochs) = (false, None);
        } else {
            // The context holds past notes, whose identifiers and repeats nothing withholds.
            plan.recipe.learns_context = false;
        }
        plan.recipe.rate = self.rate.unwrap_or(plan.recipe.rate);
        plan.selection.most_notes = self.notes.map(|most| most.get() as usize).or(plan.selection.most_notes);
        Ok(Plan { budget: self.run.budget().unwrap_or(plan.budget), ..plan })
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

    fn usual_window(self) -> &'static str {
        if self == Self::Pretrained { "recent" } else { TaskOptions::PAPER_WINDOW }
    }
}

/// With the defaults.
pub fn tuning_plan(base: &Path, method: Method, task: &TaskOptions) -> anyhow::Result<Plan> {
    Ok(Plan {
        network: Kind::Tuned { base: base.canonicalize()?, method },
        selection: task.selection(NetworkName::Pretrained.usual_window(), Some(MOST_TUNING_NOTES), true),
        recipe: method.recipe(),
        budget: Budget::Minutes(TUNING_MINUTES),
    })
}
