//! Saving, signing and deleting notes.
//!
//! Each change calls `on_change` before it commits, and is undone if that fails. The audit log is written there.

use jiff::Timestamp;
use jiff::civil::DateTime;

use super::{Delivery, Notebook, Subject, User};
use crate::columns::{from_seconds, to_seconds};
use crate::database::instant;
use crate::sql::{Connection, Lock, Parameters, Row, params};
use crate::{Error, Result};

/// What a save brings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NoteContent {
    pub author: User,
    pub subject: Subject,
    /// The id of the signed note that this is an addendum to.
    pub amends: Option<String>,
    pub note_type: String,
    pub text: String,
    /// The editor's marks on the text, as a JSON list.
    pub marks: String,
    /// Counts the saves. A note on its way in carries the revision that it was edited from: 0 if new.
    pub revision: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SavedNote {
    pub id: String,
    pub content: NoteContent,
    /// The last save, or the signing.
    pub saved: Timestamp,
    /// On the hospital's clock.
    pub signed: Option<DateTime>,
    /// Present from the signing on.
    pub delivery: Option<Delivery>,
}

/// Why nothing was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoteConflict {
    /// It has been changed or deleted since that revision.
    Changed,
    Signed,
    /// It is another user's.
    Foreign,
}

type Outcome<T, E = Error> = Result<Result<T, NoteConflict>, E>;

impl Notebook {
    /// Returns the new revision, once it is on the disk. Repeating a save, as a caller must when the
    /// answer was lost, is no conflict.
    pub fn save_note<E: From<Error>>(
        &mut self,
        id: &str,
        content: &NoteContent,
        on_change: impl FnOnce() -> Result<(), E>,
    ) -> Outcome<u32, E> {
        let NoteContent { author, subject, amends, note_type, text, marks, .. } = content;
        let transaction = self.connection.writing(Lock::Part(id))?;
        let revision = match read(&transaction, id)?.map(|stored| (stored.signed, stored.content)) {
            None if content.revision == 0 => 1,
            Some((Some(_), _)) => return Ok(Err(NoteConflict::Signed)),
            Some((_, old)) if old.author.id != author.id => return Ok(Err(NoteConflict::Foreign)),
            Some((_, old)) if (&old.subject, &old.amends) != (subject, amends) => {
                return Ok(Err(NoteConflict::Changed));
            }
            Some((_, old)) if (&old.note_type, &old.text, &old.marks) == (note_type, text, marks) => {
                return Ok(Ok(old.revision));
            }
            Some((_, old)) if old.revision == content.revision => old.revision + 1,
            _ => return Ok(Err(NoteConflict::Changed)),
        };
        let (Subject { patient, ehr }, saved) = (subject, Timestamp::now().as_millisecond());
        transaction
            .execute(
                "INSERT INTO drafts VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, NULL) ON CONFLICT (id)
             DO UPDATE SET author_name = ?3, revision = ?7, saved = ?8, note_type = ?9, text = ?10, marks = ?11",
                params![
                    id,
                    author.id,
                    author.name,
                    patient,
                    ehr,
                    amends,
                    revision,
                    saved,
                    note_type,
                    text,
                    marks
                ],
            )
            ?;
        on_change()?;
        transaction.commit()?;
        Ok(Ok(revision))
    }

    /// Makes a note that is still at `revision` read-only, and queues it for its chart with `context`.
    /// Returns the time of signing. Signing again changes nothing.
    pub fn sign_note(
        &mut self,
        id: &str,
        (signer, revision): (&User, u32),
        (time, context): (DateTime, &str),
        on_change: impl FnOnce() -> Result<()>,
    ) -> Outcome<DateTime> {
        let transaction = self.connection.writing(Lock::Part(id))?;
        match read(&transaction, id)? {
            Some(stored) if stored.content.author.id != signer.id => return Ok(Err(NoteConflict::Foreign)),
            Some(stored) if stored.content.revision != revision => return Ok(Err(NoteConflict::Changed)),
            Some(SavedNote { signed: Some(signed), .. }) => return Ok(Ok(signed)),
            Some(_) => {}
            None => return Ok(Err(NoteConflict::Changed)),
        }
        let (seconds, now) = (to_seconds(time), Timestamp::now().as_millisecond());
        let update = "UPDATE drafts SET signed = ?, saved = ?, marks = '[]' WHERE id = ?";
        transaction.execute(update, params![seconds, now, id])?;
        let identifier = uuid::Uuid::new_v4().to_string();
        transaction.execute(
            "INSERT INTO deliveries VALUES (?, ?, ?, 'waiting', 0, 0, '')",
            params![id, identifier, context],
        )?;
        on_change()?;
        transaction.commit()?;
        Ok(Ok(from_seconds(seconds)))
    }

    /// Deletes an unsigned note that is still at `revision`. One that is gone already is no conflict.
    pub fn delete_note(
        &mut self,
        id: &str,
        (user, revision): (&User, u32),
        on_change: impl FnOnce() -> Result<()>,
    ) -> Outcome<()> {
        let transaction = self.connection.writing(Lock::Part(id))?;
        match read(&transaction, id)? {
            Some(SavedNote { signed: Some(_), .. }) => return Ok(Err(NoteConflict::Signed)),
            Some(stored) if stored.content.author.id != user.id => return Ok(Err(NoteConflict::Foreign)),
            Some(stored) if stored.content.revision != revision => return Ok(Err(NoteConflict::Changed)),
            Some(_) => {}
            None => return Ok(Ok(())),
        }
        transaction.execute("DELETE FROM drafts WHERE id = ?", params![id])?;
        on_change()?;
        Ok(Ok(transaction.commit()?))
    }

    pub fn note(&self, id: &str) -> Result<Option<SavedNote>> {
        read(&self.connection, id)
    }

    /// The subject's signed notes and the reader's own unsigned ones, the last saved first.
    pub fn notes_about(&self, subject: &Subject, reader: &str) -> Result<Vec<SavedNote>> {
        let filter = "patient = ? AND ehr IS NOT DISTINCT FROM ? AND (signed IS NOT NULL OR author = ?) ORDER BY saved DESC";
        self.select(filter, params![subject.patient, subject.ehr, reader])
    }

    /// The author's own notes on patients of the workspace: all unsigned ones, and then the last signed.
    pub fn notes_by(&self, author: &str, most_signed: u32) -> Result<Vec<SavedNote>> {
        let filter = "author = ? AND ehr IS NULL AND (signed IS NOT NULL) = ?
                      ORDER BY saved DESC, id DESC LIMIT ?";
        let mut notes = self.select(filter, params![author, false, i64::MAX])?;
        notes.extend(self.select(filter, params![author, true, most_signed])?);
        Ok(notes)
    }

    pub(super) fn select(&self, filter: &str, parameters: Parameters) -> Result<Vec<SavedNote>> {
        self.connection.all(&format!("{SELECT} {filter}"), parameters, of_row)
    }
}

const SELECT: &str = "SELECT * FROM drafts LEFT JOIN deliveries ON draft = id WHERE";

fn read(connection: &Connection, id: &str) -> Result<Option<SavedNote>> {
    connection.optional(&format!("{SELECT} id = ?"), params![id], of_row)
}

fn of_row(row: &Row) -> Result<SavedNote> {
    let signed = row.get::<Option<i64>>("signed")?.map(from_seconds);
    Ok(SavedNote {
        id: row.get("id")?,
        content: NoteContent {
            author: User { id: row.get("author")?, name: row.get("author_name")? },
            subject: Subject { patient: row.get("patient")?, ehr: row.get("ehr")? },
            amends: row.get("amends")?,
            note_type: row.get("note_type")?,
            text: row.get("text")?,
            marks: row.get("marks")?,
            revision: row.get("revision")?,
        },
        saved: instant(row.get("saved")?),
        signed,
        delivery: signed.map(|_| Delivery::of_row(row)).transpose()?,
    })
}
