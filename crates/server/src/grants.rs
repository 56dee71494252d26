//! The EHR's tokens for a user and a patient, renewed as they run out.

use notewright_connect::{Ehr, Error, Grant};
use notewright_store::{Subject, User};
use serde_json::json;

use crate::problem::Problem;
use crate::site::Site;

impl Site {
    /// Makes the call once more if the EHR refuses a token that can be renewed. The inner error is the EHR's.
    pub fn with_grant<T>(
        &self,
        ehr: &Ehr,
        user: &User,
        subject: &Subject,
        call: impl Fn(&Grant) -> Result<T, Error>,
    ) -> Result<Result<T, Error>, Problem> {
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

    fn grant(
        &self,
        ehr: &Ehr,
        user: &User,
        subject: &Subject,
        needs_renewing: impl Fn(&Grant) -> bool,
    ) -> Result<Result<Grant, Error>, Problem> {
        let _renewing = self.renewing.lock();
        let stored = self.access.lock().grant(&user.id, subject)?;
        let renewed = match stored.and_then(|json| serde_json::from_str(&json).ok()) {
            Some(grant) if needs_renewing(&grant) => ehr.renew(&grant),
            stored => return Ok(stored.ok_or(Error::NoToken)),
        };
        if let Ok(grant) = &renewed {
            self.access.lock().renew_grant(&user.id, subject, &json!(grant).to_string())?;
        }
        Ok(renewed)
    }
}
