//! The thread that writes what the readers yield, and keeps the account of it.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender};

use notewright_chart::Row;
use notewright_store::{Outcome, Writer};
use rustc_hash::FxHashMap;

use crate::Options;
use crate::error::{Error, Place, Result};
use crate::future_rows::FutureRows;
use crate::report::Report;
use crate::sink::{ANOTHER_PATIENTS, Item, Message};
use crate::summary::{FORGOTTEN, REPLACED, STRAY, Summary, UNKNOWN_PATIENT};

pub struct Writing<'w> {
    writer: Writer<'w>,
    report: Report,
    summary: Summary,
    future_rows: FutureRows,
    /// Empty, or with its colon.
    prefix: String,
    /// The current export's first.
    export_file: String,
    forgotten: HashSet<i64>,
    /// Once anyone has been forgotten: whether each file has held such patients alone.
    telling_names: FxHashMap<String, bool>,
}

impl<'w> Writing<'w> {
    pub fn new(mut writer: Writer<'w>, report: Report, options: &Options) -> Result<Writing<'w>> {
        let prefix = options.prefix.as_ref().map(|prefix| format!("{prefix}:")).unwrap_or_default();
        for id in &options.readmitted {
            writer.readmit(&format!("{prefix}{}", id.strip_prefix(&prefix).unwrap_or(id)))?;
        }
        let (summary, export_file, forgotten, telling_names) = Default::default();
        let future_rows = FutureRows::new(writer.horizon());
        Ok(Writing { writer, report, summary, future_rows, prefix, export_file, forgotten, telling_names })
    }

    pub fn run(
        mut self,
        messages: Receiver<Message>,
        recycle: Sender<Vec<(Place, Item)>>,
    ) -> Result<Summary> {
        for message in messages {
            match message {
                Message::BeginExport { export, first_file } => {
                    self.end_export()?;
                    self.writer.begin_export(export)?;
                    self.export_file = first_file;
                }
                Message::Rows { file, items } => {
                    self.write_rows(&file.into(), &items)?;
                    // The reader is gone once it has sent everything.
                    let _ = recycle.send(items);
                }
                Message::Merge { replaced, survivor } => {
                    if self.writer.merge_patient(&replaced, &survivor)? {
                        self.summary.patients.added = self.summary.patients.added.saturating_sub(1);
                        self.summary.leave_out(FORGOTTEN);
                    }
                }
                Message::Retract(key) => {
                    self.summary.retracted += u64::from(self.writer.retract(None, key, None)?);
                }
                Message::Supersede { rows, are_of_version_1 } => {
                    for (key, name) in rows {
                        self.summary.retracted += self.writer.supersede(key, &name, are_of_version_1)?;
                    }
                }
                Message::UnreadFile { file, reason } => {
                    self.list(&file, None, reason)?;
                    self.summary.unread_files.push((file, reason));
                }
                Message::Commit { zone } => {
                    self.summary.check_patients_were_found(&self.export_file)?;
                    zone.map_or(Ok(()), |zone| self.writer.fix_time_zone(&zone))?;
                    self.end_export()?;
                    self.summary.probable_duplicates = self.writer.probable_duplicates()?;
                    self.report.flush()?;
                    let (readmitted, not_forgotten) = self.writer.readmissions();
                    self.writer.commit()?;
                    let (forgotten, report) = (self.forgotten.len() as u64, self.report.keep());
                    return Ok(Summary { forgotten, readmitted, not_forgotten, report, ..self.summary });
                }
            }
        }
        Err(Error::Stopped)
    }

    fn end_export(&mut self) -> Result<()> {
        let findings = self.writer.end_export().map_err(|error| in_file(&self.export_file, error))?;
        self.summary.add_matches(findings.matches);
        if !findings.shifted.is_empty() {
            self.summary.shifted_exports.push(self.export_file.clone());
        }
        for (file, place) in self.future_rows.take_strays(&findings) {
            self.list(&file, Some(place), STRAY)?;
            self.summary.strays.push((file, place));
        }
        self.forgotten.extend(findings.forgotten);
        Ok(())
    }

    fn write_rows(&mut self, file: &Arc<str>, items: &[(Place, Item)]) -> Result<()> {
        let (mut left_out, mut has_forgotten, mut has_others) = (Vec::new(), false, false);
        for (place, item) in items {
            let reason = self.write_item(item, file, *place).map_err(|error| match error {
                notewright_store::Error::TooLongToIndex => Error::row(file, *place, error),
                _ => in_file(file, error),
            })?;
            reason.into_iter().for_each(|reason| self.summary.leave_out(reason));
            match reason {
                Some(FORGOTTEN) => has_forgotten = true,
                Some(reason) => left_out.push((*place, reason)),
                None => has_others |= !matches!(item, Item::Lookup),
            }
        }
        if self.writer.has_forgotten_anyone() && (has_forgotten || has_others) {
            let is_theirs_alone = self.telling_names.entry(file.to_string()).or_insert(true);
            *is_theirs_alone &= !has_others;
        }
        left_out.into_iter().try_for_each(|(place, reason)| self.list(file, Some(place), reason))
    }

    /// Gives the reason if the row was left out.
    fn write_item<'a>(
        &mut self,
        item: &'a Item,
        file: &Arc<str>,
        place: Place,
    ) -> notewright_store::Result<Option<&'a str>> {
        let (written, outcome) = match item {
            Item::Document(row, named)
                if self.writer.is_about_another(&row.patient, named, &self.prefix)? =>
            {
                let Row { patient, key, version, .. } = row;
                let outcome = self.writer.withdraw(Some(patient), *key, *version, ANOTHER_PATIENTS)?;
                return Ok(Some(self.withdrawn(outcome, ANOTHER_PATIENTS)));
            }
            Item::Row(row) | Item::Document(row, _) => {
                let outcome = self.writer.put(row)?;
                if matches!(outcome, Outcome::Added | Outcome::Updated | Outcome::Unchanged) {
                    self.future_rows.add(row, file, place);
                }
                (&mut self.summary.entries[row.entry.fact.kind() as usize - 1], outcome)
            }
            Item::Patient(row) => (&mut self.summary.patients, self.writer.put_patient_row(row)?),
            Item::DrugName { name, ingredients } => {
                (&mut self.summary.drug_names, self.writer.put_drug_name(name, ingredients)?)
            }
            Item::Retraction { patient, key, version, reason } => {
                let outcome = self.writer.withdraw(patient.as_deref(), *key, *version, reason)?;
                return Ok(Some(self.withdrawn(outcome, reason)));
            }
            Item::Lookup => {
                self.summary.lookups += 1;
                return Ok(None);
            }
            Item::Skipped(reason) => return Ok(Some(reason)),
        };
        match outcome {
            Outcome::Added => written.added += 1,
            Outcome::Updated => written.updated += 1,
            Outcome::Unchanged => written.unchanged += 1,
            Outcome::UnknownPatient => return Ok(Some(UNKNOWN_PATIENT)),
            Outcome::Repeated => return Ok(Some("repeats another row")),
            Outcome::Outdated => {
                return Ok(Some("an earlier import brought a newer version or retracted it"));
            }
            Outcome::Replaced => return Ok(Some(REPLACED)),
            Outcome::Forgotten => return Ok(Some(FORGOTTEN)),
        }
        Ok(None)
    }

    fn withdrawn<'a>(&mut self, outcome: Outcome, reason: &'a str) -> &'a str {
        self.summary.retracted += u64::from(outcome == Outcome::Updated);
        match outcome {
            Outcome::Replaced => REPLACED,
            Outcome::Forgotten => FORGOTTEN,
            _ => reason,
        }
    }

    /// The report is stored, so it names no file that is a forgotten patient's own or bears their id.
    fn list(&mut self, file: &str, place: Option<Place>, reason: &str) -> Result<()> {
        if self.writer.has_forgotten_anyone() && !self.report.is_at(file) {
            let mut is_telling = self.telling_names.get(file) == Some(&true);
            let separators: [&[char]; 3] =
                [&['/', '\\'], &['/', '\\', '.', '_', ' '], &['/', '\\', '.', '_', ' ', '-']];
            for word in separators.iter().flat_map(|separators| file.split(*separators)) {
                is_telling =
                    is_telling || self.writer.names_the_forgotten(&format!("{}{word}", self.prefix))?;
            }
            if is_telling {
                return self.report.add("(a forgotten patient's file)", place, reason);
            }
        }
        self.report.add(file, place, reason)
    }
}

fn in_file(file: &str, error: notewright_store::Error) -> Error {
    match error {
        collision @ notewright_store::Error::Collision { .. } => {
            Error::Collision { file: file.to_owned(), collision }
        }
        other => other.into(),
    }
}
