//! How one EHR is asked: the standard's way, changed by its vendor's profile and then by the site.

use std::collections::BTreeMap;
use std::num::NonZeroU16;

use notewright_chart::Part;
use serde::Deserialize;
use toml::{Table, Value};

use super::config::{EhrConfig, Vendor};

const VENDORS: &str = include_str!("../../data/vendors.toml");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Profile {
    launch_scope: String,
    read_scope: String,
    write_scope: String,
    /// Types that belong to no patient, and whose scope therefore starts with `user/`.
    user_level_types: Vec<String>,
    without: Vec<String>,
    patient_parameter: String,
    pub page_size: NonZeroU16,
    pub note_page_size: NonZeroU16,
    pub searches: BTreeMap<Part, Vec<String>>,
    /// Tried ahead of the search for notes.
    pub lost_note_searches: Vec<String>,
    /// Each LOINC code with the names of types that have it.
    pub note_types: BTreeMap<String, Vec<String>>,
    /// None for all of them.
    pub accepted_codes: Option<Vec<String>>,
    /// For any other type. Empty if there is none.
    pub other_note_code: String,
    pub content_type: String,
    /// Whether it keeps a note's identifier and honours If-None-Exist. None to go by its metadata.
    pub conditional_create: Option<bool>,
    pub needs_encounter: bool,
    pub links_addenda: bool,
    /// Words by which its metadata shows the vendor.
    pub software: Vec<String>,
}

impl Profile {
    pub fn of(config: &EhrConfig) -> Self {
        let (mut profile, site) = (Self::of_vendor(config.vendor), config.clone());
        profile.searches.extend(site.searches);
        Self {
            without: site.without.unwrap_or(profile.without),
            page_size: site.page_size.unwrap_or(profile.page_size),
            note_page_size: site.note_page_size.unwrap_or(profile.note_page_size),
            content_type: site.content_type.unwrap_or(profile.content_type),
            conditional_create: site.conditional_create.or(profile.conditional_create),
            needs_encounter: site.needs_encounter.unwrap_or(profile.needs_encounter),
            links_addenda: site.links_addenda.unwrap_or(profile.links_addenda),
            ..profile
        }
    }

    pub fn of_vendor(vendor: Vendor) -> Self {
        let vendors: Table = VENDORS.parse().expect("a test reads the built-in profiles");
        let mut merged = vendors["standard"].clone();
        lay_over(&mut merged, &vendors[&vendor.to_string()]);
        merged.try_into().expect("a test reads each built-in profile")
    }

    pub fn serves(&self, resource: &str) -> bool {
        !self.without.iter().any(|it| it.eq_ignore_ascii_case(resource))
    }

    pub fn scope<'a>(&self, types: impl Iterator<Item = &'a str>) -> String {
        let read = |kind: &str| {
            let scope = self.read_scope.replace("{type}", kind);
            if self.user_level_types.iter().any(|it| it == kind) {
                scope.replace("patient/", "user/")
            } else {
                scope
            }
        };
        let reads = types.filter(|kind| self.serves(kind)).map(read);
        [self.launch_scope.clone(), self.write_scope.clone()]
            .into_iter()
            .chain(reads)
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// The value of a search's `patient`.
    pub fn patient(&self, id: &str) -> String {
        self.patient_parameter.replace("{id}", id)
    }
}

fn lay_over(under: &mut Value, over: &Value) {
    let (Value::Table(under), Value::Table(over)) = (&mut *under, over) else { return *under = over.clone() };
    for (name, value) in over {
        lay_over(under.entry(name).or_insert_with(|| value.clone()), value);
    }
}

#[test]
fn every_vendor_has_a_search_for_every_part() {
    for &vendor in <Vendor as strum::VariantArray>::VARIANTS {
        assert_eq!(Profile::of_vendor(vendor).searches.len(), super::parts::PARTS.len());
    }
}
