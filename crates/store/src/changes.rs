//! Tells a running server what other programs have changed.

use serde::{Deserialize, Serialize};

use crate::database::RECORDS;
use crate::postgres::Listener;
use crate::sql::{Connection, Row, params};
use crate::{Result, Workspace};

pub struct Changes(Source);

enum Source {
    /// A connection of its own, since SQLite reports only what other connections wrote.
    Sqlite {
        connection: Connection,
        data_version: Option<i64>,
    },
    Postgres(Listener),
}

/// SQLite gives only `Records`. None of it names a patient.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum News {
    /// Any chart may have changed.
    Records,
    /// The chart under this key has.
    Patient(i64),
    /// The session or API token with this digest has ended.
    TokenEnded(Vec<u8>),
    /// Any session may have changed.
    Sessions,
    /// An open note, by its id.
    NoteClosed(String),
    /// From now on nothing is missed, but anything may have been.
    Listening,
    /// Until `Listening`, anything may be missed.
    Deaf,
}

impl Workspace {
    pub fn changes(&self) -> Result<Changes> {
        Ok(Changes(match &self.location().database {
            Some(url) => Source::Postgres(Listener::start(url.clone())?),
            None => Source::Sqlite { connection: RECORDS.open(self.location())?, data_version: None },
        }))
    }
}

impl Changes {
    /// Since it was last asked. Asking reads no table, and does not wait for PostgreSQL.
    pub fn news(&mut self) -> Result<Vec<News>> {
        match &mut self.0 {
            Source::Postgres(listener) => Ok(listener.heard.try_iter().collect()),
            Source::Sqlite { connection, data_version } => {
                let version = connection.one("PRAGMA data_version", &[], Row::first)?;
                Ok(Vec::from_iter((data_version.replace(version) != Some(version)).then_some(News::Records)))
            }
        }
    }
}

impl News {
    /// It goes out when the transaction commits.
    pub(crate) fn tell(&self, connection: &Connection) -> Result<()> {
        let Connection::Postgres(_) = connection else { return Ok(()) };
        connection
            .execute("SELECT pg_notify('notewright', ?)", params![serde_json::json!(self).to_string()])
            .map(drop)
    }
}
