//! An EHR that launches the editor by SMART on FHIR, serves the chart, and takes signed notes.

mod attachments;
mod chart;
mod config;
mod document;
mod encounters;
mod fhir;
mod launch;
mod lost_note;
mod metadata;
mod note_codes;
mod parts;
mod profile;
pub mod readiness;
mod references;
mod scopes;

use std::time::Duration;

use jiff::tz::TimeZone;
use url::Url;

use crate::Error;
use crate::http::Http;
use crate::oauth::Registration;
pub use chart::LiveChart;
pub use config::EhrConfig;
pub use document::{Amended, Document, Obstacle};
pub use encounters::Encounter;
pub use launch::{Grant, Launched, NoteContext};
pub use lost_note::Sighting;
use metadata::LastMetadata;
pub use parts::Gap;
use profile::Profile;

pub struct Ehr {
    config: EhrConfig,
    profile: Profile,
    registration: Registration,
    metadata: LastMetadata,
}

impl Ehr {
    pub fn new(config: EhrConfig, callback: &Url) -> Result<Self, Error> {
        let http =
            Http::new(Duration::from_secs(config.timeout_seconds.map_or(20, |seconds| seconds.get().into())));
        let registration =
            Registration::new(http, &config.client_id, config.client_secret_file.as_deref(), callback)?;
        Ok(Self { profile: Profile::of(&config), config, registration, metadata: LastMetadata::default() })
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
}

/// FHIR's own rule, less its limit on length, which some EHRs exceed. Such an id cannot alter an address.
fn is_id(id: &str) -> bool {
    id.contains(|it: char| it.is_ascii_alphanumeric())
        && id.len() <= 256
        && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte))
}
