//! Takes files apart into resources.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::element::local_path;
use crate::error::{Error, Place};
use crate::limits;
use crate::pages::Page;
use crate::sink::Reason;

const USED: &str = "Patient DocumentReference DiagnosticReport Observation MedicationRequest MedicationStatement \
    MedicationAdministration AllergyIntolerance Condition Medication Binary Encounter Specimen \
    Procedure Practitioner";

/// A file of FHIR JSON, which can be read more than once.
pub trait Source {
    type Error: From<Error>;

    /// For messages.
    fn path(&self) -> &str;

    /// Files with the same root came together, and a reference looks among them first.
    fn root(&self) -> usize;

    /// Each line of NDJSON with its number, or else the whole file.
    fn for_each_document(&self, on_json: OnJson<Self::Error>) -> Result<(), Self::Error>;
}

pub type OnJson<'a, E> = &'a mut dyn FnMut(Option<u64>, &str) -> Result<(), E>;
type OnFound<'a, E> = dyn FnMut(Origin, Found) -> Result<(), E> + 'a;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Origin {
    /// An index into the export's files.
    pub file: usize,
    /// Which of the command's paths the file is under.
    pub root: usize,
    pub place: Place,
    /// Counts all resources, the same in each pass.
    pub ordinal: u64,
    /// Of the resource's JSON.
    pub bytes: usize,
}

pub enum Found {
    /// Numbers are strings in `value`, so that 4.10 keeps its last digit.
    Resource {
        value: Value,
        full_url: Option<String>,
    },
    /// `Type/id`, as Bulk export's files of deletions give it.
    Deleted(String),
    Unused(Reason),
    /// A bundle that answers a search. It is no row.
    Page(Page),
}

pub fn recognize(head: &[u8]) -> bool {
    // With sorted keys, a long attachment can push `resourceType` out of the head.
    let head = String::from_utf8_lossy(head);
    ["\"resourceType\"", "\"attachment\"", "\"presentedForm\""].iter().any(|key| head.contains(key))
}

pub fn walk<S: Source>(files: &[S], on_found: &mut OnFound<S::Error>) -> Result<(), S::Error> {
    let mut ordinal = 0;
    for (index, file) in files.iter().enumerate() {
        let origin = Origin { file: index, root: file.root(), place: Place::default(), ordinal, bytes: 0 };
        let mut walker = Walker { file, origin, on_found };
        file.for_each_document(&mut |line, json| {
            walker.origin.place.line = line;
            walker.document(json)
        })?;
        ordinal = walker.origin.ordinal;
    }
    Ok(())
}

struct Walker<'a, S: Source> {
    file: &'a S,
    /// Of the last resource found.
    origin: Origin,
    on_found: &'a mut OnFound<'a, S::Error>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Envelope<'a> {
    resource_type: String,
    #[serde(borrow)]
    entry: Option<&'a RawValue>,
    #[serde(borrow)]
    link: Option<&'a RawValue>,
    #[serde(borrow, rename = "type")]
    kind: Option<&'a RawValue>,
    #[serde(borrow)]
    total: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct BundleEntry<'a> {
    full_url: Option<String>,
    #[serde(borrow)]
    resource: Option<&'a RawValue>,
    request: Option<Request>,
}

#[derive(Deserialize)]
struct Request {
    method: String,
    url: String,
}

impl<S: Source> Walker<'_, S> {
    /// One resource, a list of them, or several one after another.
    fn document(&mut self, text: &str) -> Result<(), S::Error> {
        limits::check_json(text, limits::DOCUMENT_BYTES).map_err(|cause| self.error(cause))?;
        for value in serde_json::Deserializer::from_str(text).into_iter::<&RawValue>() {
            let value = value.map_err(|cause| self.malformed(&cause))?;
            let is_list = value.get().starts_with('[');
            let resources = if is_list { self.parse(value)? } else { vec![value] };
            resources.into_iter().try_for_each(|resource| self.resource(resource, None))?;
        }
        Ok(())
    }

    fn resource(&mut self, raw: &RawValue, full_url: Option<String>) -> Result<(), S::Error> {
        let Envelope { resource_type, entry, link, kind, total } = self.parse(raw)?;
        if resource_type == "Bundle" {
            let entries: Vec<BundleEntry> = entry.map_or(Ok(Vec::new()), |entries| self.parse(entries))?;
            let [link, kind, total] = [link, kind, total]
                .map(|raw| raw.and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or(Value::Null));
            if let Some(page) = Page::of(&kind, &link, &total, entries.len()) {
                (self.on_found)(self.origin, Found::Page(page))?;
            }
            return entries.into_iter().try_for_each(|entry| self.entry(entry));
        }
        self.origin.bytes = raw.get().len();
        if !USED.split(' ').any(|used| used == resource_type) {
            let name: String = resource_type.chars().filter(char::is_ascii_alphanumeric).take(40).collect();
            return self.found(Found::Unused(format!("{name} is not a resource that a chart uses").into()));
        }
        if raw.get().len() as u64 > limits::RESOURCE_BYTES {
            return Err(self.error(limits::too_large("the resource", limits::RESOURCE_BYTES)));
        }
        let mut value = with_numbers_as_text(raw).map_err(|cause| self.malformed(&cause))?;
        if let Some(id) = full_url.as_deref().and_then(id_in).filter(|_| value["id"].is_null()) {
            value["id"] = id.into();
        }
        let results = contained_results(&value);
        self.found(Found::Resource { value, full_url })?;
        results.into_iter().try_for_each(|value| self.found(Found::Resource { value, full_url: None }))
    }

    fn entry(&mut self, entry: BundleEntry) -> Result<(), S::Error> {
        let deleted = entry.request.filter(|request| request.method == "DELETE");
        match (deleted.as_ref().and_then(|request| local_path(&request.url)), entry.resource) {
            (Some(path), _) => self.found(Found::Deleted(path.to_owned())),
            (None, Some(resource)) => self.resource(resource, entry.full_url),
            (None, None) => self.found(Found::Unused("a bundle's entry that holds no resource".into())),
        }
    }

    fn found(&mut self, found: Found) -> Result<(), S::Error> {
        self.origin.ordinal += 1;
        self.origin.place.row += 1;
        (self.on_found)(self.origin, found)
    }

    fn parse<'a, T: Deserialize<'a>>(&self, raw: &'a RawValue) -> Result<T, S::Error> {
        serde_json::from_str(raw.get()).map_err(|cause| self.malformed(&cause))
    }

    fn malformed(&self, cause: &serde_json::Error) -> S::Error {
        let what = if cause.is_eof() { "the JSON is truncated" } else { "not valid FHIR JSON" };
        self.error(format!("{what}: {}", cause.to_string().chars().take(200).collect::<String>()))
    }

    fn error(&self, cause: impl std::fmt::Display) -> S::Error {
        Error::row(self.file.path(), Place { row: self.origin.place.row + 1, ..self.origin.place }, cause)
            .into()
    }
}

/// A resource that is yet to be created has no id but that in its entry's address.
fn id_in(full_url: &str) -> Option<&str> {
    full_url.strip_prefix("urn:uuid:").or_else(|| Some(local_path(full_url)?.split_once('/')?.1))
}

/// A report may carry its results inside itself. They are then its patient's, and fall with it.
fn contained_results(report: &Value) -> Vec<Value> {
    let contained = report["contained"].as_array().filter(|_| report["resourceType"] == "DiagnosticReport");
    let results = contained.into_iter().flatten().filter(|it| it["resourceType"] == "Observation");
    let complete = |mut result: Value| {
        result["id"] =
            report["id"].as_str().zip(result["id"].as_str()).map(|(a, b)| format!("{a}#{b}")).into();
        for field in ["subject", "effectiveDateTime", "issued", "meta"] {
            if result[field].is_null() {
                result[field] = report[field].clone();
            }
        }
        if matches!(report["status"].as_str(), Some("cancelled" | "entered-in-error")) {
            result["status"] = report["status"].clone();
        }
        result
    };
    results.cloned().map(complete).collect()
}

fn with_numbers_as_text(raw: &RawValue) -> serde_json::Result<Value> {
    let text = raw.get();
    Ok(match text.as_bytes().first() {
        Some(b'{') => {
            let fields: std::collections::BTreeMap<String, &RawValue> = serde_json::from_str(text)?;
            let fields = fields.into_iter().map(|(name, raw)| Ok((name, with_numbers_as_text(raw)?)));
            Value::Object(fields.collect::<serde_json::Result<Map<_, _>>>()?)
        }
        Some(b'[') => {
            let items: Vec<&RawValue> = serde_json::from_str(text)?;
            items.into_iter().map(with_numbers_as_text).collect::<serde_json::Result<_>>()?
        }
        Some(b'-' | b'0'..=b'9') => Value::String(text.to_owned()),
        _ => serde_json::from_str(text)?,
    })
}
