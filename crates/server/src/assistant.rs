//! All that the server knows of a model.

use notewright_chart::Chart;

/// The server logs these, so they must hold no patient text.
pub type AssistantError = Box<dyn std::error::Error + Send + Sync>;

/// A warm model, shared by all open notes. Calls may come from several threads at once.
pub trait Assistant: Send + Sync {
    /// Reads the chart, blocking until it is done.
    fn open(&self, note_type: &str, chart: &Chart) -> Result<Box<dyn OpenNote>, AssistantError>;
}

/// One note's model state. The server may drop it at any time and open the note again.
pub trait OpenNote: Send {
    /// What to insert between `before` and `after`; empty when unsure. Blocks.
    fn complete(&mut self, before: &str, after: &str) -> Result<String, AssistantError>;
}
