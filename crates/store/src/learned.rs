//! What `learn` made.

use std::path::PathBuf;

use crate::database::LEARNED;
use crate::sql::{Connection, Lock, Row, params};
use crate::transfer::copy_table;
use crate::{Error, Held, Location, Result, Workspace};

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
    /// Where it is written.
    pub fn learned(&self) -> Result<Learned> {
        Learned::open(self.location())
    }

    /// Where its phrases are read: on this computer. What PostgreSQL holds is copied into the cache first.
    pub fn learned_here(&self) -> Result<Learned> {
        let cache = self.location().local();
        if self.location().is_shared() {
            let _copying = cache.hold("learned")?;
            match self.copy_lesson(&cache) {
                Err(Error::Damaged { .. } | Error::NeedsKey(_) | Error::WrongKey(_) | Error::Database(_)) => {
                    LEARNED.remove(&cache).and_then(|()| self.copy_lesson(&cache))?;
                }
                copied => copied?,
            }
        }
        Learned::open(&cache)
    }

    pub fn lesson_state(&self) -> Result<LessonState> {
        match LEARNED.exists(self.location()) {
            _ if self.location().is_shared() => state_of(&self.connection),
            true => self.learned()?.state(),
            false => Ok(LessonState::Absent),
        }
    }

    /// For a damaged file, which may hold anybody's phrases and so is not kept.
    pub fn remove_learned(&self) -> Result<()> {
        if self.location().is_shared() {
            self.connection.script("DELETE FROM lesson; DELETE FROM phrases")?;
        }
        LEARNED.remove(&self.location().local())
    }

    /// Reads every page. A damaged cache is only removed.
    pub fn check_learned(&self) -> Result<()> {
        let local = self.location().local();
        match LEARNED.exists(&local).then(|| LEARNED.check(&local)) {
            Some(Err(_)) if self.location().is_shared() => LEARNED.remove(&local),
            checked => checked.unwrap_or(Ok(())),
        }
    }

    /// Waits until nobody else holds it. Whoever counts phrases or forgets a patient holds it throughout,
    /// so that a count which began earlier cannot bring a forgotten patient back.
    pub fn lock_learning(&self) -> Result<Held> {
        self.location().hold("learned")
    }

    fn copy_lesson(&self, cache: &Location) -> Result<()> {
        let (copy, _snapshot) = (Learned::open(cache)?, self.connection.snapshot()?);
        if copy.state()? == state_of(&self.connection)? {
            return Ok(());
        }
        let transaction = copy.connection.writing(Lock::Whole)?;
        for table in ["lesson", "phrases"] {
            copy_table(&self.connection, &transaction, table)?;
        }
        transaction.commit()?;
        copy.scrub()
    }
}

impl Learned {
    fn open(location: &Location) -> Result<Learned> {
        let connection = LEARNED.open(location)?;
        // Each keystroke looks up dozens of phrases, and a page that is not cached may need decrypting.
        connection.tune_sqlite("PRAGMA cache_size = -16384")?;
        let path = if location.is_shared() { "the database's lesson".into() } else { LEARNED.path(location) };
        Ok(Learned { connection, path })
    }

    pub fn state(&self) -> Result<LessonState> {
        self.named(state_of(&self.connection))
    }

    /// A withdrawn one has empty outlines.
    pub fn lesson(&self) -> Result<Option<Lesson>> {
        let query = "SELECT vocabulary_fingerprint, vocabulary_size, fit, outlines, tokenizer FROM lesson";
        self.named(self.connection.optional(query, &[], |row| {
            let (vocabulary_fingerprint, vocabulary_size, fit, outlines, tokenizer) = Row::tuple(row)?;
            Ok(Lesson { vocabulary_fingerprint, vocabulary_size, fit, outlines, tokenizer })
        }))
    }

    /// Finds nothing once the phrases have been replaced by those of another vocabulary.
    pub fn phrase(&self, vocabulary_fingerprint: i64, key: i64) -> Result<Option<Vec<u8>>> {
        let query = "SELECT entry FROM phrases, lesson WHERE key = ? AND vocabulary_fingerprint = ?";
        self.named(self.connection.optional(query, params![key, vocabulary_fingerprint], Row::first))
    }

    /// Deletes the phrases and outlines, and marks that they are to be counted again.
    pub fn withdraw(&mut self) -> Result<()> {
        let transaction = self.connection.writing(Lock::Whole)?;
        transaction.script("DELETE FROM phrases; UPDATE lesson SET outlines = '', edition = NULL;")?;
        transaction.commit()
    }

    /// Leaves no trace of what was withdrawn.
    pub fn scrub(&self) -> Result<()> {
        self.named(self.connection.scrub())
    }

    /// For a caller that finds nonsense in the lesson.
    pub fn damaged(&self) -> Error {
        Error::damaged(&self.path, "is damaged")
    }

    fn named<T>(&self, result: Result<T>) -> Result<T> {
        result.map_err(|error| error.in_database(&self.path))
    }

    /// All or nothing, and in place: a running server stops seeing the old phrases at once.
    pub fn replace(
        &mut self,
        lesson: &Lesson,
        phrases: impl IntoIterator<Item = (i64, Vec<u8>)>,
    ) -> Result<()> {
        let Lesson { vocabulary_fingerprint, vocabulary_size, fit, outlines, tokenizer } = lesson;
        let transaction = self.connection.writing(Lock::Whole)?;
        transaction.script("DELETE FROM lesson; DELETE FROM phrases;")?;
        let edition = uuid::Uuid::new_v4().as_u64_pair().1.cast_signed();
        let values = params![vocabulary_fingerprint, vocabulary_size, fit, outlines, tokenizer, edition];
        transaction.execute("INSERT INTO lesson VALUES (?, ?, ?, ?, ?, ?)", values)?;
        let mut appender = transaction.appender("phrases", "key, entry")?;
        phrases.into_iter().try_for_each(|(key, entry)| appender.append(params![key, entry]))?;
        drop(appender);
        transaction.commit()?;
        self.connection.tune_sqlite("PRAGMA wal_checkpoint(TRUNCATE)")
    }
}

fn state_of(connection: &Connection) -> Result<LessonState> {
    Ok(match connection.optional("SELECT edition FROM lesson", &[], Row::first)? {
        None => LessonState::Absent,
        Some(None) => LessonState::Withdrawn,
        Some(Some(edition)) => LessonState::Counted(edition),
    })
}
