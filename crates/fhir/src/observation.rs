//! Labs, vital signs and cultures.

use notewright_chart::{Culture, Entry, Fact, Measurement, Susceptibility, vital_signs};
use serde_json::Value;

use super::element::{
    Resource, categories, codes, displays, list, local_path, name, number, text, unit, words,
};
use super::{Reading, cultures, pronouns};
use crate::facts;
use crate::sink::{NO_NAME, NO_TIME};

/// LOINC codes of urine tests that exports often name by their analyte alone: sodium, potassium,
/// chloride, creatinine, glucose, urea nitrogen, calcium, protein and osmolality.
const URINE_CODES: &str = "2955-3 2828-2 2078-4 2161-8 2350-7 3095-7 17862-4 2888-6 2695-5";

/// How the categories of laboratory results start: FHIR's own, and the sections that servers give instead.
const LAB_CATEGORIES: [&str; 13] = [
    "lab",
    "chem",
    "hemat",
    "haemat",
    "coag",
    "blood gas",
    "blood bank",
    "serolog",
    "immunolog",
    "toxicolog",
    "urinalysis",
    "virolog",
    "microbiology",
];
/// The same as HL7's codes, and as SNOMED's "laboratory procedure".
const LAB_SECTIONS: [&str; 10] = ["ch", "hm", "bg", "blb", "sr", "imm", "tx", "vr", "mb", "108252007"];

const NOT_MEASURED: &str = "an observation that is neither a lab nor a vital sign";

pub fn read(resource: &Resource) -> Result<Reading, String> {
    let value = resource.value;
    let (code, label) = (&value["code"], name(&value["code"]));
    if codes(code).any(|code| code == pronouns::LOINC_CODE) {
        return pronouns::observed(resource);
    }
    let categories = categories(value);
    let is_in = |start: &str| categories.iter().any(|category| category.starts_with(start));
    let vital = vital_name(code).or_else(|| {
        (is_in("vital") && codes(code).any(|it| it == "2708-6")).then_some(vital_signs::OXYGEN_SATURATION)
    });
    let is_other = ["survey", "social", "exam", "imaging", "procedure", "therapy", "activity", "sdoh"]
        .into_iter()
        .any(is_in);
    if is_other && !is_in("lab") && !is_in("vital") {
        return Ok(Reading::Skipped(NOT_MEASURED));
    }
    if is_about_another(resource) {
        return Ok(Reading::Withdrawn(
            "an observation about someone else, such as a relative or a fetus".into(),
        ));
    }
    let is_lab = match &categories[..] {
        [] => may_be_lab(value),
        _ => {
            LAB_CATEGORIES.into_iter().any(is_in)
                || categories.iter().any(|category| LAB_SECTIONS.contains(&category.as_str()))
                || displays(code).any(|display| facts::split_loinc_name(display).is_some())
        }
    };
    if !is_lab && !is_in("vital") && vital.is_none() {
        return Ok(Reading::Withdrawn(NOT_MEASURED.into()));
    }
    if label.is_empty() {
        return Ok(Reading::Skipped(NO_NAME));
    }
    if let Some(tested) = cultures::susceptibility(value) {
        return susceptibility(resource, tested);
    }
    let organism = cultures::organism_in_code(value)
        .map(|name| Measurement { value: name.to_owned(), ..Measurement::default() });
    let is_pending = label.to_lowercase().contains("culture")
        && facts::is_awaited(text(&value["status"]))
        && value["hasMember"].is_null();
    let pending =
        is_pending.then(|| Measurement { value: Culture::PENDING.to_owned(), ..Measurement::default() });
    let Some(mut measurement) = organism
        .or_else(|| blood_pressure(value))
        .or_else(|| result(value))
        .or_else(|| components(value))
        .or_else(|| comment(value).filter(|_| is_lab))
        .or(pending)
    else {
        return Ok(Reading::Withdrawn("an observation without a value, such as a panel".into()));
    };
    let is_vital = measurement.name == vital_signs::BLOOD_PRESSURE
        || is_in("vital")
        || (vital.is_some() && !is_in("lab"));
    let specimen = specimen(resource);
    let is_microbiology = is_in("microbiology") || is_in("mb");
    let fact = if is_microbiology || is_pending || cultures::growth(value).is_some() {
        let own_name = facts::lab_name(label, specimen);
        let specimen = match resource.index.cultures.name_of_culture_with(value) {
            _ if is_microbiology && !specimen.is_empty() => specimen.to_owned(),
            _ if own_name.to_lowercase().contains("culture") => own_name,
            Some(culture) => facts::lab_name(culture, specimen),
            None if specimen.is_empty() => own_name,
            None => specimen.to_owned(),
        };
        Fact::Culture(Culture { specimen, result: measurement.value, ..Culture::default() })
    } else if is_vital {
        if measurement.name.is_empty() {
            measurement.name = vital.unwrap_or(label).to_owned();
        }
        Fact::Vital(measurement)
    } else {
        Fact::Lab(Measurement { name: facts::lab_name(label, specimen), ..measurement })
    };
    Ok(timed(resource, fact)?.map_or(Reading::Skipped(NO_TIME), Reading::Entry))
}

/// A row of its culture, which the chart joins to the others. It is known days after the organism.
fn susceptibility(resource: &Resource, tested: Susceptibility) -> Result<Reading, String> {
    let name = format!("{} susceptibility", tested.drug);
    let alone = Measurement { name, value: tested.result.letter().to_owned(), ..Measurement::default() };
    let own = timed(resource, Fact::Lab(alone))?;
    if let Some((origin, isolate)) = resource.index.cultures.isolate_of(resource.value) {
        if let Some(reason) = resource.index.withdrawal(&isolate) {
            return Ok(Reading::Withdrawn(reason));
        }
        if let Reading::Entry(mut entry) = read(&Resource { value: &isolate, origin, ..*resource })?
            && let Fact::Culture(culture) = &mut entry.fact
        {
            culture.susceptibilities.push(tested);
            entry.known = own.map_or(entry.known, |own| own.known.max(entry.known));
            return Ok(Reading::Entry(entry));
        }
    }
    Ok(own.map_or(Reading::Skipped(NO_TIME), Reading::Entry))
}

/// A `focus` is what was observed in place of the patient.
fn is_about_another(resource: &Resource) -> bool {
    let patient = || resource.index.patient_of(resource.value, resource.origin);
    list(&resource.value["focus"]).any(|focus| {
        let path = local_path(text(&focus["reference"])).unwrap_or(text(&focus["type"]));
        let is_thing = ["Device", "Specimen", "Condition", "Procedure", "Observation"]
            .iter()
            .any(|it| path.starts_with(it));
        !is_thing && resource.index.patient_at(focus, resource.origin) != patient()
    })
}

/// For an observation without a category, as many labs are.
fn may_be_lab(observation: &Value) -> bool {
    let label = name(&observation["code"]).to_lowercase();
    let is_answer =
        list(&observation["derivedFrom"]).any(|it| text(&it["reference"]).contains("QuestionnaireResponse"));
    !is_answer
        && ["valueDateTime", "valueTime", "valuePeriod"].iter().all(|field| observation[field].is_null())
        && !["preference", "survey", "questionnaire", "coma s"].iter().any(|word| label.contains(word))
}

/// A result that stands only in the laboratory's judgement or its comment.
fn comment(observation: &Value) -> Option<Measurement> {
    let judgements = list(&observation["interpretation"]).map(words);
    let said = judgements.chain(list(&observation["note"]).map(|note| text(&note["text"])));
    let value = said.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ");
    let is_result =
        !value.is_empty() && observation["hasMember"].is_null() && observation["dataAbsentReason"].is_null();
    is_result.then(|| Measurement { value, abnormal: is_abnormal(observation, ""), ..Measurement::default() })
}

fn timed(resource: &Resource, fact: Fact) -> Result<Option<Entry>, String> {
    let time = resource.time("effectiveDateTime effectiveInstant effectivePeriod/end effectivePeriod/start effectiveTiming/event/0")?;
    let issued = resource
        .time("issued")?
        .or(resource.time_in(&resource.index.issue_time_of_report_on(resource.value))?);
    let issued = if time.or(issued).is_none() { resource.time("meta/lastUpdated")? } else { issued };
    Ok(facts::event(time, issued, fact))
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
    let resolved = resource
        .resolve(reference)
        .map(|specimen| specimen.as_str().unwrap_or(name(&specimen["type"])))
        .filter(|it| !it.is_empty());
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
