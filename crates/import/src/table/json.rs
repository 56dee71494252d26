//! Tables as JSON: one object a line, one list of objects, or one object a file.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read};

use csv::ByteRecord;
use serde_json::value::RawValue;

use super::{OnRecord, Table, normalize};
use crate::error::{Error, Place, Result};
use crate::limits;
use crate::source::{NOT_UTF8, SourceFile};

#[derive(Clone, Copy)]
pub enum Layout {
    Lines,
    List,
    Object,
}

/// Raw values keep the digits of a number: 4.10 is not 4.1.
type Object<'a> = BTreeMap<String, &'a RawValue>;

/// Calls `on_line` with each line that is not blank.
pub fn for_each_line(
    file: &SourceFile,
    limit: u64,
    mut on_line: impl FnMut(Place, &str) -> Result<()>,
) -> Result<()> {
    file.open_text(|text| {
        let mut reader = BufReader::with_capacity(1 << 16, text);
        let mut line = Vec::new();
        for place in (1..).map(Place::row) {
            line.clear();
            let failed = |cause: &dyn std::fmt::Display| Error::row(&file.path, place, cause);
            match (&mut reader)
                .take(limit + 1)
                .read_until(b'\n', &mut line)
                .map_err(|cause| failed(&cause))? as u64
            {
                0 => break,
                length if length > limit => return Err(failed(&limits::too_large("the line", limit))),
                _ if line.trim_ascii().is_empty() => {}
                _ => on_line(place, str::from_utf8(&line).map_err(|_| failed(&NOT_UTF8))?.trim())?,
            }
        }
        Ok(())
    })
}

/// Reads the whole file, since a key may first appear in its last object.
pub fn find_keys(file: &SourceFile, head: &[u8]) -> Result<(Vec<String>, Layout)> {
    let layout = if head.trim_ascii_start().starts_with(b"[") { Layout::List } else { Layout::Lines };
    let mut keys = BTreeMap::new();
    for_each_object(file, layout, |place, object| {
        keys.extend(object.into_keys().map(|key| (normalize(&key), key)));
        if keys.len() > 1000 {
            Err(Error::row(&file.path, place, "past the limit of 1,000 keys"))
        } else {
            Ok(())
        }
    })?;
    Ok((keys.into_values().collect(), layout))
}

pub fn keys_of_object(file: &SourceFile) -> Result<Vec<String>> {
    let mut keys = Vec::new();
    for_each_object(file, Layout::Object, |_, object| {
        // Under such a header, a nested value is not read as a text or an id.
        let header = |(key, value): (String, &RawValue)| {
            if value.get().starts_with(['{', '[']) { format!("{key} (nested)") } else { key }
        };
        keys = object.into_iter().map(header).collect();
        Ok(())
    })?;
    Ok(keys)
}

/// A file's patient, if it comes with one, is its last cell.
pub fn read_files(table: &Table, files: &[(SourceFile, Option<String>)], on_record: OnRecord) -> Result<()> {
    (1..).zip(files).try_for_each(|(row, (file, patient))| {
        let names = &table.names[..table.names.len() - usize::from(patient.is_some())];
        read_cells(file, names, Layout::Object, &mut |_, record, _| {
            let cells = record.iter().chain(patient.as_deref().map(str::as_bytes));
            on_record(Place::row(row), &cells.collect(), None)
        })
    })
}

pub fn read(table: &Table, layout: Layout, on_record: OnRecord) -> Result<()> {
    read_cells(&table.file, &table.names, layout, on_record)
}

fn read_cells(file: &SourceFile, names: &[String], layout: Layout, on_record: OnRecord) -> Result<()> {
    let mut record = ByteRecord::new();
    for_each_object(file, layout, |place, object| {
        let object: Object = object.into_iter().map(|(key, value)| (normalize(&key), value)).collect();
        record.clear();
        for name in names {
            match object.get(name).map_or("null", |value| value.get()) {
                "null" => record.push_field(b""),
                text if text.starts_with('"') => {
                    let text: String =
                        serde_json::from_str(text).map_err(|it| Error::row(&file.path, place, it))?;
                    record.push_field(text.as_bytes());
                }
                other => record.push_field(other.as_bytes()),
            }
        }
        on_record(place, &record, None)
    })
}

fn for_each_object(
    file: &SourceFile,
    layout: Layout,
    mut on_object: impl FnMut(Place, Object) -> Result<()>,
) -> Result<()> {
    let mut on_text = |place, text: &str| {
        let failed = |cause: &dyn std::fmt::Display| Error::row(&file.path, place, cause);
        limits::check_json(text, limits::ROW_BYTES).map_err(|cause| failed(&cause))?;
        on_object(
            place,
            serde_json::from_str(text).map_err(|cause| failed(&format!("not a JSON object: {cause}")))?,
        )
    };
    match layout {
        Layout::Lines => for_each_line(file, limits::ROW_BYTES, on_text),
        Layout::Object => on_text(Place::row(1), &file.read_text("the note", limits::ROW_BYTES)?),
        Layout::List => {
            let text = file.read_text("the JSON document", limits::DOCUMENT_BYTES)?;
            let list: Vec<&RawValue> =
                serde_json::from_str(&text).map_err(|it| file.error(format!("not JSON: {it}")))?;
            (1..).zip(list).try_for_each(|(row, object)| on_text(Place::row(row), object.get()))
        }
    }
}
