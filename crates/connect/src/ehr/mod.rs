//! An EHR that launches the editor by SMART on FHIR, serves the chart, and takes signed notes.

mod chart;
mod document;
mod fhir;
mod launch;
mod references;

use std::num::NonZeroU16;
use std::path::PathBuf;
use std::time::Duration;

use jiff::tz::TimeZone;
use serde::Deserialize;
use url::Url;

use crate::Error;
use crate::http::Http;
use crate::oauth::Registration;
pub use chart::LiveChart;
pub use document::Document;
pub use launch::{Grant, Launched, NoteContext};

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EhrConfig {
    /// What a launch gives as `iss`.
    pub fhir_url: Url,
    pub client_id: String,
    pub client_secret_file: Option<PathBuf>,
    /// In place of the scopes that follow from what is read.
    pub scope: Option<String>,
    /// Resource types that this EHR does not serve.
    #[serde(default)]
    pub without: Vec<String>,
    /// The origins whose pages may show the editor in a frame.
    #[serde(default)]
    pub frame_ancestors: Vec<Url>,
    /// The hospital's, if it is not the workspace's.
    #[serde(default, with = "jiff::fmt::serde::tz::optional")]
    pub time_zone: Option<TimeZone>,
    /// For one request.
    pub timeout_seconds: Option<NonZeroU16>,
}

pub struct Ehr {
    config: EhrConfig,
    registration: Registration,
}

impl Ehr {
    pub fn new(config: EhrConfig, callback: &Url) -> Result<Self, Error> {
        let http =
            Http::new(Duration::from_secs(config.timeout_seconds.map_or(20, |seconds| seconds.get().into())));
        let registration =
            Registration::new(http, &config.client_id, config.client_secret_file.as_deref(), callback)?;
        Ok(Self { config, registration })
    }

    /// With no slash at its end.
    pub fn base(&self) -> &str {
        self.config.fhir_url.as_str().trim_end_matches('/')
    }

    pub fn is_at(&self, issuer: &str) -> bool {
        Url::parse(issuer).is_ok_and(|url| url.as_str().trim_end_matches('/') == self.base())
    }

    pub fn time_zone(&self) -> Option<&TimeZone> {
        self.config.time_zone.as_ref()
    }

    pub fn timeout(&self) -> Duration {
        self.registration.http.timeout
    }

    fn serves(&self, resource: &str) -> bool {
        !self.config.without.iter().any(|it| it.eq_ignore_ascii_case(resource))
    }
}

/// FHIR's own rule, less its limit on length, which some EHRs exceed. Such an id cannot alter an address.
fn is_id(id: &str) -> bool {
    id.contains(|it: char| it.is_ascii_alphanumeric())
        && id.len() <= 256
        && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte))
}
