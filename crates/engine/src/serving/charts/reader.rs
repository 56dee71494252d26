//! Reading a chart for a caller, and again when it may have changed.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::civil::DateTime;
use notewright_chart::{Chart, Patient, Window};
use notewright_connect::Encounter;
use notewright_store::{Action, Subject};

use super::live::{LiveCharts, Reading};
use super::stored;
use super::versions::{Stamp, Version, Versions};
use super::view::{Frame, Holder, PatientChart, Source, View};
use crate::serving::audit::Audit;
use crate::serving::caller::Caller;
use crate::serving::error::Result;
use crate::serving::patients::Patients;
use crate::serving::storage::{Lane, Storage};

/// Orders begin and end with nothing written, so a chart of the present is read again after this long.
const CLOCK_STEP: Duration = Duration::from_mins(1);
/// The editor opens its note just after showing the chart, and one reading of the EHR serves both.
const JUST_READ: Duration = Duration::from_secs(10);

pub struct Charts {
    storage: Arc<Storage>,
    audit: Arc<Audit>,
    patients: Arc<Patients>,
    window: Window,
    pub(in crate::serving) live: LiveCharts,
    versions: Versions,
}

/// One look at whether charts have changed. It may serve for many.
#[derive(Clone, Copy)]
pub struct Look {
    lane: Lane,
    edition: u64,
    /// The last at which a patient may have been forgotten.
    pub edition_of_all: u64,
    /// How long ago a chart of the present may have been read.
    age: Duration,
}

impl Look {
    pub fn at_this_moment(self) -> Self {
        Self { age: Duration::ZERO, ..self }
    }

    pub fn at_any_age(self) -> Self {
        Self { age: Duration::MAX, ..self }
    }
}

impl Charts {
    pub(in crate::serving) fn new(
        storage: Arc<Storage>,
        audit: Arc<Audit>,
        patients: Arc<Patients>,
        live: LiveCharts,
        window: Window,
    ) -> Self {
        Self { storage, audit, patients, window, live, versions: Versions::default() }
    }

    /// The best matches first. After a launch, only the launched patient.
    pub fn search(&self, caller: &Caller, text: &str, most: usize) -> Result<Vec<Patient>> {
        match &caller.launch {
            Some(launch) if launch.is_forgotten() => Ok(Vec::new()),
            Some(launch) => Ok(vec![self.demographics(caller, &launch.subject)?]),
            None => {
                self.audit.record(&caller.user, Action::SearchPatients, None, "")?;
                Ok(self.storage.records(Lane::Request).search_patients(text, most)?)
            }
        }
    }

    /// An EHR is asked each time, except for a plain chart at a given time.
    pub fn read(
        &self,
        caller: &Caller,
        id: &str,
        view: View,
        has_surroundings: bool,
    ) -> Result<(PatientChart, Version)> {
        let is_recent = |_: &Reading| view.at.is_some() && !has_surroundings;
        self.read_first(&self.audited_source(caller, id, view)?, has_surroundings, is_recent)
    }

    /// Shows nothing of the chart, so it is not audited. It never asks an EHR: without a reading, the version is
    /// one that no chart has.
    pub fn version(&self, caller: &Caller, id: &str, view: View) -> Result<Version> {
        let source = self.source(caller, self.patients.subject(caller, id)?, view)?;
        Ok(self.version_now(&source, self.look(Lane::Request)?)?.unwrap_or_default())
    }

    /// The chart for a new note, and what the note needs to follow it.
    pub(in crate::serving) fn open(
        &self,
        caller: &Caller,
        id: &str,
        view: View,
    ) -> Result<(Source, Chart, Version)> {
        let source = self.audited_source(caller, id, view)?;
        let is_recent = |last: &Reading| view.at.is_some() || last.time.elapsed() < JUST_READ;
        let (read, version) = self.read_first(&source, false, is_recent)?;
        Ok((source, read.chart, version))
    }

    pub(in crate::serving) fn look(&self, lane: Lane) -> Result<Look> {
        let heard = self.storage.heard()?;
        Ok(Look { lane, edition: heard.edition, edition_of_all: heard.edition_of_all, age: CLOCK_STEP })
    }

    /// Reads only what may have changed. None if there is no reading of the EHR to go by.
    pub(in crate::serving) fn version_now(&self, source: &Source, look: Look) -> Result<Option<Version>> {
        let edition = match &source.holder {
            Holder::Workspace { key, .. } => Some(self.storage.heard()?.edition_of(*key)),
            Holder::Ehr(grantee) => self.live.last(grantee, source.frame).map(|reading| reading.number),
        };
        let age = if source.frame.at.is_some() { Duration::MAX } else { look.age };
        match edition.and_then(|edition| self.versions.get(source, edition, age)) {
            None => Ok(self.read_again(source, look)?.map(|(_, version)| version)),
            known => Ok(known),
        }
    }

    /// From the workspace, or from the last reading of the EHR if there is one.
    pub(in crate::serving) fn read_again(
        &self,
        source: &Source,
        look: Look,
    ) -> Result<Option<(PatientChart, Version)>> {
        let (time, frame) = (Instant::now(), source.frame);
        let (read, edition) = match &source.holder {
            Holder::Workspace { id, key } => {
                (stored::read(&self.storage.records(look.lane), id, *key, frame, false)?, look.edition)
            }
            Holder::Ehr(grantee) => match self.live.last(grantee, frame) {
                Some(reading) => (reading.chart(frame, false), reading.number),
                None => return Ok(None),
            },
        };
        Ok(Some(self.versioned(source, read, Stamp { edition, time })))
    }

    /// Drops what is held of patients who were forgotten, or whom an EHR no longer lets their user see, and
    /// returns them. Those `in_use` are asked about too. The workspace's are skipped unless it `has_changed`.
    pub(in crate::serving) fn drop_lost(
        &self,
        in_use: Vec<Holder>,
        has_changed: bool,
    ) -> Result<HashSet<Holder>> {
        let live = self.live.grantees().into_iter().map(Holder::Ehr);
        let held: HashSet<_> = in_use.into_iter().chain(self.versions.holders()).chain(live).collect();
        let has_live = held.iter().any(|holder| matches!(holder, Holder::Ehr(_)));
        let granted: HashSet<_> =
            if has_live { self.storage.access().grantees()?.into_iter().collect() } else { HashSet::new() };
        let mut lost = HashSet::new();
        for holder in held {
            match &holder {
                Holder::Ehr(grantee) if !granted.contains(grantee) => self.live.drop_reading(grantee),
                Holder::Workspace { id, key }
                    if has_changed
                        && stored::find(&self.storage.records(Lane::Request), id, *key)?.is_none() => {}
                _ => continue,
            }
            lost.insert(holder);
        }
        self.versions.retain(|holder| !lost.contains(holder));
        Ok(lost)
    }

    pub(in crate::serving) fn drop_unused(&self) {
        self.live.drop_unused();
        self.versions.drop_unused();
    }

    /// For an EHR's patient, as much as the caller's last reading gave.
    pub(in crate::serving) fn demographics(&self, caller: &Caller, subject: &Subject) -> Result<Patient> {
        if subject.ehr.is_none() {
            return Ok(self.patients.stored(&subject.patient)?.patient);
        }
        let read = self.live.patient(&(caller.user.id.clone(), subject.clone()));
        Ok(read.unwrap_or(Patient { id: subject.patient.clone(), ..Patient::default() }))
    }

    /// Of the launched patient.
    pub(in crate::serving) fn encounters(&self, caller: &Caller) -> Result<Vec<Encounter>> {
        let Some(launched) = caller.launched() else { return Ok(Vec::new()) };
        let grantee = (caller.user.id.clone(), self.patients.subject(caller, &launched.patient)?);
        self.live.encounters(&grantee, Frame { at: None, window: self.window, is_latest: false })
    }

    /// What the clock of the subject's chart shows.
    pub(in crate::serving) fn signing_time(&self, subject: &Subject) -> Result<DateTime> {
        if subject.ehr.is_some() {
            return self.live.now(subject);
        }
        let key = self.patients.stored(&subject.patient)?.key;
        Ok(self.storage.records(Lane::Request).signing_time(key)?)
    }

    fn audited_source(&self, caller: &Caller, id: &str, view: View) -> Result<Source> {
        let subject = self.patients.subject(caller, id)?;
        self.audit.record(&caller.user, Action::OpenChart, Some(&subject), "")?;
        self.source(caller, subject, view)
    }

    fn source(
        &self,
        caller: &Caller,
        subject: Subject,
        View { at, window, is_latest }: View,
    ) -> Result<Source> {
        let holder = match subject.ehr {
            Some(_) => Holder::Ehr((caller.user.id.clone(), subject)),
            None => {
                Holder::Workspace { key: self.patients.stored(&subject.patient)?.key, id: subject.patient }
            }
        };
        let frame = Frame { at, window: window.unwrap_or(self.window), is_latest: is_latest && at.is_none() };
        Ok(Source { holder, frame })
    }

    /// Asks the EHR unless its last reading `is_recent`, and is not yet due for renewal.
    fn read_first(
        &self,
        source: &Source,
        has_surroundings: bool,
        is_recent: impl Fn(&Reading) -> bool,
    ) -> Result<(PatientChart, Version)> {
        let frame = source.frame;
        let (read, stamp) = match &source.holder {
            Holder::Workspace { id, key } => {
                let stamp = Stamp { edition: self.storage.heard()?.edition, time: Instant::now() };
                (
                    stored::read(&self.storage.records(Lane::Request), id, *key, frame, has_surroundings)?,
                    stamp,
                )
            }
            Holder::Ehr(grantee) => {
                let last = self.live.last(grantee, frame).filter(|last| is_recent(last) && !last.is_due());
                let reading = last.map_or_else(|| self.live.read(grantee, frame), Ok)?;
                let stamp = Stamp { edition: reading.number, time: Instant::now() };
                (reading.chart(frame, has_surroundings), stamp)
            }
        };
        Ok(self.versioned(source, read, stamp))
    }

    fn versioned(&self, source: &Source, mut read: PatientChart, stamp: Stamp) -> (PatientChart, Version) {
        let version = self.versions.note(source, &mut read, stamp);
        (read, version)
    }
}
