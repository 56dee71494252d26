//! One all-or-nothing change to the records.

mod patients;
mod rows;

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use rusqlite::Connection;
use rustc_hash::FxHashMap;

use crate::database::ENTRY_INDEXES;
use crate::entries::{self, Entries, Old};
use crate::forgotten::Forgotten;
use crate::identity::Roster;
use crate::number_set::NumberSet;
use crate::replaced::ReplacedRows;
use crate::{Export, Horizon, Matches, Outcome, Result, RowKey, Workspace, timeline};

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
            match self.connection.execute_batch("PRAGMA journal_mode = DELETE").map_err(crate::Error::from) {
                Ok(()) | Err(crate::Error::Busy) => {}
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
        let mut statement =
            self.connection.prepare_cached("INSERT OR IGNORE INTO drug_names VALUES (?, ?)")?;
        let added = statement.execute([name, &ingredients.join(";")])? > 0;
        Ok(if added { Outcome::Added } else { Outcome::Unchanged })
    }

    /// Fixes the zone of the hospital's clock, unless it is fixed already.
    pub fn fix_time_zone(&mut self, zone: &TimeZone) -> Result<()> {
        let offset = || zone.to_offset(Timestamp::now()).seconds().to_string();
        let name = zone.iana_name().map_or_else(offset, str::to_owned);
        self.connection.execute("INSERT OR IGNORE INTO settings VALUES ('time_zone', ?)", [name])?;
        Ok(())
    }

    pub fn commit(mut self) -> Result<()> {
        self.end_export()?;
        self.build_indexes()?;
        self.entries.save_tallies()?;
        Ok(self.connection.execute_batch("COMMIT")?)
    }

    fn begin(connection: &'w Connection, now: DateTime) -> Result<Writer<'w>> {
        let entries = Entries::new(connection)?;
        connection.execute_batch("PRAGMA cache_size = -65536; PRAGMA threads = 2; BEGIN IMMEDIATE")?;
        let mut writer = Writer {
            connection,
            entries,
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
            // Sorting once at the end is several times faster than keeping the indexes up to date.
            connection.execute_batch("DROP INDEX entries_by_time; DROP INDEX entries_by_source")?;
            writer.unindexed = Some(NumberSet::default());
        }
        Ok(writer)
    }

    fn build_indexes(&mut self) -> Result<()> {
        if self.unindexed.take().is_some() {
            self.connection.execute_batch(ENTRY_INDEXES)?;
        }
        Ok(())
    }
}

impl Drop for Writer<'_> {
    fn drop(&mut self) {
        // If either fails, SQLite has rolled back already or does so when the workspace is next opened.
        if !self.connection.is_autocommit() {
            let _ = self.connection.execute_batch("ROLLBACK");
        }
        let _ = self.connection.execute_batch("PRAGMA journal_mode = WAL");
    }
}
