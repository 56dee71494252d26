//! What `learn` made.

use std::fs::File;
use std::path::PathBuf;

use rusqlite::{Connection, OptionalExtension, params};

use crate::database::{LEARNED, scrub};
use crate::private_files::lock;
use crate::{Error, Result, Workspace};

pub struct Learned {
    connection: Connection,
    path: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LessonState {
    Absent,
    /// It has its gate and its tokenizer, but its phrases and outlines must be counted again.
    Withdrawn,
    /// With a number that differs from one count to the next.
    Counted(i64),
}

/// All but the phrases. The store does not look inside any of it.
pub struct Lesson {
    pub vocabulary_fingerprint: i64,
    pub vocabulary_size: u32,
    pub fit: String,
    pub outlines: String,
    /// Kept so that the phrases can be counted again without the model's folder.
    pub tokenizer: Vec<u8>,
}

impl Workspace {
    pub fn learned(&self) -> Result<Learned> {
        let connection = LEARNED.open(self.location())?;
        // Each keystroke looks up dozens of phrases, and a page that is not cached may need decrypting.
        connection.execute_batch("PRAGMA cache_size = -16384")?;
        Ok(Learned { connection, path: LEARNED.path(self.location()) })
    }

    pub fn lesson_state(&self) -> Result<LessonState> {
        if LEARNED.exists(self.location()) { self.learned()?.state() } else { Ok(LessonState::Absent) }
    }

    /// For a damaged file, which may hold anybody's phrases and so is not kept.
    pub fn remove_learned(&self) -> Result<()> {
        LEARNED.remove(self.location())
    }

    /// Reads every page.
    pub fn check_learned(&self) -> Result<()> {
        if LEARNED.exists(self.location()) { LEARNED.check(self.location()) } else { Ok(()) }
    }

    /// Waits until nobody else holds it. Whoever counts phrases or forgets a patient holds it throughout,
    /// so that a count which began earlier cannot bring a forgotten patient back.
    pub fn lock_learning(&self) -> Result<File> {
        lock(&self.folder().join("learned.lock"))
    }
}

impl Learned {
    pub fn state(&self) -> Result<LessonState> {
        let edition = self.connection.query_row("SELECT edition FROM lesson", [], |row| row.get(0));
        Ok(match self.named(edition.optional())? {
            None => LessonState::Absent,
            Some(None) => LessonState::Withdrawn,
            Some(Some(edition)) => LessonState::Counted(edition),
        })
    }

    /// A withdrawn one has empty outlines.
    pub fn lesson(&self) -> Result<Option<Lesson>> {
        let query = "SELECT vocabulary_fingerprint, vocabulary_size, fit, outlines, tokenizer FROM lesson";
        let read = |row: &rusqlite::Row| {
            let (vocabulary_fingerprint, vocabulary_size, fit, outlines, tokenizer) = row.try_into()?;
            Ok(Lesson { vocabulary_fingerprint, vocabulary_size, fit, outlines, tokenizer })
        };
        self.named(self.connection.query_row(query, [], read).optional())
    }

    /// Finds nothing once the phrases have been replaced by those of another vocabulary.
    pub fn phrase(&self, vocabulary_fingerprint: i64, key: i64) -> Result<Option<Vec<u8>>> {
        let query = "SELECT entry FROM phrases, lesson WHERE key = ? AND vocabulary_fingerprint = ?";
        let mut statement = self.named(self.connection.prepare_cached(query))?;
        self.named(statement.query_row([key, vocabulary_fingerprint], |row| row.get(0)).optional())
    }

    /// Deletes the phrases and outlines, and marks that they are to be counted again.
    pub fn withdraw(&mut self) -> Result<()> {
        let transaction = self.connection.transaction()?;
        transaction.execute_batch("DELETE FROM phrases; UPDATE lesson SET outlines = '', edition = NULL;")?;
        Ok(transaction.commit()?)
    }

    /// Leaves no trace of what was withdrawn.
    pub fn scrub(&self) -> Result<()> {
        scrub(&self.connection).map_err(|error| error.in_database(&self.path))
    }

    /// For a caller that finds nonsense in the lesson.
    pub fn damaged(&self) -> Error {
        Error::damaged(&self.path, "is damaged")
    }

    fn named<T>(&self, result: rusqlite::Result<T>) -> Result<T> {
        result.map_err(|cause| Error::from(cause).in_database(&self.path))
    }

    /// All or nothing, and in place: a running server stops seeing the old phrases at once.
    pub fn replace(
        &mut self,
        lesson: &Lesson,
        phrases: impl IntoIterator<Item = (i64, Vec<u8>)>,
    ) -> Result<()> {
        let transaction = self.connection.transaction()?;
        transaction.execute_batch("DELETE FROM lesson; DELETE FROM phrases;")?;
        let values = params![
            lesson.vocabulary_fingerprint,
            lesson.vocabulary_size,
            lesson.fit,
            lesson.outlines,
            lesson.tokenizer
        ];
        transaction.execute("INSERT INTO lesson VALUES (?, ?, ?, ?, ?, random())", values)?;
        let mut insert = transaction.prepare("INSERT INTO phrases VALUES (?, ?)")?;
        for phrase in phrases {
            insert.execute(phrase)?;
        }
        drop(insert);
        transaction.commit()?;
        Ok(self.connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?)
    }
}
