//! Who holds a token.

use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use notewright_store::{Action, Lifetimes, Session, User, digest_of};

use super::audit::Audit;
use super::caller::{Caller, Role};
use super::error::{Error, Result};
use super::news::KnownCaller;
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
    /// A use that must not wait for PostgreSQL.
    Keystroke,
    /// A page asks by itself, also when nobody is at the computer.
    Poll,
}

impl Sessions {
    /// Asks the database, so that revoking a token takes effect at once. Only a keystroke goes by an earlier
    /// answer, and only while PostgreSQL would tell of the token's end.
    pub fn identify(&self, token: &str, activity: Activity) -> Result<Caller> {
        if !self.storage.location.is_shared() || matches!(activity, Activity::Poll) {
            return self.ask(token, activity);
        }
        let (digest, mut heard) = (digest_of(token), self.storage.heard()?);
        if let (Activity::Keystroke, Some(known)) = (activity, heard.callers.get_mut(&digest))
            && known.asked.elapsed() < self.share_of_idle_time(2)
        {
            known.has_typed.get_or_insert_with(|| token.to_owned());
            return Ok(known.caller.clone());
        }
        let (endings, asked) = (heard.endings, Instant::now());
        drop(heard);
        let (caller, mut heard) = (self.ask(token, activity), self.storage.heard()?);
        match &caller {
            Ok(caller) if heard.is_listening && heard.endings == endings => {
                heard.callers.insert(digest, KnownCaller { caller: caller.clone(), asked, has_typed: None });
            }
            Ok(_) => {}
            Err(_) => drop(heard.callers.remove(&digest)),
        }
        caller
    }

    /// Tells the database of those who have only typed, which keeps their sessions alive.
    pub(super) fn report_typing(&self) -> Result<()> {
        let mut heard = self.storage.heard()?;
        heard.callers.retain(|_, known| known.asked.elapsed() < self.share_of_idle_time(2));
        let due = heard.callers.values().filter(|known| known.asked.elapsed() > self.share_of_idle_time(60));
        let tokens: Vec<_> = due.filter_map(|known| known.has_typed.clone()).collect();
        drop(heard);
        tokens.iter().try_for_each(|token| match self.identify(token, Activity::Use) {
            Ok(_) | Err(Error::UnknownToken) => Ok(()),
            Err(error) => Err(error),
        })
    }

    fn share_of_idle_time(&self, parts: u32) -> Duration {
        self.lifetimes.idle.unsigned_abs() / parts
    }

    fn ask(&self, token: &str, activity: Activity) -> Result<Caller> {
        let (mut access, now) = (self.storage.access(), Timestamp::now());
        let session = match activity {
            Activity::Use | Activity::Keystroke => access.resume_session(token, self.lifetimes, now)?,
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
