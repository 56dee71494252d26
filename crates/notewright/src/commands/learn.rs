//! `notewright learn`: the site's phrase memory, and the gate and threshold that go with it.

use std::num::NonZeroU16;

use notewright_engine::operating::{self, LessonSummary};
use notewright_store::Location;

use super::model_options::ModelOptions;
use crate::output;
use crate::terminal::Terminal;

#[derive(clap::Args)]
pub struct Learn {
    /// How many type at once. Unless a model is named or tuned, `learn` takes the largest that keeps up with
    /// them on this computer, and the other commands then use it
    #[arg(long, env = "NOTEWRIGHT_CLINICIANS", value_name = "N", default_value = "1")]
    clinicians: NonZeroU16,
    #[command(flatten)]
    model: ModelOptions,
}

impl Learn {
    pub fn run(self, location: &Location) -> anyhow::Result<()> {
        print(&operating::learn(location, &self.model.choice(), self.clinicians, &Terminal)?)
    }
}

pub fn print(LessonSummary { phrases, fit }: &LessonSummary) -> anyhow::Result<()> {
    output::line(format_args!("Learned what follows {phrases} phrases, each from five people or more."))?;
    match &fit.scores {
        Some(scores) => output::text(&format!(
            "Fitted on {} held-out patients: {:.2} nats per token, against {:.2} for the network alone.\n\
             A suggestion shows from a confidence of {:.2}.\n",
            scores.held_out_patients, scores.mixed_loss, scores.network_loss, fit.threshold
        )),
        None => output::line(
            "Too few patients have notes to hold some out, so the default gate and threshold stand.",
        ),
    }
}
