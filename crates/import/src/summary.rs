//! The account of an import, for the terminal.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use notewright_chart::Kind;
use notewright_store::Matches;

use crate::error::{Error, Place, Result, printable};

pub const UNKNOWN_PATIENT: &str = "the patient is in neither the export nor the workspace";
pub const FORGOTTEN: &str = "of a patient who was forgotten";
pub const REPLACED: &str = "a version that an earlier import replaced or retracted";
pub const STRAY: &str = "dated in the future; stored, but on no chart before that date";

const MOST_NAMED: usize = 10;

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
    /// The first file of each export that is date-shifted.
    pub shifted_exports: Vec<String>,
    /// Rows that were stored, but are dated far beyond the rest.
    pub strays: Vec<(String, Place)>,
    /// The ids of records that may be one person's.
    pub probable_duplicates: Vec<[String; 2]>,
    /// Patients who were left out because they were forgotten.
    pub forgotten: u64,
    /// Of the ids to readmit, those of forgotten patients, and the others.
    pub readmitted: u64,
    pub not_forgotten: u64,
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
        if self.left_out.contains_key(UNKNOWN_PATIENT)
            && self.written().next().is_none()
            && !self.left_out.contains_key(FORGOTTEN)
            && !self.left_out.contains_key(REPLACED)
        {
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
        for (file, reason) in self.unread_files.iter().take(MOST_NAMED) {
            writeln!(out, "  {file}: {reason}")?;
        }
        if !self.strays.is_empty() {
            writeln!(out, "\nRows {STRAY}: {}", self.strays.len())?;
        }
        for (file, place) in self.strays.iter().take(MOST_NAMED) {
            writeln!(out, "  {file}, {place}")?;
        }
        if !self.probable_duplicates.is_empty() {
            writeln!(
                out,
                "\nPairs of records that may be one person, by record number or by name and date of birth: {}",
                self.probable_duplicates.len()
            )?;
            for [one, other] in self.probable_duplicates.iter().take(MOST_NAMED) {
                writeln!(out, "  {} and {}", printable(one), printable(other))?;
            }
            writeln!(
                out,
                "They stay apart, so an allergy on one is not on the other. The editor warns on each."
            )?;
        }
        writeln!(out)?;
        let counted = [
            (self.lookups, "Rows used only to name, date or complete other rows"),
            (self.retracted, "Stored rows retracted"),
            (self.matches.unlisted, "New patients known only by the id on their rows or folder"),
            (self.matches.confirmed, "Patients already in the workspace, taken as the same people"),
            (self.matches.by_id_alone, "Patients already in the workspace, matched by id alone"),
            (self.forgotten, "Forgotten patients left out, unless you add --readmit ID"),
            (self.readmitted, "Forgotten patients readmitted"),
            (self.not_forgotten, "Ids given to --readmit that are no forgotten patient's"),
        ];
        for (count, what) in counted.into_iter().filter(|(count, _)| *count > 0) {
            writeln!(out, "{what}: {count}.")?;
        }
        if self.left_out.contains_key(REPLACED) {
            writeln!(
                out,
                "Some rows are as they were before a correction, and the correction stands. If this export is \
                 the newer one, as after a held order was resumed, import it again with --restore-replaced."
            )?;
        }
        for file in &self.shifted_exports {
            writeln!(
                out,
                "The export of {file} is date-shifted: its charts open where each record ends, not today."
            )?;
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
        let lists_left_out = !self.unread_files.is_empty() || self.left_out.keys().any(|it| it != FORGOTTEN);
        let listed = match (lists_left_out, self.strays.is_empty()) {
            (_, true) => "What was left out is",
            (true, false) => "What was left out and the rows dated in the future are",
            (false, false) => "The rows dated in the future are",
        };
        self.report
            .iter()
            .try_for_each(|path| writeln!(out, "{listed} listed in {}", printable(&path.to_string_lossy())))
    }
}
