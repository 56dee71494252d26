//! Copying tables between SQLite and PostgreSQL, in either direction.

use rusqlite::types::Value;
use xxhash_rust::xxh3::Xxh3;

use crate::database::{Database, RECORDS};
use crate::sql::{Connection, Row, ToSql, params};
use crate::{Error, Result, entries};

/// Of a table's rows, in whatever order.
#[derive(Default, PartialEq)]
pub struct Digest {
    pub rows: u64,
    sum: u128,
}

/// Replaces the rows of `to`'s table.
pub fn copy_table(from: &Connection, to: &Connection, table: &str) -> Result<Digest> {
    let (columns, count) = columns_of(from, to, table)?;
    to.script(&format!("DELETE FROM {table}"))?;
    let (mut appender, mut digest) = (to.appender(table, &columns)?, Digest::default());
    from.each(&format!("SELECT {columns} FROM {table}"), &[], |row| {
        let values = row.values(count)?;
        digest.add(&values);
        appender.append(&Vec::from_iter(values.iter().map(|it| it as &dyn ToSql))).map(|()| true)
    })?;
    Ok(digest)
}

/// Copies each table that the database has in SQLite, reads it back and compares. Returns the number of rows.
/// PostgreSQL's connection must be in a transaction.
pub fn copy_database(database: &Database, from: &Connection, to: &Connection) -> Result<u64> {
    let (sqlite, postgres) = sqlite_first(from, to);
    postgres.script(&format!("SET LOCAL search_path = {}", database.schema()))?;
    let is_records = database.file == RECORDS.file;
    if is_records {
        entries::drop_indexes(to)?;
    }
    // In the order of their making, a table comes after those that it refers to.
    let query =
        "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY rowid";
    let mut rows = 0;
    for table in sqlite.all(query, &[], Row::first::<String>)? {
        let (sent, mut arrived) = (copy_table(from, to, &table)?, Digest::default());
        let (columns, count) = columns_of(from, to, &table)?;
        to.each(&format!("SELECT {columns} FROM {table}"), &[], |row| {
            row.values(count).map(|it| arrived.add(&it)).map(|()| true)
        })?;
        if arrived != sent {
            return Err(Error::Unusable(format!("the copy of the table {table} differs from it")));
        }
        rows += sent.rows;
    }
    if is_records {
        entries::build_indexes(to)?;
        set_last_key(to, last_key(from)?)?;
    }
    Ok(rows)
}

/// A forgotten patient's key must not be given out again.
fn last_key(connection: &Connection) -> Result<i64> {
    let query = match connection {
        Connection::Sqlite(_) => "SELECT coalesce(max(seq), 1) FROM sqlite_sequence WHERE name = 'patients'",
        Connection::Postgres(_) => "SELECT last_value FROM patients_key_seq",
    };
    connection.one(query, &[], Row::first)
}

fn set_last_key(connection: &Connection, key: i64) -> Result<()> {
    connection.tune_sqlite("DELETE FROM sqlite_sequence")?;
    let statement = match connection {
        Connection::Sqlite(_) => "INSERT INTO sqlite_sequence VALUES ('patients', ?)",
        Connection::Postgres(_) => "SELECT setval('patients_key_seq', ?)",
    };
    connection.execute(statement, params![key]).map(drop)
}

/// Joined by commas, and their number.
fn columns_of(one: &Connection, other: &Connection, table: &str) -> Result<(String, usize)> {
    let query = r#"SELECT '"' || name || '"' FROM pragma_table_info(?)"#;
    let names = sqlite_first(one, other).0.all(query, params![table], Row::first::<String>)?;
    Ok((names.join(", "), names.len()))
}

fn sqlite_first<'a>(one: &'a Connection, other: &'a Connection) -> (&'a Connection, &'a Connection) {
    if matches!(one, Connection::Sqlite(_)) { (one, other) } else { (other, one) }
}

impl Digest {
    fn add(&mut self, row: &[Value]) {
        let mut hash = Xxh3::new();
        for value in row {
            let (number, bytes) = match value {
                Value::Integer(number) => (*number, &[][..]),
                Value::Text(text) => (text.len() as i64, text.as_bytes()),
                Value::Blob(bytes) => (bytes.len() as i64, &bytes[..]),
                Value::Null | Value::Real(_) => (0, &[][..]),
            };
            [&[value.data_type() as u8][..], &number.to_le_bytes(), bytes]
                .into_iter()
                .for_each(|it| hash.update(it));
        }
        (self.rows, self.sum) = (self.rows + 1, self.sum.wrapping_add(hash.digest128()));
    }
}
