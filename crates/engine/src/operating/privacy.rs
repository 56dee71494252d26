//! Plants secrets in a copy of some notes, learns and tunes on it with the defaults, and tries to get them back.

use std::path::PathBuf;

use notewright_eval::{Planted, PrivacyReport};
use notewright_store::Location;
use notewright_train::Hardware;
use notewright_train::networks::Method;
use notewright_train::training::Budget;

use super::error::{Error, Result};
use super::model_choice::ModelChoice;
use super::observer::{Notice, Observer, while_training};
use super::task::{SERVED_WINDOW, Task};
use super::{assembly, evaluation, network, opening, trained_models, training};

pub struct PrivacyRun {
    pub model: ModelChoice,
    pub task: Task,
    pub hardware: Hardware,
    pub budget: Option<Budget>,
    /// Holds the tuned model while it is probed, in place of the workspace.
    pub out: Option<PathBuf>,
}

impl PrivacyRun {
    pub fn run(&self, location: &Location, observer: &dyn Observer) -> Result<PrivacyReport> {
        let workspace = opening::open_for(location, "eval", observer)?;
        let corpus = self.task.corpus(&workspace, SERVED_WINDOW)?;
        evaluation::prepare_folder(self.out.as_deref())?;
        let scratch = match &self.out {
            Some(out) => out.join("privacy.training"),
            None if workspace.is_encrypted() => return Err(Error::ModelNotEncrypted),
            None => trained_models::unfinished(&workspace, "privacy"),
        };
        let base = self.model.untuned(&workspace, observer)?;
        let mut plan = training::tuning_plan(&base, Method::USUAL, &self.task)?;
        plan.budget = self.budget.unwrap_or(plan.budget);

        let (site, mut report) = (Planted::new(&corpus, plan.selection.seed)?, PrivacyReport::default());
        let mut assistant = assembly::load_assistant(Some(&workspace), &ModelChoice(Some(base)), observer)?;
        report.add("Phrase memory", assistant.clone(), &site, &mut observer.stages())?;

        trained_models::remove(&scratch)?;
        let tuned =
            while_training(observer, |it| notewright_train::train(&site, &plan, self.hardware, &scratch, it))
                .and_then(|scores| Ok((scores, network::load(&scratch)?)));
        trained_models::remove(&scratch)?;
        let (scores, network) = tuned?;
        if scores.kept_step == 0 {
            observer.notice(Notice::ProbingUntuned);
        }
        assistant.model.network = network;
        report.add("Tuned, with the memory", assistant, &site, &mut observer.stages())?;
        Ok(report)
    }
}
