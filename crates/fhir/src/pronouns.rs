//! The pronouns that a patient has asked for.

use notewright_chart::Fact;
use serde_json::Value;

use super::Reading;
use super::element::{Resource, codes, list, name, text};
use crate::facts::{self, some};

const EXTENSION: &str = "http://hl7.org/fhir/StructureDefinition/individual-pronouns";
pub const LOINC_CODE: &str = "90778-2";

/// Of those whose period has begun and not ended, the one that began last, or else the first listed.
pub fn of_patient(patient: &Resource) -> Result<Option<String>, String> {
    let mut current = Vec::new();
    for extension in extensions(patient.value) {
        let part = |url| list(&extension["extension"]).find(|part| part["url"] == url).unwrap_or(extension);
        let bound = |side: &str| {
            patient
                .time_in(&part("period")["valuePeriod"][side])
                .map_err(|cause| format!("pronouns: {cause}"))
        };
        let (start, end, now) = (bound("start")?, bound("end")?, patient.clock.now);
        if start.is_none_or(|start| start.start <= now) && end.is_none_or(|end| now <= end.end) {
            current.extend(in_words(part("value")).map(|words| (start, words)));
        }
    }
    Ok(current.into_iter().rev().max_by_key(|(start, _)| *start).map(|(_, words)| words))
}

pub fn extensions(patient: &Value) -> impl Iterator<Item = &Value> {
    list(&patient["extension"]).filter(|extension| extension["url"] == EXTENSION)
}

pub fn observed(observation: &Resource) -> Result<Reading, String> {
    let Some(words) = in_words(observation.value) else {
        return Ok(Reading::Withdrawn("a question about pronouns without an answer".into()));
    };
    let start = observation.time("effectiveDateTime effectiveInstant effectivePeriod/start issued")?;
    let start = start.or(observation.visit_time()?);
    Ok(Reading::Entry(facts::standing(start, None, Fact::Pronouns(words))))
}

fn in_words(holder: &Value) -> Option<String> {
    let concept = &holder["valueCodeableConcept"];
    let coded = codes(concept).find_map(|code| match code {
        "LA29518-0" => Some("he/him"),
        "LA29519-8" => Some("she/her"),
        "LA29520-6" => Some("they/them"),
        _ => None,
    });
    some(coded.unwrap_or(name(concept))).or(some(text(&holder["valueString"])))
}
