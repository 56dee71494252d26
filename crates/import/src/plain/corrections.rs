//! Results without ids, of which a table lists both the first report and its correction.

use jiff::civil::DateTime;
use notewright_store::RowKey;
use rustc_hash::FxHashMap;

use super::fields::Fields;
use super::keys::Keys;
use crate::error::Result;
use crate::sink::Sink;
use crate::table::{Cells, Column, normalize};

pub const CORRECTED: &str = "a result that another row corrects";

pub struct Corrections {
    keys: Keys,
    /// For each test at each time, when its last correction was reported, and that row.
    last: FxHashMap<RowKey, (Option<DateTime>, u64)>,
}

impl Corrections {
    pub fn find(fields: &Fields, sink: &Sink) -> Result<Corrections> {
        let mut found = Corrections { keys: Keys::new(fields, sink), last: FxHashMap::default() };
        let [status, day, time, reported] = ["status", "date", "time", "reported"].map(|it| fields.find(it));
        if !status.exists() || fields.has("id") {
            return Ok(found);
        }
        let mut of_days = FxHashMap::default();
        fields.table.read(sink.context, |row| {
            if row.not_data.is_none() && is_correction(row, status)? {
                let (key, rank) =
                    (found.key(row)?, (row.day_or_time(reported)?.map(|it| it.end), row.place.row));
                found.last.entry(key).and_modify(|last| *last = rank.max(*last)).or_insert(rank);
                if row.day_with_time(day, time)?.is_none_or(|it| it.start != it.end) {
                    of_days.insert(key, 0);
                }
            }
            Ok(())
        })?;
        // Of several results on a day without times, nothing says which was corrected.
        if !of_days.is_empty() {
            fields.table.read(sink.context, |row| {
                if row.not_data.is_none() && !is_correction(row, status)? {
                    of_days.entry(found.key(row)?).and_modify(|count| *count += 1);
                }
                Ok(())
            })?;
        }
        found.last.retain(|key, _| of_days.get(key).is_none_or(|others| *others == 1));
        Ok(found)
    }

    pub fn replace(&self, row: &Cells) -> Result<bool> {
        Ok(!self.last.is_empty()
            && self.last.get(&self.key(row)?).is_some_and(|last| last.1 != row.place.row))
    }

    fn key(&self, row: &Cells) -> Result<RowKey> {
        self.keys.key(row, row.id(self.keys.patient)?)
    }
}

/// "C" is HL7's letter for it.
fn is_correction(row: &Cells, status: Column) -> Result<bool> {
    let word = normalize(row.text(status)?);
    Ok(word == "c" || ["correct", "amend", "edited", "revised"].iter().any(|it| word.contains(it)))
}
