//! One patient's record from what a FHIR server has just sent. Nothing is stored.

use std::sync::mpsc;

use jiff::tz::TimeZone;
use notewright_chart::Record;

use crate::Options;
use crate::clock::Clock;
use crate::error::{Error, Result};
use crate::fhir::{self, UNREADABLE_NOTE};
use crate::sink::{Item, MALFORMED, Message, NO_DRUG, NO_NAME, NO_TIME, Sink};
use crate::source::{Odometer, SourceFile};
use crate::table::Context;

#[derive(Default)]
pub struct LiveRecord {
    pub record: Record,
    /// These two count what belongs on the chart and could not be read.
    pub unread_notes: usize,
    pub unread_rows: usize,
}

/// Reads a bundle as an import would. What it holds of other patients is dropped.
pub fn read_live(bundle: &str, patient: &str, zone: TimeZone) -> Result<LiveRecord> {
    let (options, clock) = (Options::default(), Clock::new(Some(zone)));
    let context = Context::new(&options, &clock, Vec::new());
    let (sender, messages) = mpsc::sync_channel(16);
    let live = std::thread::scope(|scope| {
        let gathering = scope.spawn(|| gather(messages, patient));
        let mut sink = Sink::new(&context, (sender, mpsc::channel().1), Odometer::default(), &|_| {});
        sink.is_lenient = true;
        fhir::read(&[SourceFile::in_memory("the EHR's answer", bundle)], &mut sink)?;
        sink.send(Message::Commit { zone: None })?;
        drop(sink);
        gathering.join().map_err(|_| Error::Stopped)
    })?;
    if live.record.patient.id != patient {
        return Err(Error::Request("the EHR's answer does not hold the patient".into()));
    }
    Ok(live)
}

fn gather(messages: mpsc::Receiver<Message>, patient: &str) -> LiveRecord {
    let mut live = LiveRecord::default();
    for message in messages {
        let Message::Rows { items, .. } = message else { continue };
        for (_, item) in items {
            match item {
                Item::Patient(found) if found.id == patient => live.record.patient = found,
                Item::Row(row) if row.patient == patient => live.record.entries.push(row.entry),
                Item::Skipped(reason) if reason.starts_with(UNREADABLE_NOTE) => live.unread_notes += 1,
                Item::Skipped(reason) if [MALFORMED, NO_DRUG, NO_NAME, NO_TIME].contains(&&*reason) => {
                    live.unread_rows += 1;
                }
                _ => {}
            }
        }
    }
    live
}
