//! The chart's standing lists: medications, allergies and problems.

use notewright_chart::{Entry, Fact, NO_KNOWN_ALLERGIES, Regimen, Step};
use serde_json::Value;

use super::Reading;
use super::dosage::{self, duration};
use super::element::{Resource, codes, list, name, status, text};
use crate::facts;
use crate::sink::{NO_DRUG, NO_NAME, NO_TIME};
use crate::time::Moment;

/// A MedicationRequest.
pub fn order(resource: &Resource) -> Result<Reading, String> {
    let value = resource.value;
    if matches!(text(&value["intent"]), "proposal" | "option") {
        return Ok(Reading::Withdrawn("a drug that is only planned".into()));
    }
    let written = resource.time("authoredOn")?;
    let dosages = &value["dosageInstruction"];
    let bound = |index: usize, side: &str| {
        resource.time(&format!("dosageInstruction/{index}/timing/repeat/boundsPeriod/{side}"))
    };
    let valid = resource.time("dispenseRequest/validityPeriod/start");
    let start =
        bound(0, "start")?.map_or(valid, |start| Ok(Some(start)))?.or(written).or(resource.visit_time()?);
    let after = |length: &Value| Some(Moment::exact(start?.start.checked_add(duration(length)?).ok()?));
    // A supply that has run out ends only an order that is known to be over, since others get refilled.
    let supply =
        after(&value["dispenseRequest"]["expectedSupplyDuration"]).filter(|_| value["status"] == "completed");
    let (steps, start, planned_end) = if list(dosages).len() > 1 {
        let steps = dosage::steps(resource, "dosageInstruction", start)?;
        let first = steps.iter().filter_map(|step| step.start).min().map(Moment::exact);
        let ends: Option<Vec<_>> = steps.iter().map(|step| step.until).collect();
        let start =
            start.filter(|start| first.is_none_or(|first| start.start <= first.start)).or(start.and(first));
        (steps, start, ends.and_then(|ends| ends.into_iter().max()).map(Moment::exact))
    } else {
        let end = bound(0, "end")?.or(after(&dosages[0]["timing"]["repeat"]["boundsDuration"]));
        (vec![dosage::read(&dosages[0])], start, end)
    };
    let end = planned_end.or(supply).or(resource.time("dispenseRequest/validityPeriod/end")?);
    medication(resource, steps, [start, written, end])
}

/// A MedicationStatement or a MedicationAdministration.
pub fn intake(resource: &Resource) -> Result<Reading, String> {
    let value = resource.value;
    let asserted = resource.time("dateAsserted")?;
    let start =
        resource.time("effectiveDateTime effectivePeriod/start")?.or(asserted).or(resource.visit_time()?);
    let steps = match list(&value["dosage"]).len() {
        0 => vec![dosage::read(&value["dosage"])],
        1 => vec![dosage::read(&value["dosage"][0])],
        _ => dosage::steps(resource, "dosage", start)?,
    };
    medication(resource, steps, [start, asserted, resource.time("effectivePeriod/end")?])
}

pub fn allergy(resource: &Resource) -> Result<Reading, String> {
    let value = resource.value;
    if matches!(status(&value["clinicalStatus"]).as_str(), "inactive" | "resolved") {
        return Ok(Reading::Withdrawn("an allergy that is no longer active".into()));
    }
    let substance = match name(&value["code"]) {
        _ if codes(&value["code"]).any(|code| matches!(code, "716186003" | "160244002")) => {
            NO_KNOWN_ALLERGIES
        }
        "" => name(&value["reaction"][0]["substance"]),
        substance => substance,
    };
    let start = resource.time("recordedDate onsetDateTime onsetPeriod/start")?.or(resource.visit_time()?);
    Ok(named(facts::standing(start, None, facts::allergy(substance))))
}

pub fn condition(resource: &Resource) -> Result<Reading, String> {
    let value = resource.value;
    let start = resource
        .time("recordedDate")?
        .or(resource.visit_time()?.max(resource.time("onsetDateTime onsetPeriod/start")?));
    let is_over = matches!(status(&value["clinicalStatus"]).as_str(), "inactive" | "resolved")
        || ["abatementAge", "abatementRange", "abatementString"].iter().any(|field| !value[field].is_null());
    let end = resource.time("abatementDateTime abatementPeriod/end abatementPeriod/start")?;
    let problem = match (name(&value["code"]), status(&value["verificationStatus"]).as_str()) {
        (problem, "differential" | "provisional" | "unconfirmed") if !problem.is_empty() => {
            facts::problem(&format!("{} (unconfirmed)", facts::without_snomed_tag(problem)))
        }
        (problem, _) => facts::problem(problem),
    };
    Ok(named(facts::standing(start, end.or(is_over.then(|| facts::assumed_end(start))), problem)))
}

fn medication(
    resource: &Resource,
    steps: Vec<Step>,
    [start, recorded, end]: [Option<Moment>; 3],
) -> Result<Reading, String> {
    let is_dose = resource.type_name() == "MedicationAdministration";
    let status = text(&resource.value["status"]);
    let is_over =
        matches!(status, "completed" | "stopped" | "on-hold") || (is_dose && status != "in-progress");
    let start = start.or(resource.time("meta/lastUpdated")?);
    let name = drug_name(resource);
    if name.is_empty() {
        // Its stored version, if any, must not stay current for want of a name.
        return Ok(if is_over { Reading::Withdrawn(NO_DRUG.into()) } else { Reading::Skipped(NO_DRUG) });
    }
    if is_dose && start.is_none() {
        return Ok(Reading::Skipped(NO_TIME));
    }
    let changed = resource.time("meta/lastUpdated")?;
    let is_held = status == "on-hold" && !is_dose;
    let end = if is_held {
        // FHIR does not date a hold. It is usually the order's last change.
        changed.filter(|changed| start.is_some_and(|start| start.start < changed.start))
    } else {
        // The planned end of something that was cut short is not when it ended.
        let cut_short_by = changed.map_or(resource.clock.now, |changed| changed.end);
        let end = end.filter(|end| status != "on-hold" && (status != "stopped" || end.start <= cut_short_by));
        end.or(is_over.then(|| facts::assumed_end(start)))
    };
    let fact = match &steps[..] {
        [step, ..] if is_dose => Fact::Administration(step.medication(&name)),
        [step] if !is_held => Fact::Medication(step.medication(&name)),
        _ => Fact::Regimen(Regimen { name, steps, is_held }),
    };
    let mut entry = facts::standing(start, end, fact);
    if let Some((start, recorded)) = start.zip(recorded) {
        entry.known = recorded.end.max(start.start);
    }
    Ok(Reading::Entry(entry))
}

fn drug_name(resource: &Resource) -> String {
    let reference = &resource.value["medicationReference"];
    let target = resource.resolve(reference).unwrap_or(&Value::Null);
    let ingredients: Vec<&str> =
        list(&target["ingredient"]).map(|it| name(&it["itemCodeableConcept"])).collect();
    let ingredients = ingredients.join(" / ");
    let names = [
        name(&resource.value["medicationCodeableConcept"]),
        name(&target["code"]),
        text(&reference["display"]),
    ];
    let mut names = names.into_iter().chain([ingredients.trim_matches([' ', '/'])]);
    facts::without_snomed_tag(names.find(|name| !name.is_empty()).unwrap_or_default()).to_owned()
}

fn named(entry: Entry) -> Reading {
    if entry.fact.name().is_empty() { Reading::Skipped(NO_NAME) } else { Reading::Entry(entry) }
}
