//! Who may call a shared server: API tokens, sessions, and what an EHR has granted.

use jiff::{SignedDuration, Timestamp};
use ring::digest::{SHA256, digest};
use rusqlite::{Connection, OptionalExtension, params};

use crate::database::{ACCESS, instant};
use crate::forget::scrub;
use crate::{Error, Key, Location, Result, Subject, User, Workspace};

pub struct Access {
    connection: Connection,
}

pub struct ApiToken {
    pub name: String,
    /// It opens the metrics and nothing else.
    pub is_for_metrics: bool,
    pub created: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Session {
    pub user: User,
    pub launch: Option<Launch>,
}

/// The one patient whom an EHR opened the editor on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Launch {
    pub subject: Subject,
    /// What the EHR needs with a note. The store does not look inside it.
    pub context: String,
}

#[derive(Clone, Copy)]
pub struct Lifetimes {
    pub idle: SignedDuration,
    pub longest: SignedDuration,
}

impl Workspace {
    pub fn access(&self) -> Result<Access> {
        Access::open(self.location())
    }
}

impl Launch {
    /// Whether its patient has been forgotten since. It then reaches nobody.
    pub fn is_forgotten(&self) -> bool {
        self.subject.patient.is_empty()
    }
}

impl Access {
    pub(crate) fn open(location: &Location) -> Result<Access> {
        Ok(Access { connection: ACCESS.open(location)? })
    }

    /// Returns the token, which is not stored.
    pub fn create_api_token(&mut self, name: &str, is_for_metrics: bool) -> Result<String> {
        let (token, now) = (new_token()?, Timestamp::now().as_millisecond());
        let insert = "INSERT OR IGNORE INTO api_tokens VALUES (?, ?, ?, ?)";
        match self.connection.execute(insert, params![name, digest_of(&token), is_for_metrics, now])? {
            0 => Err(Error::TokenExists),
            _ => Ok(token),
        }
    }

    /// False if there was none.
    pub fn revoke_api_token(&mut self, name: &str) -> Result<bool> {
        Ok(self.connection.execute("DELETE FROM api_tokens WHERE name = ?", [name])? > 0)
    }

    pub fn api_tokens(&self) -> Result<Vec<ApiToken>> {
        let mut statement = self.connection.prepare("SELECT * FROM api_tokens ORDER BY name")?;
        Ok(statement.query_map([], api_token)?.collect::<Result<_, _>>()?)
    }

    pub fn api_token(&self, token: &str) -> Result<Option<ApiToken>> {
        let mut statement = self.connection.prepare_cached("SELECT * FROM api_tokens WHERE digest = ?")?;
        Ok(statement.query_row([digest_of(token)], api_token).optional()?)
    }

    /// Returns the session's token. A launch brings the EHR's own `tokens`.
    pub fn start_session(
        &mut self,
        session: &Session,
        tokens: Option<&str>,
        now: Timestamp,
    ) -> Result<String> {
        let (token, Session { user, launch }) = (new_token()?, session);
        let (ehr, patient, context) = match launch {
            Some(Launch { subject, context }) => {
                (subject.ehr.as_ref(), Some(&subject.patient), context.as_str())
            }
            None => (None, None, ""),
        };
        let transaction = self.connection.transaction()?;
        transaction.execute(
            "INSERT INTO sessions VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?7)",
            params![digest_of(&token), user.id, user.name, ehr, patient, context, now.as_millisecond()],
        )?;
        if let Some(tokens) = tokens {
            let insert = "INSERT OR REPLACE INTO grants VALUES (?, ?, ?, ?)";
            transaction.execute(insert, params![user.id, ehr, patient, tokens])?;
        }
        transaction.commit()?;
        Ok(token)
    }

    /// The session that `token` opens, which is thereby active.
    pub fn resume_session(
        &mut self,
        token: &str,
        lifetimes: Lifetimes,
        now: Timestamp,
    ) -> Result<Option<Session>> {
        let Some((session, active)) = self.session(token, lifetimes, now)? else { return Ok(None) };
        // Not at every keystroke.
        if now.duration_since(active) > lifetimes.idle / 60 {
            let update = "UPDATE sessions SET active = ? WHERE digest = ?";
            self.connection.execute(update, params![now.as_millisecond(), digest_of(token)])?;
        }
        Ok(Some(session))
    }

    /// The session that `token` opens, and when it was last active. Asking does not prolong it.
    pub fn session(
        &self,
        token: &str,
        lifetimes: Lifetimes,
        now: Timestamp,
    ) -> Result<Option<(Session, Timestamp)>> {
        let (digest, (idle_since, started_by)) = (digest_of(token), lifetimes.limits(now));
        let query = "SELECT * FROM sessions WHERE digest = ? AND active > ? AND started > ?";
        let read = |row: &rusqlite::Row| Ok((session(row)?, instant(row.get("active")?)));
        let found =
            self.connection.prepare_cached(query)?.query_row(params![digest, idle_since, started_by], read);
        Ok(found.optional()?)
    }

    pub fn end_session(&mut self, token: &str) -> Result<()> {
        self.connection.execute("DELETE FROM sessions WHERE digest = ?", [digest_of(token)])?;
        Ok(())
    }

    /// Removes the sessions that have run out, and returns them.
    pub fn end_expired_sessions(&mut self, lifetimes: Lifetimes, now: Timestamp) -> Result<Vec<Session>> {
        let delete = "DELETE FROM sessions WHERE active <= ? OR started <= ? RETURNING *";
        let mut statement = self.connection.prepare_cached(delete)?;
        Ok(statement.query_map(lifetimes.limits(now), session)?.collect::<Result<_, _>>()?)
    }

    pub fn grant(&self, user: &str, Subject { patient, ehr }: &Subject) -> Result<Option<String>> {
        let query = "SELECT tokens FROM grants WHERE user = ? AND ehr = ? AND patient = ?";
        Ok(self
            .connection
            .prepare_cached(query)?
            .query_row((user, ehr, patient), |row| row.get(0))
            .optional()?)
    }

    /// Each user and subject that there is a grant for.
    pub fn grantees(&self) -> Result<Vec<(String, Subject)>> {
        let mut statement = self.connection.prepare_cached("SELECT user, ehr, patient FROM grants")?;
        Ok(statement.query_map([], |row| Ok((row.get(0)?, subject(row)?)))?.collect::<Result<_, _>>()?)
    }

    /// Erases an EHR's patient. Their sessions stay, so that the user is told why, but reach nobody.
    pub(crate) fn forget(&mut self, Subject { patient, ehr }: &Subject) -> Result<()> {
        let transaction = self.connection.transaction()?;
        let update = "UPDATE sessions SET patient = '', context = '' WHERE ehr = ? AND patient = ?";
        transaction.execute(update, (ehr, patient))?;
        transaction.execute("DELETE FROM grants WHERE ehr = ? AND patient = ?", (ehr, patient))?;
        transaction.commit()?;
        scrub(&self.connection)
    }

    pub fn renew_grant(
        &mut self,
        user: &str,
        Subject { patient, ehr }: &Subject,
        tokens: &str,
    ) -> Result<()> {
        let update = "UPDATE grants SET tokens = ? WHERE user = ? AND ehr = ? AND patient = ?";
        self.connection.execute(update, (tokens, user, ehr, patient))?;
        Ok(())
    }

    /// Removes each grant that no session uses, unless it `is_needed` by its user for its subject.
    pub fn drop_unused_grants(&mut self, is_needed: impl Fn(&str, &Subject) -> bool) -> Result<()> {
        let query = "SELECT user, ehr, patient FROM grants EXCEPT SELECT user, ehr, patient FROM sessions";
        let mut statement = self.connection.prepare_cached(query)?;
        let unused = statement.query_map([], |row| Ok((row.get(0)?, subject(row)?)))?;
        for (user, subject) in unused.collect::<Result<Vec<(String, Subject)>, _>>()? {
            if !is_needed(&user, &subject) {
                let delete = "DELETE FROM grants WHERE user = ? AND ehr = ? AND patient = ?";
                self.connection.execute(delete, (user, subject.ehr, subject.patient))?;
            }
        }
        Ok(())
    }
}

impl Lifetimes {
    /// A session has ended if it was last active by the first, or started by the second.
    fn limits(self, now: Timestamp) -> (i64, i64) {
        let before = |length: SignedDuration| now.as_millisecond().saturating_sub(length.as_millis() as i64);
        (before(self.idle), before(self.longest))
    }
}

fn new_token() -> Result<String> {
    Ok(hex::encode(Key::random()?.0))
}

fn digest_of(token: &str) -> Vec<u8> {
    digest(&SHA256, token.as_bytes()).as_ref().to_vec()
}

fn api_token(row: &rusqlite::Row) -> rusqlite::Result<ApiToken> {
    let created = instant(row.get("created")?);
    Ok(ApiToken { name: row.get("name")?, is_for_metrics: row.get("is_for_metrics")?, created })
}

fn session(row: &rusqlite::Row) -> rusqlite::Result<Session> {
    let launch =
        |_: String| Ok::<_, rusqlite::Error>(Launch { subject: subject(row)?, context: row.get("context")? });
    Ok(Session {
        user: User { id: row.get("user")?, name: row.get("user_name")? },
        launch: row.get::<_, Option<String>>("ehr")?.map(launch).transpose()?,
    })
}

fn subject(row: &rusqlite::Row) -> rusqlite::Result<Subject> {
    Ok(Subject { patient: row.get("patient")?, ehr: row.get("ehr")? })
}
