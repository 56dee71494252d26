//! What `learn` made.

use std::fs::File;

use rusqlite::{Connection, OptionalExtension, params};

use crate::database::LEARNED;
use crate::private_files::lock;
use crate::{Result, Workspace};

pub struct Learned {
    connection: Connection,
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
        Ok(Learned { connection })
    }

    /// Waits until nobody else holds it. Whoever counts phrases or forgets a patient holds it throughout,
    /// so that a count which began earlier cannot bring a forgotten patient back.
    pub fn lock_learning(&self) -> Result<File> {
        lock(&self.folder().join("learned.lock"))
    }
}

impl Learned {
    pub fn lesson(&self) -> Result<Option<Lesson>> {
        let query = "SELECT vocabulary_fingerprint, vocabulary_size, fit, outlines, tokenizer FROM lesson";
        let read = |row: &rusqlite::Row| {
            let (vocabulary_fingerprint, vocabulary_size, fit, outlines, tokenizer) = row.try_into()?;
            Ok(Lesson { vocabulary_fingerprint, vocabulary_size, fit, outlines, tokenizer })
        };
        Ok(self.connection.query_row(query, [], read).optional()?)
    }

    /// Finds nothing once the phrases have been replaced by those of another vocabulary.
    pub fn phrase(&self, vocabulary_fingerprint: i64, key: i64) -> Result<Option<Vec<u8>>> {
        let query = "SELECT entry FROM phrases, lesson WHERE key = ? AND vocabulary_fingerprint = ?";
        Ok(self
            .connection
            .prepare_cached(query)?
            .query_row([key, vocabulary_fingerprint], |row| row.get(0))
            .optional()?)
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
        transaction.execute("INSERT INTO lesson VALUES (?, ?, ?, ?, ?)", values)?;
        let mut insert = transaction.prepare("INSERT INTO phrases VALUES (?, ?)")?;
        for phrase in phrases {
            insert.execute(phrase)?;
        }
        drop(insert);
        transaction.commit()?;
        Ok(self.connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?)
    }
}
