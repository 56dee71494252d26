//! How well Check, Draft, Complete and the network do on this site's test patients.

use std::path::{Path, PathBuf};

use notewright_eval::{Report, Rouge, Settings};
use notewright_store::{Location, create_private_folder, write_private_file};
use notewright_train::{Plan, Record};

use super::error::{Error, Result};
use super::model_choice::ModelChoice;
use super::observer::Observer;
use super::task::{SERVED_WINDOW, Task};
use super::{assembly, network, opening};

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Check,
    Draft,
    Complete,
    Network,
}

pub struct Evaluation {
    pub model: ModelChoice,
    pub task: Task,
    pub parts: Vec<Part>,
    pub most_notes: usize,
    pub rouge: Rouge,
    /// Where the report is to go. It is made first, so that a wrong path fails at once.
    pub out: Option<PathBuf>,
}

impl Evaluation {
    pub fn run(self, location: &Location, observer: &dyn Observer) -> Result<Report> {
        let workspace = opening::open_for(location, "eval", observer)?;
        let mut corpus = self.task.corpus(&workspace, SERVED_WINDOW)?;
        prepare_folder(self.out.as_deref())?;
        let (folder, mut seed) = (self.model.folder(&workspace, observer)?, self.task.seed.unwrap_or(0));
        if let Some(Record { plan: Plan { selection, .. }, .. }) = network::record(&folder)? {
            if self.task.seed.is_some_and(|seed| seed != selection.seed) {
                return Err(Error::OtherSeed(selection.seed));
            }
            (seed, corpus) = (selection.seed, self.task.corpus(&workspace, &selection.window)?);
        }
        let canonical = folder.canonicalize().map_err(Error::of_file(&folder))?;
        let settings = Settings {
            rouge: self.rouge,
            model: canonical.file_name().unwrap_or_default().display().to_string(),
            seed,
            most_notes: self.most_notes,
            check: self.parts.contains(&Part::Check),
            draft: self.parts.contains(&Part::Draft),
            complete: self.parts.contains(&Part::Complete),
            network: self.parts.contains(&Part::Network),
        };
        let assistant = assembly::load_assistant(Some(&workspace), &self.model, observer)?;
        notewright_eval::evaluate(&assistant, &corpus, &settings, &mut observer.stages())
    }
}

/// Lists the files that it wrote. The network's drafts are patient data.
pub fn write_report(report: &Report, out: &Path, with_drafts: bool) -> Result<Vec<PathBuf>> {
    let mut files = vec![(out.join("report.html"), report.html())];
    if let Some(network) = report.network.as_ref().filter(|_| with_drafts) {
        files.push((out.join("drafts.json"), serde_json::to_string_pretty(&network.attempts)?));
    }
    files
        .into_iter()
        .map(|(path, text)| Ok(write_private_file(&path, text.as_bytes()).map(|()| path)?))
        .collect()
}

/// A folder that exists keeps its permissions.
pub fn prepare_folder(out: Option<&Path>) -> Result<()> {
    Ok(out.filter(|out| !out.is_dir()).map_or(Ok(()), create_private_folder)?)
}
