//! What a format makes of a table.

use super::Table;

/// What a table holds, and in which format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Role {
    pub format: &'static str,
    pub table: &'static str,
    pub part: Part,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Patients,
    /// Holds nothing of any patient, so several exports can share it.
    Dictionary,
    Rows,
}

/// The tables of one export, by name.
pub struct Tables<'a>(pub Vec<&'a (Role, Table)>);

impl<'a> Tables<'a> {
    pub fn named(&self, name: &'static str) -> impl Iterator<Item = &'a Table> {
        self.0.iter().filter(move |(role, _)| role.table == name).map(|(_, table)| table)
    }
}
