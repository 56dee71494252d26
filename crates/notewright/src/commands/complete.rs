//! `notewright complete`: one suggestion, for scripts and for trying things out.

use notewright_store::Location;
use std::path::Path;

use super::note_options::{NoteOptions, read_note};
use crate::output;

#[derive(clap::Args)]
pub struct Complete {
    /// The text before the cursor [default: standard input]
    #[arg(allow_hyphen_values = true)]
    before: Option<String>,
    /// The text after the cursor
    #[arg(long, default_value = "", value_name = "TEXT", allow_hyphen_values = true)]
    after: String,
    /// Print {"text": "..."} instead of the bare suggestion
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    note: NoteOptions,
}

impl Complete {
    pub fn run(self, location: &Location) -> anyhow::Result<()> {
        let before = self.before.map_or_else(|| read_note(Path::new("-")), Ok)?;
        let (chart, assistant) = self.note.load(location)?;
        let mut note = assistant.open(&self.note.note_type, &chart)?;
        let text = note.complete(&before, &self.after)?.map(|suggestion| suggestion.text).unwrap_or_default();
        if self.json {
            output::json(&serde_json::json!({ "text": text }))
        } else {
            output::text(&(text + "\n"))
        }
    }
}
