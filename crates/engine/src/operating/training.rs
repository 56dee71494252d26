//! Tunes the pretrained network, or trains one of the paper's from nothing.

use std::path::{Path, PathBuf};

use notewright_model::paper_context::Classes;
use notewright_store::{Location, Workspace};
use notewright_train::networks::Method;
use notewright_train::training::Budget;
use notewright_train::{Architecture, Hardware, Kind, Plan, Preset, Scores};

use super::error::{Error, Result};
use super::learning::{LessonSummary, learn_with};
use super::model_choice::ModelChoice;
use super::observer::{Observer, while_training};
use super::task::{PAPER_WINDOW, SERVED_WINDOW, Task};
use super::{opening, trained_models};

const TUNING_MINUTES: f64 = 40.0;
/// Several times what tuning on a CPU reads in its default time.
const MOST_TUNING_NOTES: usize = 20_000;

pub enum Network {
    Pretrained { model: ModelChoice, method: Method },
    Paper { architecture: Architecture, preset: Preset, context: Classes },
}

/// What is None takes its default.
pub struct Training {
    pub network: Network,
    pub task: Task,
    pub hardware: Hardware,
    pub budget: Option<Budget>,
    pub rate: Option<f64>,
    pub most_notes: Option<usize>,
    /// Also learns identifiers and repeats, and reads the notes any number of times.
    pub is_unguarded: bool,
    /// The model's folder, if it is not to go into the workspace.
    pub out: Option<PathBuf>,
}

pub struct Trained {
    pub scores: Scores,
    pub folder: PathBuf,
    /// If the workspace serves the model from now on.
    pub lesson: Option<LessonSummary>,
}

impl Training {
    pub fn run(&self, location: &Location, observer: &dyn Observer) -> Result<Trained> {
        self.hardware.device()?;
        let workspace = opening::open_for(location, "train", observer)?;
        if self.out.is_none() && workspace.is_encrypted() && !location.is_shared() {
            return Err(Error::ModelNotEncrypted);
        }
        let (name, window) = match self.network {
            Network::Pretrained { .. } => (trained_models::TUNED, SERVED_WINDOW),
            Network::Paper { architecture: Architecture::EncoderDecoder, .. } => ("t-ed", PAPER_WINDOW),
            Network::Paper { architecture: Architecture::MemoryCompressed, .. } => ("t-dmca", PAPER_WINDOW),
        };
        trained_models::begin(&workspace, name)?;
        let (corpus, plan) = (self.task.corpus(&workspace, window)?, self.plan(&workspace, observer)?);
        let folder = self.out.clone().unwrap_or_else(|| trained_models::unfinished(&workspace, name));
        let scores = while_training(observer, |it| {
            notewright_train::train(&corpus, &plan, self.hardware, &folder, it)
        })?;
        if scores.kept_step == 0 {
            if self.out.is_none() {
                trained_models::remove(&folder)?;
            }
            return Err(Error::NoGain { first_loss: scores.first_loss, steps: scores.steps });
        }
        if self.out.is_some() {
            return Ok(Trained { scores, folder, lesson: None });
        }
        let _learning = workspace.lock_learning()?;
        let folder = trained_models::install(&workspace, name)?;
        let lesson = (name == trained_models::TUNED).then(|| learn_with(&workspace, &folder, observer));
        Ok(Trained { scores, folder, lesson: lesson.transpose()? })
    }

    fn plan(&self, workspace: &Workspace, observer: &dyn Observer) -> Result<Plan> {
        let mut plan = match &self.network {
            Network::Pretrained { model, method } => {
                tuning_plan(&model.untuned(workspace, observer)?, *method, &self.task)?
            }
            &Network::Paper { architecture, preset, context } => Plan {
                network: preset.network(architecture, context),
                selection: self.task.selection(PAPER_WINDOW, preset.most_training_notes(), true),
                recipe: preset.recipe(architecture),
                budget: preset.budget(architecture),
            },
        };
        if self.is_unguarded {
            (plan.selection.is_guarded, plan.recipe.most_epochs) = (false, None);
        } else {
            // The context holds past notes, whose identifiers and repeats nothing withholds.
            plan.recipe.learns_context = false;
        }
        plan.recipe.rate = self.rate.unwrap_or(plan.recipe.rate);
        plan.selection.most_notes = self.most_notes.or(plan.selection.most_notes);
        Ok(Plan { budget: self.budget.unwrap_or(plan.budget), ..plan })
    }
}

/// With the defaults.
pub fn tuning_plan(base: &Path, method: Method, task: &Task) -> Result<Plan> {
    Ok(Plan {
        network: Kind::Tuned { base: base.canonicalize().map_err(Error::of_file(base))?, method },
        selection: task.selection(SERVED_WINDOW, Some(MOST_TUNING_NOTES), true),
        recipe: method.recipe(),
        budget: Budget::Minutes(TUNING_MINUTES),
    })
}
