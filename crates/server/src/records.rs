//! The workspace, reached from async code.

use std::sync::Arc;

use axum::http::StatusCode;
use jiff::civil::DateTime;
use notewright_chart::{Chart, Patient, Window};
use notewright_store::{DraftConflict, Error, StoredPatient, Workspace};
use tokio::sync::Mutex;

use crate::problem::Problem;

/// Two connections, so that a save which waits for an import does not hold up reading.
#[derive(Clone)]
pub struct Records {
    reader: Arc<Mutex<Workspace>>,
    writer: Arc<Mutex<Workspace>>,
    window: Window,
}

pub struct PatientChart {
    pub patient: Patient,
    pub at: DateTime,
    pub chart: Chart,
}

impl Records {
    pub fn new(workspace: Workspace, window: Window) -> Result<Self, Error> {
        let writer = Workspace::open(workspace.folder())?;
        Ok(Self { reader: Arc::new(Mutex::new(workspace)), writer: Arc::new(Mutex::new(writer)), window })
    }

    pub async fn read<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Workspace) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        let workspace = self.reader.clone().lock_owned().await;
        tokio::task::spawn_blocking(move || query(&workspace)).await?
    }

    pub async fn write<T: Send + 'static>(
        &self,
        change: impl FnOnce(&mut Workspace) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        let mut workspace = self.writer.clone().lock_owned().await;
        tokio::task::spawn_blocking(move || change(&mut workspace)).await?
    }

    pub async fn chart(&self, patient: String, at: Option<DateTime>) -> Result<PatientChart, Problem> {
        let window = self.window;
        self.read(move |workspace| {
            let StoredPatient { key, patient } = find_patient(workspace, &patient)?;
            let at = at.map_or_else(|| workspace.default_time(key), Ok)?;
            Ok(PatientChart { patient, at, chart: workspace.chart(key, at, window)? })
        })
        .await
    }
}

pub fn find_patient(workspace: &Workspace, id: &str) -> Result<StoredPatient, Problem> {
    workspace.patient(id)?.ok_or_else(|| Problem::not_found("The workspace has no such patient."))
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        match error {
            Error::Busy => Self::new(
                StatusCode::SERVICE_UNAVAILABLE,
                "Another program, most likely an import, is writing to the workspace.",
            ),
            Error::Disk => {
                Self::new(StatusCode::INSUFFICIENT_STORAGE, "The workspace's disk is full or failing.")
            }
            _ => Self::internal("The workspace failed.", error),
        }
    }
}

impl From<DraftConflict> for Problem {
    fn from(conflict: DraftConflict) -> Self {
        let error = match conflict {
            DraftConflict::Changed => "The draft was changed or deleted since that revision.",
            DraftConflict::Signed => "The note is signed, and cannot be changed or deleted.",
        };
        Self::new(StatusCode::CONFLICT, error)
    }
}
