//! Reads FHIR's data types. What is absent, or of another shape than expected, reads as empty.

use serde_json::Value;

use super::index::Index;
use super::walk::Origin;
use crate::clock::{self, Clock};
use crate::error::quoted;
use crate::time::{self, Moment};

pub struct Resource<'a> {
    pub value: &'a Value,
    pub origin: Origin,
    pub index: &'a Index,
    pub clock: &'a Clock,
}

impl Resource<'_> {
    pub fn type_name(&self) -> &str {
        text(&self.value["resourceType"])
    }

    /// The first of these space-separated JSON pointers, given without the leading slash, that holds a time.
    pub fn time(&self, pointers: &str) -> Result<Option<Moment>, String> {
        let found =
            pointers.split_whitespace().find_map(|it| Some((it, self.value.pointer(&format!("/{it}"))?)));
        found.map_or(Ok(None), |(pointer, value)| {
            self.time_in(value).map_err(|cause| format!("{pointer}: {cause}"))
        })
    }

    pub fn time_in(&self, value: &Value) -> Result<Option<Moment>, String> {
        let Some(text) = value.as_str().map(str::trim).filter(|text| !text.is_empty()) else {
            return Ok(None);
        };
        let spelled = time::parse(text, None).map_err(|cause| format!("{} {cause}", quoted(text)))?;
        Ok(Some(self.clock.local(spelled)))
    }

    /// For a resource with no time of its own: when its visit began.
    pub fn visit_time(&self) -> Result<Option<Moment>, String> {
        Ok(self.visit()?.and_then(|visit| visit.start))
    }

    /// The parts that matter of a resource that this one refers to.
    pub fn resolve(&self, reference: &Value) -> Option<&Value> {
        self.follow(text(&reference["reference"]))
    }

    pub fn follow(&self, address: &str) -> Option<&Value> {
        match address.strip_prefix('#') {
            Some(id) => list(&self.value["contained"]).find(|contained| contained["id"] == id),
            None => self.index.target(address, self.origin),
        }
    }
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default().trim()
}

pub fn number(value: &Value) -> Option<f64> {
    text(value).parse().ok()
}

pub fn list(value: &Value) -> std::slice::Iter<'_, Value> {
    value.as_array().map_or([].iter(), |items| items.iter())
}

pub fn codes(concept: &Value) -> impl Iterator<Item = &str> {
    list(&concept["coding"]).map(|coding| text(&coding["code"]))
}

pub fn displays(concept: &Value) -> impl Iterator<Item = &str> {
    list(&concept["coding"]).map(|coding| text(&coding["display"]))
}

/// A CodeableConcept in words, or failing that its code.
pub fn name(concept: &Value) -> &str {
    let mut names = [text(&concept["text"])].into_iter().chain(displays(concept)).chain(codes(concept));
    names.find(|name| !name.is_empty()).unwrap_or_default()
}

/// A CodeableConcept in words and never as a code, though some servers copy the code into the text.
pub fn words(concept: &Value) -> &str {
    let is_code = |name: &str| name.contains(char::is_numeric) && codes(concept).any(|code| code == name);
    let mut names = [text(&concept["text"])].into_iter().chain(displays(concept));
    names.find(|name| name.contains(char::is_alphabetic) && !is_code(name)).unwrap_or_default()
}

/// The codes and texts of a resource's categories, in lower case.
pub fn categories(resource: &Value) -> Vec<String> {
    let category = &resource["category"];
    let names = list(category).chain([category]).flat_map(|it| codes(it).chain([text(&it["text"])]));
    names.filter(|name| !name.is_empty()).map(str::to_lowercase).collect()
}

/// A status that is a CodeableConcept, or a plain code as before R4.
pub fn status(value: &Value) -> String {
    codes(value)
        .chain([text(&value["text"]), text(value)])
        .find(|it| !it.is_empty())
        .unwrap_or_default()
        .to_lowercase()
}

pub fn unit(quantity: &Value) -> &str {
    Some(text(&quantity["unit"])).filter(|unit| !unit.is_empty()).unwrap_or(text(&quantity["code"]))
}

/// `Type/id`.
pub fn path_of(resource: &Value) -> Option<String> {
    Some(format!("{}/{}", text(&resource["resourceType"]), resource["id"].as_str()?.trim()))
}

pub fn version_of(resource: &Value) -> Option<i64> {
    Some(clock::instant(time::parse(text(&resource["meta"]["lastUpdated"]), None).ok()?)?.as_second())
}

pub fn version_number(resource: &Value) -> Option<u32> {
    text(&resource["meta"]["versionId"]).parse().ok()
}

pub fn without_version(address: &str) -> &str {
    address.split_once("/_history/").map_or(address, |(address, _)| address)
}

/// The `Type/id` that ends an address.
pub fn local_path(address: &str) -> Option<&str> {
    let address = without_version(address);
    let (start, id) = address.rsplit_once('/')?;
    let type_name = start.rsplit('/').next()?;
    let is_type =
        type_name.starts_with(char::is_uppercase) && type_name.bytes().all(|it| it.is_ascii_alphabetic());
    (is_type && !id.is_empty()).then(|| &address[start.len() - type_name.len()..])
}

/// The server's part of an absolute address.
pub fn server_of(address: &str) -> Option<&str> {
    without_version(address).strip_suffix(local_path(address)?)?.split_once("://").map(|(_, server)| server)
}
