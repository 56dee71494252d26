//! The account of an import: counts for the terminal, and a file that lists the rows left out.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::path::PathBuf;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use notewright_chart::Kind;
use notewright_store::{Matches, create_private_file, create_private_folder};

use crate::error::{Error, Place, Result};

pub const UNKNOWN_PATIENT: &str = "the patient is in neither the export nor the workspace";

/// Every source row is in exactly one of `patients`, `entries`, `drug_names`, `lookups` and `left_out`.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    pub formats: Vec<&'static str>,
    pub patients: Written,
    /// In the order of `Kind::ALL`.
    pub entries: [Written; Kind::ALL.len()],
    pub drug_names: Written,
    /// Rows of dictionaries and visits, which give other rows their names and times.
    pub lookups: u64,
    pub left_out: BTreeMap<String, u64>,
    /// Stored rows that rows of `left_out` took off the record.
    pub retracted: u64,
    pub unread_files: Vec<(String, &'static str)>,
    pub matches: Matches,
    pub new_time_zone: Option<TimeZone>,
    pub remarks: Vec<String>,
    pub report: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Written {
    pub added: u64,
    pub updated: u64,
    pub unchanged: u64,
}

impl Summary {
    pub fn of(&self, kind: Kind) -> Written {
        self.entries[kind as usize - 1]
    }

    pub(crate) fn leave_out(&mut self, reason: &str) {
        match self.left_out.get_mut(reason) {
            Some(count) => *count += 1,
            None => drop(self.left_out.insert(reason.to_owned(), 1)),
        }
    }

    pub(crate) fn add_matches(&mut self, matches: Matches) {
        self.matches.unlisted += matches.unlisted;
        self.matches.confirmed += matches.confirmed;
        self.matches.by_id_alone += matches.by_id_alone;
    }

    /// An import in which no row found its patient is a mistake, not a success with nothing in it.
    pub(crate) fn check_patients_were_found(&self, file: &str) -> Result<()> {
        if self.left_out.contains_key(UNKNOWN_PATIENT) && self.written().next().is_none() {
            let cause = "no row belongs to a known patient; import it together with the export's patients \
                         (PATIENTS, PERSON, or the Patient resources)";
            return Err(Error::file(file, cause));
        }
        Ok(())
    }

    fn written(&self) -> impl Iterator<Item = (&'static str, Written)> {
        let entries = Kind::ALL.map(Kind::plural).into_iter().zip(self.entries);
        let all =
            [("patients", self.patients)].into_iter().chain(entries).chain([("drug names", self.drug_names)]);
        all.filter(|(_, written)| *written != Written::default())
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "Imported {}.\n", self.formats.join(", "))?;
        writeln!(out, "{:16}{:>10}{:>10}{:>11}", "", "added", "updated", "unchanged")?;
        for (name, Written { added, updated, unchanged }) in self.written() {
            writeln!(out, "{name:16}{added:>10}{updated:>10}{unchanged:>11}")?;
        }
        if !self.left_out.is_empty() {
            writeln!(out, "\nRows left out:")?;
        }
        for (reason, count) in &self.left_out {
            writeln!(out, "{count:>10}  {reason}")?;
        }
        if !self.unread_files.is_empty() {
            writeln!(out, "\nFiles not read: {}", self.unread_files.len())?;
        }
        for (file, reason) in self.unread_files.iter().take(10) {
            writeln!(out, "  {file}: {reason}")?;
        }
        writeln!(out)?;
        let counted = [
            (self.lookups, "Rows used only to name, date or complete other rows"),
            (self.retracted, "Stored rows retracted"),
            (self.matches.unlisted, "New patients known only by the id on their rows or folder"),
            (self.matches.confirmed, "Patients already in the workspace, taken as the same people"),
            (self.matches.by_id_alone, "Patients already in the workspace, matched by id alone"),
        ];
        for (count, what) in counted.into_iter().filter(|(count, _)| *count > 0) {
            writeln!(out, "{what}: {count}.")?;
        }
        if self.of(Kind::Note) == Written::default() && self.written().any(|(name, _)| name != "drug names") {
            writeln!(out, "This export has no notes: it gives charts, but nothing to learn from.")?;
        }
        if let Some(zone) = &self.new_time_zone {
            let offset = || format!("UTC{}", zone.to_offset(Timestamp::now()));
            writeln!(
                out,
                "This workspace keeps time in {}.",
                zone.iana_name().map_or_else(offset, str::to_owned)
            )?;
        }
        self.remarks.iter().try_for_each(|remark| writeln!(out, "{remark}"))?;
        self.report
            .iter()
            .try_for_each(|path| writeln!(out, "What was left out is listed in {}", path.display()))
    }
}

/// Lists rows by place, never by content. Consecutive rows with one reason share a line.
pub(crate) struct Report {
    /// Without one, nothing is written.
    folder: Option<PathBuf>,
    /// Deleted on drop, so that a failed import leaves nothing.
    path: Option<PathBuf>,
    writer: Option<csv::Writer<File>>,
    run: Option<Run>,
}

struct Run {
    file: String,
    reason: String,
    rows: Option<(Place, u64)>,
}

impl Report {
    pub fn new(folder: Option<PathBuf>) -> Report {
        Report { folder, path: None, writer: None, run: None }
    }

    /// Without a place, the whole file.
    pub fn add(&mut self, file: &str, place: Option<Place>, reason: &str) -> Result<()> {
        if let (Some(Run { rows: Some((_, last)), file: run_file, reason: run_reason }), Some(place)) =
            (&mut self.run, place)
            && place.row == *last + 1
            && (run_file.as_str(), run_reason.as_str()) == (file, reason)
        {
            *last = place.row;
            return Ok(());
        }
        self.end_run()?;
        self.run = Some(Run {
            file: file.to_owned(),
            reason: reason.to_owned(),
            rows: place.map(|it| (it, it.row)),
        });
        Ok(())
    }

    pub fn flush(&mut self) -> Result<()> {
        self.end_run()?;
        Ok(self.writer.as_mut().map_or(Ok(()), csv::Writer::flush).map_err(csv::Error::from)?)
    }

    pub fn keep(mut self) -> Option<PathBuf> {
        self.path.take()
    }

    fn end_run(&mut self) -> Result<()> {
        let (Some(Run { file, reason, rows }), Some(folder)) = (self.run.take(), &self.folder) else {
            return Ok(());
        };
        let writer = match &mut self.writer {
            Some(writer) => writer,
            None => {
                if !folder.is_dir() {
                    create_private_folder(folder)?;
                }
                let name = format!("left-out-{}.csv", Timestamp::now().strftime("%Y%m%d-%H%M%S%.3f"));
                let mut writer =
                    csv::Writer::from_writer(create_private_file(self.path.insert(folder.join(name)))?);
                writer.write_record(["file", "first_row", "last_row", "first_line", "reason"])?;
                self.writer.insert(writer)
            }
        };
        let numbers = [rows.map(|it| it.0.row), rows.map(|it| it.1), rows.and_then(|it| it.0.line)];
        let [first, last, line] =
            numbers.map(|number| number.map(|number| number.to_string()).unwrap_or_default());
        // A spreadsheet would run a name that starts like a formula.
        let file =
            if file.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("./{file}") } else { file };
        Ok(writer.write_record([file, first, last, line, reason])?)
    }
}

impl Drop for Report {
    fn drop(&mut self) {
        self.writer = None;
        if let Some(path) = &self.path {
            // The import's own error matters more than this one.
            let _ = std::fs::remove_file(path);
        }
    }
}
