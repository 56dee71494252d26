//! What it takes for any server on PostgreSQL to open a note again. SQLite has one server, and keeps nothing.

use jiff::Timestamp;

use super::{Notebook, Subject};
use crate::sql::{Row, params};
use crate::{News, Result};

impl Notebook {
    /// The store does not look inside `recipe`.
    pub fn share_open_note(&mut self, id: &str, subject: Option<&Subject>, recipe: &str) -> Result<()> {
        let (patient, ehr) = (subject.map(|it| &it.patient), subject.and_then(|it| it.ehr.as_ref()));
        let values = params![id, patient, ehr, recipe, Timestamp::now().as_millisecond()];
        self.connection.execute("INSERT INTO open_notes VALUES (?, ?, ?, ?, ?)", values).map(drop)
    }

    pub fn open_note(&self, id: &str) -> Result<Option<String>> {
        self.connection.optional("SELECT recipe FROM open_notes WHERE id = ?", params![id], Row::first)
    }

    pub fn close_open_note(&mut self, id: &str) -> Result<()> {
        self.connection.execute("DELETE FROM open_notes WHERE id = ?", params![id])?;
        News::NoteClosed(id.to_owned()).tell(&self.connection)
    }

    /// Keeps those `in_use`, and removes those that no server has had in use since `abandoned_by`.
    pub fn sweep_open_notes(&mut self, in_use: &[String], abandoned_by: Timestamp) -> Result<()> {
        let update = "UPDATE open_notes SET used = ? WHERE id = ANY (string_to_array(?, ' '))";
        self.connection.execute(update, params![Timestamp::now().as_millisecond(), in_use.join(" ")])?;
        self.connection
            .execute("DELETE FROM open_notes WHERE used < ?", params![abandoned_by.as_millisecond()])
            .map(drop)
    }

    pub(super) fn forget_open_notes(&self, Subject { patient, ehr }: &Subject) -> Result<()> {
        if !self.location.is_shared() {
            return Ok(());
        }
        let delete = "DELETE FROM open_notes WHERE patient = ? AND ehr IS NOT DISTINCT FROM ?";
        self.connection.execute(delete, params![patient, ehr]).map(drop)
    }
}
