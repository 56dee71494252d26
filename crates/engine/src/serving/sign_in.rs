//! A person's way in: through the identity provider, or by a launch from an EHR.

use std::sync::Arc;

use notewright_connect::{Callback, Ehr, Identity, Launched, Redirect};
use notewright_store::{Launch, SavedNote, Session, Subject, User};
use serde_json::json;

use super::delivery::Courier;
use super::error::{Error, Result};
use super::neighbours::Neighbours;
use super::sessions::Sessions;
use super::storage::Storage;
use super::write_back::waits_for_launch;

/// As a departure's party, in place of an EHR's number.
const OIDC: &str = "oidc";
const PROVIDER: &str = "The identity provider";
const EHR: &str = "The EHR";

pub struct SignIn {
    pub(super) storage: Arc<Storage>,
    pub(super) neighbours: Arc<Neighbours>,
    pub(super) sessions: Arc<Sessions>,
    pub(super) courier: Arc<Courier>,
}

/// Where the browser goes. It must bring back the party and the redirect's verifier: the site keeps nothing for
/// those who never return.
pub struct Departure {
    /// Letters or digits.
    pub party: String,
    pub redirect: Redirect,
}

impl SignIn {
    pub fn begin(&self) -> Result<Departure> {
        let provider = self.neighbours.identity_provider.as_ref().ok_or(Error::NoIdentityProvider)?;
        Ok(Departure { party: OIDC.to_owned(), redirect: provider.begin().map_err(failure_of(PROVIDER))? })
    }

    pub fn begin_launch(&self, issuer: &str, launch: &str) -> Result<Departure> {
        let mut ehrs = self.neighbours.ehrs.iter().enumerate();
        let (number, ehr) = ehrs.find(|(_, ehr)| ehr.is_at(issuer)).ok_or(Error::UnknownEhr)?;
        Ok(Departure {
            party: number.to_string(),
            redirect: ehr.begin(issuer, launch).map_err(failure_of(EHR))?,
        })
    }

    /// Returns the new session's token.
    pub fn finish(&self, party: &str, callback: Callback) -> Result<String> {
        let ehr = party.parse().ok().and_then(|number: usize| self.neighbours.ehrs.get(number));
        match (ehr, &self.neighbours.identity_provider) {
            (Some(ehr), _) => self.start_launched(ehr, ehr.finish(callback).map_err(failure_of(EHR))?),
            (None, Some(provider)) if party == OIDC => {
                let user = user_of(provider.finish(callback).map_err(failure_of(PROVIDER))?);
                self.sessions.start(&Session { user, launch: None }, None)
            }
            _ => Err(Error::StrangeSignIn),
        }
    }

    fn start_launched(
        &self,
        ehr: &Ehr,
        Launched { user, patient, context, grant }: Launched,
    ) -> Result<String> {
        let (user, subject) = (user_of(user), Subject { patient, ehr: Some(ehr.base().to_owned()) });
        let launch = Launch { subject: subject.clone(), context: json!(context).to_string() };
        let session = Session { user: user.clone(), launch: Some(launch) };
        let token = self.sessions.start(&session, Some(&json!(grant).to_string()))?;
        // With the new grant, what the EHR refused for lack of one can go.
        let mut notebook = self.storage.notebook();
        for note in notebook.notes_about(&subject, &user.id)?.into_iter().filter_map(SavedNote::into_signed) {
            if note.content.author.id == user.id && waits_for_launch(&note.delivery) {
                notebook.update_delivery(&note.id, &note.delivery, &note.delivery.reopened())?;
            }
        }
        self.courier.has_mail.notify_one();
        Ok(token)
    }
}

fn user_of(Identity { id, name }: Identity) -> User {
    User { id, name }
}

fn failure_of(party: &'static str) -> impl Fn(notewright_connect::Error) -> Error {
    use notewright_connect::Error::{IdToken, NoToken, TurnedAway};
    use notewright_connect::Refusal::NoUserinfo;
    move |cause| match cause {
        TurnedAway(NoUserinfo(_)) => Error::SignInFailed { party, cause },
        NoToken | IdToken(_) | TurnedAway(_) => Error::SignInDenied { party, cause },
        _ => Error::SignInFailed { party, cause },
    }
}
