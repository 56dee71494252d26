//! Labs, vital signs and cultures.

use notewright_chart::{Culture, Fact, Measurement, vital_signs};
use serde_json::Value;

use super::Reading;
use super::element::{Resource, codes, displays, list, name, number, text, unit};
use crate::facts;
use crate::sink::{NO_NAME, NO_TIME};

/// LOINC codes of urine tests that exports often name by their analyte alone: sodium, potassium,
/// chloride, creatinine, glucose, urea nitrogen, calcium, protein and osmolality.
const URINE_CODES: &str = "2955-3 2828-2 2078-4 2161-8 2350-7 3095-7 17862-4 2888-6 2695-5";

pub fn read(resource: &Resource) -> Result<Reading, String> {
    let value = resource.value;
    let (code, label) = (&value["code"], name(&value["code"]));
    let categories: Vec<String> = list(&value["category"])
        .flat_map(|it| codes(it).chain([text(&it["text"])]))
        .map(str::to_lowercase)
        .collect();
    let is_in = |start: &str| categories.iter().any(|category| category.starts_with(start));
    let vital = vital_name(code).or_else(|| {
        (is_in("vital") && codes(code).any(|it| it == "2708-6")).then_some(vital_signs::OXYGEN_SATURATION)
    });
    let is_other = ["survey", "social", "exam", "imaging", "procedure", "therapy", "activity", "sdoh"]
        .into_iter()
        .any(is_in);
    if is_other && !is_in("lab") && !is_in("vital") {
        return Ok(Reading::Skipped("an observation that is neither a lab nor a vital sign"));
    }
    if label.is_empty() {
        return Ok(Reading::Skipped(NO_NAME));
    }
    let Some(mut measurement) = blood_pressure(value).or_else(|| result(value)).or_else(|| components(value))
    else {
        return Ok(Reading::Withdrawn("an observation without a value, such as a panel".into()));
    };
    let is_vital = measurement.name == vital_signs::BLOOD_PRESSURE
        || is_in("vital")
        || (vital.is_some() && !is_in("lab"));
    let specimen = specimen(resource);
    let fact = if is_in("microbiology") || is_in("mb") {
        let specimen = if specimen.is_empty() { label } else { specimen }.to_owned();
        Fact::Culture(Culture { specimen, result: measurement.value, ..Culture::default() })
    } else if is_vital {
        if measurement.name.is_empty() {
            measurement.name = vital.unwrap_or(label).to_owned();
        }
        Fact::Vital(measurement)
    } else {
        Fact::Lab(Measurement { name: facts::lab_name(label, specimen), ..measurement })
    };
    let time = resource.time("effectiveDateTime effectiveInstant effectivePeriod/end effectivePeriod/start effectiveTiming/event/0")?;
    let issued =
        resource.time("issued")?.or(resource.time_in(&resource.index.issue_time_of_report_on(value))?);
    let issued = if time.or(issued).is_none() { resource.time("meta/lastUpdated")? } else { issued };
    Ok(facts::event(time, issued, fact).map_or(Reading::Skipped(NO_TIME), Reading::Entry))
}

fn vital_name(code: &Value) -> Option<&'static str> {
    codes(code).chain([name(code)]).find_map(facts::vital_name)
}

fn specimen<'a>(resource: &'a Resource) -> &'a str {
    let (code, reference) = (&resource.value["code"], &resource.value["specimen"]);
    let in_loinc_name = displays(code).find_map(facts::split_loinc_name).map(|(_, specimen)| specimen);
    let is_urine = codes(code).any(|code| URINE_CODES.split(' ').any(|urine| urine == code))
        || displays(code)
            .chain([text(&reference["display"])])
            .any(|display| display.to_lowercase().contains("urine"));
    let resolved =
        resource.resolve(reference).map(|specimen| name(&specimen["type"])).filter(|it| !it.is_empty());
    in_loinc_name.or(is_urine.then_some("Urine")).or(resolved).unwrap_or_default()
}

/// The `value[x]` of an observation or of one of its components, without a name.
fn result(holder: &Value) -> Option<Measurement> {
    let amount = |quantity: &Value| format!("{}{}", text(&quantity["comparator"]), text(&quantity["value"]));
    let (field, value) = holder.as_object()?.iter().find(|(field, _)| field.starts_with("value"))?;
    let (value, unit) = match field.as_str() {
        "valueQuantity" => (amount(value), unit(value)),
        "valueCodeableConcept" => (facts::without_snomed_tag(name(value)).to_owned(), ""),
        "valueRange" => {
            (format!("{}-{}", amount(&value["low"]), amount(&value["high"])), unit(&value["high"]))
        }
        "valueRatio" => (format!("{}:{}", amount(&value["numerator"]), amount(&value["denominator"])), ""),
        "valueBoolean" => (if value == true { "yes" } else { "no" }.to_owned(), ""),
        _ => (text(value).to_owned(), ""),
    };
    let abnormal = is_abnormal(holder, &value);
    (!value.is_empty()).then(|| Measurement {
        value,
        unit: facts::unit(unit),
        abnormal,
        ..Measurement::default()
    })
}

/// The laboratory's own judgement, or else a comparison with the range if there is just one.
fn is_abnormal(holder: &Value, value: &str) -> bool {
    let mut judgements =
        list(&holder["interpretation"]).flat_map(|it| codes(it).chain([text(&it["text"])])).peekable();
    if judgements.peek().is_some() {
        return judgements.any(facts::is_abnormal_flag);
    }
    let is_normal_range =
        |range: &&Value| range["type"].is_null() || codes(&range["type"]).any(|code| code == "normal");
    match list(&holder["referenceRange"]).filter(is_normal_range).collect::<Vec<_>>()[..] {
        [range] => {
            facts::out_of_range(value, number(&range["low"]["value"]), number(&range["high"]["value"]))
        }
        _ => false,
    }
}

fn blood_pressure(observation: &Value) -> Option<Measurement> {
    let part =
        |wanted| result(list(&observation["component"]).find(|it| vital_name(&it["code"]) == Some(wanted))?);
    let (systolic, diastolic) = (part(vital_signs::SYSTOLIC)?, part(vital_signs::DIASTOLIC)?);
    Some(Measurement {
        name: vital_signs::BLOOD_PRESSURE.to_owned(),
        value: format!("{}/{}", systolic.value, diastolic.value),
        abnormal: systolic.abnormal || diastolic.abnormal || is_abnormal(observation, ""),
        ..systolic
    })
}

fn components(observation: &Value) -> Option<Measurement> {
    let mut whole = Measurement { abnormal: is_abnormal(observation, ""), ..Measurement::default() };
    let mut parts = Vec::new();
    for (component, part) in list(&observation["component"]).filter_map(|it| Some((it, result(it)?))) {
        parts.push(
            format!("{} {} {}", name(&component["code"]), part.value, part.unit.unwrap_or_default())
                .trim()
                .to_owned(),
        );
        whole.abnormal |= part.abnormal;
    }
    (!parts.is_empty()).then(|| Measurement { value: parts.join("; "), ..whole })
}
