//! What a site says of one EHR.

use std::collections::BTreeMap;
use std::num::NonZeroU16;
use std::path::PathBuf;

use jiff::tz::TimeZone;
use notewright_chart::Part;
use serde::Deserialize;
use url::Url;

use super::note_codes::NoteCode;

/// What is left out is as the vendor's profile has it.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EhrConfig {
    /// What a launch gives as `iss`.
    pub fhir_url: Url,
    pub client_id: String,
    pub client_secret_file: Option<PathBuf>,
    #[serde(default)]
    pub vendor: Vendor,
    /// The origins whose pages may show the editor in a frame.
    #[serde(default)]
    pub frame_ancestors: Vec<Url>,
    /// Other origins that attachments are fetched from, without the token.
    #[serde(default)]
    pub attachment_origins: Vec<Url>,
    /// The hospital's, if it is not the workspace's.
    #[serde(default, with = "jiff::fmt::serde::tz::optional")]
    pub time_zone: Option<TimeZone>,
    /// For one request.
    pub timeout_seconds: Option<NonZeroU16>,
    /// By the name of a note's type.
    #[serde(default)]
    pub note_codes: BTreeMap<String, NoteCode>,

    /// In place of the scopes that follow from what is read.
    pub scope: Option<String>,
    /// Resource types that this EHR does not serve.
    pub without: Option<Vec<String>>,
    #[serde(default)]
    pub searches: BTreeMap<Part, Vec<String>>,
    pub page_size: Option<NonZeroU16>,
    pub note_page_size: Option<NonZeroU16>,
    pub other_note_code: Option<NoteCode>,
    pub content_type: Option<String>,
    pub conditional_create: Option<bool>,
    pub needs_encounter: Option<bool>,
    pub links_addenda: Option<bool>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, strum::Display, strum::VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Vendor {
    /// Plain FHIR R4 with US Core and SMART 2.
    #[default]
    Standard,
    Epic,
    #[serde(alias = "oracle-health", alias = "oracle_health", alias = "cerner")]
    Oracle,
    OpenEmr,
}
