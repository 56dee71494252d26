//! `notewright eval`: how well Check, Draft and Complete do on this site's test patients.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use notewright_eval::{Rouge, Settings};
use notewright_learn::Corpus;
use notewright_store::{Workspace, create_private_file, create_private_folder};

use crate::corpus::StoredCorpus;
use crate::model_folder::ModelOptions;
use crate::output;
use crate::progress::progress;

#[derive(clap::Args)]
pub struct Eval {
    /// The most test notes to score
    #[arg(long, default_value = "24", value_name = "N")]
    notes: NonZeroUsize,
    /// What to measure, with commas between
    #[arg(long, default_value = "check,draft,complete", value_delimiter = ',', value_name = "PARTS")]
    only: Vec<Part>,
    /// Chooses the test patients, their notes and the planted errors
    #[arg(long, default_value = "0", value_name = "N")]
    seed: u64,
    /// A folder with WordNet 2.0's four .exc files, for ROUGE to match "feet" with "foot"
    #[arg(long, value_name = "DIR")]
    wordnet: Option<PathBuf>,
    /// Also write DIR/report.html, which has the plot
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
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
}

impl Eval {
    pub fn run(self, folder: &Path) -> anyhow::Result<()> {
        let workspace = Workspace::open(folder)?;
        let corpus = StoredCorpus::of(&workspace)?;
        ensure!(
            corpus.patients() > 0,
            "the workspace has no notes to test on; run `notewright import` on some"
        );
        // Before the long work, so that a wrong path fails at once. A folder that exists keeps its permissions.
        self.out.as_deref().filter(|out| !out.is_dir()).map(create_private_folder).transpose()?;
        let settings = Settings {
            rouge: self.rouge()?,
            model: self.model.folder()?.canonicalize()?.file_name().unwrap_or_default().display().to_string(),
            seed: self.seed,
            most_notes: self.notes.get(),
            check: self.only.contains(&Part::Check),
            draft: self.only.contains(&Part::Draft),
            complete: self.only.contains(&Part::Complete),
        };
        let assistant = crate::assistant::load(&workspace, &self.model)?.0;
        let report = notewright_eval::evaluate(&assistant, &corpus, &settings, &mut progress()?)?;

        let printed = if self.json { output::json(&report) } else { output::text(&report.to_string()) };
        if let Some(path) = self.out.map(|out| out.join("report.html")) {
            replace(&path, &report.html()).with_context(|| format!("cannot write {}", path.display()))?;
            eprintln!("Wrote {}", path.display());
        }
        printed
    }

    fn rouge(&self) -> anyhow::Result<Rouge> {
        let mut rouge = Rouge::default();
        for path in
            self.wordnet.iter().flat_map(|folder| Rouge::EXCEPTION_FILES.map(|name| folder.join(name)))
        {
            let list =
                std::fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
            rouge.add_exceptions(&list);
        }
        Ok(rouge)
    }
}

/// The old file goes, since others may be allowed to read it.
fn replace(path: &Path, text: &str) -> anyhow::Result<()> {
    if path.symlink_metadata().is_ok() {
        std::fs::remove_file(path)?;
    }
    Ok(create_private_file(path)?.write_all(text.as_bytes())?)
}
