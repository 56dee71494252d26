//! Moving a workspace from SQLite's files into PostgreSQL.

use std::fs;

use crate::audit::{SEAL_FILE, start_chain};
use crate::database::{AUDIT, DATABASES, NOTEBOOK, take_for_itself};
use crate::location::MOVED;
use crate::manifest::lasting_files;
use crate::notebook::DOUBT_DELIVERIES;
use crate::postgres::SCHEMA;
use crate::sql::{Connection, Lock};
use crate::transfer::copy_database;
use crate::{Checkpoint, Error, Location, News, Result, Workspace, models, write_private_file};

/// Any row in these shows that the database is in use.
const TELLING_TABLES: [&str; 7] =
    ["patients", "drafts", "dot_phrases", "api_tokens", "sessions", "lesson", "notewright_audit.events"];

pub struct Moved {
    /// Each was read back and compared.
    pub rows: u64,
    pub models: usize,
    /// The audit log's end, which it has in both places.
    pub checkpoint: Checkpoint,
}

impl Workspace {
    /// Copies the files in `to`'s folder into its database, all or nothing. They must not be in use. They stay,
    /// marked as moved.
    pub fn move_into_database(to: &Location) -> Result<Moved> {
        let from = Location { database: None, ..to.clone() };
        let source = Workspace::open_existing(&from)?;
        let (checkpoint, key) = (source.audit_log()?.verify(&[])?.last, source.audit_key()?);
        drop(source);
        let mut files = Vec::new();
        for database in &DATABASES {
            let connection = database.open_file(&from)?;
            take_for_itself(&connection, &database.path(&from))?;
            files.push((database, Connection::Sqlite(connection)));
        }

        let target = Workspace::open(to)?;
        let transaction = target.connection.writing(Lock::Whole)?;
        transaction.script(&format!("LOCK {} IN EXCLUSIVE MODE", TELLING_TABLES.join(", ")))?;
        for table in TELLING_TABLES {
            if transaction.exists(&format!("SELECT 1 FROM {table}"), &[])? {
                return Err(Error::Unusable(
                    "it holds a workspace already; name an empty database".to_owned(),
                ));
            }
        }
        let mut rows = 0;
        for (database, file) in &files {
            rows += copy_database(database, file, &transaction)?;
            if database.file == AUDIT.file {
                let seal = from.folder.join(SEAL_FILE);
                start_chain(
                    &transaction,
                    to,
                    &key,
                    &fs::read_to_string(&seal).map_err(Error::of_file(&seal))?,
                )?;
            }
        }
        transaction.script(&format!("SET LOCAL search_path = {SCHEMA}"))?;
        let files_of_models = lasting_files(&from.models_folder(), "".as_ref())?;
        let mut names: Vec<_> = files_of_models
            .iter()
            .filter(|it| it.iter().count() > 1)
            .filter_map(|it| it.iter().next())
            .collect();
        names.dedup();
        for name in &names {
            models::publish(&transaction, &name.to_string_lossy(), &from.models_folder().join(name))?;
        }
        News::Records.tell(&transaction)?;
        transaction.commit()?;

        write_private_file(
            &from.folder.join(MOVED),
            format!("This workspace has moved to {to}.\n").as_bytes(),
        )?;
        for (_, file) in files.iter().filter(|(database, _)| database.file == NOTEBOOK.file) {
            file.script(DOUBT_DELIVERIES)?;
        }
        target.existing_audit_log()?.verify(std::slice::from_ref(&checkpoint))?;
        Ok(Moved { rows, models: names.len(), checkpoint })
    }
}
