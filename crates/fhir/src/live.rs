//! One patient's record from what a FHIR server has just sent. Nothing is stored.

use jiff::tz::TimeZone;
use notewright_chart::{Record, RowKey};

use crate::attachment::UNREADABLE_NOTE;
use crate::clock::Clock;
use crate::error::{Error, Place};
use crate::lists::UNKNOWN_STATUS;
use crate::sink::{Item, MALFORMED, NO_DRUG, NO_NAME, NO_TIME, Sink};
use crate::{Settings, Source};

#[derive(Default)]
pub struct LiveRecord {
    pub record: Record,
    /// These two count what belongs on the chart and could not be read.
    pub unread_notes: usize,
    pub unread_rows: usize,
    /// Orders, problems and procedures that the server does not say to be either current or over.
    pub rows_of_unknown_status: usize,
}

/// Reads a bundle as an import would. What it holds of other patients is dropped.
pub fn read_live(bundle: &str, patient: &str, zone: TimeZone) -> Result<LiveRecord, Error> {
    let clock = Clock::new(Some(zone));
    let settings =
        Settings { clock: &clock, key_space: String::new(), same_patients: false, is_lenient: true };
    let mut gathering = Gathering { patient, live: LiveRecord::default() };
    crate::read(&[Answer(bundle)], &settings, &mut gathering)?;
    Some(gathering.live).filter(|live| live.record.patient.id == patient).ok_or(Error::NoPatient)
}

struct Answer<'a>(&'a str);

impl Source for Answer<'_> {
    type Error = Error;

    fn path(&self) -> &str {
        "the EHR's answer"
    }

    fn root(&self) -> usize {
        0
    }

    fn for_each_document(
        &self,
        on_json: &mut dyn FnMut(Option<u64>, &str) -> Result<(), Error>,
    ) -> Result<(), Error> {
        on_json(None, self.0)
    }
}

struct Gathering<'a> {
    patient: &'a str,
    live: LiveRecord,
}

/// Nothing was stored before, so there is nothing to merge or retract.
impl Sink<Error> for Gathering<'_> {
    fn push(&mut self, _: &str, _: Place, item: Item, _: usize) -> Result<(), Error> {
        let live = &mut self.live;
        match item {
            Item::Patient(found) if found.patient.id == self.patient => live.record.patient = found.patient,
            Item::Document(row, named) if row.patient == self.patient => match named.is(&live.record.patient)
            {
                Some(false) => live.unread_notes += 1,
                _ => live.record.entries.push(row.entry),
            },
            Item::Row(row) if row.patient == self.patient => live.record.entries.push(row.entry),
            Item::Skipped(reason) | Item::Retraction { reason, .. } => match &*reason {
                MALFORMED | NO_DRUG | NO_NAME | NO_TIME => live.unread_rows += 1,
                UNKNOWN_STATUS => live.rows_of_unknown_status += 1,
                other => live.unread_notes += usize::from(other.starts_with(UNREADABLE_NOTE)),
            },
            _ => {}
        }
        Ok(())
    }

    fn merge(&mut self, _: String, _: String) -> Result<(), Error> {
        Ok(())
    }

    fn retract(&mut self, _: RowKey) -> Result<(), Error> {
        Ok(())
    }

    fn remark(&mut self, _: &str) {}
}
