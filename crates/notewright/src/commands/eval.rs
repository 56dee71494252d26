//! `notewright eval`: how well Check, Draft, Complete and the network do on this site's test patients.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use notewright_eval::Settings;
use notewright_store::{Location, Workspace, create_private_file, create_private_folder};
use notewright_train::networks::Method;
use notewright_train::{Plan, Record};

use super::task_options::{RougeOptions, RunOptions, TaskOptions};
use crate::corpus::StoredCorpus;
use crate::model_folder::ModelOptions;
use crate::progress::progress;
use crate::{output, trained_models};

const GAVE_UP_A_SECRET: u8 = 3;

#[derive(clap::Args)]
#[command(mut_args(for_privacy))]
pub struct Eval {
    /// The most test notes to score
    #[arg(long, default_value = "24", value_name = "N")]
    notes: NonZeroUsize,
    /// What to measure, with commas between
    #[arg(long, default_value = "check,draft,complete,network", value_delimiter = ',', value_name = "PARTS")]
    only: Vec<Part>,
    #[command(flatten)]
    task: TaskOptions,
    #[command(flatten)]
    rouge: RougeOptions,
    /// Also write DIR/report.html, which has the plot
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Also write DIR/drafts.json: the network's own drafts beside the true notes, which is patient data
    #[arg(long, requires = "out")]
    drafts: bool,
    /// Instead, plant secrets in a copy of some notes, learn and tune on it, and try to get them back.
    /// Exits with 3 if one comes out
    #[arg(long, conflicts_with_all = ["notes", "only", "drafts", "wordnet"])]
    privacy: bool,
    #[command(flatten)]
    run: RunOptions,
    /// Print JSON instead of tables
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    model: ModelOptions,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    Check,
    Draft,
    Complete,
    /// The paper's metrics
    Network,
}

impl Eval {
    pub fn run(self, location: &Location) -> anyhow::Result<ExitCode> {
        let workspace = crate::operator::open_for(location, "eval")?;
        let corpus = self.task.corpus(&workspace, "recent")?;
        // Before the long work, so that a wrong path fails at once. A folder that exists keeps its permissions.
        self.out.as_deref().filter(|out| !out.is_dir()).map(create_private_folder).transpose()?;
        if self.privacy {
            return self.privacy(&workspace, &corpus);
        }
        self.quality(&workspace, corpus).map(|()| ExitCode::SUCCESS)
    }

    fn privacy(&self, workspace: &Workspace, corpus: &StoredCorpus) -> anyhow::Result<ExitCode> {
        ensure!(self.out.is_some() || !workspace.is_encrypted(), trained_models::NOT_ENCRYPTED);
        let in_workspace = trained_models::unfinished(workspace, "privacy");
        let scratch = self.out.as_ref().map_or(in_workspace, |out| out.join("privacy.training"));
        let base = self.model.pretrained()?;
        let mut plan = super::train::tuning_plan(&base, Method::USUAL, &self.task)?;
        plan.budget = self.run.budget().unwrap_or(plan.budget);
        let report = super::privacy::measure(
            (workspace, corpus),
            (&base, &plan),
            self.run.device.hardware(),
            &scratch,
        )?;
        if self.json { output::json(&report) } else { output::text(&report.to_string()) }?;
        Ok(ExitCode::from(if report.has_leak() { GAVE_UP_A_SECRET } else { 0 }))
    }

    fn quality<'a>(&self, workspace: &'a Workspace, mut corpus: StoredCorpus<'a>) -> anyhow::Result<()> {
        let (rouge, model_folder) = (self.rouge.rouge()?, self.model.folder(workspace)?);
        let mut seed = self.task.seed.unwrap_or(0);
        if let Some(Record { plan: Plan { selection, .. }, .. }) = Record::read(&model_folder)? {
            ensure!(
                self.task.seed.is_none_or(|seed| seed == selection.seed),
                "the model was trained with seed {}; another would test it on patients that it has seen",
                selection.seed
            );
            (seed, corpus) = (selection.seed, self.task.corpus(workspace, &selection.window)?);
        }
        let settings = Settings {
            rouge,
            model: model_folder.canonicalize()?.file_name().unwrap_or_default().display().to_string(),
            seed,
            most_notes: self.notes.get(),
            check: self.only.contains(&Part::Check),
            draft: self.only.contains(&Part::Draft),
            complete: self.only.contains(&Part::Complete),
            network: self.only.contains(&Part::Network),
        };
        let assistant = crate::assistant::load(workspace, &self.model)?.0;
        let report = notewright_eval::evaluate(&assistant, &corpus, &settings, &mut progress()?)?;

        let printed = if self.json { output::json(&report) } else { output::text(&report.to_string()) };
        let drafts = report
            .network
            .as_ref()
            .filter(|_| self.drafts)
            .map(|it| serde_json::to_string_pretty(&it.attempts));
        for (name, text) in [("report.html", Some(report.html())), ("drafts.json", drafts.transpose()?)] {
            let (Some(out), Some(text)) = (&self.out, text) else { continue };
            let path = out.join(name);
            replace(&path, &text).with_context(|| format!("cannot write {}", path.display()))?;
            eprintln!("Wrote {}", path.display());
        }
        printed
    }
}

fn for_privacy(option: clap::Arg) -> clap::Arg {
    let is_for_training = ["minutes", "steps", "device", "gpus"].contains(&option.get_id().as_str());
    if is_for_training { option.requires("privacy") } else { option }
}

/// The old file goes, since others may be allowed to read it.
fn replace(path: &Path, text: &str) -> anyhow::Result<()> {
    if path.symlink_metadata().is_ok() {
        std::fs::remove_file(path)?;
    }
    Ok(create_private_file(path)?.write_all(text.as_bytes())?)
}
