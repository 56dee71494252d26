//! Which notes and charts training and evaluation read.

use notewright_chart::Window;
use notewright_store::Workspace;
use notewright_train::data::Selection;

use super::corpus::StoredCorpus;
use super::error::{Error, Result};

pub const SERVED_WINDOW: &str = "recent";
pub const PAPER_WINDOW: &str = "24h";

#[derive(Clone, Default)]
pub struct Task {
    /// Splits the patients, and seeds all else.
    pub seed: Option<u64>,
    /// As a model's record keeps it.
    pub window: Option<String>,
}

impl Task {
    pub(super) fn corpus<'a>(
        &self,
        workspace: &'a Workspace,
        usual_window: &str,
    ) -> Result<StoredCorpus<'a>> {
        let mut corpus = StoredCorpus::with_notes(workspace)?;
        let window = self.window.as_deref().unwrap_or(usual_window);
        corpus.window = window.parse::<Window>().map_err(|cause| Error::Window(cause.to_string()))?;
        Ok(corpus)
    }

    pub(super) fn selection(
        &self,
        usual_window: &str,
        most_notes: Option<usize>,
        is_guarded: bool,
    ) -> Selection {
        let window = self.window.as_deref().unwrap_or(usual_window).to_owned();
        Selection { seed: self.seed.unwrap_or(0), window, most_notes, is_guarded }
    }
}
