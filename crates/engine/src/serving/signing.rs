//! Signing a note, which sends it to its chart.

use std::sync::Arc;

use jiff::civil::DateTime;
use notewright_assist::BLANK;
use notewright_store::{Action, SavedNote};

use super::audit::Audit;
use super::caller::Caller;
use super::charts::Charts;
use super::delivery::Courier;
use super::error::{Error, Result};
use super::saved_notes::SavedNotes;
use super::storage::Storage;

pub struct Signing {
    pub(super) storage: Arc<Storage>,
    pub(super) audit: Arc<Audit>,
    pub(super) charts: Arc<Charts>,
    pub(super) notes: Arc<SavedNotes>,
    pub(super) courier: Arc<Courier>,
}

impl Signing {
    /// `revision` is the one that the signer has read. Returns the time on the hospital's clock.
    pub fn sign(&self, caller: &Caller, id: &str, revision: u32, may_have_blanks: bool) -> Result<DateTime> {
        let (SavedNote { content, .. }, subject) = self.notes.existing(caller, id)?;
        if content.revision != revision {
            return Err(Error::Changed);
        } else if content.text.trim().is_empty() {
            return Err(Error::EmptyNote);
        } else if content.text.contains(BLANK) && !may_have_blanks {
            return Err(Error::BlanksLeft);
        }
        let filing = (
            self.charts.signing_time(&subject)?,
            caller.launch.as_ref().map_or("", |launch| &launch.context),
        );
        let record = || self.audit.record(&caller.user, Action::SignNote, Some(&subject), id);
        let signed_at = self.storage.notebook().sign_note(id, (&caller.user, revision), filing, record)??;
        self.courier.set_out();
        Ok(signed_at)
    }

    /// Puts the caller's own refused note back on its way.
    pub fn deliver_again(&self, caller: &Caller, id: &str) -> Result<()> {
        if self.notes.existing(caller, id)?.0.content.author.id != caller.user.id {
            return Err(Error::NotTheAuthor);
        }
        self.storage.notebook().deliver_again(id)?;
        self.courier.set_out();
        Ok(())
    }
}
