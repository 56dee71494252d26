//! One patient's chart, for the command line.

use jiff::Timestamp;
use jiff::civil::DateTime;
use notewright_chart::{Chart, Window};
use notewright_store::{Action, Subject, Workspace};

use super::audit;
use super::error::{Error, Result};

#[derive(Clone, Copy)]
pub enum Moment {
    Instant(Timestamp),
    /// On the hospital's clock.
    WallClock(DateTime),
}

pub struct ChartAt {
    /// The patient's present id, which differs after a merge.
    pub id: String,
    pub at: DateTime,
    pub chart: Chart,
}

/// The reading is audited.
pub fn read_chart(workspace: &Workspace, id: &str, at: Option<Moment>, window: Window) -> Result<ChartAt> {
    let stored = workspace.patient(id)?.ok_or(Error::NoSuchPatient)?;
    let at = match at {
        Some(Moment::Instant(instant)) => workspace.wall_clock(instant)?,
        Some(Moment::WallClock(time)) => time,
        None => workspace.default_time(stored.key)?,
    };
    audit::record(workspace, Action::OpenChart, Some(&Subject::stored(&stored.patient.id)), "")?;
    Ok(ChartAt { chart: workspace.chart(stored.key, at, window)?, id: stored.patient.id, at })
}
