//! What a FHIR server says of itself, to anyone.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde_json::Value;
use ureq::http::{Request, header};

use super::Ehr;
use super::fhir::{FHIR_JSON, list};
use crate::Error;
use crate::http::json_of;

const FRESH_FOR: Duration = Duration::from_mins(10);

/// A CapabilityStatement.
pub struct Metadata(pub Value);

#[derive(Default)]
pub struct LastMetadata(Mutex<Option<(Instant, Arc<Metadata>)>>);

impl Ehr {
    pub(super) fn metadata(&self) -> Result<Arc<Metadata>, Error> {
        let last = || self.metadata.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, metadata)) = last().clone().filter(|(time, _)| time.elapsed() < FRESH_FOR) {
            return Ok(metadata);
        }
        let request = Request::get(format!("{}/metadata", self.base())).header(header::ACCEPT, FHIR_JSON);
        let statement: Value = json_of(&self.registration.http.send(request, Vec::new())?)?;
        if statement["resourceType"] != "CapabilityStatement" {
            return Err(Error::Answer("is not a CapabilityStatement"));
        }
        Ok(last().insert((Instant::now(), Arc::new(Metadata(statement)))).1.clone())
    }
}

impl Metadata {
    pub fn resource(&self, kind: &str) -> Option<&Value> {
        list(&self.0["rest"]).flat_map(|rest| list(&rest["resource"])).find(|it| it["type"] == kind)
    }

    /// One that lists a type without its interactions is taken to have them all.
    pub fn offers(&self, kind: &str, interaction: &str) -> bool {
        self.resource(kind).is_some_and(|resource| {
            resource["interaction"].is_null()
                || list(&resource["interaction"]).any(|it| it["code"] == interaction)
        })
    }

    pub fn creates_conditionally(&self, kind: &str) -> bool {
        self.resource(kind).is_some_and(|resource| resource["conditionalCreate"] == true)
    }
}
