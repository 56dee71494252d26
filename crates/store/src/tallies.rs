use notewright_chart::Kind;
use rustc_hash::FxHashMap;

use crate::Result;
use crate::sql::{Connection, params};

/// Pending changes to the `tallies` table, by kind and name.
#[derive(Default)]
pub(crate) struct Tallies([FxHashMap<String, i64>; Kind::ALL.len() + 1]);

impl Tallies {
    /// Notes and drugs are counted by name, and other kinds only as a whole.
    pub fn listed_name(kind: i64, name: &str) -> &str {
        if kind <= Kind::Administration as i64 || kind == Kind::HomeMedication as i64 { name } else { "" }
    }

    pub fn add(&mut self, kind: i64, name: &str, change: i64) {
        let name = Self::listed_name(kind, name);
        let Some(names) = self.0.get_mut(kind as usize) else { return };
        match names.get_mut(name) {
            Some(count) => *count += change,
            None => drop(names.insert(name.to_owned(), change)),
        }
    }

    pub fn save(&self, connection: &Connection) -> Result<()> {
        let add = "INSERT INTO tallies VALUES (?, ?, ?)
                   ON CONFLICT (kind, name) DO UPDATE SET entries = tallies.entries + excluded.entries";
        for (kind, names) in (0..).zip(&self.0) {
            for (name, change) in names {
                connection.execute(add, params![kind, name, change])?;
            }
        }
        connection.execute("DELETE FROM tallies WHERE entries = 0", &[])?;
        Ok(())
    }
}
