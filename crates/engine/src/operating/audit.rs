//! Puts what is done at the command line into the audit log, and reports from it.

use jiff::Timestamp;
use notewright_store::{Action, AuditLog, Event, EventFilter, Subject, User, Workspace};

use super::error::Result;

pub struct AuditQuery {
    /// Also finds the events under the ids that were merged with it.
    pub patient: Option<String>,
    pub user: Option<String>,
    pub from: Option<Timestamp>,
    /// Exclusive.
    pub until: Option<Timestamp>,
}

pub struct AuditReport {
    log: AuditLog,
    filter: EventFilter,
}

impl AuditReport {
    pub fn new(workspace: &Workspace, AuditQuery { patient, user, from, until }: AuditQuery) -> Result<Self> {
        let mut patients = Vec::from_iter(patient.clone());
        if let Some(stored) = patient.map(|id| workspace.patient(&id)).transpose()?.flatten() {
            patients.extend(workspace.subjects_of(stored.key)?.into_iter().map(|subject| subject.patient));
        }
        let filter = EventFilter { patients, user, from, until };
        Ok(Self { log: workspace.existing_audit_log()?, filter })
    }

    /// Shows `see` the events, oldest first. An altered log is still evidence, so it fails only after that.
    pub fn visit<E: From<notewright_store::Error>>(
        &self,
        see: impl FnMut(Event) -> Result<(), E>,
    ) -> Result<(), E> {
        let verdict = self.log.verify(&[]);
        self.log.visit(&self.filter, see)?;
        Ok(verdict.map(drop)?)
    }
}

/// Who is at the command line. Under sudo, the person matters more than the service's account.
pub fn operator() -> String {
    let name = ["SUDO_USER", "USER", "USERNAME"].into_iter().find_map(|name| std::env::var(name).ok());
    name.unwrap_or_else(|| "unknown".to_owned())
}

pub fn event(operator: &str, action: Action, subject: Option<&Subject>, object: &str) -> Event {
    Event::new(&User { id: format!("shell:{operator}"), name: operator.to_owned() }, action, subject, object)
}

pub fn record(workspace: &Workspace, action: Action, subject: Option<&Subject>, object: &str) -> Result<()> {
    Ok(workspace.audit_log()?.record(event(&operator(), action, subject, object))?)
}
