//! Each user's own dot phrases. They belong to no patient.

use crate::sql::{Row, params};
use crate::{Notebook, Result};

impl Notebook {
    /// Each name with its template.
    pub fn dot_phrases(&self, owner: &str) -> Result<Vec<(String, String)>> {
        self.connection.all(
            "SELECT name, template FROM dot_phrases WHERE owner = ?",
            params![owner],
            Row::tuple,
        )
    }

    pub fn save_dot_phrase(&mut self, owner: &str, name: &str, template: &str) -> Result<()> {
        let upsert = "INSERT INTO dot_phrases VALUES (?, ?, ?) ON CONFLICT (owner, name) DO UPDATE SET template = excluded.template";
        self.connection.execute(upsert, params![owner, name, template]).map(drop)
    }

    pub fn delete_dot_phrase(&mut self, owner: &str, name: &str) -> Result<()> {
        self.connection
            .execute("DELETE FROM dot_phrases WHERE owner = ? AND name = ?", params![owner, name])
            .map(drop)
    }
}
