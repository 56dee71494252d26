//! Which patients a caller may see, and their charts: from the workspace, or live from the launching EHR.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use jiff::Timestamp;
use jiff::civil::DateTime;
use lru::LruCache;
use notewright_chart::{Chart, Fact, Patient, wall_clock};
use notewright_connect::{Ehr, LiveChart};
use notewright_store::{Action, DeliveryState, StoredDraft, StoredPatient, Subject, User};

use crate::access::Caller;
use crate::problem::Problem;
use crate::site::{Locked, Site};

const FRESH_FOR: Duration = Duration::from_mins(10);
const MOST_LIVE_CHARTS: NonZeroUsize = NonZeroUsize::new(128).unwrap();

pub struct PatientChart {
    pub patient: Patient,
    pub at: DateTime,
    pub chart: Chart,
    pub warnings: Vec<String>,
}

/// What each user last read from an EHR, so that the assistant reads the very chart that the page shows.
/// Only a new reading moves a chart to the front, so the oldest is always last.
pub struct LiveCharts(Locked<LruCache<(String, Subject), ReadChart>>);

struct ReadChart {
    time: Instant,
    chart: Arc<LiveChart>,
}

impl Site {
    /// The patient under their present id, if the caller may see them.
    pub fn subject(&self, caller: &Caller, id: &str) -> Result<Subject, Problem> {
        match &caller.launch {
            Some(launch) if launch.subject.patient == id => Ok(launch.subject.clone()),
            Some(launch) => Err(self.deny(caller, &launch.subject, "another patient", only_launched())),
            None => Ok(Subject::stored(self.stored_patient(id)?.patient.id)),
        }
    }

    /// Records the attempt, and gives the refusal.
    pub fn deny(&self, caller: &Caller, subject: &Subject, object: &str, refusal: Problem) -> Problem {
        self.audit
            .record(&caller.user, Action::Denied, Some(subject), object)
            .map_or_else(Into::into, |()| refusal)
    }

    pub fn stored_patient(&self, id: &str) -> Result<StoredPatient, Problem> {
        self.workspace
            .lock()
            .patient(id)?
            .ok_or_else(|| Problem::not_found("The workspace has no such patient."))
    }

    /// For an EHR's patient, as much as the user's last reading gave.
    pub fn demographics(&self, user: &User, subject: &Subject) -> Result<Patient, Problem> {
        if subject.ehr.is_none() {
            return Ok(self.stored_patient(&subject.patient)?.patient);
        }
        let read = self.live_charts.get(user, subject).map(|live| live.record.patient.clone());
        Ok(read.unwrap_or(Patient { id: subject.patient.clone(), ..Patient::default() }))
    }

    /// A chart at a given time may come from the last reading of the EHR. The present one never does.
    pub fn chart(&self, caller: &Caller, id: &str, at: Option<DateTime>) -> Result<PatientChart, Problem> {
        let (subject, window) = (self.subject(caller, id)?, self.config.window);
        self.audit.record(&caller.user, Action::OpenChart, Some(&subject), "")?;
        if subject.ehr.is_some() {
            let recent = at.and_then(|_| self.live_charts.get(&caller.user, &subject));
            let live = recent.map_or_else(|| self.read_live(&caller.user, &subject), Ok)?;
            let at = at.map_or_else(|| self.signing_time(&subject), Ok)?;
            let (patient, warnings) = (live.record.patient.clone(), live.warnings.clone());
            return Ok(PatientChart { patient, at, chart: live.record.chart_at(at, window), warnings });
        }
        let (StoredPatient { key, patient }, workspace) = (self.stored_patient(id)?, self.workspace.lock());
        let at = at.map_or_else(|| workspace.default_time(key), Ok)?;
        Ok(PatientChart { patient, at, chart: workspace.chart(key, at, window)?, warnings: Vec::new() })
    }

    /// What the clock of the subject's chart shows.
    pub fn signing_time(&self, subject: &Subject) -> Result<DateTime, Problem> {
        if subject.ehr.is_some() {
            return Ok(wall_clock(Timestamp::now(), &self.time_zone(self.ehr_of(subject)?)?));
        }
        let key = self.stored_patient(&subject.patient)?.key;
        Ok(self.workspace.lock().signing_time(key)?)
    }

    fn read_live(&self, user: &User, subject: &Subject) -> Result<Arc<LiveChart>, Problem> {
        let ehr = self.ehr_of(subject)?;
        // Asked first, so that a note which arrives meanwhile is in one place or the other.
        let own_notes = self.notebook.lock().drafts_about(subject, &user.id)?;
        let (zone, window) = (self.time_zone(ehr)?, self.config.window);
        let read = self.with_grant(ehr, user, subject, |grant| {
            ehr.read_chart(grant, &subject.patient, window, zone.clone())
        })?;
        let mut live = read.map_err(|error| {
            let advice = if error.needs_launch() { " Open the patient from the EHR again." } else { "" };
            Problem::new(StatusCode::BAD_GATEWAY, format!("The EHR {error}.{advice}"))
        })?;
        for note in own_notes.into_iter().filter_map(StoredDraft::into_signed) {
            let is_same =
                |fact: &Fact| matches!(fact, Fact::Note(it) if it.text.trim() == note.draft.text.trim());
            if note.delivery.state != DeliveryState::Delivered
                && !live.record.entries.iter().any(|it| is_same(&it.fact))
            {
                live.record.entries.push(note.entry());
            }
        }
        self.metrics.incomplete_charts.inc_by((!live.warnings.is_empty()).into());
        Ok(self.live_charts.put(user, subject, live))
    }

    fn ehr_of(&self, subject: &Subject) -> Result<&Ehr, Problem> {
        let gone = || Problem::new(StatusCode::FORBIDDEN, "This session's EHR is no longer configured.");
        self.neighbours.ehr(subject.ehr.as_deref()).ok_or_else(gone)
    }

    fn time_zone(&self, ehr: &Ehr) -> Result<jiff::tz::TimeZone, Problem> {
        Ok(ehr.time_zone().cloned().map_or_else(|| self.workspace.lock().time_zone(), Ok)?)
    }
}

impl Default for LiveCharts {
    fn default() -> Self {
        Self(Locked::new(LruCache::new(MOST_LIVE_CHARTS)))
    }
}

impl LiveCharts {
    pub fn drop_stale(&self) {
        let mut charts = self.0.lock();
        while charts.peek_lru().is_some_and(|(_, read)| read.time.elapsed() >= FRESH_FOR) {
            charts.pop_lru();
        }
    }

    fn get(&self, user: &User, subject: &Subject) -> Option<Arc<LiveChart>> {
        self.0.lock().peek(&(user.id.clone(), subject.clone())).map(|read| read.chart.clone())
    }

    fn put(&self, user: &User, subject: &Subject, chart: LiveChart) -> Arc<LiveChart> {
        let chart = Arc::new(chart);
        let read = ReadChart { time: Instant::now(), chart: chart.clone() };
        self.0.lock().put((user.id.clone(), subject.clone()), read);
        chart
    }
}

pub fn only_launched() -> Problem {
    Problem::new(StatusCode::FORBIDDEN, "This session is only for the patient whom the EHR opened.")
}
