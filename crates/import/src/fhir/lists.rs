//! The chart's standing lists: medications, allergies and problems.

use jiff::SignedDuration;
use notewright_chart::{Entry, Fact, Medication, NO_KNOWN_ALLERGIES};
use serde_json::Value;

use super::Reading;
use super::element::{Resource, codes, list, name, number, status, text, unit};
use crate::facts::{self, some};
use crate::sink::{NO_DRUG, NO_NAME, NO_TIME};
use crate::time::Moment;

/// A MedicationRequest.
pub fn order(resource: &Resource) -> Result<Reading, String> {
    let value = resource.value;
    if matches!(text(&value["intent"]), "proposal" | "option") {
        return Ok(Reading::Withdrawn("a drug that is only planned".into()));
    }
    let repeat = |dosage: usize| format!("dosageInstruction/{dosage}/timing/repeat");
    let last = list(&value["dosageInstruction"]).len().saturating_sub(1);
    let written = resource.time("authoredOn")?;
    let start =
        resource.time(&format!("{}/boundsPeriod/start dispenseRequest/validityPeriod/start", repeat(0)))?;
    let start = start.or(written).or(resource.visit_time()?);
    let after = |length: &Value| Some(Moment::exact(start?.start.checked_add(duration(length)?).ok()?));
    // A supply that has run out ends only an order that is known to be over, since others get refilled.
    let supply =
        after(&value["dispenseRequest"]["expectedSupplyDuration"]).filter(|_| value["status"] == "completed");
    let end = (resource.time(&format!("{}/boundsPeriod/end", repeat(last)))?)
        .or(after(&value["dosageInstruction"][0]["timing"]["repeat"]["boundsDuration"]).filter(|_| last == 0))
        .or(supply)
        .or(resource.time("dispenseRequest/validityPeriod/end")?);
    medication(resource, &value["dosageInstruction"][0], [start, written, end])
}

/// A MedicationStatement or a MedicationAdministration.
pub fn intake(resource: &Resource) -> Result<Reading, String> {
    let value = resource.value;
    let asserted = resource.time("dateAsserted")?;
    let start =
        resource.time("effectiveDateTime effectivePeriod/start")?.or(asserted).or(resource.visit_time()?);
    let dosage = value["dosage"].get(0).unwrap_or(&value["dosage"]);
    medication(resource, dosage, [start, asserted, resource.time("effectivePeriod/end")?])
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
    dosage: &Value,
    [start, recorded, end]: [Option<Moment>; 3],
) -> Result<Reading, String> {
    let is_dose = resource.type_name() == "MedicationAdministration";
    let status = text(&resource.value["status"]);
    let is_over =
        matches!(status, "completed" | "stopped" | "on-hold") || (is_dose && status != "in-progress");
    let start = start.or(resource.time("meta/lastUpdated")?);
    let medication = Medication {
        name: drug_name(resource),
        dose: dose(dosage),
        route: some(facts::without_snomed_tag(name(&dosage["route"]))),
        frequency: frequency(dosage),
        ..Medication::default()
    };
    if medication.name.is_empty() {
        // Its stored version, if any, must not stay current for want of a name.
        return Ok(if is_over { Reading::Withdrawn(NO_DRUG.into()) } else { Reading::Skipped(NO_DRUG) });
    }
    if is_dose && start.is_none() {
        return Ok(Reading::Skipped(NO_TIME));
    }
    // The planned end of something that was cut short is not when it ended.
    let cut_short_by = resource.time("meta/lastUpdated")?.map_or(resource.clock.now, |changed| changed.end);
    let end = end.filter(|end| status != "on-hold" && (status != "stopped" || end.start <= cut_short_by));
    let end = end.or(is_over.then(|| facts::assumed_end(start)));
    let fact = if is_dose { Fact::Administration(medication) } else { Fact::Medication(medication) };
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

fn dose(dosage: &Value) -> Option<String> {
    let given = &dosage["doseAndRate"][0];
    let amount = |quantity: &Value| facts::dose(text(&quantity["value"]), unit(quantity));
    let range = || {
        Some(format!(
            "{}-{}",
            some(text(&given["doseRange"]["low"]["value"]))?,
            amount(&given["doseRange"]["high"])?
        ))
    };
    // A bare number, as in "1" for a tablet, would read as a strength.
    let quantity = [&given["doseQuantity"], &dosage["dose"]].into_iter().find(|it| !unit(it).is_empty());
    quantity.and_then(amount).or_else(range)
}

fn frequency(dosage: &Value) -> Option<String> {
    let repeat = &dosage["timing"]["repeat"];
    let is_range = !repeat["frequencyMax"].is_null() || !repeat["periodMax"].is_null();
    let counted = number(&repeat["period"]).filter(|_| !is_range).map(|period| {
        facts::times_per(number(&repeat["frequency"]).unwrap_or(1.0), period, text(&repeat["periodUnit"]))
    });
    let schedule = some(name(&dosage["timing"]["code"])).or(counted).unwrap_or_default();
    let as_needed = dosage["asNeededBoolean"] == true || dosage["asNeededCodeableConcept"].is_object();
    some(format!("{schedule}{}", if as_needed { " as needed" } else { "" }).trim())
}

fn duration(quantity: &Value) -> Option<SignedDuration> {
    let hours =
        match [text(&quantity["code"]), text(&quantity["unit"])].into_iter().find(|it| !it.is_empty())? {
            "h" | "hours" => 1.0,
            "d" | "day" | "days" => 24.0,
            "wk" | "weeks" => 7.0 * 24.0,
            "mo" | "months" => 30.0 * 24.0,
            _ => return None,
        };
    SignedDuration::try_from_secs_f64(number(&quantity["value"])? * hours * 3600.0).ok()
}

fn named(entry: Entry) -> Reading {
    if entry.fact.name().is_empty() { Reading::Skipped(NO_NAME) } else { Reading::Entry(entry) }
}
