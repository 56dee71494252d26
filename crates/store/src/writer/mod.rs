//! One all-or-nothing change to the records.

mod patients;
mod rows;

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use rustc_hash::FxHashMap;

use crate::entries::{self, Entries, Old};
use crate::forgotten::Forgotten;
use crate::identity::Roster;
use crate::number_set::NumberSet;
use crate::replaced::ReplacedRows;
use crate::sql::{Connection, Lock, Transaction, params};
use crate::workspace::set_once;
use crate::{Error, Export, Horizon, Matches, News, Outcome, Result, RowKey, Workspace, timeline};

/// What one export turned out to be.
pub struct Findings {
    pub matches: Matches,
    /// By id, the patients whose records are date-shifted.
    pub shifted: HashMap<String, Horizon>,
    /// A number for each forgotten person who was left out.
    pub forgotten: HashSet<i64>,
}

/// Nothing shows until `commit`. Dropping the writer undoes everything.
pub struct Writer<'w> {
    connection: &'w Connection,
    entries: Entries<'w>,
    /// None once it is committed.
    transaction: Option<Transaction<'w>>,
    roster: Roster,
    /// The keys written so far, while an empty workspace is being filled without its indexes.
    unindexed: Option<NumberSet>,
    /// The last entry that was there before the current export.
    last_old_id: i64,
    /// The older entries that the current export holds too.
    seen: NumberSet,
    /// Older entries whose key and time the current export gives to another patient.
    refiled: Vec<(RowKey, Old)>,
    /// Older notes that the current export repeats under another key, and that key.
    repeated_as: FxHashMap<i64, RowKey>,
    /// For a key that several rows of the current export share, the last key that one of them got.
    successors: FxHashMap<(i64, RowKey), RowKey>,
    replaced: ReplacedRows,
    forgotten: Option<Forgotten<'w>>,
    /// The current export's ids of forgotten people.
    left_out: FxHashMap<String, i64>,
    /// The ids to take in even so, each with whether it has turned out to be forgotten.
    readmitted: FxHashMap<String, bool>,
    /// The patients of the exports that have ended.
    touched: Vec<i64>,
    /// As far as the computer's clock can be believed.
    now: DateTime,
}

impl Workspace {
    /// Others keep reading the workspace as it was until the writer commits.
    pub fn writer(&mut self) -> Result<Writer<'_>> {
        Writer::begin(&self.connection, self.now()?)
    }

    /// For gigabytes. An empty workspace that nobody else has open is filled directly, not through
    /// the log, which would write everything twice. It cannot be opened until the writer is done.
    pub fn bulk_writer(&mut self) -> Result<Writer<'_>> {
        if entries::last_id(&self.connection)? == 0 {
            match self.connection.tune_sqlite("PRAGMA journal_mode = DELETE") {
                Ok(()) | Err(Error::Busy) => {}
                Err(error) => return Err(error),
            }
        }
        self.writer()
    }
}

impl<'w> Writer<'w> {
    /// Ends the export before it, if any.
    pub fn begin_export(&mut self, export: Export) -> Result<()> {
        self.end_export()?;
        self.last_old_id = entries::last_id(self.connection)?;
        if self.last_old_id > 0 {
            self.build_indexes()?;
        }
        self.roster = Roster::new(export);
        self.seen = NumberSet::default();
        self.successors.clear();
        self.repeated_as.clear();
        Ok(())
    }

    /// Decides what takes the whole export to decide.
    pub fn end_export(&mut self) -> Result<Findings> {
        let matches = self.roster.finish()?;
        self.retract_refiled()?;
        self.replaced.save(self.connection, &self.entries)?;
        let roster = std::mem::take(&mut self.roster);
        let mut keys: Vec<i64> = roster.keys().map(|(_, key)| key).collect();
        keys.sort_unstable();
        keys.dedup();
        self.touched.extend(&keys);
        if !keys.is_empty() {
            self.build_indexes()?;
        }
        let horizons: FxHashMap<_, _> =
            timeline::settle(self.connection, &keys, self.now)?.into_iter().collect();
        let shifted =
            roster.keys().filter_map(|(id, key)| Some((id.to_owned(), *horizons.get(&key)?))).collect();
        Ok(Findings {
            matches,
            shifted,
            forgotten: std::mem::take(&mut self.left_out).into_values().collect(),
        })
    }

    /// The ids of records that may be one person's, among and with the patients of the exports that have ended.
    pub fn probable_duplicates(&self) -> Result<Vec<[String; 2]>> {
        Ok(crate::duplicates::pairs_with(self.connection, self.touched.iter().copied())?
            .into_iter()
            .collect())
    }

    /// What a record that is not date-shifted can hold.
    pub fn horizon(&self) -> Horizon {
        Horizon::at(self.now)
    }

    pub fn put_drug_name(&mut self, name: &str, ingredients: &[String]) -> Result<Outcome> {
        let insert = "INSERT INTO drug_names VALUES (?, ?) ON CONFLICT DO NOTHING";
        let ingredients = ingredients.join(";");
        self.connection.check_index_entry(&[name, &ingredients])?;
        let added = self.connection.execute(insert, params![name, ingredients])? > 0;
        Ok(if added { Outcome::Added } else { Outcome::Unchanged })
    }

    /// Fixes the zone of the hospital's clock, unless it is fixed already.
    pub fn fix_time_zone(&mut self, zone: &TimeZone) -> Result<()> {
        let offset = || zone.to_offset(Timestamp::now()).seconds().to_string();
        let name = zone.iana_name().map_or_else(offset, str::to_owned);
        set_once(self.connection, "time_zone", &name)
    }

    pub fn commit(mut self) -> Result<()> {
        self.end_export()?;
        self.build_indexes()?;
        self.entries.save_tallies()?;
        News::Records.tell(self.connection)?;
        self.transaction.take().map_or(Ok(()), Transaction::commit)
    }

    fn begin(connection: &'w Connection, now: DateTime) -> Result<Writer<'w>> {
        connection.tune_sqlite("PRAGMA cache_size = -65536; PRAGMA threads = 2")?;
        let transaction = Some(connection.writing(Lock::Whole)?);
        let mut writer = Writer {
            connection,
            entries: Entries::new(connection)?,
            transaction,
            roster: Roster::default(),
            unindexed: None,
            last_old_id: 0,
            seen: NumberSet::default(),
            refiled: Vec::new(),
            repeated_as: FxHashMap::default(),
            successors: FxHashMap::default(),
            replaced: ReplacedRows::default(),
            forgotten: None,
            left_out: FxHashMap::default(),
            readmitted: FxHashMap::default(),
            touched: Vec::new(),
            now,
        };
        writer.forgotten = Forgotten::open(connection)?;
        writer.now = timeline::believed(connection, now)?;
        timeline::set_last_import(connection, now)?;
        writer.last_old_id = entries::last_id(connection)?;
        if writer.last_old_id == 0 {
            entries::drop_indexes(connection)?;
            writer.unindexed = Some(NumberSet::default());
        }
        Ok(writer)
    }

    fn build_indexes(&mut self) -> Result<()> {
        if self.unindexed.take().is_some() {
            entries::build_indexes(self.connection)?;
        }
        Ok(())
    }
}

impl Drop for Writer<'_> {
    fn drop(&mut self) {
        self.transaction = None;
        // If it fails, the workspace's next opening does it.
        let _ = self.connection.tune_sqlite("PRAGMA journal_mode = WAL");
    }
}
