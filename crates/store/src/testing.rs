//! For tests, which run on either database.

use std::path::Path;

use xxhash_rust::xxh3::xxh3_64;

use crate::database::RECORDS;
use crate::sql::params;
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
