//! Orders, home medications and doses given, and when each ends.

use jiff::SignedDuration;
use jiff::civil::DateTime;
use notewright_chart::{Fact, Medication, Regimen, Step};
use serde_json::Value;

use crate::dosage::{self, duration};
use crate::element::{Resource, categories, codes, list, number, status, text};
use crate::lists::UNKNOWN_STATUS;
use crate::sink::{NO_DRUG, NO_TIME};
use crate::time::Moment;
use crate::{Reading, drug_name, facts};

/// Without refills, a shorter supply is a course. A longer one is often a long-term drug that awaits renewal.
const MONTHS_SUPPLY: SignedDuration = SignedDuration::from_hours(28 * 24);

#[derive(Clone, Copy, PartialEq)]
enum State {
    Active,
    Held,
    Completed,
    Stopped,
}

struct Course {
    steps: Vec<Step>,
    start: Option<Moment>,
    recorded: Option<Moment>,
    /// As planned or stated, which a stop or a hold may come before.
    end: Option<Moment>,
    is_home: bool,
}

/// A MedicationRequest.
pub fn order(resource: &Resource) -> Result<Reading, String> {
    let value = resource.value;
    if matches!(text(&value["intent"]), "proposal" | "option") {
        return Ok(Reading::Withdrawn("a drug that is only planned".into()));
    }
    let recorded = resource.time("authoredOn")?;
    let begun = resource
        .time("dosageInstruction/0/timing/repeat/boundsPeriod/start dispenseRequest/validityPeriod/start")?;
    let start = begun.or(recorded).or(resource.visit_time()?);
    let steps = dosage::steps(resource, "dosageInstruction", start)?;
    let first = steps.iter().filter_map(|step| step.start).min().map(Moment::exact);
    let start =
        start.filter(|start| first.is_none_or(|first| start.start <= first.start)).or(start.and(first));
    let ends: Option<Vec<_>> = steps.iter().map(|step| step.until).collect();
    let planned_end = ends.and_then(|ends| ends.into_iter().max()).map(Moment::exact);
    let end = planned_end.or_else(|| end_of_supply(value, start?));

    let categories = categories(value);
    let is_in = |wanted: &str| categories.iter().any(|category| category == wanted);
    let is_reported = value["reportedBoolean"] == true
        || value["reportedReference"].is_object()
        || is_in("patientspecified");
    // Out of hospital, a prescription is the current order. In hospital, it is what the patient took before.
    let admitted = resource.time_in(&resource.index.start_of_open_stay(value))?;
    let is_from_before_stay = is_in("community")
        && admitted.is_some_and(|admitted| start < Some(admitted))
        && state(value) == Some(State::Active);
    let is_home = (is_reported && !is_in("inpatient")) || is_from_before_stay;
    medication(resource, Course { steps, start, recorded, end, is_home })
}

/// A MedicationStatement.
pub fn statement(resource: &Resource) -> Result<Reading, String> {
    let recorded = resource.time("dateAsserted")?;
    let start =
        resource.time("effectiveDateTime effectivePeriod/start")?.or(recorded).or(resource.visit_time()?);
    // Where nothing speaks of a hospital, statements are the list of current drugs.
    let is_home = match &categories(resource.value)[..] {
        [] => {
            resource.visit()?.is_some_and(|visit| visit.is_stay)
                || resource.time_in(&resource.index.start_of_open_stay(resource.value))?.is_some()
        }
        categories => !categories.iter().any(|category| category == "inpatient"),
    };
    let course = Course {
        steps: dosage::steps(resource, "dosage", start)?,
        start,
        recorded,
        end: resource.time("effectivePeriod/end")?,
        is_home,
    };
    medication(resource, course)
}

/// A MedicationAdministration.
pub fn dose(resource: &Resource) -> Result<Reading, String> {
    let Some(state) = state(resource.value) else { return Ok(Reading::Withdrawn(UNKNOWN_STATUS.into())) };
    let Some(name) = drug_name::of(resource) else { return Ok(unnamed(resource, state)) };
    let start = resource.time("effectiveDateTime effectivePeriod/start")?.or(resource.visit_time()?);
    let start = start.or(resource.time("meta/lastUpdated")?);
    if start.is_none() {
        return Ok(Reading::Skipped(NO_TIME));
    }
    let end = match (resource.time("effectivePeriod/end")?, state) {
        (Some(end), _) => Some(end),
        (None, State::Active) => resource.visit()?.and_then(|visit| visit.end),
        (None, _) => Some(facts::assumed_end(start)),
    };
    let given = dosage::read(&resource.value["dosage"]).medication(&name);
    Ok(Reading::Entry(facts::standing(start, end, Fact::Administration(given))))
}

fn medication(resource: &Resource, mut course: Course) -> Result<Reading, String> {
    let Some(mut state) = state(resource.value) else { return Ok(Reading::Withdrawn(UNKNOWN_STATUS.into())) };
    let Some(name) = drug_name::of(resource) else { return Ok(unnamed(resource, state)) };
    course.start = course.start.or(resource.time("meta/lastUpdated")?);
    let discharge = discharge(resource, &course)?;
    if state == State::Held && discharge.is_some() {
        // A held order shows as held for ever, but a hold does not outlast the stay of its order.
        let at_once = Moment::exact(course.start.map_or(DateTime::MIN, |start| start.start));
        course.end = Some(true_end(resource, &course, state)?.unwrap_or(at_once));
        state = State::Completed;
    }
    let end =
        [true_end(resource, &course, state)?, discharge].into_iter().flatten().min_by_key(|end| end.end);
    let Course { steps, start, recorded, is_home, .. } = course;
    let alone = |step: &Step| Medication { start: None, ..step.medication(&name) };
    let fact = match &steps[..] {
        _ if state == State::Held => Fact::Regimen(Regimen { name, steps, is_held: true }),
        [step] if is_home => Fact::HomeMedication(alone(step)),
        [step] => Fact::Medication(alone(step)),
        _ if is_home => Fact::HomeMedication(with_steps_as_sig(name, &steps)),
        _ => Fact::Regimen(Regimen { name, steps, is_held: false }),
    };
    let stopped = start.filter(|start| state == State::Stopped && end == Some(Moment::exact(start.start)));
    let mut entry = match stopped {
        Some(start) => facts::stopped(start, fact),
        None => facts::standing(start, end, fact),
    };
    if let Some((start, recorded)) = start.zip(recorded) {
        entry.known = recorded.end.max(if stopped.is_some() { entry.known } else { start.start });
    }
    Ok(Reading::Entry(entry))
}

/// None for `unknown`, and for whatever else is not understood.
fn state(resource: &Value) -> Option<State> {
    Some(match status(&resource["status"]).as_str() {
        "active" | "in-progress" => State::Active,
        "on-hold" => State::Held,
        "completed" | "ended" => State::Completed,
        "stopped" | "discontinued" => State::Stopped,
        _ => return None,
    })
}

/// An earlier export may have named it. That version stands only while it is active and its Medication is absent.
fn unnamed(resource: &Resource, state: State) -> Reading {
    let reference = &resource.value["medicationReference"];
    if state == State::Active && reference.is_object() && resource.resolve(reference).is_none() {
        Reading::Skipped(NO_DRUG)
    } else {
        Reading::Withdrawn(NO_DRUG.into())
    }
}

/// FHIR R4 does not date a hold or a stop. It is usually the order's last change.
fn true_end(resource: &Resource, course: &Course, state: State) -> Result<Option<Moment>, String> {
    let is_after_start = |time: &Moment| course.start.is_some_and(|start| start.start < time.start);
    let changed = resource.time("statusChanged meta/lastUpdated")?.filter(is_after_start);
    let now = Moment::exact(resource.clock.now.saturating_sub(SignedDuration::from_secs(1)));
    // The window for dispensing ends no order. It only dates the end of one that is known to be over.
    let stated = course.end.or(resource.time("dispenseRequest/validityPeriod/end")?);
    let end = match state {
        State::Active => return Ok(course.end),
        State::Held => return Ok(changed),
        State::Completed => stated,
        State::Stopped => stated
            .filter(|end| end.start <= changed.unwrap_or(now).end)
            .or(changed)
            .or(course.start.map(|start| Moment::exact(start.start))),
    };
    let end = end.unwrap_or_else(|| facts::assumed_end(course.start));
    Ok([Some(end), changed, Some(now).filter(is_after_start)].into_iter().flatten().min())
}

/// Only of an order that is over or is a short course, since others get refilled.
fn end_of_supply(order: &Value, start: Moment) -> Option<Moment> {
    let request = &order["dispenseRequest"];
    let (fill, refills) =
        (duration(&request["expectedSupplyDuration"])?, number(&request["numberOfRepeatsAllowed"]));
    let is_course = match codes(&order["courseOfTherapyType"]).next() {
        Some(kind) => kind == "acute",
        None => {
            refills == Some(0.0)
                && fill < MONTHS_SUPPLY
                && !list(&order["dosageInstruction"]).any(dosage::is_as_needed)
        }
    };
    let supply =
        SignedDuration::try_from_secs_f64(fill.as_secs_f64() * (1.0 + refills.unwrap_or(0.0))).ok()?;
    let end = Moment::exact(start.start.checked_add(supply).ok()?);
    (is_course || state(order) == Some(State::Completed)).then_some(end)
}

/// The end of the visit, for a drug that is given only during it. A prescription to take home has the same visit.
fn discharge(resource: &Resource, course: &Course) -> Result<Option<Moment>, String> {
    let Some(visit) = resource.visit()?.filter(|_| !course.is_home) else { return Ok(None) };
    let is_given_there = match &categories(resource.value)[..] {
        [] => visit.is_stay && resource.value["dispenseRequest"].is_null(),
        categories => categories.iter().any(|category| category == "inpatient"),
    };
    Ok(visit.end.filter(|end| is_given_there && course.start.is_none_or(|start| start.start <= end.end)))
}

/// A home medication has one dosage, and none of several may pass for it.
fn with_steps_as_sig(name: String, steps: &[Step]) -> Medication {
    let in_words =
        |step: &Step| step.sig.clone().unwrap_or_else(|| step.medication("").to_string().trim().to_owned());
    let sig = steps.iter().map(in_words).filter(|words| !words.is_empty()).collect::<Vec<_>>().join("; ");
    Medication { name, sig: facts::some(&sig), ..Medication::default() }
}
