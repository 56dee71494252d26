//! Which patients a caller may see, and their charts: from the workspace, or live from the launching EHR.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use jiff::Timestamp;
use jiff::civil::DateTime;
use lru::LruCache;
use notewright_chart::{Chart, Fact, Kind, Patient, Stay, Window, wall_clock};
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
    pub surroundings: Option<Surroundings>,
}

/// Which of a patient's charts is asked for.
pub struct View {
    pub at: Option<DateTime>,
    /// In place of the server's.
    pub window: Option<Window>,
    /// Without `at`: the present, also for a record that opens within its last stay.
    pub is_latest: bool,
    pub has_surroundings: bool,
}

/// What lies around a chart: beyond its window, and at other times.
pub struct Surroundings {
    /// The results and notes at the same time, without the window.
    pub whole: Chart,
    pub results_from: Option<DateTime>,
    /// The EHR was not asked for older ones.
    pub has_unread_results: bool,
    pub stays: Vec<Stay>,
    pub present: DateTime,
}

impl View {
    pub fn new(at: Option<DateTime>, window: Option<&str>) -> Result<Self, Problem> {
        let window = window.map(str::parse).transpose();
        let window = window.map_err(|cause| Problem::bad_request(format!("In window: {cause}.")))?;
        Ok(Self { at, window, is_latest: false, has_surroundings: false })
    }
}

/// What each user last read from an EHR, so that the assistant reads the very chart that the page shows.
/// Only a new reading moves a chart to the front, so the oldest is always last.
pub struct LiveCharts(Locked<LruCache<(String, Subject), ReadChart>>);

struct ReadChart {
    time: Instant,
    /// No older results were asked for.
    results_from: DateTime,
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
        let read = self.live_charts.get(user, subject, DateTime::MAX).map(|live| live.record.patient.clone());
        Ok(read.unwrap_or(Patient { id: subject.patient.clone(), ..Patient::default() }))
    }

    pub fn chart(&self, caller: &Caller, id: &str, view: &View) -> Result<PatientChart, Problem> {
        let (subject, window) = (self.subject(caller, id)?, view.window.unwrap_or(self.config.window));
        self.audit.record(&caller.user, Action::OpenChart, Some(&subject), "")?;
        if subject.ehr.is_some() {
            return self.live_chart(&caller.user, &subject, view, window);
        }
        let (StoredPatient { key, patient }, workspace) = (self.stored_patient(id)?, self.workspace.lock());
        let at = match view.at {
            Some(at) => at,
            None if view.is_latest => workspace.present(key)?,
            None => workspace.default_time(key)?,
        };
        let surroundings = view.has_surroundings.then(|| {
            let present = workspace.present(key)?;
            Ok::<_, Problem>(Surroundings {
                whole: workspace.survey(key, at)?,
                results_from: limited(window.earliest(Kind::Lab, at)),
                has_unread_results: false,
                stays: workspace.stays(key, present)?,
                present,
            })
        });
        let (chart, surroundings) = (workspace.chart(key, at, window)?, surroundings.transpose()?);
        Ok(PatientChart { patient, at, chart, warnings: Vec::new(), surroundings })
    }

    /// A chart at a given time may come from the last reading of the EHR. The present one never does, nor one for the page.
    fn live_chart(
        &self,
        user: &User,
        subject: &Subject,
        view: &View,
        window: Window,
    ) -> Result<PatientChart, Problem> {
        let now = self.signing_time(subject)?;
        let from = window.earliest(Kind::Lab, view.at.unwrap_or(now).min(now));
        let recent = view
            .at
            .filter(|_| !view.has_surroundings)
            .and_then(|_| self.live_charts.get(user, subject, from));
        let live = recent.map_or_else(|| self.read_live(user, subject, from), Ok)?;
        let present = self.signing_time(subject)?;
        let (at, record) = (view.at.unwrap_or(present), &live.record);
        let surroundings = view.has_surroundings.then(|| Surroundings {
            whole: record.chart_at(at, Window::All),
            results_from: limited(window.earliest(Kind::Lab, at)),
            has_unread_results: limited(from).is_some(),
            stays: record.stays(present),
            present,
        });
        let (patient, warnings) = (record.patient.clone(), live.warnings.clone());
        Ok(PatientChart { patient, at, chart: record.chart_at(at, window), warnings, surroundings })
    }

    /// What the clock of the subject's chart shows.
    pub fn signing_time(&self, subject: &Subject) -> Result<DateTime, Problem> {
        if subject.ehr.is_some() {
            return Ok(wall_clock(Timestamp::now(), &self.time_zone(self.ehr_of(subject)?)?));
        }
        let key = self.stored_patient(&subject.patient)?.key;
        Ok(self.workspace.lock().signing_time(key)?)
    }

    fn read_live(
        &self,
        user: &User,
        subject: &Subject,
        results_from: DateTime,
    ) -> Result<Arc<LiveChart>, Problem> {
        let ehr = self.ehr_of(subject)?;
        // Asked first, so that a note which arrives meanwhile is in one place or the other.
        let own_notes = self.notebook.lock().drafts_about(subject, &user.id)?;
        let zone = self.time_zone(ehr)?;
        let window = limited(results_from).map_or(Window::All, |from| {
            Window::Last(wall_clock(Timestamp::now(), &zone).duration_since(from))
        });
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
        Ok(self.live_charts.put(user, subject, results_from, live))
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

    /// The last reading, if its results reach back so far.
    fn get(&self, user: &User, subject: &Subject, results_from: DateTime) -> Option<Arc<LiveChart>> {
        let charts = self.0.lock();
        let read = charts.peek(&(user.id.clone(), subject.clone()))?;
        (read.results_from <= results_from).then(|| read.chart.clone())
    }

    fn put(
        &self,
        user: &User,
        subject: &Subject,
        results_from: DateTime,
        chart: LiveChart,
    ) -> Arc<LiveChart> {
        let chart = Arc::new(chart);
        let read = ReadChart { time: Instant::now(), results_from, chart: chart.clone() };
        self.0.lock().put((user.id.clone(), subject.clone()), read);
        chart
    }
}

fn limited(earliest: DateTime) -> Option<DateTime> {
    (earliest > DateTime::MIN).then_some(earliest)
}

pub fn only_launched() -> Problem {
    Problem::new(StatusCode::FORBIDDEN, "This session is only for the patient whom the EHR opened.")
}
