//! Excel workbooks. Each sheet becomes delimited text, so that titles, totals and footers are found as in a CSV file.

use std::io::{self, Cursor, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, Xlsx};
use jiff::SignedDuration;
use jiff::civil::DateTime;
use zip::ZipArchive;

use super::normalize;
use crate::error::Result;
use crate::limits;
use crate::source::SourceFile;

const FILE_BYTES: u64 = 256 << 20;
const UNPACKED_BYTES: u64 = 2048 << 20;
const COLUMNS: usize = 1000;
/// Excel's own limit.
const ROWS: u32 = 1 << 20;
const SHEETS: usize = 1000;

/// Each sheet as a file beside the workbook, with the sheet's name as its stem.
pub fn sheets(file: &SourceFile, is_known: &dyn Fn(&str) -> bool) -> Result<Vec<SourceFile>> {
    let bytes =
        file.open(|it| limits::read_whole(it, "the workbook", FILE_BYTES).map_err(|it| file.error(it)))?;
    // The parser may panic on damaged parts.
    let read =
        catch_unwind(AssertUnwindSafe(|| check_size(&bytes).and_then(|()| read_sheets(&bytes, is_known))));
    let sheets = read.unwrap_or_else(|_| Err(damaged("it cannot be parsed"))).map_err(|it| file.error(it))?;
    let as_file = |(name, text): (String, String)| {
        let name = name.replace(|letter: char| letter.is_control() || letter == '/' || letter == '\\', "?");
        let mut sheet = SourceFile::in_memory(&format!("{} [{name}]", file.path), &text);
        (sheet.root, sheet.folders, sheet.named) = (file.root, file.folders.clone(), false);
        (sheet.stem, sheet.extension) = (name, "csv".to_owned());
        sheet
    };
    Ok(sheets.into_iter().map(as_file).collect())
}

fn damaged(cause: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("the workbook is damaged, or protected by a password ({cause})"))
}

/// Unpacks every part once, since the sizes that an archive states may be false.
fn check_size(bytes: &[u8]) -> io::Result<()> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut unpacked = 0;
    for index in 0..archive.len() {
        let mut part = archive.by_index(index).map_err(damaged)?;
        while let count @ 1.. = io::copy(&mut (&mut part).take(1 << 20), &mut io::sink()).map_err(damaged)? {
            unpacked += count;
            limits::check_expansion(bytes.len() as u64, unpacked)?;
            if unpacked > UNPACKED_BYTES {
                return Err(limits::too_large("the unpacked workbook", UNPACKED_BYTES));
            }
        }
    }
    Ok(())
}

fn read_sheets(bytes: &[u8], is_known: &dyn Fn(&str) -> bool) -> io::Result<Vec<(String, String)>> {
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let worksheets = workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let names: Vec<String> = worksheets.map(|sheet| sheet.name.clone()).collect();
    if names.len() > SHEETS {
        return Err(io::Error::other("it is past the limit of 1,000 sheets"));
    }
    let (mut sheets, mut text_bytes) = (Vec::new(), 0);
    // One shared string may fill any number of cells.
    let mut spend = |count: usize| {
        text_bytes += count as u64;
        if text_bytes > limits::DOCUMENT_BYTES {
            return Err(limits::too_large(
                "the workbook's text (save its sheets as CSV)",
                limits::DOCUMENT_BYTES,
            ));
        }
        limits::check_expansion(bytes.len() as u64, text_bytes)
    };
    for name in names {
        let mut cells = workbook.worksheet_cells_reader(&name).map_err(damaged)?;
        let mut sheet = Sheet::new(is_known);
        while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(damaged)? {
            let format = cells.styles().get(style).and_then(|style| style.number_format.as_ref());
            let text = text_of(cell.get_value(), format.map_or("", |format| &format.format_code));
            if !text.is_empty() {
                sheet.put(cell.get_position(), text, &mut spend)?;
            }
        }
        sheets.push((name, sheet.finish()?));
    }
    Ok(sheets)
}

/// Cells on their way to CSV, in which each row keeps its number.
struct Sheet<'a> {
    writer: csv::Writer<Vec<u8>>,
    /// As wide as the widest row so far.
    cells: Vec<String>,
    row: u32,
    is_past_header: bool,
    is_known: &'a dyn Fn(&str) -> bool,
}

impl<'a> Sheet<'a> {
    fn new(is_known: &'a dyn Fn(&str) -> bool) -> Sheet<'a> {
        let writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
        Sheet { writer, cells: vec![String::new(); 2], row: 0, is_past_header: false, is_known }
    }

    fn put(
        &mut self,
        (row, column): (u32, u32),
        text: String,
        spend: &mut dyn FnMut(usize) -> io::Result<()>,
    ) -> io::Result<()> {
        let column = column as usize;
        if column >= COLUMNS || row >= ROWS {
            return Err(io::Error::other("a sheet is past the limit of 1,000 columns or 1,048,576 rows"));
        }
        if row < self.row {
            return Err(damaged("its rows are out of order"));
        }
        spend(text.len() + (row - self.row) as usize * self.cells.len())?;
        while self.row < row {
            self.end_row()?;
        }
        self.cells.resize(self.cells.len().max(column + 1), String::new());
        self.cells[column] = text;
        Ok(())
    }

    fn end_row(&mut self) -> io::Result<()> {
        // A title or a header may wrap within its cell.
        if !self.is_past_header && self.row < 60 {
            self.cells.iter_mut().for_each(|cell| *cell = cell.replace(['\r', '\n'], " "));
            self.is_past_header =
                self.cells.iter().filter(|cell| (self.is_known)(&normalize(cell))).count() > 1;
        }
        self.writer.write_record(&self.cells)?;
        self.cells.iter_mut().for_each(String::clear);
        self.row += 1;
        Ok(())
    }

    fn finish(mut self) -> io::Result<String> {
        if self.cells.iter().any(|cell| !cell.is_empty()) {
            self.end_row()?;
        }
        let bytes = self.writer.into_inner().map_err(|cause| cause.into_error())?;
        String::from_utf8(bytes).map_err(io::Error::other)
    }
}

fn text_of(value: &DataRef, format: &str) -> String {
    match value {
        DataRef::Empty | DataRef::Error(_) => String::new(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::Bool(flag) => flag.to_string(),
        DataRef::Int(number) => number_as_shown(*number as f64, format),
        DataRef::Float(number) => number_as_shown(*number, format),
        DataRef::DateTime(time) => time_of(time).unwrap_or_else(|| time.as_f64().to_string()),
    }
}

/// Follows a format where that changes the meaning: 0.97 shown as 97%, and a record number's leading zeros.
fn number_as_shown(number: f64, format: &str) -> String {
    // Excel keeps 15 digits. The rest is the noise of binary fractions.
    let rounded = |number: f64| format!("{number:.14e}").parse().unwrap_or(number);
    if format.ends_with("0%") {
        format!("{}%", rounded(number * 100.0))
    } else if number.fract() == 0.0 && (2..30).contains(&format.len()) && format.bytes().all(|it| it == b'0')
    {
        format!("{number:0width$}", width = format.len())
    } else if number.abs() >= 1e15 {
        // Spelled so that it is refused as an id, whose last digits are lost.
        format!("{number:E}").replace('E', "E+")
    } else {
        rounded(number).to_string()
    }
}

fn time_of(time: &ExcelDateTime) -> Option<String> {
    let days = Some(time.as_f64()).filter(|days| (0.0..2_900_000.0).contains(days))?;
    let of_day = SignedDuration::from_secs((days.fract() * 86_400.0).round() as i64);
    let (year, month, day, hour, ..) = time.to_ymd_hms_milli();
    if days < 1.0 {
        return Some(DateTime::default().checked_add(of_day).ok()?.strftime("%T").to_string());
    }
    let date = DateTime::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?, 0, 0, 0, 0)
        .ok()?;
    // The parser has already rounded the last instant of a day up to the next.
    let of_day = if hour == 0 && of_day.as_hours() == 24 { SignedDuration::ZERO } else { of_day };
    Some(date.checked_add(of_day).ok()?.strftime(if of_day.is_zero() { "%F" } else { "%F %T" }).to_string())
}
