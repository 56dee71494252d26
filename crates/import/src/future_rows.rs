//! Where the rows that lie in the future came from. Only the whole export shows which of them are strays.

use std::sync::Arc;

use jiff::civil::DateTime;
use notewright_chart::{Kind, Row};
use notewright_store::{Findings, Horizon};
use rustc_hash::FxHashMap;

use crate::error::Place;

/// In a date-shifted export every row lies in the future, and only each patient's last ones can be strays.
const MOST_OF_A_PATIENT: usize = 8;
/// Up to this many rows in all, none is dropped.
const MOST_IN_FULL: usize = 50_000;

pub struct FutureRows {
    today: Horizon,
    first: Vec<(String, FutureRow)>,
    /// Of the rest; the earliest first.
    latest: FxHashMap<String, Vec<FutureRow>>,
}

struct FutureRow {
    known: DateTime,
    kind: Kind,
    file: Arc<str>,
    place: Place,
}

impl FutureRows {
    pub fn new(today: Horizon) -> FutureRows {
        FutureRows { today, first: Vec::new(), latest: FxHashMap::default() }
    }

    pub fn add(&mut self, row: &Row, file: &Arc<str>, place: Place) {
        let (known, kind) = (row.entry.known, row.entry.fact.kind());
        let future = || FutureRow { known, kind, file: file.clone(), place };
        match self.latest.get_mut(&row.patient) {
            Some(rows) if rows.len() == MOST_OF_A_PATIENT && known <= rows[0].known => {}
            _ if row.entry.time.is_none() || !self.today.excludes(kind, known) => {}
            Some(rows) => {
                if rows.len() == MOST_OF_A_PATIENT {
                    rows.remove(0);
                }
                rows.insert(rows.partition_point(|it| it.known <= known), future());
            }
            None if self.first.len() < MOST_IN_FULL => self.first.push((row.patient.clone(), future())),
            None => drop(self.latest.insert(row.patient.clone(), vec![future()])),
        }
    }

    /// Ends the export. Gives files and places, in their order.
    pub fn take_strays(&mut self, findings: &Findings) -> Vec<(String, Place)> {
        let FutureRows { today, first, latest } = std::mem::replace(self, FutureRows::new(self.today));
        let latest = latest.iter().flat_map(|(patient, rows)| rows.iter().map(move |row| (patient, row)));
        let all = first.iter().map(|(patient, row)| (patient, row)).chain(latest);
        let mut strays: Vec<_> = all
            .filter(|(patient, row)| {
                findings.shifted.get(*patient).unwrap_or(&today).excludes(row.kind, row.known)
            })
            .map(|(_, row)| (row.file.to_string(), row.place))
            .collect();
        strays.sort_by(|one, other| (&one.0, one.1.row).cmp(&(&other.0, other.1.row)));
        strays.dedup();
        strays
    }
}
