//! The EHR's tokens for a user and a patient, renewed as they run out.

use std::sync::Arc;

use notewright_connect::{Ehr, Error, Grant};
use notewright_store::{DeliveryState, Subject};
use serde_json::json;

use super::error::Result;
use super::storage::Storage;
use super::threads::Locked;

pub struct Grants {
    storage: Arc<Storage>,
    /// An EHR may take a refresh token only once.
    renewing: Locked<()>,
}

impl Grants {
    pub fn new(storage: Arc<Storage>) -> Self {
        Self { storage, renewing: Locked::default() }
    }

    /// Makes the call once more if the EHR refuses a token that can be renewed. The inner error is the EHR's.
    pub fn call<T>(
        &self,
        ehr: &Ehr,
        user: &str,
        subject: &Subject,
        call: impl Fn(&Grant) -> Result<T, Error>,
    ) -> Result<Result<T, Error>> {
        let grant = match self.grant(ehr, user, subject, Grant::is_due)? {
            Ok(grant) => grant,
            Err(error) => return Ok(Err(error)),
        };
        Ok(match call(&grant) {
            Err(error) if error.has_status(401) => {
                self.grant(ehr, user, subject, |stored| *stored == grant)?.and_then(|it| call(&it))
            }
            outcome => outcome,
        })
    }

    /// A grant outlives its sessions only while a note waits for it.
    pub fn drop_unused(&self) -> Result<()> {
        // Held to the end, so that no note is signed in between.
        let notebook = self.storage.notebook();
        let waiting = notebook.count_deliveries(DeliveryState::Waiting)?;
        let is_needed =
            |user: &str, subject: &Subject| waiting.iter().any(|it| (&*it.0, &it.1) == (user, subject));
        Ok(self.storage.access().drop_unused_grants(is_needed)?)
    }

    fn grant(
        &self,
        ehr: &Ehr,
        user: &str,
        subject: &Subject,
        needs_renewing: impl Fn(&Grant) -> bool,
    ) -> Result<Result<Grant, Error>> {
        let _renewing = self.renewing.lock();
        let stored = self.storage.access().grant(user, subject)?;
        let renewed = match stored.and_then(|json| serde_json::from_str(&json).ok()) {
            Some(grant) if needs_renewing(&grant) => ehr.renew(&grant),
            stored => return Ok(stored.ok_or(Error::NoToken)),
        };
        if let Ok(grant) = &renewed {
            self.storage.access().renew_grant(user, subject, &json!(grant).to_string())?;
        }
        Ok(renewed)
    }
}
