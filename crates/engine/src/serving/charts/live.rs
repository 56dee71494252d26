//! Charts from the EHR that launched a session. They are held in memory, and never stored.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use lru::LruCache;
use notewright_chart::{Chart, Fact, Patient, Window, wall_clock};
use notewright_connect::{Ehr, Encounter, Gap, LiveChart};
use notewright_store::{DeliveryState, SavedNote, Subject};

use super::view::{Frame, PatientChart, Surroundings, Warning};
use crate::serving::error::{Error, Result};
use crate::serving::grants::{Grantee, Grants};
use crate::serving::neighbours::Neighbours;
use crate::serving::storage::{Lane, Storage};
use crate::serving::threads::Locked;

/// While a note is open. A reading costs the EHR a dozen searches and more.
const RENEWAL: Duration = Duration::from_mins(5);
const UNUSED_FOR: Duration = Duration::from_mins(10);
const MOST_READINGS: NonZeroUsize = NonZeroUsize::new(1024).unwrap();

pub struct LiveCharts {
    storage: Arc<Storage>,
    neighbours: Arc<Neighbours>,
    grants: Arc<Grants>,
    /// What each user last read, so that the assistant reads the very chart that the page shows.
    last: Locked<LruCache<Grantee, Held>>,
    /// When a renewal was last tried, so that an EHR which fails is asked no more often than one that answers.
    tried: Locked<HashMap<Grantee, Instant>>,
    begun: AtomicU64,
    incomplete: AtomicU64,
}

pub struct Reading {
    /// In the order in which they began.
    pub number: u64,
    pub time: Instant,
    /// No older results were asked for.
    results_from: Option<DateTime>,
    zone: TimeZone,
    live: LiveChart,
}

struct Held {
    reading: Arc<Reading>,
    used: Instant,
}

impl LiveCharts {
    pub fn new(storage: Arc<Storage>, neighbours: Arc<Neighbours>, grants: Arc<Grants>) -> Self {
        let last = Locked::new(LruCache::new(MOST_READINGS));
        Self {
            storage,
            neighbours,
            grants,
            last,
            tried: Locked::default(),
            begun: AtomicU64::new(0),
            incomplete: AtomicU64::new(0),
        }
    }

    /// The last reading, if its results reach back far enough for the frame.
    pub fn last(&self, grantee: &Grantee, frame: Frame) -> Option<Arc<Reading>> {
        self.held(grantee).filter(|reading| reading.results_from <= reach(frame, &reading.zone))
    }

    pub fn patient(&self, grantee: &Grantee) -> Option<Patient> {
        self.held(grantee).map(|reading| reading.live.record.patient.clone())
    }

    /// For a reader who is shown the warnings, and so knows what is missing.
    pub fn read(&self, grantee: &Grantee, frame: Frame) -> Result<Arc<Reading>> {
        Ok(self.keep(grantee, self.ask(grantee, frame)?))
    }

    /// For a reader who is not. It fails, and the last reading stands, if a part that was there is now missing.
    pub fn renew(&self, grantee: &Grantee, frame: Frame) -> Result<()> {
        let (last, reading) = (self.held(grantee), self.ask(grantee, frame)?);
        let is_new =
            |name: &&str| last.as_ref().is_none_or(|last| !last.failed_searches().any(|it| it == *name));
        let lost: Vec<_> = reading.failed_searches().filter(is_new).collect();
        if !lost.is_empty() {
            return Err(Error::PartsUnread(lost));
        }
        self.keep(grantee, reading);
        Ok(())
    }

    /// Whether the caller is to `renew` it. It says so once.
    pub fn claim_renewal(&self, grantee: &Grantee, frame: Frame) -> bool {
        let mut tried = self.tried.lock();
        let is_due =
            self.last(grantee, frame).is_none_or(|last| last.is_due()) && !tried.contains_key(grantee);
        is_due && tried.insert(grantee.clone(), Instant::now()).is_none()
    }

    /// From the last reading, or else from a new one.
    pub fn encounters(&self, grantee: &Grantee, frame: Frame) -> Result<Vec<Encounter>> {
        Ok(self.held(grantee).map_or_else(|| self.read(grantee, frame), Ok)?.live.encounters.clone())
    }

    /// What the clock of the subject's hospital shows.
    pub fn now(&self, subject: &Subject) -> Result<DateTime> {
        Ok(wall_clock(Timestamp::now(), &self.ehr_and_zone(subject)?.1))
    }

    pub fn grantees(&self) -> Vec<Grantee> {
        self.last.lock().iter().map(|(grantee, _)| grantee.clone()).collect()
    }

    pub fn drop_reading(&self, grantee: &Grantee) {
        self.last.lock().pop(grantee);
        self.tried.lock().remove(grantee);
    }

    pub fn drop_unused(&self) {
        self.tried.lock().retain(|_, time| time.elapsed() < RENEWAL);
        let mut last = self.last.lock();
        while last.peek_lru().is_some_and(|(_, held)| held.used.elapsed() >= UNUSED_FOR) {
            last.pop_lru();
        }
    }

    /// The readings so far that came with a warning.
    pub fn incomplete(&self) -> u64 {
        self.incomplete.load(Relaxed)
    }

    fn held(&self, grantee: &Grantee) -> Option<Arc<Reading>> {
        let mut last = self.last.lock();
        let held = last.get_mut(grantee)?;
        held.used = Instant::now();
        Some(held.reading.clone())
    }

    fn keep(&self, grantee: &Grantee, reading: Reading) -> Arc<Reading> {
        let (reading, mut last) = (Arc::new(reading), self.last.lock());
        if last.peek(grantee).is_none_or(|held| held.reading.number < reading.number) {
            last.put(grantee.clone(), Held { reading: reading.clone(), used: Instant::now() });
        }
        reading
    }

    fn ask(&self, grantee: &Grantee, frame: Frame) -> Result<Reading> {
        let (user, subject) = grantee;
        let (ehr, zone) = self.ehr_and_zone(subject)?;
        let (number, time) = (self.begun.fetch_add(1, Relaxed), Instant::now());
        // Never less than last time, since a note may be open on that.
        let wanted = reach(frame, &zone);
        let results_from = self.held(grantee).map_or(wanted, |last| last.results_from.min(wanted));
        let now = wall_clock(Timestamp::now(), &zone);
        let window = results_from.map_or(Window::All, |from| Window::Last(now.duration_since(from)));
        // Asked first, so that a note which arrives meanwhile is in one place or the other.
        let own_notes = self.storage.notebook().notes_about(subject, user)?;
        let read = |grant: &_| Ok(ehr.read_chart(grant, &subject.patient, window, zone.clone()));
        let mut live = self.grants.call(ehr, user, subject, read)?.map_err(Error::Ehr)?;
        for note in own_notes.into_iter().filter_map(SavedNote::into_signed) {
            let is_same =
                |fact: &Fact| matches!(fact, Fact::Note(it) if it.text.trim() == note.content.text.trim());
            if note.delivery.state != DeliveryState::Delivered
                && !live.record.entries.iter().any(|it| is_same(&it.fact))
            {
                live.record.entries.push(note.entry());
            }
        }
        self.incomplete.fetch_add((!live.gaps.is_empty()).into(), Relaxed);
        Ok(Reading { number, time, results_from, zone, live })
    }

    fn ehr_and_zone(&self, subject: &Subject) -> Result<(&Ehr, TimeZone)> {
        let ehr = self.neighbours.ehr_of(subject).ok_or(Error::EhrRemoved)?;
        let of_workspace = || self.storage.records(Lane::Request).time_zone();
        Ok((ehr, ehr.time_zone().cloned().map_or_else(of_workspace, Ok)?))
    }
}

impl Reading {
    pub fn is_due(&self) -> bool {
        self.time.elapsed() >= RENEWAL
    }

    pub fn chart(&self, frame: Frame, has_surroundings: bool) -> PatientChart {
        let (present, record) = (wall_clock(Timestamp::now(), &self.zone), &self.live.record);
        let at = frame.at.unwrap_or(present);
        let (older, is_whole) = (self.live.older_notes, frame.window == Window::All);
        let surroundings = has_surroundings.then(|| Surroundings {
            whole: record.chart_at(at, Window::All),
            results_from: frame.results_from(at),
            has_unread_results: self.results_from.is_some(),
            has_unread_notes: older > 0 && !is_whole,
            stays: record.stays(present),
            present,
        });
        let gaps = self.live.gaps.iter().cloned().map(Warning::Gap);
        let warnings = gaps.chain((older > 0 && is_whole).then_some(Warning::OlderNotes(older))).collect();
        let unread = self.live.gaps.iter().filter_map(Gap::part).collect();
        let chart = Chart { unread, ..record.chart_at(at, frame.window) };
        PatientChart { patient: record.patient.clone(), at, chart, warnings, surroundings }
    }

    fn failed_searches(&self) -> impl Iterator<Item = &'static str> {
        self.live
            .gaps
            .iter()
            .filter_map(|gap| if let Gap::Search { name, .. } = gap { Some(*name) } else { None })
    }
}

/// From when the frame needs results. None, which sorts first, for all.
fn reach(frame: Frame, zone: &TimeZone) -> Option<DateTime> {
    let now = wall_clock(Timestamp::now(), zone);
    frame.results_from(frame.at.unwrap_or(now).min(now))
}
