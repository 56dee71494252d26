//! A run of RTF text with its tables, whose cells and rows are marked only at their ends.

use std::mem::take;

use crate::layout::Lines;
use crate::{Unreadable, limits};

#[derive(Default)]
struct Table {
    cells: Vec<Lines>,
    cell: Lines,
}

#[derive(Default)]
pub struct Flow {
    lines: Lines,
    table: Table,
    inner_table: Table,
}

impl Flow {
    pub fn lines(&mut self, is_in_table: bool, is_in_inner_table: bool) -> &mut Lines {
        match (is_in_inner_table, is_in_table || !self.table.cells.is_empty()) {
            (true, _) => &mut self.inner_table.cell,
            (false, true) => &mut self.table.cell,
            (false, false) => &mut self.lines,
        }
    }

    pub fn end(&mut self, what: &str) -> Result<(), Unreadable> {
        match what {
            "cell" => self.table.end_cell(),
            "nestcell" => self.inner_table.end_cell(),
            "row" => self.lines.row(take(&mut self.table.cells)),
            _ => self.table.cell.row(take(&mut self.inner_table.cells)),
        }
    }

    /// With whatever a table that never ended still holds.
    pub fn finish(mut self) -> Result<String, Unreadable> {
        ["nestcell", "nestrow", "cell", "row"].into_iter().try_for_each(|what| self.end(what))?;
        self.lines.finish()
    }
}

impl Table {
    fn end_cell(&mut self) -> Result<(), Unreadable> {
        self.cells.push(take(&mut self.cell));
        if self.cells.len() > limits::COLUMNS { Err(Unreadable::TooIntricate) } else { Ok(()) }
    }
}
