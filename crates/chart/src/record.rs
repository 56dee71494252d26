//! What is on file for a patient, and the one function that turns it into the chart at a time.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use jiff::SignedDuration;
use jiff::civil::DateTime;

use crate::orders::{self, Orders};
use crate::{
    Chart, Culture, Entry, Fact, Kind, Measurement, Medication, Note, Patient, Procedure, Pronouns, Window,
    vital_signs,
};

/// How every way of recording "no known allergy" reads on a chart.
pub const NO_KNOWN_ALLERGIES: &str = "No known allergies";

/// How long a stopped order shows outside a stay.
const RECENTLY: SignedDuration = SignedDuration::from_hours(30 * 24);
/// Inpatient orders run out about then, which says nothing of what the patient takes at home.
const AFTER_DISCHARGE: SignedDuration = SignedDuration::from_hours(48);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    pub patient: Patient,
    /// In any order.
    pub entries: Vec<Entry>,
}

impl Record {
    /// The chart as staff could have known it at `at`. Holds nothing from later.
    pub fn chart_at(&self, at: DateTime, window: Window) -> Chart {
        let entries = self.entries_in_view(at, window);
        let stays: Vec<&Entry> = entries.iter().copied().filter(|entry| entry.fact == Fact::Stay).collect();
        let admitted = admission(&stays, at);
        let Orders { active, past } =
            orders::at_time(&entries, at, admitted.unwrap_or_else(|| start_of_recent_past(&stays, at)));
        let pronouns = self.patient.pronouns.as_deref().or_else(|| {
            entries.iter().rfind(|entry| entry.fact.kind() == Kind::Pronouns).map(|entry| entry.fact.name())
        });
        let mut chart = Chart {
            name: self.patient.name.clone(),
            sex: self.patient.sex,
            age: self.patient.age_at(at),
            age_in_days: self.patient.age_in_days_at(at),
            pronouns: pronouns.and_then(Pronouns::read),
            at: Some(at),
            admitted,
            medications: active,
            past_orders: past,
            ..Chart::default()
        };
        chart.problems = problems_newest_first(&entries);
        for entry in entries {
            let time = entry.time;
            match &entry.fact {
                Fact::Medication(_)
                | Fact::Regimen(_)
                | Fact::Administration(_)
                | Fact::Stay
                | Fact::Problem(_)
                | Fact::Pronouns(_) => {}
                // A note that was signed through the API is stored as it came.
                Fact::Note(note) => {
                    chart.notes.push(Note {
                        time,
                        text: crate::with_plain_breaks(&note.text),
                        ..note.clone()
                    });
                }
                // Its entry's time is when it was listed, not when the patient began to take it.
                Fact::HomeMedication(drug) => chart.home_medications.push(drug.begun(None)),
                Fact::Procedure(procedure) => chart.procedures.push(Procedure { time, ..procedure.clone() }),
                // Some formats keep cultures, like vital signs, among the labs.
                Fact::Lab(lab) if lab.name.ends_with(" culture") || lab.name.ends_with(" Culture") => {
                    chart.microbiology.push(Culture {
                        specimen: lab.name.clone(),
                        result: lab.value.clone(),
                        time,
                        susceptibilities: Vec::new(),
                    });
                }
                Fact::Lab(lab) if !vital_signs::is_standard_name(&lab.name) => {
                    chart.labs.push(Measurement { time, ..lab.clone() });
                }
                Fact::Lab(vital) | Fact::Vital(vital) => {
                    chart.vitals.push(Measurement { time, ..vital.clone() })
                }
                Fact::Allergy(allergy) => chart.allergies.push(allergy.clone()),
                Fact::Culture(culture) => chart.microbiology.push(Culture { time, ..culture.clone() }),
            }
        }
        chart.vitals = vital_signs::pair_blood_pressures(chart.vitals);
        drop_repeats(&mut chart);
        crate::allergies::drop_contradicted_denials(&mut chart.allergies);
        if window == Window::Recent {
            keep_latest(&mut chart.labs, Window::RECENT_VALUES, |lab| lab.name.clone());
            crate::window::thin_vitals(&mut chart.vitals, at);
            keep_latest(&mut chart.microbiology, Window::RECENT_VALUES, |culture| culture.specimen.clone());
        }
        chart
    }

    /// Oldest first. Ties go by name, so that the order of an export's rows does not show.
    fn entries_in_view(&self, at: DateTime, window: Window) -> Vec<&Entry> {
        let mut entries: Vec<&Entry> = self.entries.iter().filter(|entry| entry.known <= at).collect();
        entries.sort_by_key(|entry| entry.known);
        let mut room = Kind::ALL.map(|kind| window.most_rows(kind).unwrap_or(usize::MAX));
        let earliest = Kind::ALL.map(|kind| window.earliest(kind, at));
        entries.reverse();
        entries.retain(|entry| {
            let index = entry.fact.kind() as usize - 1;
            let fits = room[index] > 0;
            room[index] = room[index].saturating_sub(1);
            fits && entry.place_in_time() >= earliest[index]
                && (entry.holds_at(at) || entry.fact.kind().matters_once_ended())
                && !entry.fact.is_blank()
        });
        entries.reverse();
        entries.sort_by_key(|entry| (entry.place_in_time(), entry.fact.name()));
        entries
    }
}

fn problems_newest_first(entries: &[&Entry]) -> Vec<String> {
    let mut problems: Vec<_> = entries.iter().filter(|entry| entry.fact.kind() == Kind::Problem).collect();
    problems.sort_by_key(|entry| std::cmp::Reverse(entry.place_in_time()));
    problems.iter().map(|entry| entry.fact.name().to_owned()).collect()
}

/// The start of the stay that covers `at`. One without a discharge is over once another has begun.
fn admission(stays: &[&Entry], at: DateTime) -> Option<DateTime> {
    let (latest, earlier) = stays.split_last()?;
    let mut possible = earlier.iter().filter(|stay| stay.until.is_some()).chain([latest]);
    possible.rfind(|stay| stay.holds_at(at))?.time
}

fn start_of_recent_past(stays: &[&Entry], at: DateTime) -> DateTime {
    let discharges = stays.iter().filter_map(|stay| stay.until).filter(|discharge| *discharge < at);
    discharges
        .map(|time| time.saturating_add(AFTER_DISCHARGE))
        .fold(at.saturating_sub(RECENTLY), DateTime::max)
}

/// Lists are taken and diagnoses coded at every stay.
fn drop_repeats(chart: &mut Chart) {
    keep_first(&mut chart.medications, Medication::sameness);
    keep_first(&mut chart.home_medications, Medication::sameness);
    keep_first(&mut chart.procedures, |it| (it.time, it.name.to_lowercase()));
    keep_first(&mut chart.allergies, |allergy| allergy.to_lowercase());
    keep_first(&mut chart.problems, |problem| problem.to_lowercase());
    chart.microbiology = join_cultures(std::mem::take(&mut chart.microbiology));
    chart.labs.dedup();
    chart.vitals.dedup();
    chart.notes.dedup();
}

/// A culture is listed once per antibiotic, and again as results come in. The last result for a drug counts.
fn join_cultures(rows: Vec<Culture>) -> Vec<Culture> {
    let mut places = HashMap::new();
    let mut cultures: Vec<Culture> = Vec::new();
    for mut row in rows {
        let place =
            *places.entry((row.time, row.specimen.clone(), row.result.clone())).or_insert(cultures.len());
        match cultures.get_mut(place) {
            Some(culture) => culture.susceptibilities.append(&mut row.susceptibilities),
            None => cultures.push(row),
        }
    }
    let is_pending = |it: &Culture| it.result == Culture::PENDING;
    let sample = |it: &Culture| (it.time, it.specimen.clone());
    let resulted: HashSet<_> = cultures.iter().filter(|it| !is_pending(it)).map(sample).collect();
    cultures.retain(|it| !is_pending(it) || !resulted.contains(&sample(it)));
    for culture in &mut cultures {
        keep_latest(&mut culture.susceptibilities, 1, |it| it.drug.trim_end_matches(" (SDD)").to_lowercase());
    }
    cultures
}

fn keep_first<T, K: Eq + Hash>(items: &mut Vec<T>, key: impl Fn(&T) -> K) {
    let mut seen = HashSet::new();
    items.retain(|item| seen.insert(key(item)));
}

fn keep_latest<T>(items: &mut Vec<T>, most: usize, group: impl Fn(&T) -> String) {
    let mut counts = HashMap::new();
    items.reverse();
    items.retain(|item| *counts.entry(group(item)).and_modify(|count| *count += 1).or_insert(1) <= most);
    items.reverse();
}
