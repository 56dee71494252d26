//! A note's patient, time, type and author, from its own row or from other tables with its id.

use std::cell::Cell;

use rustc_hash::FxHashMap;

use super::fields::Fields;
use super::rows::Reader;
use super::status::{Status, StatusColumns};
use crate::error::Result;
use crate::facts::some;
use crate::sink::Item;
use crate::table::{Cells, Column};
use crate::time::Moment;

#[derive(Clone, Default)]
pub struct Details {
    pub patient: Option<String>,
    pub note_type: Option<String>,
    pub author: Option<String>,
    pub time: Option<Moment>,
    pub reported: Option<Moment>,
    pub is_addendum: bool,
    /// Why the note is not to be on any chart.
    pub withdrawn: Option<&'static str>,
    /// Its rows name different patients.
    pub is_disputed: bool,
    pub version: f64,
}

impl Details {
    /// These, with what they lack taken from `other`.
    pub fn or(self, other: Details) -> Details {
        let disagree =
            self.patient.as_ref().zip(other.patient.as_ref()).is_some_and(|(own, other)| own != other);
        let is_timed = |time: &Moment| time.start == time.end;
        Details {
            patient: self.patient.or(other.patient),
            note_type: self.note_type.or(other.note_type),
            author: self.author.or(other.author),
            time: self.time.filter(is_timed).or(other.time.filter(is_timed)).or(self.time).or(other.time),
            // The text is the last version's, which nobody could read before that was filed.
            reported: self.reported.max(other.reported),
            is_addendum: self.is_addendum || other.is_addendum,
            withdrawn: self.withdrawn.or(other.withdrawn),
            is_disputed: self.is_disputed || other.is_disputed || disagree,
            version: self.version.max(other.version),
        }
    }
}

pub struct DetailColumns {
    pub id: Column,
    pub patient: Column,
    pub version: Column,
    note_type: Column,
    author: Column,
    times: [Column; 3],
    addendum: [Column; 2],
    status: StatusColumns,
}

impl DetailColumns {
    pub fn new(fields: &Fields) -> DetailColumns {
        let [id, patient, note_type, author] =
            ["id", "patient", "type", "author"].map(|it| fields.column(it));
        let times = ["date", "time", "reported"].map(|field| fields.column(field));
        let addendum = ["addendum", "addendum_to"].map(|field| fields.column(field));
        let (version, status) = (fields.find("version"), StatusColumns::new(fields));
        DetailColumns { id, patient, version, note_type, author, times, addendum, status }
    }

    pub fn read(&self, row: &Cells) -> Result<Details> {
        let ([day, time, reported], [addendum, parent]) = (self.times, self.addendum);
        let (note_type, parent) = (row.text(self.note_type)?, row.id(parent)?);
        Ok(Details {
            patient: some(row.id(self.patient)?),
            note_type: some(note_type),
            author: some(row.text(self.author)?),
            time: row.day_with_time(day, time)?,
            reported: row.day_or_time(reported)?,
            is_addendum: row.is_true(addendum)?
                || (!matches!(parent, "" | "0") && parent != row.id(self.id)?)
                || note_type.to_lowercase().contains("addendum"),
            withdrawn: match self.status.read(row)? {
                Status::Withdrawn(reason) => Some(reason),
                _ => None,
            },
            is_disputed: false,
            version: row.number(self.version)?.unwrap_or(0.0),
        })
    }
}

/// The export's tables of details, by note id.
pub struct DetailTables<'a> {
    tables: Vec<(Fields<'a>, DetailColumns)>,
    /// With whether a note has used them.
    notes: FxHashMap<String, (Details, Cell<bool>)>,
}

impl<'a> DetailTables<'a> {
    pub fn read(tables: Vec<Fields<'a>>, reader: &Reader) -> Result<DetailTables<'a>> {
        let mut all = DetailTables { tables: Vec::new(), notes: FxHashMap::default() };
        for fields in tables {
            let columns = DetailColumns::new(&fields);
            fields.column("version");
            fields.table.read(reader.sink.context, |row| {
                if row.not_data.is_some() || row.id(columns.id)?.is_empty() {
                    return Ok(());
                }
                let new = columns.read(row)?;
                let (details, _) = all.notes.entry(row.id(columns.id)?.to_owned()).or_default();
                let old = std::mem::take(details);
                *details = if new.version > old.version { new.or(old) } else { old.or(new) };
                Ok(())
            })?;
            all.tables.push((fields, columns));
        }
        Ok(all)
    }

    pub fn name_patients(&self) -> bool {
        self.tables.iter().any(|(_, columns)| columns.patient.exists())
    }

    pub fn complete(&self, id: &str, own: Details) -> Details {
        let Some((details, is_used)) = self.notes.get(id) else { return own };
        is_used.set(true);
        own.or(details.clone())
    }

    /// Accounts for their rows, once all notes are read.
    pub fn finish(self, reader: &mut Reader) -> Result<()> {
        for (fields, columns) in &self.tables {
            reader.sink.read(fields.table, |row| {
                Ok(match self.notes.get(row.id(columns.id)?) {
                    Some((_, is_used)) if is_used.get() => Item::Lookup,
                    _ => Item::skipped("a note whose text is not in the export"),
                })
            })?;
            reader.account(fields, "details of notes, joined to their text by id");
        }
        Ok(())
    }
}
