//! Whether a chart has changed, known without reading it again.

use std::collections::HashMap;
use std::fmt::{self, Write};
use std::hash::{DefaultHasher, Hasher};
use std::time::{Duration, Instant};

use jiff::civil::Date;

use super::view::{Holder, PatientChart, Source};
use crate::serving::threads::Locked;

const UNUSED_FOR: Duration = Duration::from_mins(1);

/// Stands for all that a chart shows. Its text leaves out the day, which only the assistant minds.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Version {
    rows: u64,
    day: Date,
}

/// What a reading was made from. Take it before reading, so that a write in between is not missed.
#[derive(Clone, Copy)]
pub struct Stamp {
    /// Of the workspace, or the number of the EHR's reading.
    pub edition: u64,
    pub time: Instant,
}

/// The version that each source had when it was last read, by whomever.
#[derive(Default)]
pub struct Versions(Locked<HashMap<Source, Known>>);

struct Known {
    version: Version,
    stamp: Stamp,
    used: Instant,
}

impl Versions {
    /// None unless it was read from this edition or a later one, and no longer ago than `age`.
    pub fn get(&self, source: &Source, edition: u64, age: Duration) -> Option<Version> {
        let mut all = self.0.lock();
        let known = all.get_mut(source)?;
        known.used = Instant::now();
        (known.stamp.edition >= edition && known.stamp.time.elapsed() < age).then_some(known.version)
    }

    pub fn note(&self, source: &Source, read: &mut PatientChart, stamp: Stamp) -> Version {
        let version = Version::of(read);
        let mut all = self.0.lock();
        if all.get(source).is_none_or(|known| known.stamp.time <= stamp.time) {
            all.insert(source.clone(), Known { version, stamp, used: Instant::now() });
        }
        version
    }

    pub fn holders(&self) -> Vec<Holder> {
        self.0.lock().keys().map(|source| source.holder.clone()).collect()
    }

    pub fn retain(&self, is_kept: impl Fn(&Holder) -> bool) {
        self.0.lock().retain(|source, _| is_kept(&source.holder));
    }

    pub fn drop_unused(&self) {
        self.0.lock().retain(|_, known| known.used.elapsed() < UNUSED_FOR);
    }
}

impl Version {
    /// Goes by the `Debug` text, so that a field which a chart gains cannot be overlooked.
    fn of(read: &mut PatientChart) -> Self {
        struct Hashing(DefaultHasher);
        impl Write for Hashing {
            fn write_str(&mut self, text: &str) -> fmt::Result {
                self.0.write(text.as_bytes());
                Ok(())
            }
        }
        let (at, mut hashing) = (read.chart.at.take(), Hashing(DefaultHasher::new()));
        write!(hashing, "{:?}", (&read.patient, &read.chart, &read.warnings)).ok();
        read.chart.at = at;
        Self { rows: hashing.0.finish(), day: read.at.date() }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:016x}", self.rows)
    }
}
