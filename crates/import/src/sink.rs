//! What the formats' readers yield, and the channel that takes it to the writing thread.

use std::borrow::Cow;
use std::sync::mpsc::{Receiver, SyncSender};

use jiff::tz::TimeZone;
use notewright_chart::{Entry, Patient};
use notewright_store::{Export, Row, RowKey};

use crate::error::{Error, Place, Result};
use crate::source::Odometer;
use crate::table::{Cells, Context, Table};

/// Why a row was left out. Never holds anything of a patient.
pub type Reason = Cow<'static, str>;

pub const UNDATED_NOTES: &str = "Some notes have no date. Charts show them from the time of this import.";

pub const NO_PATIENT_ID: &str = "no patient id";
pub const NO_TIME: &str = "no date";
pub const NO_TEXT: &str = "note without text";
pub const NO_NAME: &str = "nothing names the drug, test, allergy or problem";
pub const NO_DRUG: &str = "the drug is not named, or its Medication is not in the export";
pub const MALFORMED: &str = "a value that cannot be read";
pub const IN_ERROR: &str = "entered in error";
pub const CANCELLED: &str = "cancelled";
pub const NO_RESULT: &str = "a test without a result";
pub const REVERSED_ORDER: &str = "an order that ends before it starts";
pub const UNDATED_ORDER: &str = "an order without a start date";
pub const SUPPLY: &str = "a flush, or another order that only keeps a line open";

/// What became of one source row.
pub enum Item {
    Patient(Patient),
    Row(Row),
    /// Left out, and taken off the record if an earlier export brought it.
    Retraction {
        patient: Option<String>,
        key: RowKey,
        version: Option<i64>,
        reason: Reason,
    },
    DrugName {
        name: String,
        ingredients: Vec<String>,
    },
    /// Gave other rows their names or times.
    Lookup,
    Skipped(Reason),
}

pub enum Message {
    BeginExport {
        export: Export,
        first_file: String,
    },
    Rows {
        file: String,
        items: Vec<(Place, Item)>,
    },
    Merge {
        replaced: String,
        survivor: String,
    },
    /// For a row that the export withdraws without holding it.
    Retract(RowKey),
    /// Keys and names of stored rows that the export now leaves out, or holds under other keys.
    Supersede(Vec<(RowKey, String)>),
    UnreadFile {
        file: String,
        reason: &'static str,
    },
    /// Everything was read. Without this message nothing is committed.
    Commit {
        zone: Option<TimeZone>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// Bytes on disk.
    Reading {
        done: u64,
        total: u64,
    },
    Indexing,
}

pub struct Sink<'a> {
    pub context: &'a Context<'a>,
    pub remarks: Vec<String>,
    /// Whether a FHIR resource that cannot be read is only left out. An import fails on it.
    pub is_lenient: bool,
    sender: SyncSender<Message>,
    /// Written batches come back, because memory is freed fastest by the thread that allocated it.
    spent: Receiver<Vec<(Place, Item)>>,
    file: String,
    items: Vec<(Place, Item)>,
    text_bytes: usize,
    odometer: Odometer,
    on_bytes_read: &'a dyn Fn(u64),
}

impl Item {
    pub fn skipped(reason: &'static str) -> Item {
        Item::Skipped(reason.into())
    }

    /// An entry that lacks a time cannot be placed on any chart.
    pub fn row(patient: &str, key: RowKey, entry: Option<Entry>) -> Item {
        match entry {
            _ if patient.is_empty() => Item::skipped(NO_PATIENT_ID),
            Some(entry) => Item::Row(Row { patient: patient.to_owned(), key, version: None, entry }),
            None => Item::skipped(NO_TIME),
        }
    }

    pub fn retraction(patient: &str, key: RowKey, reason: impl Into<Reason>) -> Item {
        Item::Retraction { patient: crate::facts::some(patient), key, version: None, reason: reason.into() }
    }

    pub fn patient(patient: Patient) -> Item {
        if patient.id.is_empty() { Item::skipped(NO_PATIENT_ID) } else { Item::Patient(patient) }
    }
}

impl<'a> Sink<'a> {
    pub fn new(
        context: &'a Context<'a>,
        (sender, spent): (SyncSender<Message>, Receiver<Vec<(Place, Item)>>),
        odometer: Odometer,
        on_bytes_read: &'a dyn Fn(u64),
    ) -> Sink<'a> {
        let (remarks, file, items) = Default::default();
        Sink {
            context,
            remarks,
            is_lenient: false,
            sender,
            spent,
            file,
            items,
            text_bytes: 0,
            odometer,
            on_bytes_read,
        }
    }

    /// Yields one item for every row of the table.
    pub fn read(&mut self, table: &Table, mut item_of: impl FnMut(&Cells) -> Result<Item>) -> Result<()> {
        table.read(self.context, |cells| {
            let item = cells.not_data.map_or_else(|| item_of(cells), |reason| Ok(Item::skipped(reason)))?;
            self.push(&table.file.path, cells.place, item)?;
            self.weigh(cells.byte_count());
            Ok(())
        })
    }

    pub fn push(&mut self, file: &str, place: Place, mut item: Item) -> Result<()> {
        if file != self.file || self.items.len() >= 2048 || self.text_bytes >= 1 << 20 {
            self.flush()?;
            file.clone_into(&mut self.file);
        }
        if let Item::Patient(Patient { id, .. })
        | Item::Row(Row { patient: id, .. })
        | Item::Retraction { patient: Some(id), .. } = &mut item
        {
            self.add_prefix(id);
        }
        self.items.push((place, item));
        Ok(())
    }

    /// Counts the size of the last item's source, which bounds the memory that a batch takes.
    pub fn weigh(&mut self, bytes: usize) {
        self.text_bytes += bytes;
    }

    pub fn merge(&mut self, mut replaced: String, mut survivor: String) -> Result<()> {
        self.add_prefix(&mut replaced);
        self.add_prefix(&mut survivor);
        self.send(Message::Merge { replaced, survivor })
    }

    pub fn send(&mut self, message: Message) -> Result<()> {
        self.flush()?;
        self.sender.send(message).map_err(|_| Error::Stopped)
    }

    /// The name under which the rows of a table get their keys.
    pub fn key_space(&self, table: &str) -> String {
        format!("{}:{table}", self.context.options.prefix.as_deref().unwrap_or_default())
    }

    /// Something that the user should know, said once in the summary.
    pub fn remark(&mut self, remark: impl Into<String>) {
        let remark = remark.into();
        if !self.remarks.contains(&remark) {
            self.remarks.push(remark);
        }
    }

    pub fn show_progress(&self) {
        (self.on_bytes_read)(self.odometer.get());
    }

    fn add_prefix(&self, id: &mut String) {
        if let Some(prefix) = &self.context.options.prefix {
            *id = format!("{prefix}:{id}");
        }
    }

    fn flush(&mut self) -> Result<()> {
        if self.items.is_empty() {
            return Ok(());
        }
        let mut empty = self.spent.try_recv().unwrap_or_default();
        empty.clear();
        let items = std::mem::replace(&mut self.items, empty);
        self.text_bytes = 0;
        self.show_progress();
        self.sender.send(Message::Rows { file: self.file.clone(), items }).map_err(|_| Error::Stopped)
    }
}
