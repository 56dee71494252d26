//! Notes, whole or in numbered lines.

use notewright_chart::{Fact, Note};

use super::fields::Fields;
use super::keys::Keys;
use super::note_details::{DetailColumns, DetailTables, Details};
use super::note_lines::{Joined, LineColumns, Lines};
use super::rows::{Reader, Reading};
use crate::error::{Error, Result};
use crate::facts;
use crate::shapes::{NOTE_DETAILS, NOTES};
use crate::sink::{Item, UNDATED_NOTES};
use crate::table::Tables;

pub fn read(tables: &Tables, reader: &mut Reader) -> Result<()> {
    let texts: Vec<_> = tables.named(NOTES.name).map(|table| reader.fields(&NOTES, table)).collect();
    let details: Vec<_> =
        tables.named(NOTE_DETAILS.name).map(|it| reader.fields(&NOTE_DETAILS, it)).collect();
    if let Some(alone) =
        details.iter().find(|it| texts.is_empty() && it.table.name().trim_end_matches('s') == "note")
    {
        reader.fields(&NOTES, alone.table).required("text")?;
    }
    let details = DetailTables::read(details, reader)?;
    let mut lines = Lines::default();
    let numbered =
        texts.iter().map(|fields| count_lines(fields, &mut lines, reader)).collect::<Result<Vec<_>>>()?;
    for (fields, numbered) in texts.iter().zip(numbered) {
        let split = numbered.filter(|_| lines.any_is_split()).map(|columns| (&mut lines, columns));
        read_texts(fields, &details, split, reader)?;
    }
    details.finish(reader)
}

/// Gives the columns of a table that numbers its lines.
fn count_lines(fields: &Fields, lines: &mut Lines, reader: &Reader) -> Result<Option<LineColumns>> {
    let [patient, id, version, line, text] =
        ["patient", "id", "version", "line", "text"].map(|it| fields.find(it));
    if !line.exists() {
        return Ok(None);
    }
    // A "line" may also be a service line. One number shows that it is not.
    let scan = fields.table.read(reader.sink.context, |row| match row.number(line)? {
        Some(_) if row.not_data.is_none() => Err(Error::Stopped),
        _ => Ok(()),
    });
    if !matches!(scan, Err(Error::Stopped)) {
        return scan.map(|()| None);
    }
    let columns = LineColumns { patient, id, version, line, text };
    fields.table.read(reader.sink.context, |row| match row.not_data {
        Some(_) => Ok(()),
        None if row.id(id)?.is_empty() => {
            Err(row.error(line, "nothing says of which note this is a line; name it with --column id=HEADER"))
        }
        None => lines.count(row, columns),
    })?;
    Ok(Some(columns))
}

fn read_texts(
    fields: &Fields,
    detail_tables: &DetailTables,
    mut split: Option<(&mut Lines, LineColumns)>,
    reader: &mut Reader,
) -> Result<()> {
    let columns = DetailColumns::new(fields);
    let can_join = columns.id.exists() && detail_tables.name_patients();
    if !columns.patient.exists() && !can_join {
        return Err(fields.table.lacks(
            "the patient of these notes; name it with --column patient=HEADER, or import with this table the one \
             that gives each note id its patient (HNO_INFO in Epic's Clarity)",
        ));
    }
    let (text, common) = (fields.required("text")?, reader.common(fields));
    let former_keys = Keys::former(fields.table, fields.options, reader.sink);
    reader.for_each_row(fields.table, |reader, row| {
        let details = detail_tables.complete(row.id(columns.id)?, columns.read(row)?);
        let patient = details.patient.clone().unwrap_or_default();
        let Some((lines, line_columns)) = &mut split else {
            let reading = reading_of(details, row.text(text)?, reader);
            return reader.put(&common, row, &patient, reading);
        };
        let reading = match lines.add(row, *line_columns)? {
            Joined::Waiting => return reader.push(row, Item::Lookup),
            Joined::Outdated => return reader.push(row, Item::skipped("an earlier version of a note")),
            Joined::Broken => {
                return reader.push(row, Item::skipped("a note with a line that is missing or given twice"));
            }
            Joined::Whole(text) => reading_of(details, &text, reader),
        };
        reader.put(&common, row, &patient, reading)?;
        // Older workspaces hold each further line as a note of its own.
        former_keys.as_ref().map_or(Ok(()), |keys| reader.supersede_row(keys, row, None))
    })?;
    if split.is_some() {
        let _ = ["line", "version"].map(|field| fields.column(field));
    }
    reader.account(fields, if split.is_some() { "notes, joined from numbered lines" } else { "notes" });
    Ok(())
}

fn reading_of(details: Details, text: &str, reader: &mut Reader) -> Reading {
    let Details { note_type, author, time, reported, is_addendum, .. } = details;
    if let Some(reason) = details.withdrawn {
        return Reading::Void(reason);
    }
    if details.is_disputed {
        return Reading::Other(Item::skipped("a note whose rows name different patients"));
    }
    let (note, named) = match facts::note(note_type.as_deref().unwrap_or_default(), text) {
        Ok(read) => read,
        Err(reason) => return Reading::Void(reason),
    };
    let note = Fact::Note(Note { author, is_addendum, ..note });
    let entry = facts::event_or_undated(time, reported, reader.sink.context.clock.now, note);
    if entry.time.is_none() && details.patient.is_some() {
        reader.sink.remark(UNDATED_NOTES);
    }
    Reading::Note(entry, named)
}
