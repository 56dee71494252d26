//! Signing a note, which sends it to its chart, and what its author can do if it does not arrive.

use std::sync::Arc;

use jiff::civil::DateTime;
use notewright_assist::BLANK;
use notewright_connect::{Encounter, Obstacle};
use notewright_store::{Action, Delivery, DeliveryState, SavedNote};
use serde_json::json;

use super::audit::Audit;
use super::caller::Caller;
use super::charts::Charts;
use super::delivery::Courier;
use super::error::{Error, Result};
use super::saved_notes::SavedNotes;
use super::storage::Storage;
use super::write_back::context_of;

pub struct Signing {
    pub(super) storage: Arc<Storage>,
    pub(super) audit: Arc<Audit>,
    pub(super) charts: Arc<Charts>,
    pub(super) notes: Arc<SavedNotes>,
    pub(super) courier: Arc<Courier>,
}

pub struct Signature {
    /// The one that the signer has read.
    pub revision: u32,
    pub may_have_blanks: bool,
    /// In place of the launch's.
    pub encounter: Option<String>,
}

/// How a note would be filed. All is empty without a launch.
#[derive(Default)]
pub struct Prospects {
    pub obstacles: Vec<Obstacle>,
    /// The launch's.
    pub encounter: Option<String>,
    pub encounters: Vec<Encounter>,
}

impl Signing {
    /// For before a note is written.
    pub fn prospects(&self, caller: &Caller, note_type: &str) -> Result<Prospects> {
        let Some(launch) = &caller.launch else { return Ok(Prospects::default()) };
        let ehr = self.courier.neighbours.ehr_of(&launch.subject).ok_or(Error::EhrRemoved)?;
        let (encounters, context) = (self.charts.encounters(caller)?, context_of(&launch.context));
        Ok(Prospects {
            obstacles: ehr.obstacles(note_type, &context),
            encounter: context.encounter,
            encounters,
        })
    }

    /// Returns the time on the hospital's clock.
    pub fn sign(&self, caller: &Caller, id: &str, signature: Signature) -> Result<DateTime> {
        let Signature { revision, may_have_blanks, encounter } = signature;
        let (SavedNote { content, .. }, subject) = self.notes.existing(caller, id)?;
        if content.revision != revision {
            return Err(Error::Changed);
        } else if content.text.trim().is_empty() {
            return Err(Error::EmptyNote);
        } else if content.text.contains(BLANK) && !may_have_blanks {
            return Err(Error::BlanksLeft);
        }
        let context = self.under(caller, caller.launch.as_ref().map_or("", |it| &it.context), encounter)?;
        let filing = (self.charts.signing_time(&subject)?, context.as_str());
        let record = || self.audit.record(&caller.user, Action::SignNote, Some(&subject), id);
        let signed_at = self.storage.notebook().sign_note(id, (&caller.user, revision), filing, record)??;
        self.courier.set_out();
        Ok(signed_at)
    }

    /// Puts the caller's own refused note back on its way. One that the chart may have is only looked for again,
    /// unless the caller has looked and says whether it `is_in_chart`.
    pub fn deliver_again(
        &self,
        caller: &Caller,
        id: &str,
        is_in_chart: Option<bool>,
        encounter: Option<String>,
    ) -> Result<()> {
        let (SavedNote { content, delivery, .. }, subject) = self.notes.existing(caller, id)?;
        if content.author.id != caller.user.id {
            return Err(Error::NotTheAuthor);
        }
        let Some(refused) = delivery.filter(|it| it.state == DeliveryState::Refused) else { return Ok(()) };
        let mut new =
            Delivery { context: self.under(caller, &refused.context, encounter)?, ..refused.reopened() };
        if let Some(is_in_chart) = is_in_chart {
            let action = if is_in_chart { Action::SawInEhr } else { Action::MissedInEhr };
            self.audit.record(&caller.user, action, Some(&subject), id)?;
            new.attempts = 0;
            new.state = if is_in_chart { DeliveryState::Delivered } else { DeliveryState::Waiting };
        }
        self.storage.notebook().update_delivery(id, &refused, &new)?;
        self.courier.set_out();
        Ok(())
    }

    /// The context with a chosen encounter, which must be one of the launched patient's.
    fn under(&self, caller: &Caller, context: &str, encounter: Option<String>) -> Result<String> {
        let Some(encounter) = encounter else { return Ok(context.to_owned()) };
        if !self.charts.encounters(caller)?.iter().any(|it| it.id == encounter) {
            return Err(Error::NoSuchEncounter);
        }
        let mut context = context_of(context);
        context.encounter = Some(encounter);
        Ok(json!(context).to_string())
    }
}
