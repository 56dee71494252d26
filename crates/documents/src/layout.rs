//! Sets words out as lines and table rows, in one way for RTF, HTML and CDA.

use crate::Unreadable;
use crate::limits::{COLUMNS, DOCUMENT_BYTES};

/// Stands where the author struck words out. The words are gone, so that nothing takes them for facts.
pub const STRUCK_OUT: &str = "[struck out]";

/// A cell of several lines that is longer holds a part of the note, and not a value.
const VALUE_BYTES: usize = 200;

#[derive(Default)]
pub struct Lines {
    text: String,
    was_raised: bool,
}

impl Lines {
    /// Keeps the spaces and line breaks.
    pub fn write(&mut self, words: &str, is_raised: bool) {
        // 10⁹ must not become 109.
        let is_exponent = is_raised
            && !self.was_raised
            && self.text.ends_with(|c: char| c.is_ascii_digit())
            && words.starts_with(|c: char| c.is_ascii_digit() || "-−".contains(c));
        if is_exponent {
            self.text.push('^');
        }
        self.was_raised = is_raised;
        self.text.extend(words.chars().filter_map(|c| match c {
            '\u{a0}' => Some(' '),
            '\u{ad}' | '\u{200b}' | '\u{feff}' => None,
            c => Some(c).filter(|c| !c.is_control() || "\n\t".contains(*c)),
        }));
    }

    /// Any run of white space is one space, as in HTML.
    pub fn flow(&mut self, words: &str, is_raised: bool) {
        for (index, word) in words.split(|c: char| c.is_ascii_whitespace()).enumerate() {
            if index > 0 {
                self.space();
            }
            if !word.is_empty() {
                self.write(word, is_raised);
            }
        }
    }

    /// One mark for a run of struck words.
    pub fn strike(&mut self, words: &str) {
        let is_marked = self.text.strip_suffix(' ').unwrap_or(&self.text).ends_with(STRUCK_OUT);
        if words.starts_with(char::is_whitespace) {
            self.space();
        }
        if !is_marked && !words.trim().is_empty() {
            self.text.push_str(STRUCK_OUT);
        }
        if words.ends_with(char::is_whitespace) {
            self.space();
        }
    }

    pub fn space(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with([' ', '\n']) {
            self.text.push(' ');
        }
    }

    /// Ends the line if one is begun.
    pub fn end_line(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
    }

    pub fn end_paragraph(&mut self) {
        self.end_line();
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    /// Empty cells stay, so that a value stays under its heading.
    pub fn row(&mut self, cells: Vec<Lines>) -> Result<(), Unreadable> {
        if cells.len() > COLUMNS {
            return Err(Unreadable::TooIntricate);
        }
        let cells = cells.into_iter().map(Lines::finish).collect::<Result<Vec<_>, _>>()?;
        let is_page_layout = cells.len() == 1
            || cells.iter().any(|it| it.contains('\n') && (it.len() > VALUE_BYTES || it.contains(" | ")));
        let filled = cells.iter().filter(|cell| !cell.is_empty());
        self.end_line();
        if is_page_layout || filled.clone().next().is_none() {
            filled.for_each(|cell| self.text.extend([cell, "\n"]));
        } else {
            let one_line = |cell: &String| {
                cell.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("; ")
            };
            self.text.push_str(cells.iter().map(one_line).collect::<Vec<_>>().join(" | ").trim());
            self.end_line();
        }
        self.check_size()
    }

    pub fn check_size(&self) -> Result<(), Unreadable> {
        if self.text.len() > DOCUMENT_BYTES { Err(Unreadable::TooLarge) } else { Ok(()) }
    }

    /// Without spaces at the ends of lines, and with at most one empty line in a row.
    pub fn finish(self) -> Result<String, Unreadable> {
        self.check_size()?;
        let mut lines: Vec<&str> = self.text.trim().lines().map(str::trim_end).collect();
        lines.dedup_by(|a, b| a.is_empty() && b.is_empty());
        Ok(lines.join("\n"))
    }
}
