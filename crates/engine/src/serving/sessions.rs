//! Who holds a token.

use std::sync::Arc;

use jiff::Timestamp;
use notewright_store::{Action, Lifetimes, Session, User};

use super::audit::Audit;
use super::caller::{Caller, Role};
use super::error::{Error, Result};
use super::storage::Storage;

pub struct Sessions {
    pub(super) storage: Arc<Storage>,
    pub(super) audit: Arc<Audit>,
    pub(super) lifetimes: Lifetimes,
}

/// Whether a request shows that its user is still there.
#[derive(Clone, Copy)]
pub enum Activity {
    Use,
    /// A page asks by itself, also when nobody is at the computer.
    Poll,
}

impl Sessions {
    /// Asks the database each time, so that revoking a token takes effect at once.
    pub fn identify(&self, token: &str, activity: Activity) -> Result<Caller> {
        let (mut access, now) = (self.storage.access(), Timestamp::now());
        let session = match activity {
            Activity::Use => access.resume_session(token, self.lifetimes, now)?,
            Activity::Poll => access.session(token, self.lifetimes, now)?.map(|(session, _)| session),
        };
        if let Some(Session { user, launch }) = session {
            return Ok(Caller { user, launch, role: Role::Person });
        }
        let token = access.api_token(token)?.ok_or(Error::UnknownToken)?;
        let role = if token.is_for_metrics { Role::Monitor } else { Role::Token };
        Ok(Caller {
            user: User { id: format!("token:{}", token.name), name: token.name },
            launch: None,
            role,
        })
    }

    /// Ends a person's session. A token stays valid until it is revoked.
    pub fn sign_out(&self, caller: &Caller, token: &str) -> Result<()> {
        if caller.role == Role::Person {
            self.storage.access().end_session(token)?;
            self.audit.record(&caller.user, Action::SignOut, None, "")?;
        }
        Ok(())
    }

    /// Returns the session's token.
    pub(super) fn start(&self, session: &Session, grant: Option<&str>) -> Result<String> {
        self.audit.record(
            &session.user,
            Action::SignIn,
            session.launch.as_ref().map(|it| &it.subject),
            "",
        )?;
        Ok(self.storage.access().start_session(session, grant, Timestamp::now())?)
    }

    pub(super) fn end_expired(&self) -> Result<()> {
        let expired = self.storage.access().end_expired_sessions(self.lifetimes, Timestamp::now())?;
        for session in expired {
            self.audit.record(&session.user, Action::SignOut, None, "expired")?;
        }
        Ok(())
    }
}
