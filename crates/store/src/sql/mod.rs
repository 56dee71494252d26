//! One connection to either database. Queries are written once, in the SQL that both understand, with SQLite's
//! placeholders. Values are SQLite's too.

mod row;

use std::ops::Deref;
use std::time::Duration;

use rusqlite::CachedStatement;
pub use rusqlite::{ToSql, params};

use crate::postgres::{CopyTarget, Link};
use crate::{Error, Result};
pub use row::Row;

/// How long a writer waits for another.
pub const PATIENCE: Duration = Duration::from_secs(5);

/// What one entry of PostgreSQL's indexes holds, with room for its other columns.
const MOST_INDEXED_BYTES: usize = 2500;

pub type Parameters<'a> = &'a [&'a dyn ToSql];

pub enum Connection {
    Sqlite(rusqlite::Connection),
    Postgres(Box<Link>),
}

/// Whom a writer waits for. SQLite has one writer per file, whatever it is.
#[derive(Clone, Copy)]
pub enum Lock<'a> {
    /// All who write to this database.
    Whole,
    /// Those who want the whole, or the part with this name.
    Part(&'a str),
}

/// Dropping it undoes what it wrote.
pub struct Transaction<'c> {
    connection: &'c Connection,
    is_open: bool,
}

/// Adds many rows to one table. A failure may show only at the connection's next use.
pub enum Appender<'c> {
    Sqlite(CachedStatement<'c>),
    Postgres(&'c Link, CopyTarget),
}

impl Connection {
    /// Refuses at once what PostgreSQL would refuse only when it builds an index, and without naming the row.
    pub fn check_index_entry(&self, texts: &[&str]) -> Result<()> {
        let bytes: usize = texts.iter().map(|text| text.len()).sum();
        match self {
            Self::Postgres(_) if bytes > MOST_INDEXED_BYTES => Err(Error::TooLongToIndex),
            _ => Ok(()),
        }
    }

    /// Returns the number of rows changed.
    pub fn execute(&self, sql: &str, parameters: Parameters) -> Result<usize> {
        match self {
            Self::Sqlite(connection) => Ok(connection.prepare_cached(sql)?.execute(parameters)?),
            Self::Postgres(link) => link.execute(sql, parameters),
        }
    }

    pub fn script(&self, sql: &str) -> Result<()> {
        match self {
            Self::Sqlite(connection) => Ok(connection.execute_batch(sql)?),
            Self::Postgres(link) => link.script(sql),
        }
    }

    /// Shows `see` each row until it returns false. It must not use this connection.
    pub fn each<E: From<Error>>(
        &self,
        sql: &str,
        parameters: Parameters,
        mut see: impl FnMut(&Row) -> Result<bool, E>,
    ) -> Result<(), E> {
        match self {
            Self::Sqlite(connection) => {
                let mut statement = connection.prepare_cached(sql).map_err(Error::from)?;
                let mut rows = statement.query(parameters).map_err(Error::from)?;
                while let Some(row) = rows.next().map_err(Error::from)?
                    && see(&Row::Sqlite(row))?
                {}
            }
            Self::Postgres(link) => {
                for row in link.query(sql, parameters)? {
                    if !see(&Row::Postgres(&row?))? {
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    pub fn all<T>(
        &self,
        sql: &str,
        parameters: Parameters,
        read: impl Fn(&Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut found = Vec::new();
        self.each(sql, parameters, |row| read(row).map(|it| found.push(it)).map(|()| true))?;
        Ok(found)
    }

    /// For a query that gives one row at most.
    pub fn optional<T>(
        &self,
        sql: &str,
        parameters: Parameters,
        read: impl Fn(&Row) -> Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.all(sql, parameters, read)?.pop())
    }

    pub fn one<T>(&self, sql: &str, parameters: Parameters, read: impl Fn(&Row) -> Result<T>) -> Result<T> {
        Ok(self.optional(sql, parameters, read)?.ok_or(rusqlite::Error::QueryReturnedNoRows)?)
    }

    pub fn exists(&self, sql: &str, parameters: Parameters) -> Result<bool> {
        self.one(&format!("SELECT EXISTS ({sql})"), parameters, Row::first)
    }

    /// `columns` are joined by commas.
    pub fn appender(&self, table: &str, columns: &str) -> Result<Appender<'_>> {
        Ok(match self {
            Self::Sqlite(connection) => {
                let values = vec!["?"; columns.split(',').count()].join(", ");
                Appender::Sqlite(
                    connection
                        .prepare_cached(&format!("INSERT INTO {table} ({columns}) VALUES ({values})"))?,
                )
            }
            Self::Postgres(link) => Appender::Postgres(link, link.copy_target(table, columns)?),
        })
    }

    pub fn writing(&self, lock: Lock) -> Result<Transaction<'_>> {
        self.writing_within(lock, PATIENCE)
    }

    /// Fails with `Error::Busy` if another has the lock for longer than `patience`.
    pub fn writing_within(&self, lock: Lock, patience: Duration) -> Result<Transaction<'_>> {
        let transaction = Transaction { connection: self, is_open: true };
        match self {
            Self::Sqlite(connection) => {
                connection.busy_timeout(patience)?;
                let begun = connection.execute_batch("BEGIN IMMEDIATE");
                connection.busy_timeout(PATIENCE).and(begun)?;
            }
            Self::Postgres(link) => link.begin_writing(lock, patience)?,
        }
        Ok(transaction)
    }

    /// While it lives, queries see one state of the database. None within a transaction.
    pub fn snapshot(&self) -> Result<Option<Transaction<'_>>> {
        match self {
            Self::Sqlite(connection) if connection.is_autocommit() => connection.execute_batch("BEGIN")?,
            Self::Postgres(link) if !link.is_in_transaction() => link.begin_snapshot()?,
            _ => return Ok(None),
        }
        Ok(Some(Transaction { connection: self, is_open: true }))
    }

    /// For settings that only SQLite has.
    pub fn tune_sqlite(&self, pragmas: &str) -> Result<()> {
        if matches!(self, Self::Sqlite(_)) { self.script(pragmas) } else { Ok(()) }
    }

    /// Leaves no trace of deleted rows in SQLite's files. `secure_delete` zeroes them, but not the copies that
    /// are left behind when rows move between pages. What PostgreSQL's files keep is its operator's matter.
    pub fn scrub(&self) -> Result<()> {
        let Self::Sqlite(_) = self else { return Ok(()) };
        self.script("VACUUM")?;
        let is_blocked = self.one("PRAGMA wal_checkpoint(TRUNCATE)", &[], Row::first)?;
        if is_blocked { Err(Error::Busy) } else { Ok(()) }
    }

    fn end(&self, statement: &str) -> Result<()> {
        match self {
            Self::Sqlite(connection) => Ok(connection.execute_batch(statement)?),
            Self::Postgres(link) => link.end(statement),
        }
    }
}

impl Transaction<'_> {
    pub fn commit(mut self) -> Result<()> {
        self.connection.end("COMMIT")?;
        self.is_open = false;
        Ok(())
    }
}

impl Deref for Transaction<'_> {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        self.connection
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        if self.is_open {
            // If it fails, the database has rolled back already, or does so when the connection ends.
            let _ = self.connection.end("ROLLBACK");
        }
    }
}

impl Appender<'_> {
    pub fn append(&mut self, values: Parameters) -> Result<()> {
        match self {
            Self::Sqlite(statement) => Ok(statement.execute(values).map(drop)?),
            Self::Postgres(link, target) => link.append(target, values),
        }
    }
}
