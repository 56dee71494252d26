//! A site's side of the audit log. What cannot be recorded is not done.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use notewright_store::{Action, AuditLog, Checkpoint, Event, Result, Subject, User};

use super::threads::Locked;

/// The editor saves and searches at every keystroke. The same event again within this time is not recorded.
const REPEATS_WITHIN: Duration = Duration::from_mins(1);

pub struct Audit(Locked<Recorder>);

struct Recorder {
    log: AuditLog,
    recent: HashMap<(String, Action, Option<Subject>, String), Instant>,
    last_logged: Checkpoint,
}

impl Recorder {
    fn drop_old(&mut self) {
        self.recent.retain(|_, time| time.elapsed() < REPEATS_WITHIN);
    }
}

impl Audit {
    pub(super) fn new(log: AuditLog) -> Self {
        Self(Locked::new(Recorder { log, recent: HashMap::new(), last_logged: Checkpoint::default() }))
    }

    pub(super) fn record(
        &self,
        user: &User,
        action: Action,
        subject: Option<&Subject>,
        object: &str,
    ) -> Result<()> {
        let mut recorder = self.0.lock();
        recorder.drop_old();
        let event = (user.id.clone(), action, subject.cloned(), object.to_owned());
        if !recorder.recent.contains_key(&event) {
            recorder.log.record(Event::new(user, action, subject, object))?;
            if matches!(action, Action::SaveNote | Action::SearchPatients | Action::ListNotes) {
                recorder.recent.insert(event, Instant::now());
            }
        }
        Ok(())
    }

    /// So that no patient's id stays in memory on a quiet site.
    pub(super) fn drop_old(&self) {
        self.0.lock().drop_old();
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
