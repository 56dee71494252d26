//! The tables in PostgreSQL, and their version.

use std::time::Duration;

use crate::database::{BARE_NUMBER, ENTRY_INDEXES};
use crate::sql::{Connection, Lock, Row, params};
use crate::{Error, Result};

pub const SCHEMA: &str = "notewright";
/// Apart, since it has a table `patients` of its own, and so that rights to it can differ.
pub const AUDIT_SCHEMA: &str = "notewright_audit";
const MIGRATING: Duration = Duration::from_hours(1);

/// The scripts of each version, oldest first. A released version never changes.
fn migrations() -> [String; 1] {
    let by_number = format!("CREATE INDEX patients_by_number ON patients (({BARE_NUMBER}));");
    [[include_str!("../../migrations/postgres/1.sql"), ENTRY_INDEXES, &by_number].concat()]
}

pub fn is_set_up(connection: &Connection) -> Result<bool> {
    connection.exists(
        "SELECT FROM pg_tables WHERE CAST(schemaname AS TEXT) = ? AND tablename = 'schema_version'",
        params![SCHEMA],
    )
}

/// Of two programs that start together, the second waits and then finds nothing to do.
pub fn migrate(connection: &Connection) -> Result<()> {
    let scripts = migrations();
    let version = || match is_set_up(connection)? {
        true => connection.one("SELECT version FROM schema_version", &[], Row::first),
        false => Ok(0_i64),
    };
    let known = |found: i64| {
        let newer = Error::NewerVersion { path: "the database".into(), found, known: scripts.len() as i64 };
        usize::try_from(found).ok().filter(|it| *it <= scripts.len()).ok_or(newer)
    };
    if known(version()?)? == scripts.len() {
        return Ok(());
    }
    if connection.one("SELECT current_setting('server_encoding')", &[], Row::first::<String>)? != "UTF8" {
        return Err(Error::Unusable(
            "its encoding is not UTF8; create it with `createdb --encoding UTF8 --template template0`".into(),
        ));
    }
    let transaction = connection.writing_within(Lock::Part("migrating"), MIGRATING)?;
    scripts[known(version()?)?..].iter().try_for_each(|script| transaction.script(script))?;
    transaction.execute("UPDATE schema_version SET version = ?", params![scripts.len() as i64])?;
    transaction.commit()
}
