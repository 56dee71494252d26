//! `notewright audit`: who did what, and whether the log still says what it said.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use notewright_engine::operating::{AuditQuery, AuditReport};
use notewright_store::{Checkpoint, Event, Location, Workspace};

use crate::output;

const COLUMNS: [&str; 8] = ["number", "time", "user", "user_name", "action", "patient", "ehr", "object"];

#[derive(clap::Subcommand)]
pub enum Audit {
    /// Check that no event has been changed, added or removed, and print the latest checkpoint
    Verify {
        /// An earlier checkpoint that the log must still pass through (repeatable)
        #[arg(long = "checkpoint", value_name = "NUMBER:LINK")]
        checkpoints: Vec<Checkpoint>,
    },
    /// List events, oldest first
    Report(Report),
}

#[derive(clap::Args)]
pub struct Report {
    /// The patient's id in the export or the EHR
    #[arg(long, value_name = "ID")]
    patient: Option<String>,
    /// A user's id or name
    #[arg(long)]
    user: Option<String>,
    /// As in 2031-03-04 or 2031-03-04T15:30, on the hospital's clock unless it names a zone
    #[arg(long, value_name = "TIME", value_parser = parse_bound)]
    from: Option<Bound>,
    /// The same. A date includes its whole day
    #[arg(long, value_name = "TIME", value_parser = parse_bound)]
    to: Option<Bound>,
    /// Print a line of JSON for each event
    #[arg(long, conflicts_with = "csv")]
    json: bool,
    /// Print a table for a spreadsheet
    #[arg(long)]
    csv: bool,
}

#[derive(Clone, Copy)]
enum Bound {
    Instant(Timestamp),
    WallClock(DateTime),
    Day(Date),
}

impl Audit {
    pub fn run(self, location: &Location) -> anyhow::Result<()> {
        let workspace = Workspace::open_existing(location)?;
        match self {
            Self::Report(report) => report.print(&workspace),
            Self::Verify { checkpoints } => {
                let verified = workspace.existing_audit_log()?.verify(&checkpoints)?;
                let since = verified.since.map(|time| format!(" since {time:.0}")).unwrap_or_default();
                output::line(format_args!(
                    "The audit log is intact: {} events{since}.",
                    verified.last.number
                ))?;
                output::line(format_args!("Checkpoint: {}", verified.last))
            }
        }
    }
}

impl Report {
    fn print(self, workspace: &Workspace) -> anyhow::Result<()> {
        let zone = workspace.time_zone()?;
        let from = self.from.map(|bound| bound.instant(&zone, false)).transpose()?;
        let until = self.to.map(|bound| bound.instant(&zone, true)).transpose()?;
        let report =
            AuditReport::new(workspace, AuditQuery { patient: self.patient, user: self.user, from, until })?;
        if self.csv {
            output::text(&csv_line(COLUMNS.map(String::from))?)?;
        }
        report.visit(|event| {
            let Event { number, time, user, action, patient, ehr, object } = event;
            let time = time.to_zoned_datetime(zone.clone()).strftime("%FT%T%:z").to_string();
            if !self.json && !self.csv {
                let patient = if patient.is_empty() { patient } else { format!("patient {patient}") };
                let line = format!("{time}  {action:15}  {} ({})  {patient}  {object}", user.name, user.id);
                return output::text(&(line.trim_end().replace('\n', " ") + "\n"));
            }
            let cells = [number.to_string(), time, user.id, user.name, action, patient, ehr, object];
            if self.csv {
                return output::text(&csv_line(cells)?);
            }
            let mut fields: serde_json::Value = COLUMNS.into_iter().zip(cells).collect();
            fields["number"] = number.into();
            output::json(&fields)
        })
    }
}

impl Bound {
    fn instant(self, zone: &TimeZone, is_end: bool) -> Result<Timestamp, jiff::Error> {
        match self {
            Self::Instant(instant) => Ok(instant),
            Self::WallClock(time) => zone.to_timestamp(time),
            Self::Day(day) => zone.to_timestamp(if is_end { day.tomorrow()? } else { day }.into()),
        }
    }
}

fn parse_bound(text: &str) -> Result<Bound, &'static str> {
    let timed = |_| {
        if text.contains(['T', 't', ' ']) {
            text.parse().map(Bound::WallClock)
        } else {
            text.parse().map(Bound::Day)
        }
    };
    text.parse()
        .map(Bound::Instant)
        .or_else(timed)
        .map_err(|_| "expected a time such as 2031-03-04 or 2031-03-04T15:30")
}

/// A spreadsheet would run a cell that starts like a formula.
fn csv_line(cells: [String; 8]) -> anyhow::Result<String> {
    let defuse = |cell: String| {
        let cell = output::printable(&cell);
        if cell.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{cell}") } else { cell }
    };
    let mut line = csv::Writer::from_writer(Vec::new());
    line.write_record(cells.map(defuse))?;
    Ok(String::from_utf8(line.into_inner()?)?)
}
