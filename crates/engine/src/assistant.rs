//! All that a site at work knows of a model.

use notewright_assist::{Backlog, Checked, Extent, KeepGoing, Piece, ReadSoFar, Stop, WordSurprise};
use notewright_chart::Chart;

/// The server logs these, so they must hold no patient text.
pub type AssistantError = Box<dyn std::error::Error + Send + Sync>;

/// A warm model, shared by all open notes. Calls may come from several threads at once.
pub trait Assistant: Send + Sync {
    /// Quick: long reading is left to `OpenNote::catch_up`.
    fn open(&self, note_type: &str, chart: &Chart) -> Result<Box<dyn OpenNote>, AssistantError>;

    fn reviewer(&self, note_type: &str, chart: &Chart) -> Result<Box<dyn Reviewer>, AssistantError>;

    /// Takes up what `learn`, `train` or `forget` changed since the last call, and says whether there was
    /// anything. All that was opened before must then be dropped. Cheap when nothing has changed.
    fn refresh(&self) -> Result<bool, AssistantError>;
}

/// One note's model state. The server may drop it at any time and open the note again.
pub trait OpenNote: Send {
    /// What to insert between `before` and `after`; empty when unsure, or if `keep_going` ended it. Blocks.
    fn complete(
        &mut self,
        before: &str,
        after: &str,
        keep_going: KeepGoing,
    ) -> Result<String, AssistantError>;

    fn backlog(&self) -> Backlog {
        Backlog::Nothing
    }

    /// For the same note's reviewer. Quick.
    fn read_so_far(&self) -> Option<ReadSoFar> {
        None
    }

    /// Reads one short slice of the backlog. Blocks.
    fn catch_up(&mut self) -> Result<(), AssistantError> {
        Ok(())
    }

    /// About how much memory it holds now.
    fn bytes(&self) -> usize;
}

/// One note's state for checking and drafting, which the server may also drop at any time. Calls block.
pub trait Reviewer: Send {
    /// Who is writing, named as in the chart's notes.
    fn set_author(&mut self, name: &str);

    /// Spares it reading what completion has read of the same note.
    fn borrow(&mut self, _read: ReadSoFar) {}

    /// All of `text`, as of now. Only the `Revised` pieces differ from it.
    fn bring_up_to_date(&mut self, text: &str) -> Vec<Piece>;

    /// None if `keep_going` ended it.
    fn check(&mut self, text: &str, keep_going: KeepGoing) -> Result<Option<Checked>, AssistantError>;

    /// All of a check but the model's findings. It takes milliseconds.
    fn check_by_rules(&mut self, text: &str) -> Checked;

    /// None if `keep_going` ended it.
    fn surprise(
        &mut self,
        text: &str,
        keep_going: KeepGoing,
    ) -> Result<Option<Vec<WordSurprise>>, AssistantError>;

    /// Hands each piece of what follows `before` to `emit`, which returns false to cancel.
    fn draft(
        &mut self,
        before: &str,
        extent: Extent,
        emit: &mut dyn FnMut(Piece) -> bool,
    ) -> Result<Stop, AssistantError>;

    /// About how much memory it holds now.
    fn bytes(&self) -> usize;
}
