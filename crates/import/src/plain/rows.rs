//! What the readers of all plain tables share: keys, withdrawn rows, and the account of each table.

use notewright_chart::{Entry, NamedPatient};
use notewright_store::RowKey;

use super::fields::Fields;
use super::keys::Keys;
use super::status::{Status, StatusColumns};
use crate::error::Result;
use crate::shapes::Shape;
use crate::sink::{Item, Message, Sink};
use crate::table::{Cells, Table};

/// What a reader makes of a row.
pub enum Reading {
    /// None if it lacks a time.
    Entry(Option<Entry>),
    /// With whom it says that it is about.
    Note(Entry, Option<NamedPatient>),
    /// Left out, and retracted.
    Void(&'static str),
    /// Left out and taken off the record, until an export says something that can be understood.
    Suspended(&'static str),
    Other(Item),
}

/// Reads the plain tables of one export.
pub struct Reader<'s, 'a> {
    pub sink: &'s mut Sink<'a>,
    superseded: Vec<(RowKey, String)>,
    reads_relatives: bool,
    /// Tables that are read alike share one: its text, the first table, and how many there are.
    accounts: Vec<(String, String, usize)>,
}

/// The columns that every table but that of patients has.
pub struct Common {
    pub keys: Keys,
    pub status: StatusColumns,
    /// Only where they differ.
    former_keys: Option<Keys>,
}

impl<'s, 'a> Reader<'s, 'a> {
    pub fn new(sink: &'s mut Sink<'a>) -> Reader<'s, 'a> {
        Reader { sink, superseded: Vec::new(), reads_relatives: false, accounts: Vec::new() }
    }

    pub fn fields<'t>(&self, shape: &'static Shape, table: &'t Table) -> Fields<'t>
    where
        'a: 't,
    {
        Fields::new(shape, table, self.sink.context.options)
    }

    pub fn common(&self, fields: &Fields) -> Common {
        let _ = ["patient", "id"].map(|field| fields.column(field));
        let keys = Keys::new(fields, self.sink);
        let former_keys = Keys::former(fields.table, fields.options, self.sink).filter(|it| *it != keys);
        Common { keys, status: StatusColumns::new(fields), former_keys }
    }

    /// Yields one item for every row. `reading_of` does not see withdrawn rows.
    pub fn read(
        &mut self,
        fields: &Fields,
        taken_for: &str,
        mut reading_of: impl FnMut(&Cells, &str, Status) -> Result<Reading>,
    ) -> Result<()> {
        fields.required("patient")?;
        let common = self.common(fields);
        self.for_each_row(fields.table, |reader, row| {
            let patient = row.id(common.keys.patient)?;
            let reading = match common.status.read(row)? {
                Status::Withdrawn(reason) => Reading::Void(reason),
                status => reading_of(row, patient, status)?,
            };
            reader.put(&common, row, patient, reading)
        })?;
        self.account(fields, taken_for);
        Ok(())
    }

    /// `on_row` must push at least one item for each row.
    pub fn for_each_row(
        &mut self,
        table: &Table,
        mut on_row: impl FnMut(&mut Self, &Cells) -> Result<()>,
    ) -> Result<()> {
        table.read(self.sink.context, |row| {
            match row.not_data {
                Some(reason) => self.push(row, Item::skipped(reason))?,
                None => on_row(self, row)?,
            }
            self.sink.weigh(row.byte_count());
            Ok(())
        })
    }

    pub fn put(&mut self, common: &Common, row: &Cells, patient: &str, reading: Reading) -> Result<()> {
        let key = common.keys.key(row, patient)?;
        let item = match reading {
            Reading::Other(item) => item,
            _ if patient.is_empty() => Item::row(patient, key, None),
            Reading::Entry(entry) => Item::row(patient, key, entry),
            Reading::Note(entry, named) => Item::row(patient, key, Some(entry)).about(named),
            Reading::Void(reason) => Item::retraction(patient, key, reason),
            Reading::Suspended(reason) => {
                self.supersede(key, common.keys.name(row)?)?;
                Item::skipped(reason)
            }
        };
        self.push(row, item)?;
        match &common.former_keys {
            Some(former) => self.supersede_row(former, row, Some(key)),
            None => Ok(()),
        }
    }

    pub fn push(&mut self, row: &Cells, item: Item) -> Result<()> {
        let (file, place) = row.origin();
        self.sink.push(file, place, item)
    }

    /// Takes off the record what these keys made of the row, unless its key is still the same.
    pub fn supersede_row(&mut self, former: &Keys, row: &Cells, current: Option<RowKey>) -> Result<()> {
        let stored = || -> Result<_> { Ok((former.key(row, row.id(former.patient)?)?, former.name(row)?)) };
        // A row that these keys cannot read was never stored under them.
        match stored() {
            Ok((key, name)) if Some(key) != current => self.supersede(key, name),
            _ => Ok(()),
        }
    }

    pub fn supersede(&mut self, key: RowKey, name: String) -> Result<()> {
        self.superseded.push((key, name));
        if self.superseded.len() < 4096 { Ok(()) } else { self.send_superseded() }
    }

    /// Call it once the table's reader has asked for all of its columns.
    pub fn account(&mut self, fields: &Fields, taken_for: &str) {
        let text = format!("{taken_for}{}", fields.account());
        match self.accounts.iter_mut().find(|(other, ..)| *other == text) {
            Some((.., count)) => *count += 1,
            None => self.accounts.push((text, fields.table.file.path.clone(), 1)),
        }
    }

    pub fn finish(mut self) -> Result<()> {
        for (text, file, count) in std::mem::take(&mut self.accounts) {
            let others = if count > 1 { format!(" and {} more like it", count - 1) } else { String::new() };
            self.sink.remark(format!("{file}{others}: {text}"));
        }
        self.send_superseded()
    }

    /// All further tables are about relatives.
    pub fn turn_to_relatives(&mut self) -> Result<()> {
        self.send_superseded()?;
        self.reads_relatives = true;
        Ok(())
    }

    fn send_superseded(&mut self) -> Result<()> {
        let rows = std::mem::take(&mut self.superseded);
        self.sink.send(Message::Supersede { rows, are_of_version_1: self.reads_relatives })
    }
}
