//! Which column of a plain table holds which field.

use std::cell::RefCell;

use crate::error::Result;
use crate::options::{ColumnName, Options};
use crate::shapes::{Shape, words};
use crate::table::{Column, Table, normalize};

/// A table taken for a shape. It remembers which columns its reader asked for.
pub struct Fields<'a> {
    pub shape: &'static Shape,
    pub table: &'a Table,
    pub options: &'a Options,
    /// Knows only the headers by which older workspaces keyed their rows.
    is_former: bool,
    read: RefCell<Vec<(Column, &'static str)>>,
}

impl<'a> Fields<'a> {
    pub fn new(shape: &'static Shape, table: &'a Table, options: &'a Options) -> Fields<'a> {
        Fields { shape, table, options, is_former: false, read: RefCell::default() }
    }

    pub fn former(shape: &'static Shape, table: &'a Table, options: &'a Options) -> Fields<'a> {
        Fields { is_former: true, ..Fields::new(shape, table, options) }
    }

    pub fn main_field(&self) -> &'static str {
        self.shape.fields[0].0
    }

    pub fn has(&self, field: &str) -> bool {
        self.find(field).exists()
    }

    /// The column of a field that is going to be read.
    pub fn column(&self, field: &'static str) -> Column {
        let column = self.find(field);
        self.mark(column, field);
        column
    }

    pub fn required(&self, field: &'static str) -> Result<Column> {
        let column = self.column(field);
        let lacks = || {
            let name = self.shape.name;
            self.table.lacks(&format!("the {field} of these {name}; name it with --column {field}=HEADER"))
        };
        column.exists().then_some(column).ok_or_else(lacks)
    }

    /// For a field that cannot share its column with another.
    pub fn column_apart_from(&self, field: &'static str, other: Column) -> Column {
        let candidates = self.told(field).into_iter().chain(self.candidates(field));
        let column = candidates.into_iter().find(|column| *column != other).unwrap_or_default();
        self.mark(column, field);
        column
    }

    pub fn find(&self, field: &str) -> Column {
        let usual = || self.candidates(field).next().unwrap_or_default();
        match (self.told(field), field) {
            (Some(column), _) => column,
            (None, _) if self.headers(field).is_empty() => Column::default(),
            (None, "start") => self.told("date").or_else(|| self.told("time")).unwrap_or_else(usual),
            // A date that the user has named is not overruled by a guess such as "created_at".
            (None, "time") if self.told("date").is_some() => self.table.column("time"),
            (None, _) => usual(),
        }
    }

    pub fn is_told(&self, field: &str) -> bool {
        self.told(field).is_some()
    }

    pub fn is_named(&self) -> bool {
        let name = self.table.name();
        words(self.shape.file_words, self.is_former).any(|word| name.contains(word))
    }

    pub fn has_telltale(&self) -> bool {
        words(self.shape.telltales, self.is_former).any(|header| self.table.has(header))
    }

    /// Which column became which field, and which were not read. It holds headers only.
    pub fn account(&self) -> String {
        let read = self.read.borrow();
        let (mut taken, mut unread) = (Vec::new(), Vec::new());
        for (column, header) in self.table.columns().filter(|(_, header)| !header.is_empty()) {
            let header: String = header.chars().take(60).filter(|letter| !letter.is_control()).collect();
            match read.iter().find(|(used, _)| *used == column) {
                Some((_, field)) => taken.push(format!("{header} as {field}")),
                None => unread.push(header),
            }
        }
        let lines = [("read", taken), ("not read", unread)].into_iter().filter(|(_, it)| !it.is_empty());
        lines.map(|(label, headers)| format!("\n  {label}: {}", headers.join(", "))).collect()
    }

    fn mark(&self, column: Column, field: &'static str) {
        self.read.borrow_mut().push((column, field));
    }

    fn headers(&self, field: &str) -> &'static str {
        self.shape.fields.iter().find(|(name, _)| *name == field).map_or("", |(_, headers)| headers)
    }

    fn candidates(&self, field: &str) -> impl Iterator<Item = Column> {
        let headers = words(self.headers(field), self.is_former);
        headers.map(|header| self.table.column(header)).filter(|column| column.exists())
    }

    fn told(&self, field: &str) -> Option<Column> {
        let applies = |named: &&ColumnName| {
            named.field == field && named.table.as_deref().is_none_or(|table| table == self.shape.name)
        };
        let named = self.options.columns.iter().filter(applies);
        named.map(|named| self.table.column(&normalize(&named.header))).find(|column| column.exists())
    }
}
