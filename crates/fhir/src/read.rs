//! The second pass: one item for each resource.

use notewright_chart::{Entry, Fact, Row, RowKey};
use serde_json::Value;

use crate::clock::Clock;
use crate::element::{self, Resource};
use crate::error::Error;
use crate::index::Index;
use crate::notes::Notes;
use crate::sink::{Item, MALFORMED, Reason, Sink};
use crate::walk::{Found, Origin, Source, walk};
use crate::{lists, medications, observation, patients, spool, visits};

pub const FORMAT: &str = "FHIR R4";

pub(crate) const SUPERSEDED: &str = "the export holds the same resource again, as new or newer";

pub struct Settings<'a> {
    pub clock: &'a Clock,
    /// The name under which rows get their keys.
    pub key_space: String,
    /// Equal ids mean the same people, whatever the evidence.
    pub same_patients: bool,
    /// Whether a resource that cannot be read is only left out. An import fails on it.
    pub is_lenient: bool,
}

/// What a resource says about its patient's chart.
pub(crate) enum Reading {
    Entry(Entry),
    /// No chart may show it, whatever an earlier export said.
    Withdrawn(Reason),
    Skipped(&'static str),
}

pub fn read<S: Source>(
    files: &[S],
    settings: &Settings,
    sink: &mut dyn Sink<S::Error>,
) -> Result<(), S::Error> {
    let index = Index::build(files, settings.clock, sink)?;
    patients::send(&index, files, settings, sink)?;
    let mut reader = Reader { files, index: &index, notes: Notes::default(), settings, sink };
    let mut reports = spool::Spool::default();
    let mut later = Vec::new();
    walk(files, &mut |origin, found| match found {
        Found::Resource { value, .. } if value["resourceType"] == "Patient" => Ok(()),
        // A report may repeat a document that is yet to come.
        Found::Resource { value, .. } if value["resourceType"] == "DiagnosticReport" => {
            later.push((
                origin,
                reports.put(&value).map_err(|cause| Error::file(files[origin.file].path(), cause))?,
            ));
            Ok(())
        }
        Found::Resource { value, .. } => reader.resource(origin, &value),
        Found::Deleted(path) => {
            let item = match path.starts_with("Patient/") {
                true => Item::skipped("a request to delete a patient, which only `forget` does"),
                false => {
                    Item::retraction("", RowKey::of(&settings.key_space, &path), "deleted at the source")
                }
            };
            reader.push(origin, item)
        }
        Found::Page(_) => Ok(()),
        Found::Unused(reason) => reader.push(origin, Item::Skipped(reason)),
    })?;
    for (origin, ticket) in later {
        reader.resource(
            origin,
            &reports.get(ticket).map_err(|cause| Error::file(files[origin.file].path(), cause))?,
        )?;
    }
    for path in index.replaced_documents() {
        reader.sink.retract(RowKey::of(&settings.key_space, path))?;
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

struct Reader<'a, S: Source> {
    files: &'a [S],
    index: &'a Index,
    notes: Notes,
    settings: &'a Settings<'a>,
    sink: &'a mut dyn Sink<S::Error>,
}

impl<S: Source> Reader<'_, S> {
    fn resource(&mut self, origin: Origin, value: &Value) -> Result<(), S::Error> {
        let resource = Resource { value, origin, index: self.index, clock: self.settings.clock };
        let item = match self.item(&resource) {
            Err(_) if self.settings.is_lenient => Item::skipped(MALFORMED),
            item => item.map_err(|cause| Error::row(self.files[origin.file].path(), origin.place, cause))?,
        };
        self.push(origin, item)
    }

    fn item(&mut self, resource: &Resource) -> Result<Item, String> {
        let read: fn(&mut Notes, &Resource, &str) -> Result<Reading, String> = match resource.type_name() {
            "DocumentReference" => Notes::document,
            "DiagnosticReport" => Notes::report,
            "Observation" => |_, resource, _| observation::read(resource),
            "MedicationRequest" => |_, resource, _| medications::order(resource),
            "MedicationStatement" => |_, resource, _| medications::statement(resource),
            "MedicationAdministration" => |_, resource, _| medications::dose(resource),
            "Procedure" => |_, resource, _| lists::procedure(resource),
            "Encounter" if visits::is_stay(resource.value) => |_, resource, _| visits::stay(resource),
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
            Some(path) => RowKey::of(&self.settings.key_space, path),
            None => RowKey::derived(&[
                &self.settings.key_space,
                patient.as_deref().unwrap_or_default(),
                &resource.value.to_string(),
            ]),
        };
        self.notes.named = None;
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
        let named = self.notes.named.take();
        Ok(match reading {
            Reading::Entry(entry) => {
                Item::Row(Row { patient: patient.unwrap_or_default(), key, version, entry }).about(named)
            }
            Reading::Withdrawn(reason) => Item::Retraction { patient, key, version, reason },
            Reading::Skipped(reason) => Item::skipped(reason),
        })
    }

    fn push(&mut self, origin: Origin, item: Item) -> Result<(), S::Error> {
        let bytes = match &item {
            Item::Row(Row { entry, .. }) | Item::Document(Row { entry, .. }, _)
                if let Fact::Note(note) = &entry.fact =>
            {
                note.text.len()
            }
            _ => origin.bytes,
        };
        self.sink.push(self.files[origin.file].path(), origin.place, item, bytes)
    }
}
