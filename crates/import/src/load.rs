//! Runs an import: this thread reads and parses while another writes, in one transaction.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};

use notewright_store::{Outcome, Workspace, Writer};

use crate::Options;
use crate::clock::Clock;
use crate::error::{Error, Place, Result};
use crate::plan::Plan;
use crate::sink::{Item, Message, Progress, Sink};
use crate::source::{self, Odometer};
use crate::summary::{Report, Summary, UNKNOWN_PATIENT};
use crate::table::Context;

/// From this size on disk, writing twice costs more than keeping readers out of an empty workspace.
const BULK_BYTES: u64 = 256 << 20;

/// Imports everything under `paths`, or nothing.
pub fn import(
    workspace: &mut Workspace,
    paths: &[PathBuf],
    options: &Options,
    on_progress: &dyn Fn(Progress),
) -> Result<Summary> {
    let odometer = Odometer::default();
    let plan = Plan::new(source::find(paths, options.encoding, &odometer)?, options)?;
    odometer.set(0);
    let total = plan.bytes_to_read();
    let on_bytes_read = |done: u64| on_progress(Progress::Reading { done: done.min(total), total });

    let fixed_zone = workspace.fixed_time_zone()?;
    if fixed_zone
        .as_ref()
        .zip(options.time_zone.as_ref())
        .is_some_and(|(old, new)| old.iana_name() != new.iana_name())
    {
        let cause = "this workspace already keeps time in another zone; leave out --time-zone, or use a new workspace";
        return Err(Error::Request(cause.to_owned()));
    }
    let clock = Clock::new(fixed_zone.clone().or_else(|| options.time_zone.clone()));
    let context = Context::new(options, &clock, plan.tables());
    let (sender, messages) = mpsc::sync_channel(16);
    let (recycle, spent) = mpsc::channel();

    // The list names files, and a file may be named for its patient.
    let reports = options.reports.clone().or((!workspace.is_encrypted()).then(|| workspace.reports_folder()));
    let has_no_list = reports.is_none();

    let mut summary = std::thread::scope(|scope| {
        let writing =
            scope.spawn(|| write(workspace, total >= BULK_BYTES, Report::new(reports), messages, recycle));
        let mut sink = Sink::new(&context, (sender, spent), odometer, &on_bytes_read);
        let read =
            plan.read(&mut sink).and_then(|()| sink.send(Message::Commit { zone: clock.zone().cloned() }));
        let remarks = std::mem::take(&mut sink.remarks);
        drop(sink);
        if read.is_ok() {
            on_progress(Progress::Indexing);
        }
        match (writing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), read) {
            (Err(Error::Stopped), Err(error)) | (Err(error), _) => Err(error),
            (Ok(summary), _) => Ok(Summary { remarks, ..summary }),
        }
    })?;
    if has_no_list {
        summary.remarks.push(
            "An encrypted workspace keeps no list of the rows left out; --report DIR writes one.".into(),
        );
    }
    summary.formats = plan.formats();
    summary.new_time_zone = clock.zone().filter(|_| fixed_zone.is_none()).cloned();
    Ok(summary)
}

fn write(
    workspace: &mut Workspace,
    bulk: bool,
    mut report: Report,
    messages: Receiver<Message>,
    recycle: Sender<Vec<(Place, Item)>>,
) -> Result<Summary> {
    let mut summary = Summary::default();
    let mut writer = if bulk { workspace.bulk_writer() } else { workspace.writer() }?;
    let mut export_file = String::new();
    for message in messages {
        match message {
            Message::BeginExport { export, first_file } => {
                summary
                    .add_matches(writer.begin_export(export).map_err(|error| in_file(&export_file, error))?);
                export_file = first_file;
            }
            Message::Rows { file, items } => {
                for (place, item) in &items {
                    let left_out =
                        write_item(&mut writer, item, &mut summary).map_err(|error| in_file(&file, error))?;
                    if let Some(reason) = left_out {
                        summary.leave_out(reason);
                        report.add(&file, Some(*place), reason)?;
                    }
                }
                // The reader is gone once it has sent everything.
                let _ = recycle.send(items);
            }
            Message::Merge { replaced, survivor } => writer.merge_patient(&replaced, &survivor)?,
            Message::Retract(key) => summary.retracted += u64::from(writer.retract(None, key, None)?),
            Message::Supersede { rows, are_of_version_1 } => {
                for (key, name) in rows {
                    summary.retracted += writer.supersede(key, &name, are_of_version_1)?;
                }
            }
            Message::UnreadFile { file, reason } => {
                report.add(&file, None, reason)?;
                summary.unread_files.push((file, reason));
            }
            Message::Commit { zone } => {
                summary.check_patients_were_found(&export_file)?;
                zone.map_or(Ok(()), |zone| writer.fix_time_zone(&zone))?;
                report.flush()?;
                summary.add_matches(writer.commit().map_err(|error| in_file(&export_file, error))?);
                summary.report = report.keep();
                return Ok(summary);
            }
        }
    }
    Err(Error::Stopped)
}

/// Gives the reason if the row was left out.
fn write_item<'a>(
    writer: &mut Writer,
    item: &'a Item,
    summary: &mut Summary,
) -> notewright_store::Result<Option<&'a str>> {
    let (written, outcome) = match item {
        Item::Row(row) => (&mut summary.entries[row.entry.fact.kind() as usize - 1], writer.put(row)?),
        Item::Patient(patient) => (&mut summary.patients, writer.put_patient(patient)?),
        Item::DrugName { name, ingredients } => {
            (&mut summary.drug_names, writer.put_drug_name(name, ingredients)?)
        }
        Item::Retraction { patient, key, version, reason } => {
            summary.retracted += u64::from(writer.retract(patient.as_deref(), *key, *version)?);
            return Ok(Some(reason));
        }
        Item::Lookup => {
            summary.lookups += 1;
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
        Outcome::Outdated => return Ok(Some("an earlier import brought a newer version or retracted it")),
    }
    Ok(None)
}

fn in_file(file: &str, error: notewright_store::Error) -> Error {
    match error {
        collision @ notewright_store::Error::Collision { .. } => {
            Error::Collision { file: file.to_owned(), collision }
        }
        other => other.into(),
    }
}
