//! The server's side of the audit log. What cannot be recorded is not done.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use notewright_store::{Action, AuditLog, Checkpoint, Event, Result, Subject, User};

use crate::site::Locked;

/// The editor saves and searches at every keystroke. The same event again within this time is not recorded.
const REPEATS_WITHIN: Duration = Duration::from_mins(1);

pub struct Audit(Locked<Recorder>);

struct Recorder {
    log: AuditLog,
    recent: HashMap<(String, Action, Option<Subject>, String), Instant>,
    last_logged: Checkpoint,
}

impl Audit {
    pub fn new(log: AuditLog) -> Self {
        Self(Locked::new(Recorder { log, recent: HashMap::new(), last_logged: Checkpoint::default() }))
    }

    pub fn record(&self, user: &User, action: Action, subject: Option<&Subject>, object: &str) -> Result<()> {
        let mut recorder = self.0.lock();
        recorder.recent.retain(|_, time| time.elapsed() < REPEATS_WITHIN);
        let event = (user.id.clone(), action, subject.cloned(), object.to_owned());
        if !recorder.recent.contains_key(&event) {
            recorder.log.record(Event::new(user, action, subject, object))?;
            if matches!(action, Action::SaveNote | Action::SearchPatients | Action::ListNotes) {
                recorder.recent.insert(event, Instant::now());
            }
        }
        Ok(())
    }

    /// A log that is shipped elsewhere then vouches for the audit log, even against this computer's owner.
    pub fn log_checkpoint(&self) -> Result<()> {
        let mut recorder = self.0.lock();
        let checkpoint = recorder.log.last()?;
        if checkpoint != recorder.last_logged {
            tracing::info!(%checkpoint, "audit checkpoint");
            recorder.last_logged = checkpoint;
        }
        Ok(())
    }
}
