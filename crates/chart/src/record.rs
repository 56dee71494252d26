//! What is on file for a patient, and the one function that turns it into the chart at a time.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use jiff::civil::{DateTime, Time};

use crate::{Chart, Culture, Measurement, Medication, Note, Patient, Window, vital_signs};

/// How every way of recording "no known allergy" reads on a chart.
pub const NO_KNOWN_ALLERGIES: &str = "No known allergies";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    pub patient: Patient,
    /// In any order.
    pub entries: Vec<Entry>,
}

/// One row of a record.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// When it was drawn, written or started. Midnight for a row that has only a date.
    pub time: Option<DateTime>,
    /// From when staff could have known it.
    pub known: DateTime,
    /// The last moment at which a medication, allergy or problem held.
    pub until: Option<DateTime>,
    pub fact: Fact,
}

/// The `time` fields inside are ignored: a chart takes them from the entry.
#[derive(Clone, Debug, PartialEq)]
pub enum Fact {
    Note(Note),
    Medication(Medication),
    /// A dose that was given, as opposed to an order.
    Administration(Medication),
    Lab(Measurement),
    Vital(Measurement),
    Allergy(String),
    Problem(String),
    Culture(Culture),
}

/// The numbers are stored in workspaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    Note = 1,
    Medication = 2,
    Administration = 3,
    Lab = 4,
    Vital = 5,
    Allergy = 6,
    Problem = 7,
    Culture = 8,
}

impl Record {
    /// The chart as staff could have known it at `at`. Holds nothing from later.
    pub fn chart_at(&self, at: DateTime, window: Window) -> Chart {
        let mut chart = Chart {
            name: self.patient.name.clone(),
            sex: self.patient.sex,
            age: self.patient.age_at(at),
            ..Chart::default()
        };
        let mut given = Vec::new();
        for entry in self.entries_in_force(at, window) {
            let time = entry.time;
            match &entry.fact {
                Fact::Note(note) => chart.notes.push(Note { time, ..note.clone() }),
                Fact::Medication(medication) => chart.medications.push(medication.clone()),
                Fact::Administration(medication) => given.push(medication.clone()),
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
                Fact::Problem(problem) => chart.problems.push(problem.clone()),
                Fact::Culture(culture) => chart.microbiology.push(Culture { time, ..culture.clone() }),
            }
        }
        given.retain(|dose| {
            !chart.medications.iter().any(|order| order.name.eq_ignore_ascii_case(&dose.name))
        });
        chart.medications.append(&mut given);
        chart.vitals = vital_signs::pair_blood_pressures(chart.vitals);
        drop_repeats(&mut chart);
        if window == Window::Recent {
            keep_latest(&mut chart.labs, Window::RECENT_VALUES, |lab| lab.name.clone());
            keep_latest(&mut chart.vitals, Window::RECENT_VALUES, |vital| vital.name.clone());
            keep_latest(&mut chart.microbiology, Window::RECENT_VALUES, |culture| culture.specimen.clone());
        }
        chart
    }

    /// Oldest first. Ties go by name, so that the order of an export's rows does not show.
    fn entries_in_force(&self, at: DateTime, window: Window) -> Vec<&Entry> {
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
                && entry.until.is_none_or(|until| at <= until)
                && !entry.fact.is_blank()
        });
        entries.reverse();
        entries.sort_by_key(|entry| (entry.place_in_time(), entry.fact.name()));
        entries
    }
}

impl Entry {
    /// A fact that staff knew as soon as it happened, and that has no end.
    pub fn at(time: DateTime, fact: Fact) -> Entry {
        Entry { time: Some(time), known: time, until: None, fact }
    }

    /// A row with only a date follows the timed rows of its day.
    fn place_in_time(&self) -> DateTime {
        match self.time {
            Some(time) if time.time() == Time::midnight() && self.known == last_second_of(time) => self.known,
            Some(time) => time,
            None => self.known,
        }
    }
}

/// 23:59:59 of the same day. Records keep whole seconds.
pub fn last_second_of(day: DateTime) -> DateTime {
    day.date().at(23, 59, 59, 0)
}

impl Fact {
    pub fn kind(&self) -> Kind {
        match self {
            Fact::Note(_) => Kind::Note,
            Fact::Medication(_) => Kind::Medication,
            Fact::Administration(_) => Kind::Administration,
            Fact::Lab(_) => Kind::Lab,
            Fact::Vital(_) => Kind::Vital,
            Fact::Allergy(_) => Kind::Allergy,
            Fact::Problem(_) => Kind::Problem,
            Fact::Culture(_) => Kind::Culture,
        }
    }

    /// The note's type, the specimen, or the name of the drug, test, allergy or problem.
    pub fn name(&self) -> &str {
        match self {
            Fact::Note(note) => &note.note_type,
            Fact::Medication(medication) | Fact::Administration(medication) => &medication.name,
            Fact::Lab(measurement) | Fact::Vital(measurement) => &measurement.name,
            Fact::Allergy(name) | Fact::Problem(name) => name,
            Fact::Culture(culture) => &culture.specimen,
        }
    }

    /// Exports hold tests that never got a result. They are kept, since a later export may bring it.
    fn is_blank(&self) -> bool {
        match self {
            Fact::Note(note) => note.text.is_empty(),
            Fact::Lab(measurement) | Fact::Vital(measurement) => {
                measurement.value.is_empty() || measurement.name.is_empty()
            }
            _ => self.name().is_empty(),
        }
    }
}

impl Kind {
    pub const ALL: [Kind; 8] = [
        Kind::Note,
        Kind::Medication,
        Kind::Administration,
        Kind::Lab,
        Kind::Vital,
        Kind::Allergy,
        Kind::Problem,
        Kind::Culture,
    ];

    pub fn plural(self) -> &'static str {
        match self {
            Kind::Note => "notes",
            Kind::Medication => "medications",
            Kind::Administration => "administrations",
            Kind::Lab => "labs",
            Kind::Vital => "vitals",
            Kind::Allergy => "allergies",
            Kind::Problem => "problems",
            Kind::Culture => "microbiology",
        }
    }
}

/// Orders are renewed, diagnoses coded at every stay, and a culture listed once per antibiotic.
fn drop_repeats(chart: &mut Chart) {
    keep_first(&mut chart.medications, |it| {
        (it.name.to_lowercase(), it.dose.clone(), it.route.clone(), it.frequency.clone())
    });
    keep_first(&mut chart.allergies, |allergy| allergy.to_lowercase());
    keep_first(&mut chart.problems, |problem| problem.to_lowercase());
    keep_first(&mut chart.microbiology, |it| (it.time, it.specimen.clone(), it.result.clone()));
    chart.labs.dedup();
    chart.vitals.dedup();
    chart.notes.dedup();
    if chart.allergies.len() > 1 {
        chart.allergies.retain(|allergy| allergy != NO_KNOWN_ALLERGIES);
    }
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
