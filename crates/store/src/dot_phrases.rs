//! The user's own dot phrases. They belong to no patient.

use crate::{Result, Workspace};

impl Workspace {
    /// Each name with its template.
    pub fn dot_phrases(&self) -> Result<Vec<(String, String)>> {
        let mut statement = self.connection.prepare_cached("SELECT name, template FROM dot_phrases")?;
        Ok(statement.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?)
    }

    pub fn save_dot_phrase(&mut self, name: &str, template: &str) -> Result<()> {
        self.connection.execute("INSERT OR REPLACE INTO dot_phrases VALUES (?, ?)", [name, template])?;
        Ok(())
    }

    pub fn delete_dot_phrase(&mut self, name: &str) -> Result<()> {
        self.connection.execute("DELETE FROM dot_phrases WHERE name = ?", [name])?;
        Ok(())
    }
}
