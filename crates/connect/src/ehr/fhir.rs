//! Requests that carry the token: only to the configured origin, and with retries.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use ureq::http::request::Builder;
use ureq::http::{Method, Request, header};
use url::Url;

use super::{Ehr, Grant};
use crate::Error;
use crate::http::{Answer, json_of};

pub const FHIR_JSON: &str = "application/fhir+json";
/// For all of one stage's requests, such as a chart's searches.
const PATIENCE: Duration = Duration::from_secs(25);
const RETRIES: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const SEARCH_BYTES: usize = 48 << 20;

pub struct Fhir<'a> {
    ehr: &'a Ehr,
    grant: &'a Grant,
    deadline: Instant,
}

pub struct Resource {
    /// As it came, so that 4.10 keeps its last digit.
    pub json: Box<RawValue>,
    pub value: Value,
    /// Under which others may refer to it.
    pub address: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page {
    resource_type: String,
    total: Option<usize>,
    #[serde(default)]
    link: Vec<Value>,
    #[serde(default)]
    entry: Vec<PageEntry>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageEntry {
    full_url: Option<String>,
    resource: Option<Box<RawValue>>,
}

impl<'a> Fhir<'a> {
    pub fn new(ehr: &'a Ehr, grant: &'a Grant) -> Self {
        Self { ehr, grant, deadline: Instant::now() + PATIENCE }
    }

    /// An address that is absolute, or relative to the base.
    pub fn url(&self, address: &str) -> Result<Url, Error> {
        let base = Url::parse(&format!("{}/", self.ehr.base()));
        base.and_then(|base| base.join(address)).map_err(|_| Error::Answer("holds a malformed address"))
    }

    pub fn request(&self, method: Method, url: &Url) -> Result<Builder, Error> {
        if url.origin() != self.ehr.config.fhir_url.origin() {
            return Err(Error::OtherOrigin);
        }
        let token = format!("Bearer {}", self.grant.access_token);
        let request = Request::builder().method(method).uri(url.as_str());
        Ok(request.header(header::AUTHORIZATION, token).header(header::ACCEPT, FHIR_JSON))
    }

    pub fn get(&self, url: &Url) -> Result<Answer, Error> {
        let mut retries = 0;
        while Instant::now() < self.deadline {
            let error = match self.ehr.registration.http.send(self.request(Method::GET, url)?, Vec::new()) {
                Err(error) if error.is_passing() && retries < RETRIES => error,
                outcome => return outcome,
            };
            let pause = error.retry_after().unwrap_or(FIRST_PAUSE * 2_u32.pow(retries));
            if pause >= self.deadline.saturating_duration_since(Instant::now()) {
                return Err(error);
            }
            std::thread::sleep(pause);
            retries += 1;
        }
        Err(Error::TimedOut)
    }

    pub fn read(&self, address: &str) -> Result<Resource, Error> {
        Resource::new(json_of(&self.get(&self.url(address)?)?)?, Some(address.to_owned()))
    }

    /// Adds every page's resources to `found`, which after an error holds those that came before it.
    pub fn search(
        &self,
        kind: &str,
        parameters: &[(&str, &str)],
        found: &mut Vec<Resource>,
    ) -> Result<(), Error> {
        let mut url = self.url(kind)?;
        url.query_pairs_mut().extend_pairs(parameters);
        let (mut visited, mut bytes, mut has_failed) = (HashSet::new(), 0, false);
        while visited.insert(url.clone()) {
            let answer = self.get(&url)?;
            let page: Page = json_of(&answer)?;
            bytes += answer.body().len();
            if page.resource_type != "Bundle" || bytes > SEARCH_BYTES {
                return Err(Error::Answer(if bytes > SEARCH_BYTES {
                    "is too large"
                } else {
                    "is not a bundle"
                }));
            }
            for PageEntry { full_url, resource } in page.entry {
                let Some(resource) = resource.map(|json| Resource::new(json, full_url)).transpose()? else {
                    continue;
                };
                has_failed |= resource.reports_error();
                found.push(resource);
            }
            let next = page
                .link
                .iter()
                .find(|link| link["relation"] == "next")
                .and_then(|link| link["url"].as_str());
            let Some(next) = next else {
                let is_short = page.total.is_some_and(|total| total > found.len());
                return if has_failed || is_short { Err(Error::Answer("is incomplete")) } else { Ok(()) };
            };
            url = url.join(next).map_err(|_| Error::Answer("holds a malformed address"))?;
        }
        Err(Error::Answer("leads back to an earlier page"))
    }
}

impl Resource {
    pub fn new(json: Box<RawValue>, address: Option<String>) -> Result<Self, Error> {
        let value =
            serde_json::from_str::<Value>(json.get()).ok().filter(|it| it["resourceType"].is_string());
        Ok(Self { value: value.ok_or(Error::Answer("is not a FHIR resource"))?, json, address })
    }

    pub fn is(&self, kind: &str) -> bool {
        self.value["resourceType"] == kind
    }

    fn reports_error(&self) -> bool {
        let is_error = |issue: &Value| matches!(issue["severity"].as_str(), Some("error" | "fatal"));
        self.is("OperationOutcome") && list(&self.value["issue"]).any(is_error)
    }
}

pub fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
