//! Requests that carry the token: only to the configured origin, and with retries.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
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
/// Each part of a chart has its own, so that a slow one costs no other its time.
const REQUESTS_AT_ONCE: usize = 12;
const SEARCH_BYTES: usize = 48 << 20;

pub struct Fhir<'a> {
    pub ehr: &'a Ehr,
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

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct BundleEntry<'a> {
    full_url: Option<&'a str>,
    resource: &'a RawValue,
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
        self.with_retries(|| self.request(Method::GET, url))
    }

    /// One on another origin, which the site must have named, is fetched without the token.
    pub fn get_attachment(&self, url: &Url) -> Result<Answer, Error> {
        let is_at = |known: &Url| known.origin() == url.origin();
        if is_at(&self.ehr.config.fhir_url) || !self.ehr.config.attachment_origins.iter().any(is_at) {
            return self.get(url);
        }
        self.with_retries(|| Ok(Request::get(url.as_str())))
    }

    fn with_retries(&self, request: impl Fn() -> Result<Builder, Error>) -> Result<Answer, Error> {
        let mut retries = 0;
        while Instant::now() < self.deadline {
            let error = match self.ehr.registration.http.send(request()?, Vec::new()) {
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
        parameters: &[(String, String)],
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

pub fn bundle<'a>(resources: impl IntoIterator<Item = &'a Resource>) -> String {
    let entry = |it: &Resource| {
        serde_json::to_string(&BundleEntry { full_url: it.address.as_deref(), resource: &it.json }).ok()
    };
    let entries: Vec<_> = resources.into_iter().filter_map(entry).collect();
    format!(r#"{{"resourceType": "Bundle", "entry": [{}]}}"#, entries.join(","))
}

/// In the order of `items`.
pub fn in_parallel<Item: Sync, T: Send>(items: &[Item], work: impl Fn(&Item) -> T + Sync) -> Vec<T> {
    std::thread::scope(|scope| {
        let shares = items.chunks(items.len().div_ceil(REQUESTS_AT_ONCE).max(1));
        let threads: Vec<_> =
            shares.map(|share| scope.spawn(|| share.iter().map(&work).collect::<Vec<_>>())).collect();
        threads
            .into_iter()
            .flat_map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}
