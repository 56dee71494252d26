//! Delimited text, workbooks, JSON and Parquet behind one interface: named columns and rows of text.

mod cells;
mod delimited;
mod habits;
mod json;
mod parquet;
mod role;
mod workbook;

use std::cell::OnceCell;

use csv::ByteRecord;

pub use self::cells::Cells;
use self::habits::Habits;
pub use self::json::for_each_line;
pub use self::role::{Part, Role, Tables};
pub use self::workbook::sheets;
use crate::Options;
use crate::clock::Clock;
use crate::error::{Error, Place, Result, quoted};
use crate::source::SourceFile;

pub struct Table {
    pub file: SourceFile,
    /// As written.
    headers: Vec<String>,
    names: Vec<String>,
    layout: Layout,
    habits: OnceCell<Habits>,
}

/// A column that the table may lack. Its cells are then empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Column(Option<usize>);

/// What reading a cell needs beyond its own table.
pub struct Context<'a> {
    pub options: &'a Options,
    pub clock: &'a Clock,
    tables: Vec<&'a Table>,
}

enum Layout {
    Delimited(delimited::Layout),
    Json(json::Layout),
    /// A file for each row, with its patient if the files name none.
    JsonFiles(Vec<(SourceFile, Option<String>)>),
    Parquet,
}

/// Gets each row's place and cells, and the reason if it is no row of data.
type OnRecord<'a> = &'a mut dyn FnMut(Place, &ByteRecord, Option<&'static str>) -> Result<()>;

/// A header without its letter case, spaces and punctuation: "Subject ID" is `subjectid`.
pub fn normalize(header: &str) -> String {
    header.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Table {
    /// `is_known` says whether any format knows a column name, which finds the header below a title.
    pub fn delimited(file: &SourceFile, head: &[u8], is_known: &dyn Fn(&str) -> bool) -> Table {
        let (headers, layout) = delimited::find_header(head, is_known);
        Table::new(file, headers, Layout::Delimited(layout))
    }

    pub fn json(file: &SourceFile, head: &[u8]) -> Result<Table> {
        let (headers, layout) = json::find_keys(file, head)?;
        Ok(Table::new(file, headers, Layout::Json(layout)))
    }

    /// A file that is one object, as a table of one row.
    pub fn json_object(file: &SourceFile) -> Result<Table> {
        Ok(Table::new(file, json::keys_of_object(file)?, Layout::JsonFiles(vec![(file.clone(), None)])))
    }

    /// One table of several from `json_object` that have the same keys. Messages about all of it call it `path`.
    pub fn of_json_objects(
        path: String,
        objects: Vec<Table>,
        patients: Option<Vec<String>>,
    ) -> Option<Table> {
        let (mut file, mut headers) = objects.first().map(|it| (it.file.clone(), it.headers.clone()))?;
        (file.path, file.size) = (path, objects.iter().map(|it| it.file.size).sum());
        let has_patients = patients.is_some();
        headers.extend(has_patients.then(|| "the folder's name".to_owned()));
        let mut patients = patients.into_iter().flatten();
        let files = objects.into_iter().map(|object| (object.file, patients.next())).collect();
        let mut table = Table::new(&file, headers, Layout::JsonFiles(files));
        if let Some(name) = table.names.last_mut().filter(|_| has_patients) {
            "patientid".clone_into(name);
        }
        Some(table)
    }

    /// For a JSON document that is not a table.
    pub fn check_json(file: &SourceFile) -> Result<()> {
        let text = file.read_text("the JSON document", crate::limits::DOCUMENT_BYTES)?;
        serde_json::from_str(&text)
            .map(|serde::de::IgnoredAny| ())
            .map_err(|cause| file.error(format!("not JSON: {cause}")))
    }

    pub fn parquet(file: &SourceFile) -> Result<Table> {
        Ok(Table::new(file, parquet::column_names(file)?, Layout::Parquet))
    }

    /// For tables whose tab-separated form holds quotation marks as plain text.
    pub fn without_quoting_if_tabbed(mut self) -> Table {
        if let Layout::Delimited(layout) = &mut self.layout {
            layout.drop_quoting_if_tabbed();
        }
        self
    }

    /// The first of these space-separated names that the table has.
    pub fn column(&self, names: &str) -> Column {
        Column(
            names.split(' ').map(normalize).find_map(|name| self.names.iter().position(|own| *own == name)),
        )
    }

    /// Each with its header as written.
    pub fn columns(&self) -> impl Iterator<Item = (Column, &str)> {
        self.headers.iter().enumerate().map(|(index, header)| (Column(Some(index)), header.as_str()))
    }

    pub fn has(&self, names: &str) -> bool {
        self.column(names).exists()
    }

    pub fn has_column_ending(&self, ending: &str) -> bool {
        self.names.iter().any(|name| name.ends_with(ending))
    }

    pub fn required(&self, names: &str) -> Result<Column> {
        let column = self.column(names);
        let Some(index) = column.0 else {
            return Err(self.lacks(&format!("a column {}", names.replace(' ', " or "))));
        };
        if self.names.iter().filter(|name| **name == self.names[index]).count() > 1 {
            return Err(self.file.error(format!("two columns are called {}", quoted(&self.headers[index]))));
        }
        Ok(column)
    }

    pub fn lacks(&self, what: &str) -> Error {
        let headers: Vec<String> = self.headers.iter().take(30).map(|header| quoted(header)).collect();
        self.file.error(format!("the header row ({}) lacks {what}", headers.join(", ")))
    }

    /// Whether a text file is a table: its header has known names, and its first row is as wide.
    pub fn is_more_than_prose(&self, is_known: &dyn Fn(&str) -> bool) -> bool {
        let first_row =
            self.read_records(&mut |_, _, not_data| not_data.map_or(Err(Error::Stopped), |_| Ok(())));
        self.names.iter().filter(|name| is_known(name)).count() > 2
            && matches!(first_row, Err(Error::Stopped))
    }

    /// The file's name without numbering, or its folder's if the file is one part of many.
    pub fn name(&self) -> String {
        let unnumbered = |name: &str| normalize(name).replace(|c: char| c.is_ascii_digit(), "");
        let folder = || std::path::Path::new(&self.file.path).parent()?.file_stem()?.to_str().map(unnumbered);
        match unnumbered(&self.file.stem) {
            name if name.is_empty() || name == "data" || name.starts_with("part") => folder().unwrap_or(name),
            name => name,
        }
    }

    pub fn read(&self, context: &Context, mut on_row: impl FnMut(&Cells) -> Result<()>) -> Result<()> {
        self.read_records(&mut |place, record, not_data| {
            on_row(&Cells::new(self, context, place, record, not_data))
        })
    }

    fn new(file: &SourceFile, headers: Vec<String>, layout: Layout) -> Table {
        let names = headers.iter().map(|header| normalize(header)).collect();
        Table { file: file.clone(), headers, names, layout, habits: OnceCell::new() }
    }

    fn read_records(&self, on_record: OnRecord) -> Result<()> {
        match &self.layout {
            Layout::Delimited(layout) => delimited::read(self, layout, on_record),
            Layout::Json(layout) => json::read(self, *layout, on_record),
            Layout::JsonFiles(files) => json::read_files(self, files, on_record),
            Layout::Parquet => parquet::read(&self.file, on_record),
        }
    }
}

impl Column {
    pub fn exists(self) -> bool {
        self.0.is_some()
    }

    pub fn or(self, other: Column) -> Column {
        Column(self.0.or(other.0))
    }
}

impl<'a> Context<'a> {
    pub fn new(options: &'a Options, clock: &'a Clock, tables: Vec<&'a Table>) -> Context<'a> {
        Context { options, clock, tables }
    }
}
