//! The types of the stored notes.

use notewright_chart::Kind;

use crate::{Result, Workspace};

impl Workspace {
    /// The distinct types of stored notes, the most frequent first.
    pub fn note_types(&self) -> Result<Vec<String>> {
        self.names(&[Kind::Note])
    }
}
