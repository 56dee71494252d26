//! What this server has heard from the other programs on its workspace.

use std::collections::HashMap;
use std::time::Instant;

use notewright_store::{Changes, News, PatientKey, Result};

use super::caller::Caller;

/// Past so many, all charts count as changed once, and the list begins anew.
const MOST_PATIENTS: usize = 100_000;

pub struct Heard {
    changes: Changes,
    /// Rises with every change to the records.
    pub edition: u64,
    /// The last at which any chart may have changed.
    pub edition_of_all: u64,
    editions: HashMap<i64, u64>,
    /// Whether PostgreSQL would tell of a change. SQLite never does.
    pub is_listening: bool,
    /// By their tokens' digests. Empty unless it is listening.
    pub callers: HashMap<Vec<u8>, KnownCaller>,
    /// Rises whenever a token may have ended.
    pub endings: u64,
    /// The ids of open notes, until they are closed here too.
    pub closed_notes: Vec<String>,
}

pub struct KnownCaller {
    pub caller: Caller,
    /// When the database last vouched for them.
    pub asked: Instant,
    /// Their token, if they have typed since.
    pub has_typed: Option<String>,
}

impl Heard {
    pub fn new(changes: Changes) -> Self {
        let (editions, callers, closed_notes) = Default::default();
        Self {
            changes,
            edition: 0,
            edition_of_all: 0,
            editions,
            is_listening: false,
            callers,
            endings: 0,
            closed_notes,
        }
    }

    pub fn catch_up(&mut self) -> Result<()> {
        for news in self.changes.news()? {
            match news {
                News::Patient(key) if self.editions.len() < MOST_PATIENTS => {
                    self.edition += 1;
                    self.editions.insert(key, self.edition);
                }
                News::Patient(_) | News::Records => self.outdate_charts(),
                News::TokenEnded(digest) => {
                    self.endings += 1;
                    self.callers.remove(&digest);
                }
                News::Sessions => self.outdate_callers(),
                News::NoteClosed(id) => self.closed_notes.push(id),
                News::Listening => {
                    self.is_listening = true;
                    self.outdate_charts();
                    self.outdate_callers();
                }
                News::Deaf => {
                    self.is_listening = false;
                    self.outdate_callers();
                }
            }
        }
        Ok(())
    }

    /// The last at which this chart may have changed.
    pub fn edition_of(&self, patient: PatientKey) -> u64 {
        self.editions.get(&patient.0).copied().unwrap_or(self.edition_of_all)
    }

    fn outdate_charts(&mut self) {
        self.edition += 1;
        self.edition_of_all = self.edition;
        self.editions.clear();
    }

    fn outdate_callers(&mut self) {
        self.endings += 1;
        self.callers.clear();
    }
}
