//! Runs an import: this thread reads and parses while another writes, in one transaction.

use std::path::PathBuf;
use std::sync::mpsc;

use notewright_store::Workspace;

use crate::Options;
use crate::clock::Clock;
use crate::error::{Error, Result};
use crate::plan::Plan;
use crate::report::Report;
use crate::sink::{Message, Progress, Sink};
use crate::source::{self, Odometer};
use crate::summary::Summary;
use crate::table::Context;
use crate::writing::Writing;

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
        let writing = scope.spawn(|| {
            let writer = if total >= BULK_BYTES { workspace.bulk_writer() } else { workspace.writer() }?;
            Writing::new(writer, Report::new(reports), options)?.run(messages, recycle)
        });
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
