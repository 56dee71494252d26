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

/// A file's name as messages and reports show it: on one line, and unable to command a terminal or to turn text round.
pub fn printable(name: &str) -> String {
    let is_layout =
        |it| matches!(it, '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    name.replace(|it: char| it.is_control() || is_layout(it), "?")
}
