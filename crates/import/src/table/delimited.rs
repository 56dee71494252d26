//! CSV and its relatives, as databases and spreadsheets write them.

use std::io::{self, Read};

use csv::{ByteRecord, ReaderBuilder};

use super::{OnRecord, Table, normalize};
use crate::error::{Error, Place, Result};
use crate::limits;

/// Follows the file. The CSV reader accepts a quotation mark that is never closed, and would then
/// take this line, like the rest of the file, for the end of a field.
const LAST_LINE: &[u8] = b"\n\x04end of file\n";

pub struct Layout {
    delimiter: u8,
    quoting: bool,
    header_is_quoted: bool,
    crlf: bool,
    /// Counted from 1.
    header_line: u64,
    /// Up to the header's line break.
    header_end: u64,
}

impl Layout {
    pub fn drop_quoting_if_tabbed(&mut self) {
        self.quoting = self.delimiter != b'\t' || self.header_is_quoted;
    }
}

/// The header is the line, among the first, that holds most known column names; on a tie the first.
pub fn find_header(head: &[u8], is_known: &dyn Fn(&str) -> bool) -> (Vec<String>, Layout) {
    let (mut best_score, mut best) = ((0, 0), (Vec::new(), b',', 0..0));
    let (mut start, mut quotes) = (0, 0);
    for line in head.split(|byte| matches!(byte, b'\n' | b'\r')).take(60) {
        let end = start + line.len();
        // Below a likely header, a line inside a quoted note is no candidate.
        let delimiters: &[u8] = if best_score.0 >= 2 && quotes % 2 == 1 { b"" } else { b",;\t|" };
        quotes += line.iter().filter(|byte| **byte == b'"').count();
        for &delimiter in delimiters {
            let headers = split_header(line, delimiter);
            let known = headers.iter().filter(|header| is_known(&normalize(header))).count();
            let score = (known, headers.iter().filter(|header| !header.is_empty()).count().min(2));
            if score > best_score {
                (best_score, best) = (score, (headers, delimiter, start..end));
            }
        }
        start = end + 1;
    }
    let (headers, delimiter, range) = best;
    let layout = Layout {
        delimiter,
        quoting: true,
        header_is_quoted: head[range.clone()].contains(&b'"'),
        crlf: head[range.end..].starts_with(b"\r\n"),
        header_line: head[..range.start].iter().filter(|byte| **byte == b'\n').count() as u64 + 1,
        header_end: range.end as u64,
    };
    (headers, layout)
}

fn split_header(line: &[u8], delimiter: u8) -> Vec<String> {
    // One copy of the MIMIC-III demo has a quotation mark too few.
    let balanced = line.iter().filter(|byte| **byte == b'"').count() % 2 == 0;
    let mut reader = ReaderBuilder::new().delimiter(delimiter).quoting(balanced).from_reader(line);
    let Ok(headers) = reader.byte_headers() else { return Vec::new() };
    headers.iter().map(|header| String::from_utf8_lossy(header).trim().trim_matches('"').to_owned()).collect()
}

pub fn read(table: &Table, layout: &Layout, on_record: OnRecord) -> Result<()> {
    let path = &table.file.path;
    let width = table.names.len();
    let named_width = table.names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
    table.file.open_text(|text| {
        io::copy(&mut text.take(layout.header_end), &mut io::sink())
            .map_err(|cause| table.file.error(cause))?;
        let mut reader = ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(layout.delimiter)
            .quoting(layout.quoting)
            .buffer_capacity(1 << 18)
            .from_reader(RowLimit { reader: text.chain(LAST_LINE), since_last_row: 0 });
        let mut record = ByteRecord::new();
        let mut row = layout.header_line;
        // A line of text counts as a footer only if no data follows it.
        let mut footer = None;
        loop {
            row += 1;
            let more = reader
                .read_byte_record(&mut record)
                .map_err(|cause| Error::row(path, Place::row(row), cause))?;
            reader.get_mut().since_last_row = 0;
            // A record's position is before the line feed, if any, that the reader has yet to pass.
            let pending = u64::from(layout.crlf || row == layout.header_line + 1);
            let place =
                Place { row, line: record.position().map(|it| it.line() + pending + layout.header_line - 1) };
            let fail = |cause: String| Err(Error::row(path, place, cause));
            let all = record.as_slice();
            if !more || all == LAST_LINE.trim_ascii() {
                return Ok(());
            }
            if all.ends_with(LAST_LINE) {
                return fail("a quotation mark is never closed; the file may be truncated".to_owned());
            }
            let filled = || record.iter().filter(|cell| !cell.trim_ascii().is_empty());
            let not_data = if all.trim_ascii().is_empty() {
                Some("empty row")
            } else if repeats_header(&record, table) {
                Some("repeats the header")
            } else if [&b"total"[..], b"totals", b"grand total"]
                .iter()
                .any(|it| record[0].eq_ignore_ascii_case(it))
            {
                Some("a spreadsheet's total")
            } else if named_width > 1 && record[0].trim_ascii().contains(&b' ') && filled().count() == 1 {
                footer.get_or_insert(place);
                Some("a line of text below the table")
            } else if let Some(footer) = footer {
                return Err(Error::row(
                    path,
                    footer,
                    format!("the header has {named_width} fields but this row has 1"),
                ));
            } else if !layout.quoting && filled().count() > width {
                // Drugs@FDA's own Products.txt has such a row.
                Some("a stray tab shifts its fields")
            } else if record.len() < named_width
                || record.iter().skip(width).any(|it| !it.trim_ascii().is_empty())
            {
                return fail(format!(
                    "the header has {named_width} fields but this row has {}",
                    record.len()
                ));
            } else {
                None
            };
            on_record(place, &record, not_data)?;
        }
    })
}

/// As when files are joined end to end.
fn repeats_header(record: &ByteRecord, table: &Table) -> bool {
    !record[0].first().is_some_and(u8::is_ascii_digit)
        && record.iter().zip(&table.headers).all(|(cell, header)| cell.trim_ascii() == header.as_bytes())
}

struct RowLimit<R> {
    reader: R,
    since_last_row: u64,
}

impl<R: Read> Read for RowLimit<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.since_last_row > limits::ROW_BYTES {
            return Err(limits::too_large("the row (is a quotation mark left open?)", limits::ROW_BYTES));
        }
        let count = self.reader.read(buffer)?;
        self.since_last_row += count as u64;
        Ok(count)
    }
}
