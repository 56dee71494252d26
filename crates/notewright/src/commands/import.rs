use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Context;
use indicatif::{HumanBytes, HumanDuration, ProgressBar, ProgressStyle};
use jiff::tz::TimeZone;
use notewright_import::{ColumnName, DateOrder, Encoding, Options, Progress};
use notewright_store::Location;

#[derive(clap::Args)]
pub struct Import {
    /// Folders, files or archives: MIMIC, FHIR, OMOP, plain tables, text files per patient, drug names
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Name a plain table's column, as in patient=MRN, text=BODY or labs.date=DRAWN (repeatable)
    #[arg(long = "column", value_name = "[TABLE.]FIELD=HEADER")]
    columns: Vec<ColumnName>,
    /// Whether 03/04/2031 has the day or the month first, where the files do not show it
    #[arg(long, value_name = "dmy|mdy")]
    date_order: Option<DateOrder>,
    /// The encoding of files that have no byte-order mark [default: utf-8]
    #[arg(long, value_parser = Options::parse_encoding)]
    encoding: Option<&'static Encoding>,
    /// The hospital's time zone, as in America/New_York [default: one that fits the export]
    #[arg(long, value_name = "ZONE", value_parser = TimeZone::get)]
    time_zone: Option<TimeZone>,
    /// Store this export's patients as NAME:ID, apart from those of other exports
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    prefix: Option<String>,
    /// Take ids that the workspace already has for the same people, even if their details differ
    #[arg(long)]
    same_patients: bool,
    /// Take this export's versions of rows, even those that an earlier import corrected or retracted
    #[arg(long = "restore-replaced")]
    restores_replaced: bool,
    /// Import this patient although they were forgotten (repeatable)
    #[arg(long = "readmit", value_name = "ID")]
    readmitted: Vec<String>,
    /// The folder for the list of rows left out [default: in the workspace, unless it is encrypted]
    #[arg(long = "report", value_name = "DIR")]
    reports: Option<PathBuf>,
}

impl Import {
    pub fn run(self, location: &Location) -> anyhow::Result<()> {
        let options = Options {
            columns: self.columns,
            date_order: self.date_order,
            encoding: self.encoding,
            time_zone: self.time_zone,
            prefix: self.prefix,
            same_patients: self.same_patients,
            restores_replaced: self.restores_replaced,
            readmitted: self.readmitted,
            reports: self.reports,
        };
        let mut workspace =
            notewright_engine::operating::open_for_import(location, &crate::terminal::Terminal)?;
        let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes}, {eta} left")?;
        let bar = ProgressBar::no_length().with_style(style).with_message("Reading");
        // A log gets a line now and then in place of the bar.
        let next_line = std::cell::Cell::new(Instant::now() + Duration::from_secs(1));
        let line_is_due = || !std::io::stderr().is_terminal() && Instant::now() >= next_line.get();
        let show = |progress| match progress {
            Progress::Reading { done, total } => {
                bar.set_length(total);
                bar.set_position(done);
                if line_is_due() {
                    let left = bar.elapsed().mul_f64((total - done) as f64 / done.max(1) as f64);
                    eprintln!(
                        "Read {} of {}, {} left",
                        HumanBytes(done),
                        HumanBytes(total),
                        HumanDuration(left)
                    );
                    next_line.set(Instant::now() + Duration::from_secs(5));
                }
            }
            Progress::Indexing => {
                bar.set_style(ProgressStyle::default_spinner());
                bar.set_message("Indexing and saving");
                bar.enable_steady_tick(Duration::from_millis(100));
            }
        };
        let summary = notewright_import::import(&mut workspace, &self.paths, &options, &show);
        bar.finish_and_clear();
        crate::output::text(&summary.context("nothing was imported")?.to_string())
    }
}
