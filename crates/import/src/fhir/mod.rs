//! FHIR R4: bundles, single resources and Bulk NDJSON.
//!
//! A reference may point to a later file, so the files are read twice: once to index what can be
//! referred to, and once for the rows.

mod attachment;
mod dosage;
mod element;
mod index;
mod lists;
mod notes;
mod observation;
mod patients;
mod pronouns;
mod spool;
mod walk;

use notewright_chart::{Entry, Fact};
use notewright_store::{Row, RowKey};
use serde_json::Value;

pub use self::attachment::UNREADABLE_NOTE;
use self::element::Resource;
use self::index::Index;
use self::notes::Notes;
pub use self::walk::recognize;
use self::walk::{Found, Origin, walk};
use crate::error::{Error, Result};
use crate::sink::{Item, MALFORMED, Message, Reason, Sink};
use crate::source::SourceFile;

pub const FORMAT: &str = "FHIR R4";

const SUPERSEDED: &str = "the export holds the same resource again, as new or newer";

/// What a resource says about its patient's chart.
enum Reading {
    Entry(Entry),
    /// No chart may show it, whatever an earlier export said.
    Withdrawn(Reason),
    Skipped(&'static str),
}

pub fn read(files: &[SourceFile], sink: &mut Sink) -> Result<()> {
    let index = Index::build(files, sink)?;
    patients::send(&index, files, sink)?;
    let mut reader =
        Reader { files, index: &index, notes: Notes::default(), space: sink.key_space(FORMAT), sink };
    let mut reports = spool::Spool::default();
    let mut later = Vec::new();
    walk(files, &mut |origin, found| match found {
        Found::Resource { value, .. } if value["resourceType"] == "Patient" => Ok(()),
        // A report may repeat a document that is yet to come.
        Found::Resource { value, .. } if value["resourceType"] == "DiagnosticReport" => {
            later.push((origin, reports.put(&value).map_err(|cause| files[origin.file].error(cause))?));
            Ok(())
        }
        Found::Resource { value, .. } => reader.resource(origin, &value),
        Found::Deleted(path) => {
            let item = match path.starts_with("Patient/") {
                true => Item::skipped("a request to delete a patient, which only `forget` does"),
                false => Item::retraction("", RowKey::of(&reader.space, &path), "deleted at the source"),
            };
            reader.push(origin, item)
        }
        Found::Unused(reason) => reader.push(origin, Item::Skipped(reason)),
    })?;
    for (origin, ticket) in later {
        reader.resource(origin, &reports.get(ticket).map_err(|cause| files[origin.file].error(cause))?)?;
    }
    for path in index.replaced_documents() {
        reader.sink.send(Message::Retract(RowKey::of(&reader.space, path)))?;
    }
    if reader.notes.any_bad_bytes {
        reader
            .sink
            .remark("Some notes hold bytes that their character set does not allow; each is now a \u{fffd}.");
    }
    if reader.notes.any_undated {
        reader.sink.remark(crate::sink::UNDATED_NOTES);
    }
    Ok(())
}

struct Reader<'a, 's> {
    files: &'a [SourceFile],
    index: &'a Index,
    notes: Notes,
    space: String,
    sink: &'a mut Sink<'s>,
}

impl Reader<'_, '_> {
    fn resource(&mut self, origin: Origin, value: &Value) -> Result<()> {
        let resource = Resource { value, origin, index: self.index, clock: self.sink.context.clock };
        let item = match self.item(&resource) {
            Err(_) if self.sink.is_lenient => Item::skipped(MALFORMED),
            item => item.map_err(|cause| Error::row(&self.files[origin.file].path, origin.place, cause))?,
        };
        self.push(origin, item)
    }

    fn item(&mut self, resource: &Resource) -> Result<Item, String> {
        let read: fn(&mut Notes, &Resource, &str) -> Result<Reading, String> = match resource.type_name() {
            "DocumentReference" => Notes::document,
            "DiagnosticReport" => Notes::report,
            "Observation" => |_, resource, _| observation::read(resource),
            "MedicationRequest" => |_, resource, _| lists::order(resource),
            "MedicationStatement" | "MedicationAdministration" => |_, resource, _| lists::intake(resource),
            "AllergyIntolerance" => |_, resource, _| lists::allergy(resource),
            "Condition" => |_, resource, _| lists::condition(resource),
            _ => return Ok(Item::Lookup),
        };
        if !self.index.is_latest(resource.value, resource.origin) {
            return Ok(Item::skipped(SUPERSEDED));
        }
        let (path, version) = (element::path_of(resource.value), element::version_of(resource.value));
        let patient = self.index.patient_of(resource.value, resource.origin);
        let key = match &path {
            Some(path) => RowKey::of(&self.space, path),
            None => RowKey::derived(&[
                &self.space,
                patient.as_deref().unwrap_or_default(),
                &resource.value.to_string(),
            ]),
        };
        let withdrawal = self.index.withdrawal(resource.value);
        // A withdrawn document is still read, so that the report that repeats it goes too.
        let reading = match (&patient, withdrawal) {
            (Some(patient), None) => read(&mut self.notes, resource, patient)?,
            (None, None) => Reading::Skipped("its subject is not a patient that can be identified"),
            (patient, Some(reason)) => {
                self.notes.withdraw(resource, patient.as_deref().unwrap_or_default());
                Reading::Withdrawn(reason)
            }
        };
        Ok(match reading {
            Reading::Entry(entry) => {
                Item::Row(Row { patient: patient.unwrap_or_default(), key, version, entry })
            }
            Reading::Withdrawn(reason) => Item::Retraction { patient, key, version, reason },
            Reading::Skipped(reason) => Item::skipped(reason),
        })
    }

    fn push(&mut self, origin: Origin, item: Item) -> Result<()> {
        let bytes = match &item {
            Item::Row(Row { entry: Entry { fact: Fact::Note(note), .. }, .. }) => note.text.len(),
            _ => origin.bytes,
        };
        self.sink.push(&self.files[origin.file].path, origin.place, item)?;
        self.sink.weigh(bytes);
        Ok(())
    }
}
