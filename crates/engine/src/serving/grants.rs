//! The EHR's tokens for a user and a patient, renewed as they run out.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use notewright_connect::{Ehr, Error, Grant};
use notewright_store::{DeliveryState, Subject};
use serde_json::json;

use super::error::Result;
use super::storage::Storage;
use super::threads::Locked;

const DATABASE_RESTART: Duration = Duration::from_mins(1);

/// A user's id, and the EHR's patient whom they were launched on.
pub type Grantee = (String, Subject);

pub struct Grants {
    storage: Arc<Storage>,
    /// An EHR may take a refresh token only once, so each grant has one renewal at a time.
    renewing: Locked<HashMap<Grantee, Arc<Locked<()>>>>,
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
        call: impl Fn(&Grant) -> Result<Result<T, Error>>,
    ) -> Result<Result<T, Error>> {
        let Some(mut grant) = self.stored(user, subject)? else { return Ok(Err(Error::NoToken)) };
        if grant.is_due() {
            match self.renew(ehr, user, subject, &grant)? {
                Ok(renewed) => grant = renewed,
                Err(error) if grant.has_expired() => return Ok(Err(error)),
                Err(_) => {}
            }
        }
        match call(&grant)? {
            Err(error) if error.has_status(401) => match self.renew(ehr, user, subject, &grant)? {
                Ok(renewed) => call(&renewed),
                Err(error) => Ok(Err(error)),
            },
            outcome => Ok(outcome),
        }
    }

    /// A grant outlives its sessions only while a note waits for it.
    pub fn drop_unused(&self) -> Result<()> {
        self.renewing.lock().retain(|_, turn| Arc::strong_count(turn) > 1);
        // In this order, since only one who has a session can sign.
        let unused = self.storage.access().unused_grantees()?;
        let waiting = self.storage.notebook().count_deliveries(DeliveryState::Waiting)?;
        for (user, subject) in unused {
            if !waiting.iter().any(|it| (&it.0, &it.1) == (&user, &subject)) {
                self.storage.access().drop_unused_grant(&user, &subject)?;
            }
        }
        Ok(())
    }

    fn stored(&self, user: &str, subject: &Subject) -> Result<Option<Grant>> {
        Ok(self.storage.access().grant(user, subject)?.and_then(|json| serde_json::from_str(&json).ok()))
    }

    /// Gives the grant that has taken the place of `old`, if another call has renewed it meanwhile.
    fn renew(&self, ehr: &Ehr, user: &str, subject: &Subject, old: &Grant) -> Result<Result<Grant, Error>> {
        let turn = self.renewing.lock().entry((user.to_owned(), subject.clone())).or_default().clone();
        let _turn = (turn.lock(), self.storage.location.lock_renewal(user, subject)?);
        let renewed = match self.stored(user, subject)? {
            Some(stored) if stored == *old => ehr.renew(old),
            stored => return Ok(stored.ok_or(Error::NoToken)),
        };
        if let Ok(grant) = &renewed {
            // The old token is spent, so the new one must outlast a restart of the database.
            let store = || self.storage.access().renew_grant(user, subject, &json!(grant).to_string());
            let deadline = Instant::now() + DATABASE_RESTART;
            while let Err(error) = store() {
                if !matches!(error, notewright_store::Error::Away(_)) || Instant::now() > deadline {
                    return Err(error.into());
                }
                std::thread::sleep(Duration::from_millis(200));
            }
        }
        Ok(renewed)
    }
}
