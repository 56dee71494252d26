//! What a message says of a row.

use std::fmt;

/// Where a row is in its file. A table's header is row 1; a bundle's first entry is row 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    pub row: u64,
    /// Differs from the row once a field has spanned lines.
    pub line: Option<u64>,
}

impl Place {
    pub fn row(row: u64) -> Place {
        Place { row, line: None }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.line.filter(|line| *line != self.row) {
            Some(line) => write!(formatter, "row {} (line {line})", self.row),
            None => write!(formatter, "row {}", self.row),
        }
    }
}

/// A value as a message shows it: short, and harmless to a terminal.
pub fn quoted(value: &str) -> String {
    format!("{:?}", value.chars().take(40).collect::<String>())
}
