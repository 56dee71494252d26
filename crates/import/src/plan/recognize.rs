//! Tells from a file's name and first lines what it holds.

use std::collections::HashSet;

use crate::error::Result;
use crate::source::SourceFile;
use crate::table::{self, Role, Table, normalize};
use crate::{Options, drug_names, fhir, mimic, omop, plain, shapes, text_folders};

/// A table that no chart uses is read, to count its rows, only up to this size.
const MOST_BYTES_TO_COUNT: u64 = 64 << 20;

const UNKNOWN_KIND: &str = "not a kind of file that can be imported";

pub enum Content {
    Table(Role, Table),
    /// One note, as a table of one row.
    JsonNote(Role, Table),
    Products(Table),
    UnusedTable(Table),
    Fhir,
    RxNorm,
    Text,
    Unread(&'static str),
}

pub struct Recognizer<'a> {
    options: &'a Options,
    known_columns: HashSet<String>,
}

impl<'a> Recognizer<'a> {
    pub fn new(options: &'a Options) -> Recognizer<'a> {
        let standard = [mimic::KNOWN_COLUMNS, omop::KNOWN_COLUMNS, drug_names::KNOWN_COLUMNS];
        let built_in = standard.into_iter().chain(shapes::known_columns()).flat_map(str::split_whitespace);
        let mut known_columns: HashSet<String> = built_in.map(normalize).collect();
        known_columns.extend(options.columns.iter().map(|column| normalize(&column.header)));
        Recognizer { options, known_columns }
    }

    pub fn with_sheets_for_workbooks(&self, files: Vec<SourceFile>) -> Result<Vec<SourceFile>> {
        let mut all = Vec::new();
        for file in files {
            if !matches!(file.extension.as_str(), "xlsx" | "xlsm") {
                all.push(file);
                continue;
            }
            for mut sheet in table::sheets(&file, &|name| self.known_columns.contains(name))? {
                sheet.stem = self.name_of_sheet(&sheet, &file)?;
                all.push(sheet);
            }
        }
        Ok(all)
    }

    pub fn content_of(&self, file: &SourceFile) -> Result<Content> {
        const WORKBOOK: &str = "a kind of workbook that is not read; save it as .xlsx";
        Ok(match file.extension.as_str() {
            "parquet" | "pq" => self.table(Table::parquet(file)?),
            "rrf" if drug_names::is_rxnorm(file) => Content::RxNorm,
            "xls" | "xlsb" | "ods" if file.named => return Err(file.error(WORKBOOK)),
            "xls" | "xlsb" | "ods" => Content::Unread(WORKBOOK),
            "zip" => Content::Unread("an archive inside an archive; unpack the outer one"),
            "txt" | "text" | "md" => match self.table(self.delimited(file, &file.head()?)) {
                products @ Content::Products(_) => products,
                // A note may well have a line such as "Patient, Date".
                Content::Table(role, table)
                    if table.is_more_than_prose(&|name| self.known_columns.contains(name)) =>
                {
                    Content::Table(role, table)
                }
                _ => Content::Text,
            },
            _ if let Some(note) = text_folders::recognize(file)? => {
                note.map_or_else(Content::Unread, |()| Content::Text)
            }
            "csv" | "tsv" | "tab" | "psv" | "dat" | "json" | "jsonl" | "ndjson" | "" => {
                self.data(file, &file.head()?)?
            }
            _ => Content::Unread(UNKNOWN_KIND),
        })
    }

    fn data(&self, file: &SourceFile, head: &[u8]) -> Result<Content> {
        let is_json = file.extension.contains("json") || head.trim_ascii_start().starts_with(b"{");
        Ok(match head.trim_ascii() {
            [] => Content::Unread("empty"),
            _ if is_json && fhir::recognize(head) => Content::Fhir,
            [b'{', ..] if let Some((role, note)) = self.json_note(file) => Content::JsonNote(role, note),
            [b'{', ..] if file.extension == "json" && !is_one_object_a_line(head) => {
                // A bundle that was cut short before its type must not pass for something else.
                Table::check_json(file)?;
                Content::Unread("JSON that is neither FHIR nor a table")
            }
            _ if is_json => self.table(Table::json(file, head)?),
            _ => match self.table(self.delimited(file, head)) {
                Content::UnusedTable(_) if file.extension.is_empty() => Content::Unread(UNKNOWN_KIND),
                content => content,
            },
        })
    }

    fn name_of_sheet(&self, sheet: &SourceFile, workbook: &SourceFile) -> Result<String> {
        let table = self.delimited(sheet, &sheet.head()?);
        let is_standard = mimic::recognize(&table).or_else(|| omop::recognize(&table)).is_some();
        Ok(match is_standard {
            false if !plain::has_patient_or_note_id(&table, self.options) => format!("sheet {}", sheet.stem),
            // "Sheet1" says less than the workbook's name.
            false if !plain::has_telling_name(&table, self.options) => workbook.stem.clone(),
            _ => sheet.stem.clone(),
        })
    }

    fn json_note(&self, file: &SourceFile) -> Option<(Role, Table)> {
        let table = (file.extension == "json").then(|| Table::json_object(file).ok())??;
        let role = plain::recognize(&table, self.options).filter(|role| role.table == "notes")?;
        Some((role, table))
    }

    fn delimited(&self, file: &SourceFile, head: &[u8]) -> Table {
        Table::delimited(file, head, &|name| self.known_columns.contains(name))
    }

    fn table(&self, table: Table) -> Content {
        if drug_names::is_products(&table) {
            return Content::Products(table.without_quoting_if_tabbed());
        }
        let standard = || mimic::recognize(&table).or_else(|| omop::recognize(&table));
        let plain = || plain::recognize(&table, self.options);
        let role = if plain::is_named_by_user(&table, self.options) {
            plain().or_else(standard)
        } else if mimic::is_unused(&table) || omop::is_unused(&table) {
            None
        } else {
            standard().or_else(plain)
        };
        match role {
            Some(role) if role.table == "concept" => Content::Table(role, table.without_quoting_if_tabbed()),
            Some(role) => Content::Table(role, table),
            None if table.file.size > MOST_BYTES_TO_COUNT => Content::Unread("not a table that a chart uses"),
            None => Content::UnusedTable(table),
        }
    }
}

fn is_one_object_a_line(head: &[u8]) -> bool {
    let mut lines = head.trim_ascii().split(|byte| *byte == b'\n');
    lines.next().is_some_and(|line| line.trim_ascii().ends_with(b"}"))
}
