//! Each user's own dot phrases. They belong to no patient.

use crate::{Notebook, Result};

impl Notebook {
    /// Each name with its template.
    pub fn dot_phrases(&self, owner: &str) -> Result<Vec<(String, String)>> {
        let mut statement =
            self.connection.prepare_cached("SELECT name, template FROM dot_phrases WHERE owner = ?")?;
        Ok(statement.query_map([owner], |row| row.try_into())?.collect::<Result<_, _>>()?)
    }

    pub fn save_dot_phrase(&mut self, owner: &str, name: &str, template: &str) -> Result<()> {
        self.connection
            .execute("INSERT OR REPLACE INTO dot_phrases VALUES (?, ?, ?)", [owner, name, template])?;
        Ok(())
    }

    pub fn delete_dot_phrase(&mut self, owner: &str, name: &str) -> Result<()> {
        self.connection.execute("DELETE FROM dot_phrases WHERE owner = ? AND name = ?", [owner, name])?;
        Ok(())
    }
}
