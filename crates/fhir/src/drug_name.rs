//! What a drug is called. A code is never its name.

use serde_json::Value;

use crate::element::{Resource, list, text, words};
use crate::facts::{some, without_snomed_tag};

/// Both bound the work on Medications that refer to each other.
const MOST_LEVELS: usize = 2;
const MOST_INGREDIENTS: usize = 30;

/// Of an order, a statement or a dose.
pub fn of(resource: &Resource) -> Option<String> {
    in_concept(&resource.value["medicationCodeableConcept"]).or_else(|| {
        referred_to(resource, resource.value, &resource.value["medicationReference"], MOST_LEVELS)
    })
}

fn referred_to(resource: &Resource, holder: &Value, reference: &Value, levels: usize) -> Option<String> {
    let address = text(&reference["reference"]);
    let contained = list(&holder["contained"]).find(|it| address.strip_prefix('#') == Some(text(&it["id"])));
    let medication = contained.or_else(|| resource.follow(address)).unwrap_or(&Value::Null);
    let display =
        Some(text(&reference["display"])).filter(|it| it.contains(char::is_alphabetic) && *it != address);
    in_concept(&medication["code"])
        .or_else(|| in_system_of_names(&medication["identifier"], "value"))
        .or(display.map(|display| without_snomed_tag(display).to_owned()))
        .or_else(|| ingredients(resource, medication, levels.checked_sub(1)?))
}

fn ingredients(resource: &Resource, medication: &Value, levels: usize) -> Option<String> {
    let active = list(&medication["ingredient"]).filter(|it| it["isActive"] != false).take(MOST_INGREDIENTS);
    let name = |it: &Value| {
        in_concept(&it["itemCodeableConcept"])
            .or_else(|| referred_to(resource, medication, &it["itemReference"], levels))
    };
    let names: Vec<_> = active.map(name).collect();
    names.iter().any(Option::is_some).then(|| {
        names
            .iter()
            .map(|name| name.as_deref().unwrap_or("unnamed ingredient"))
            .collect::<Vec<_>>()
            .join(" / ")
    })
}

fn in_concept(concept: &Value) -> Option<String> {
    some(without_snomed_tag(words(concept))).or_else(|| in_system_of_names(&concept["coding"], "code"))
}

/// MIMIC-IV on FHIR gives names as identifiers and codes, in a system called `mimic-medication-name`.
fn in_system_of_names(items: &Value, field: &str) -> Option<String> {
    let named = list(items).filter(|it| text(&it["system"]).to_lowercase().ends_with("name"));
    named.map(|it| text(&it[field])).find(|name| name.contains(char::is_alphabetic)).map(str::to_owned)
}
