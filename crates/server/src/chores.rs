//! What the server does unasked.

use std::time::Duration;

use jiff::Timestamp;
use notewright_store::{Action, DeliveryState};

use crate::problem::Problem;
use crate::site::{Services, Site};

pub fn start(site: &Services) {
    if !site.neighbours.ehrs.is_empty() {
        tokio::spawn(send_notes(site.clone()));
    }
    tokio::spawn(every(Duration::from_secs(1), site.clone(), Site::file_due_notes));
    tokio::spawn(every(Duration::from_secs(5), site.clone(), sweep));
    tokio::spawn(every(Duration::from_mins(1), site.clone(), |site| Ok(site.audit.log_checkpoint()?)));
}

async fn send_notes(site: Services) {
    loop {
        run(&site, Site::send_due_notes).await;
        tokio::time::timeout(Duration::from_millis(500), site.has_mail.notified()).await.ok();
    }
}

async fn every(pause: Duration, site: Services, chore: fn(&Site) -> Result<(), Problem>) {
    loop {
        run(&site, chore).await;
        tokio::time::sleep(pause).await;
    }
}

/// A chore that fails has its next turn anyway.
async fn run(site: &Services, chore: fn(&Site) -> Result<(), Problem>) {
    if let Err(problem) = site.blocking(chore).await {
        tracing::warn!(reason = problem.message(), "a chore failed");
    }
}

/// Lets go of what nobody uses.
fn sweep(site: &Site) -> Result<(), Problem> {
    site.notes.drop_idle();
    site.live_charts.drop_stale();
    site.admission.drop_idle();
    let mut access = site.access.lock();
    for session in access.end_expired_sessions(site.config.lifetimes(), Timestamp::now())? {
        site.audit.record(&session.user, Action::SignOut, None, "expired")?;
    }
    let waiting = site.notebook.lock().count_deliveries(DeliveryState::Waiting)?;
    Ok(access
        .drop_unused_grants(|user, subject| waiting.iter().any(|it| (&*it.0, &it.1) == (user, subject)))?)
}
