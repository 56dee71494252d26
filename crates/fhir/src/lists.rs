//! The chart's lists of allergies, problems and procedures.

use notewright_chart::{Entry, Fact, NO_KNOWN_ALLERGIES, Procedure};
use serde_json::Value;

use super::Reading;
use super::element::{Resource, categories, codes, list, name, status, text, words};
use crate::facts;
use crate::sink::{NO_NAME, NO_TIME};
use crate::time::Moment;

pub const UNKNOWN_STATUS: &str = "its status is unknown, or not one that is understood";

pub fn allergy(resource: &Resource) -> Result<Reading, String> {
    let (value, code) = (resource.value, &resource.value["code"]);
    if matches!(status(&value["clinicalStatus"]).as_str(), "inactive" | "resolved") {
        return Ok(Reading::Withdrawn("an allergy that is no longer active".into()));
    }
    // A substance in free text is often coded as unknown, and is an allergy all the same.

    let says_nothing =
        facts::is_not_asked(name(code)) || codes(code).any(|code| code == facts::NOT_ASKED_CODE);
    let reactions = reactions(value);
    let substance = match name(code) {
        _ if codes(code).any(|code| matches!(code, "716186003" | "160244002")) => NO_KNOWN_ALLERGIES,
        _ if says_nothing && reactions.is_empty() => {
            return Ok(Reading::Withdrawn("says only that the allergies are not known".into()));
        }
        "" => name(&value["reaction"][0]["substance"]),
        substance => substance,
    };
    let fact = match facts::allergy(substance) {
        Fact::Allergy(name) if !reactions.is_empty() && !name.is_empty() && name != NO_KNOWN_ALLERGIES => {
            Fact::Allergy(format!("{name} ({})", reactions.join(", ")))
        }
        fact => fact,
    };
    let start = resource.time("recordedDate onsetDateTime onsetPeriod/start")?.or(resource.visit_time()?);
    Ok(named(facts::standing(start, None, fact)))
}

pub fn condition(resource: &Resource) -> Result<Reading, String> {
    let value = resource.value;
    let problem = facts::without_snomed_tag(name(&value["code"]));
    let categories = categories(value);
    let is_about_family =
        |said: &str| ["family history", "family-history", "fh:"].iter().any(|it| said.starts_with(it));
    if is_about_family(&problem.to_lowercase()) || categories.iter().any(|it| is_about_family(it)) {
        return Ok(Reading::Withdrawn("a condition of the patient's relatives".into()));
    }
    let clinical_status = status(&value["clinicalStatus"]);
    let is_over = match clinical_status.as_str() {
        "inactive" | "resolved" => true,
        "" | "active" | "recurrence" | "relapse" | "remission" => {
            ["abatementAge", "abatementRange", "abatementString"].iter().any(|field| !value[field].is_null())
        }
        _ => return Ok(Reading::Withdrawn(UNKNOWN_STATUS.into())),
    };
    let is_of_visit = categories.iter().any(|it| it.contains("diagnosis") || it.contains("billing"))
        && !categories.iter().any(|it| it.starts_with("problem"));
    let visit = resource.visit()?;
    let is_billing_code =
        is_of_visit && list(&value["code"]["coding"]).any(|it| text(&it["system"]).contains("icd"));
    // A stay is coded once it is over.
    let coded =
        visit.and_then(|visit| visit.end.filter(|_| visit.is_stay && is_billing_code).or(visit.start));
    let start =
        resource.time("recordedDate")?.or(coded.max(resource.time("onsetDateTime onsetPeriod/start")?));
    let mut end = resource.time("abatementDateTime abatementPeriod/end abatementPeriod/start")?;
    end = end.or(is_over.then(|| facts::assumed_end(start)));
    if is_of_visit && end.is_none() && !visit.is_some_and(|visit| visit.is_stay && visit.end.is_none()) {
        let Some(last) = start.max(visit.and_then(|visit| visit.end)).or(resource.time("meta/lastUpdated")?)
        else {
            return Ok(Reading::Withdrawn(NO_TIME.into()));
        };
        end = Some(Moment::exact(last.end.saturating_add(facts::AFTER_VISIT)));
    }
    let problem = match status(&value["verificationStatus"]).as_str() {
        _ if problem.is_empty() => String::new(),
        "differential" | "provisional" | "unconfirmed" => format!("{problem} (unconfirmed)"),
        _ if clinical_status == "remission" => format!("{problem} (in remission)"),
        _ => problem.to_owned(),
    };
    Ok(named(facts::standing(start, end, facts::problem(&problem))))
}

pub fn procedure(resource: &Resource) -> Result<Reading, String> {
    let name = facts::without_snomed_tag(words(&resource.value["code"]));
    let name =
        ["(procedure)", "(regime/therapy)"].iter().fold(name, |name, tag| name.trim_end_matches(tag)).trim();
    let end = match status(&resource.value["status"]).as_str() {
        "completed" => resource.time("performedPeriod/end")?,
        "in-progress" => None,
        "preparation" | "on-hold" | "stopped" => {
            return Ok(Reading::Withdrawn("a procedure that was not begun, or was broken off".into()));
        }
        _ => return Ok(Reading::Withdrawn(UNKNOWN_STATUS.into())),
    };
    let fact = Fact::Procedure(Procedure { name: name.to_owned(), time: None });
    let entry = facts::event(resource.time("performedDateTime performedPeriod/start")?, end, fact);
    Ok(entry.map_or(Reading::Skipped(NO_TIME), named))
}

fn reactions(allergy: &Value) -> Vec<&str> {
    let mut seen = rustc_hash::FxHashSet::default();
    let signs = list(&allergy["reaction"]).flat_map(|reaction| {
        let coded: Vec<_> = list(&reaction["manifestation"]).map(words).filter(|it| !it.is_empty()).collect();
        if coded.is_empty() { vec![text(&reaction["description"])] } else { coded }
    });
    let signs = signs.map(facts::without_snomed_tag);
    signs
        .filter(|sign| !sign.is_empty() && !sign.eq_ignore_ascii_case("unknown") && seen.insert(*sign))
        .collect()
}

fn named(entry: Entry) -> Reading {
    if entry.fact.name().is_empty() { Reading::Skipped(NO_NAME) } else { Reading::Entry(entry) }
}
