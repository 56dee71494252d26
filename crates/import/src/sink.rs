//! What the formats' readers yield, and the channel that takes it to the writing thread.

use std::sync::mpsc::{Receiver, SyncSender};

use jiff::tz::TimeZone;
use notewright_chart::{Patient, PatientRow};
pub use notewright_rows::item::*;
use notewright_store::{Export, Row, RowKey};

use crate::error::{Error, Place, Result};
use crate::source::Odometer;
use crate::table::{Cells, Context, Table};

pub const NO_RESULT: &str = "a test without a result";
pub const REVERSED_ORDER: &str = "an order that ends before it starts";
pub const UNDATED_ORDER: &str = "an order without a start date";
pub const SUPPLY: &str = "a flush, or another order that only keeps a line open";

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
    Supersede {
        rows: Vec<(RowKey, String)>,
        /// Only that version can have stored them, so a like row from later is the patient's own.
        are_of_version_1: bool,
    },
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
    sender: SyncSender<Message>,
    /// Written batches come back, because memory is freed fastest by the thread that allocated it.
    spent: Receiver<Vec<(Place, Item)>>,
    file: String,
    items: Vec<(Place, Item)>,
    text_bytes: usize,
    odometer: Odometer,
    on_bytes_read: &'a dyn Fn(u64),
}

impl<'a> Sink<'a> {
    pub fn new(
        context: &'a Context<'a>,
        (sender, spent): (SyncSender<Message>, Receiver<Vec<(Place, Item)>>),
        odometer: Odometer,
        on_bytes_read: &'a dyn Fn(u64),
    ) -> Sink<'a> {
        let (remarks, file, items) = Default::default();
        Sink { context, remarks, sender, spent, file, items, text_bytes: 0, odometer, on_bytes_read }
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
        if let Item::Patient(PatientRow { patient: Patient { id, .. }, .. })
        | Item::Document(Row { patient: id, .. }, _)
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
