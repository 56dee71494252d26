//! What a site does unasked. Each chore has a task of its own, so that a slow one delays no other.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::time::{sleep, timeout};

use super::error::Result;
use super::site::Site;
use super::threads::blocking;

const SECOND: Duration = Duration::from_secs(1);

type Chore = fn(&Site) -> Result<()>;

/// They run until the present Tokio runtime ends.
pub fn start_chores(site: &Arc<Site>) {
    let every = |pause, name, chore| drop(tokio::spawn(repeat(site.clone(), pause, name, chore)));
    every(SECOND, "filing signed notes", |site| site.courier.file_due_notes());
    every(SECOND, "closing forgotten patients' notes", |site| site.open_notes.following.close_forgotten());
    every(SECOND, "following charts", |site| site.open_notes.following.catch_up_all());
    every(SECOND, "refreshing the assistant", |site| site.open_notes.bench.refresh());
    every(SECOND, "reporting who is typing", |site| site.sessions.report_typing());
    every(SECOND, "closing notes that were closed elsewhere", |site| site.open_notes.sharing.close_here());
    every(60 * SECOND, "sweeping the shared open notes", |site| site.open_notes.sharing.sweep());
    every(5 * SECOND, "sweeping", sweep);
    every(60 * SECOND, "logging the audit checkpoint", |site| Ok(site.audit.log_checkpoint()?));
    tokio::spawn(warm_notes(site.clone()));
    if !site.courier.neighbours.ehrs.is_empty() {
        every(5 * SECOND, "reading charts from the EHR again", |site| {
            site.open_notes.following.renew_from_ehrs();
            Ok(())
        });
        tokio::spawn(send_notes(site.clone()));
    }
}

/// Rests longer after long work, so that a stream of imports leaves the processor to those who type.
async fn repeat(site: Arc<Site>, pause: Duration, name: &'static str, chore: Chore) {
    let mut log = FailureLog::new(name);
    loop {
        let start = Instant::now();
        log.note(run(&site, chore).await);
        sleep(start.elapsed().clamp(pause, 5 * pause)).await;
    }
}

async fn send_notes(site: Arc<Site>) {
    let mut log = FailureLog::new("sending signed notes");
    loop {
        log.note(run(&site, |site| site.courier.send_due_notes()).await);
        timeout(SECOND / 2, site.courier.has_mail.notified()).await.ok();
    }
}

async fn warm_notes(site: Arc<Site>) {
    let mut log = FailureLog::new("reading changed charts ahead");
    loop {
        log.note(site.open_notes.completions.warm_outdated().await);
        sleep(SECOND / 4).await;
    }
}

async fn run(site: &Arc<Site>, chore: Chore) -> Result<()> {
    let site = site.clone();
    blocking(move || chore(&site)).await
}

/// Lets go of what nobody uses.
fn sweep(site: &Site) -> Result<()> {
    site.open_notes.bench.table().drop_idle();
    site.charts.drop_unused();
    site.audit.drop_old();
    site.sessions.end_expired()?;
    site.grants.drop_unused()
}

/// A chore that fails has its next turn anyway. A lasting failure is logged once.
struct FailureLog {
    chore: &'static str,
    last: Option<String>,
}

impl FailureLog {
    fn new(chore: &'static str) -> Self {
        Self { chore, last: None }
    }

    fn note(&mut self, outcome: Result<()>) {
        let failure = outcome.err().map(|error| error.to_string());
        if let Some(reason) = failure.as_ref().filter(|_| failure != self.last) {
            tracing::warn!(chore = self.chore, reason, "a chore failed");
        }
        self.last = failure;
    }
}
