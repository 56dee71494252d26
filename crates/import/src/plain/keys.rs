//! How a later export names a plain table's row again.

use notewright_store::RowKey;

use super::fields::Fields;
use super::recognize::{former_fields, is_complete};
use crate::error::Result;
use crate::facts::{self, key_part};
use crate::options::Options;
use crate::sink::Sink;
use crate::table::{Cells, Column, Table};

/// The columns that tell a row from the others.
#[derive(PartialEq)]
pub struct Keys {
    shape: &'static str,
    space: String,
    pub patient: Column,
    id: Column,
    name: Column,
    /// A lab's specimen, or a note's text.
    detail: Column,
    day: Column,
    time: Column,
    reported: Column,
}

impl Keys {
    pub fn new(fields: &Fields, sink: &Sink) -> Keys {
        let shape = fields.shape.name;
        let [name, detail, day, time] = match shape {
            "notes" => ["type", "text", "date", "time"],
            "labs" | "vitals" => ["test", "specimen", "date", "time"],
            "microbiology" => ["specimen", "", "date", "time"],
            "procedures" => ["procedure", "", "date", "time"],
            "stays" => ["", "", "admitted_day", "admitted"],
            _ => [fields.main_field(), "", "start_day", "start"],
        }
        .map(|field| fields.find(field));
        let [patient, id, reported] = ["patient", "id", "reported"].map(|field| fields.find(field));
        Keys { shape, space: sink.key_space(shape), patient, id, name, detail, day, time, reported }
    }

    /// Those under which older workspaces hold the table's rows, if they could hold any.
    pub fn former(table: &Table, options: &Options, sink: &Sink) -> Option<Keys> {
        let fields = former_fields(table, options).filter(|it| is_complete(it) && it.has("patient"))?;
        let is_dated = ["date", "time", "reported"].iter().any(|field| fields.has(field));
        let was_read = match fields.shape.name {
            "labs" | "vitals" | "microbiology" => is_dated,
            name => name != "patients",
        };
        was_read.then(|| Keys::new(&fields, sink))
    }

    pub fn key(&self, row: &Cells, patient: &str) -> Result<RowKey> {
        Ok(match row.id(self.id)? {
            "" => RowKey::derived(&[&self.space, patient, &self.identity(row)?]),
            id => self.key_of_id(patient, id),
        })
    }

    /// For one of several values in a row.
    pub fn key_of_value(&self, row: &Cells, patient: &str, name: &str) -> Result<RowKey> {
        Ok(match row.id(self.id)? {
            "" => RowKey::derived(&[&self.space, patient, &format!("{}{name}", self.identity(row)?)]),
            id => self.key_of_id(patient, &format!("{id} {name}")),
        })
    }

    /// The name under which the row is stored.
    pub fn name(&self, row: &Cells) -> Result<String> {
        let (name, label) = (row.text(self.name)?, row.verbatim(self.name)?);
        Ok(match self.shape {
            "notes" if name.is_empty() => "Note".to_owned(),
            "labs" | "vitals" => measure_name(label, row.text(self.detail)?),
            "microbiology" => label.to_owned(),
            "problems" => facts::problem(name).name().to_owned(),
            _ => name.to_owned(),
        })
    }

    /// Nothing says that a plain table's ids are unique across patients.
    fn key_of_id(&self, patient: &str, id: &str) -> RowKey {
        RowKey::of(&format!("{} {patient}", self.space), id)
    }

    /// What tells a row without an id from the patient's others.
    fn identity(&self, row: &Cells) -> Result<String> {
        let time = row.day_with_time(self.day, self.time)?;
        Ok(match self.shape {
            // A type and a time of day tell a note from the patient's others, so a change in its text is a correction.
            "notes" if time.is_some_and(|time| time.start == time.end) => {
                format!("{} {}", key_part(time), self.name(row)?)
            }
            "notes" => format!("{} {}", key_part(time), row.text(self.detail)?.replace('\r', "")),
            "labs" | "vitals" | "microbiology" => {
                format!("{} {}", key_part(time.or(row.day_or_time(self.reported)?)), self.name(row)?)
            }
            _ => format!("{} {}", key_part(time), row.text(self.name)?),
        })
    }
}

pub fn measure_name(label: &str, specimen: &str) -> String {
    facts::vital_name(label).map_or_else(|| facts::lab_name(label, specimen), str::to_owned)
}
