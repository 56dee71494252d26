//! Who may call a shared server: API tokens, sessions, and what an EHR has granted.

use jiff::{SignedDuration, Timestamp};
use ring::digest::{SHA256, digest};

use crate::database::{ACCESS, instant};
use crate::sql::{Connection, Lock, Row, ToSql, params};
use crate::{Error, Held, Key, Location, News, Result, Subject, User, Workspace};

const GRANT: &str = r#""user" = ?1 AND ehr = ?2 AND patient = ?3"#;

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
        let insert = "INSERT INTO api_tokens VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING";
        match self.connection.execute(insert, params![name, digest_of(&token), is_for_metrics, now])? {
            0 => Err(Error::TokenExists),
            _ => Ok(token),
        }
    }

    /// False if there was none.
    pub fn revoke_api_token(&mut self, name: &str) -> Result<bool> {
        self.end("DELETE FROM api_tokens WHERE name = ? RETURNING digest", &name)
    }

    pub fn api_tokens(&self) -> Result<Vec<ApiToken>> {
        self.connection.all("SELECT * FROM api_tokens ORDER BY name", &[], api_token)
    }

    pub fn api_token(&self, token: &str) -> Result<Option<ApiToken>> {
        self.connection.optional(
            "SELECT * FROM api_tokens WHERE digest = ?",
            params![digest_of(token)],
            api_token,
        )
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
        let transaction = self.connection.writing(Lock::Part(&user.id))?;
        transaction.execute(
            "INSERT INTO sessions VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?7)",
            params![digest_of(&token), user.id, user.name, ehr, patient, context, now.as_millisecond()],
        )?;
        if let Some(tokens) = tokens {
            let insert = r#"INSERT INTO grants VALUES (?, ?, ?, ?) ON CONFLICT ("user", ehr, patient) DO UPDATE SET tokens = excluded.tokens"#;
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
        let read = |row: &Row| Ok((session(row)?, instant(row.get("active")?)));
        self.connection.optional(query, params![digest, idle_since, started_by], read)
    }

    pub fn end_session(&mut self, token: &str) -> Result<()> {
        self.end("DELETE FROM sessions WHERE digest = ? RETURNING digest", &digest_of(token)).map(drop)
    }

    /// Removes the sessions that have run out, and returns them.
    pub fn end_expired_sessions(&mut self, lifetimes: Lifetimes, now: Timestamp) -> Result<Vec<Session>> {
        let (idle_since, started_by) = lifetimes.limits(now);
        let delete = "DELETE FROM sessions WHERE active <= ? OR started <= ? RETURNING *";
        self.connection.all(delete, params![idle_since, started_by], session)
    }

    pub fn grant(&self, user: &str, Subject { patient, ehr }: &Subject) -> Result<Option<String>> {
        self.connection.optional(
            &format!("SELECT tokens FROM grants WHERE {GRANT}"),
            params![user, ehr, patient],
            Row::first,
        )
    }

    /// Each user and subject that there is a grant for.
    pub fn grantees(&self) -> Result<Vec<(String, Subject)>> {
        self.connection.all(r#"SELECT "user", ehr, patient FROM grants"#, &[], grantee)
    }

    /// Erases an EHR's patient. Their sessions stay, so that the user is told why, but reach nobody.
    pub(crate) fn forget(&mut self, Subject { patient, ehr }: &Subject) -> Result<()> {
        let transaction = self.connection.writing(Lock::Whole)?;
        let update = "UPDATE sessions SET patient = '', context = '' WHERE ehr = ? AND patient = ?";
        transaction.execute(update, params![ehr, patient])?;
        transaction.execute("DELETE FROM grants WHERE ehr = ? AND patient = ?", params![ehr, patient])?;
        News::Sessions.tell(&transaction)?;
        transaction.commit()?;
        self.connection.scrub()
    }

    pub fn renew_grant(
        &mut self,
        user: &str,
        Subject { patient, ehr }: &Subject,
        tokens: &str,
    ) -> Result<()> {
        let update = format!("UPDATE grants SET tokens = ?4 WHERE {GRANT}");
        self.connection.execute(&update, params![user, ehr, patient, tokens]).map(drop)
    }

    /// Those of the grants that no session uses.
    pub fn unused_grantees(&self) -> Result<Vec<(String, Subject)>> {
        let query =
            r#"SELECT "user", ehr, patient FROM grants EXCEPT SELECT "user", ehr, patient FROM sessions"#;
        self.connection.all(query, &[], grantee)
    }

    /// Unless a launch has come meanwhile.
    pub fn drop_unused_grant(&mut self, user: &str, Subject { patient, ehr }: &Subject) -> Result<()> {
        let transaction = self.connection.writing(Lock::Part(user))?;
        let delete =
            format!("DELETE FROM grants WHERE {GRANT} AND NOT EXISTS (SELECT 1 FROM sessions WHERE {GRANT})");
        transaction.execute(&delete, params![user, ehr, patient])?;
        transaction.commit()
    }

    /// Deletes a token, and tells the other servers in the same transaction. False if there was none.
    fn end(&mut self, delete: &str, which: &dyn ToSql) -> Result<bool> {
        let transaction = self.connection.writing(Lock::Part("ending"))?;
        let Some(digest) = transaction.optional(delete, &[which], Row::first)? else { return Ok(false) };
        News::TokenEnded(digest).tell(&transaction)?;
        transaction.commit().map(|()| true)
    }
}

impl Location {
    /// Waits until no other server is renewing this grant. SQLite has one server.
    pub fn lock_renewal(&self, user: &str, subject: &Subject) -> Result<Option<Held>> {
        self.is_shared().then(|| self.hold(&format!("renewing {user} {subject:?}"))).transpose()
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

/// What is stored of a token.
pub fn digest_of(token: &str) -> Vec<u8> {
    digest(&SHA256, token.as_bytes()).as_ref().to_vec()
}

fn api_token(row: &Row) -> Result<ApiToken> {
    let created = instant(row.get("created")?);
    Ok(ApiToken { name: row.get("name")?, is_for_metrics: row.get("is_for_metrics")?, created })
}

fn session(row: &Row) -> Result<Session> {
    let launch = |_: String| Ok::<_, Error>(Launch { subject: subject(row)?, context: row.get("context")? });
    Ok(Session {
        user: User { id: row.get("user")?, name: row.get("user_name")? },
        launch: row.get::<Option<String>>("ehr")?.map(launch).transpose()?,
    })
}

fn grantee(row: &Row) -> Result<(String, Subject)> {
    Ok((row.get("user")?, subject(row)?))
}

fn subject(row: &Row) -> Result<Subject> {
    Ok(Subject { patient: row.get("patient")?, ehr: row.get("ehr")? })
}
