//! Which orders are given at a time, and which are held or stopped.

use std::collections::HashMap;

use jiff::SignedDuration;
use jiff::civil::DateTime;

use crate::{Ending, Entry, Fact, Medication, PastOrder};

/// An order that follows its like within this time renews it. A renewal often starts at the next dose.
const RENEWAL_GAP: SignedDuration = SignedDuration::from_hours(24);

/// One order with several dosages, such as a taper, or one that is on hold.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Regimen {
    pub name: String,
    pub steps: Vec<Step>,
    /// The entry's `until` is then when the hold began. Without one, the order never shows as given.
    pub is_held: bool,
}

/// A dosage, and the part of its order's time in which it applies.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Step {
    pub dose: Option<String>,
    pub route: Option<String>,
    pub frequency: Option<String>,
    pub as_needed: bool,
    pub start: Option<DateTime>,
    /// The last moment.
    pub until: Option<DateTime>,
    pub sig: Option<String>,
}

pub(crate) struct Orders {
    pub active: Vec<Medication>,
    /// In the order in which they ended.
    pub past: Vec<PastOrder>,
}

/// A dosage that has begun, with its renewals once they are joined.
struct Course {
    order: Medication,
    /// None while it is given, so that a planned end decides nothing.
    ending: Option<Ending>,
    end: Option<DateTime>,
    /// Among the record's orders.
    place: usize,
}

/// `entries` are those known at `at`, oldest first. An order that was stopped before `since` is left out.
pub(crate) fn at_time(entries: &[&Entry], at: DateTime, since: DateTime) -> Orders {
    let mut courses = Vec::new();
    for entry in entries {
        add_courses(&mut courses, entry, at);
    }
    courses.sort_by_key(|course| course.order.start);
    end_replaced_holds(&mut courses);
    let mut courses = join_renewals(join_scales(courses));
    courses.sort_by_key(|course| (course.end, course.place));

    let mut orders = Orders { active: Vec::new(), past: Vec::new() };
    for Course { order, ending, end, .. } in courses {
        match ending {
            None => orders.active.push(order),
            Some(Ending::Stopped) if end < Some(since) => {}
            Some(status) => orders.past.push(PastOrder { order, status, end }),
        }
    }
    let given: Vec<_> = entries.iter().filter_map(|entry| orders.unordered_dose(entry)).collect();
    orders.active.extend(given);
    orders
}

impl Orders {
    /// A recent dose stands in for an order that the record lacks.
    fn unordered_dose(&self, entry: &Entry) -> Option<Medication> {
        let Fact::Administration(dose) = &entry.fact else { return None };
        let ended_since = self.past.iter().filter(|past| past.end >= entry.time).map(|past| &past.order);
        let mut orders = self.active.iter().chain(ended_since);
        (!orders.any(|order| order.name.eq_ignore_ascii_case(&dose.name))).then(|| dose.begun(None))
    }
}

impl Medication {
    /// As a chart shows it.
    pub(crate) fn begun(&self, start: Option<DateTime>) -> Medication {
        Medication { start, as_needed: self.as_needed || self.says_as_needed(), ..self.clone() }
    }

    /// Equal for orders that differ only in their times.
    pub(crate) fn sameness(&self) -> (String, [Option<String>; 3], bool) {
        // Without a frequency, the sig is all that tells two dosages apart.
        let timing = if self.frequency.is_some() { &self.frequency } else { &self.sig };
        let details = [&self.dose, &self.route, timing].map(Option::clone);
        (self.name.to_lowercase(), details, self.as_needed)
    }
}

impl Step {
    pub fn medication(&self, name: &str) -> Medication {
        let Step { dose, route, frequency, as_needed, start, .. } = self.clone();
        Medication { name: name.to_owned(), dose, route, frequency, as_needed, start, sig: self.sig.clone() }
    }
}

fn add_courses(courses: &mut Vec<Course>, entry: &Entry, at: DateTime) {
    let mut add = |order: Medication, until: Option<DateTime>, is_held: bool| {
        // An order that was called off before its start was never given.
        if order.start > Some(at) || (until.is_some() && until < order.start) {
            return;
        }
        let end = until.filter(|until| *until < at);
        let ending = match is_held {
            true => (until.is_none() || end.is_some()).then_some(Ending::Held),
            false => end.map(|_| Ending::Stopped),
        };
        courses.push(Course { order, ending, end, place: courses.len() });
    };
    match &entry.fact {
        Fact::Medication(order) => add(order.begun(entry.time), entry.until, false),
        Fact::Regimen(Regimen { name, steps, is_held }) => {
            for step in steps {
                let order = step.medication(name).begun(step.start.or(entry.time));
                match step.until.filter(|until| *until < entry.until.unwrap_or(at).min(at)) {
                    Some(ran_out) => add(order, Some(ran_out), false),
                    None => add(order, entry.until, *is_held),
                }
            }
        }
        _ => {}
    }
}

/// A hold is over once the drug has been ordered again by the same route.
fn end_replaced_holds(courses: &mut [Course]) {
    if courses.iter().all(|course| course.ending != Some(Ending::Held)) {
        return;
    }
    let drug = |course: &Course| (course.order.name.to_lowercase(), course.order.route.clone());
    let last_starts: HashMap<_, _> =
        courses.iter().map(|course| (drug(course), course.order.start)).collect();
    for course in courses.iter_mut().filter(|course| course.ending == Some(Ending::Held)) {
        let last_start = last_starts[&drug(course)];
        if last_start > course.order.start && last_start >= course.end {
            course.ending = Some(Ending::Stopped);
        }
    }
}

/// A sliding scale is ordered as one as-needed order for each of its doses, of which only one is ever given.
fn join_scales(courses: Vec<Course>) -> Vec<Course> {
    let mut scales = HashMap::new();
    let mut joined: Vec<Course> = Vec::new();
    for next in courses {
        let Medication { name, dose, route, frequency, as_needed, start, sig } = &next.order;
        let rung =
            dose.as_deref().and_then(|dose| dose.split_once(' ')).filter(|_| *as_needed && start.is_some());
        let Some((figure, unit, amount)) =
            rung.and_then(|(it, unit)| Some((it, unit, it.parse::<f64>().ok()?)))
        else {
            joined.push(next);
            continue;
        };
        let scale = (
            [name, unit].map(str::to_lowercase),
            [route, frequency, sig].map(Option::clone),
            *start,
            next.end,
            next.ending,
        );
        let (place, rungs) = scales.entry(scale).or_insert((joined.len(), Vec::new()));
        rungs.push((amount, figure.to_owned()));
        rungs.sort_by(|a, b| a.0.total_cmp(&b.0));
        match (joined.get_mut(*place), &rungs[..]) {
            (Some(first), [least, .., most]) if least.0 < most.0 => {
                first.order.dose = Some(format!("{}-{} {unit}", least.1, most.1));
            }
            (Some(_), _) => {}
            (None, _) => joined.push(next),
        }
    }
    joined
}

/// `courses` are in the order of their starts. A renewed order keeps its first start.
fn join_renewals(courses: Vec<Course>) -> Vec<Course> {
    let mut latest: HashMap<_, usize> = HashMap::new();
    let mut joined: Vec<Course> = Vec::new();
    for next in courses {
        let sameness = next.order.sameness();
        match latest.get(&sameness).map(|&index| &mut joined[index]) {
            Some(course) if course.ending.is_none() => {}
            Some(course) if next.order.start <= course.end.map(|end| end.saturating_add(RENEWAL_GAP)) => {
                if next.ending != Some(Ending::Stopped) || next.end > course.end {
                    *course =
                        Course { order: Medication { start: course.order.start, ..next.order }, ..next };
                }
            }
            _ => {
                latest.insert(sameness, joined.len());
                joined.push(next);
            }
        }
    }
    joined
}
