//! For tests, which run on either database.

use std::path::Path;

use xxhash_rust::xxh3::xxh3_64;

use crate::database::{DATABASES, RECORDS};
use crate::sql::{Row, params};
use crate::{DatabaseUrl, Location};

/// The folder or, if NOTEWRIGHT_TEST_DATABASE names a PostgreSQL server, a database there that goes with the folder.
///
/// # Panics
/// If that server cannot be used.
pub fn location(folder: impl AsRef<Path>) -> Location {
    let location = Location::from(folder);
    let Ok(url) = std::env::var("NOTEWRIGHT_TEST_DATABASE") else { return location };
    let (server, name) =
        (url.parse::<DatabaseUrl>().unwrap(), xxh3_64(location.folder.as_os_str().as_encoded_bytes()));
    let (name, at) =
        (format!("test_{name:016x}"), |url| Location { database: Some(url), ..location.clone() });
    let connection = RECORDS.open(&at(server.clone())).unwrap();
    if !connection.exists("SELECT FROM pg_database WHERE CAST(datname AS TEXT) = ?", params![name]).unwrap() {
        connection.script(&format!("CREATE DATABASE {name}")).unwrap();
    }
    at(server.with_name(&name))
}

/// Runs a script behind the store's back, on the database that SQLite keeps in `file`.
///
/// # Panics
/// If it fails.
pub fn run(location: &Location, file: &str, script: &str) {
    let database = DATABASES.iter().find(|it| it.file == file).unwrap();
    database.open(location).unwrap().script(script).unwrap();
}

/// Whether the word is in any row in PostgreSQL, or without that in any of the folder's files.
///
/// # Panics
/// If they cannot be read.
pub fn holds(location: &Location, word: &str) -> bool {
    if !location.is_shared() {
        let mut files =
            location.folder.read_dir().unwrap().map(|it| std::fs::read(it.unwrap().path()).unwrap());
        return files.any(|bytes| String::from_utf8_lossy(&bytes).contains(word));
    }
    let connection = RECORDS.open(location).unwrap();
    connection.script("SET bytea_output = 'escape'").unwrap();
    let tables = "SELECT concat(schemaname, '.', tablename) FROM pg_tables WHERE schemaname ^@ 'notewright'";
    connection.all(tables, &[], Row::first::<String>).unwrap().iter().any(|table| {
        let rows = format!("SELECT FROM {table} AS whole WHERE strpos(CAST(whole AS TEXT), ?) > 0");
        connection.exists(&rows, params![word]).unwrap()
    })
}
