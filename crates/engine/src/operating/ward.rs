//! The demo's invented patients, moved in time so that their stay ends this morning.

use std::path::Path;

use jiff::ToSpan;
use jiff::civil::{Date, DateTime, Time};
use notewright_chart::{
    Culture, Entry, Fact, Measurement, Note, Patient, Procedure, Record, Regimen, Sensitivity, Sex, Step,
    Susceptibility,
};
use notewright_store::{Export, Row, RowKey, Workspace};
use serde::Deserialize;

use super::error::{Error, Result};

/// The demo's own workspace, with the ward as of now.
pub fn open_demo(folder: &Path) -> Result<Workspace> {
    let mut workspace = Workspace::open(folder)?;
    let now = workspace.now()?;
    write(&mut workspace, now)?;
    Ok(workspace)
}

/// Writes the ward, or brings its times up to date. Notes typed in the editor stay.
fn write(workspace: &mut Workspace, now: DateTime) -> Result<()> {
    let records = records(now)?;
    let mut invented = 0;
    for record in &records {
        invented += u64::from(workspace.patient(&record.patient.id)?.is_some());
    }
    if workspace.counts()?.patients != invented {
        return Err(Error::NotTheDemo(workspace.folder().to_owned()));
    }

    let mut writer = workspace.writer()?;
    writer.begin_export(Export {
        format: "demo",
        same_patients: true,
        restores_replaced: true,
        ..Export::default()
    })?;
    for Record { patient, entries } in records {
        writer.put_patient(&patient)?;
        let key = |index: usize| RowKey::of(&patient.id, &index.to_string());
        let mut index = 0;
        for entry in entries {
            writer.put(&Row { patient: patient.id.clone(), key: key(index), version: None, entry })?;
            index += 1;
        }
        // Another version's ward may have had more rows.
        while writer.retract(Some(&patient.id), key(index), None)? {
            index += 1;
        }
    }
    writer.commit()?;
    Ok(())
}

const FILES: [&str; 6] = [
    include_str!("../../ward/heart_failure.toml"),
    include_str!("../../ward/pneumonia.toml"),
    include_str!("../../ward/ketoacidosis.toml"),
    include_str!("../../ward/hip_fracture.toml"),
    include_str!("../../ward/bleeding_ulcer.toml"),
    include_str!("../../ward/pyelonephritis.toml"),
];

fn records(now: DateTime) -> Result<Vec<Record>> {
    FILES.iter().map(|file| toml::from_str::<Stay>(file).map_err(fault)?.into_record(now)).collect()
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Stay {
    id: String,
    name: String,
    sex: String,
    age: i16,
    allergies: Vec<String>,
    problems: Vec<[String; 2]>,
    medications: Vec<[String; 6]>,
    home_medications: Vec<[String; 4]>,
    #[serde(default)]
    procedures: Vec<[String; 2]>,
    cultures: Vec<[String; 4]>,
    #[serde(default)]
    susceptibilities: Vec<[String; 3]>,
    labs: Flowsheet,
    vitals: Flowsheet,
    notes: Vec<StayNote>,
}

/// Each row is a name, a unit, and a value or "-" for each time.
#[derive(Deserialize)]
struct Flowsheet {
    times: Vec<String>,
    rows: Vec<[String; 3]>,
}

#[derive(Deserialize)]
struct StayNote {
    r#type: String,
    author: String,
    time: String,
    text: String,
}

impl Stay {
    fn into_record(self, now: DateTime) -> Result<Record> {
        // Moving by whole days keeps "overnight" and "this morning" true.
        let (last_day, last_time) =
            day_and_time(&self.notes.last().ok_or_else(|| fault("a stay needs a note"))?.time)?;
        let first_date = now.date() - (last_day - 1 + i64::from(now.time() < last_time)).days();
        let at = |text: &str| moment(first_date, text);
        let arrival = at(self.vitals.times.first().ok_or_else(|| fault("a stay needs vital signs"))?)?;

        let mut entries = self.labs.entries(first_date, Fact::Lab)?;
        entries.extend(self.vitals.entries(first_date, Fact::Vital)?);
        entries.extend(self.allergies.into_iter().map(|name| Entry::at(arrival, Fact::Allergy(name))));
        for [name, recorded] in self.problems {
            entries.push(Entry::at(at(&recorded)?, Fact::Problem(name)));
        }
        entries.push(Entry::at(arrival, Fact::Stay));
        for [name, dose, route, frequency, start, stop] in self.medications {
            let step = dosage([dose, route, frequency]);
            let (order, stop) = match stop.strip_prefix("held ") {
                Some(since) => (Fact::Regimen(Regimen { name, steps: vec![step], is_held: true }), since),
                None => (Fact::Medication(step.medication(&name)), stop.as_str()),
            };
            let until = (!stop.is_empty()).then(|| at(stop)).transpose()?;
            entries.push(Entry { until, ..Entry::at(at(&start)?, order) });
        }
        for [name, details @ ..] in self.home_medications {
            entries.push(Entry::at(arrival, Fact::HomeMedication(dosage(details).medication(&name))));
        }
        for [name, time] in self.procedures {
            entries.push(Entry::at(at(&time)?, Fact::Procedure(Procedure { name, time: None })));
        }
        for [specimen, result, drawn, reported] in self.cultures {
            let mut susceptibilities = Vec::new();
            for [_, drug, letter] in self.susceptibilities.iter().filter(|[of, ..]| *of == specimen) {
                let result =
                    Sensitivity::read(letter).ok_or_else(|| fault(format!("{letter:?} is not S, I or R")))?;
                susceptibilities.push(Susceptibility { drug: drug.clone(), result });
            }
            let culture = Fact::Culture(Culture { specimen, result, time: None, susceptibilities });
            entries.push(Entry { known: at(&reported)?, ..Entry::at(at(&drawn)?, culture) });
        }
        for StayNote { r#type: note_type, author, time, text } in self.notes {
            let note = Note { note_type, text, author: Some(author), ..Note::default() };
            entries.push(Entry::at(at(&time)?, Fact::Note(note)));
        }

        let sex = match self.sex.as_str() {
            "F" => Sex::Female,
            "M" => Sex::Male,
            other => return Err(fault(format!("unknown sex {other:?}"))),
        };
        // Months away from a birthday, so that the age in the notes holds throughout.
        let birth = first_date - self.age.years().days(30 + 2 * self.age);
        let patient = Patient {
            id: self.id,
            name: Some(self.name),
            sex: Some(sex),
            birth: Some(birth.into()),
            ..Patient::default()
        };
        Ok(Record { patient, entries })
    }
}

impl Flowsheet {
    fn entries(&self, first_date: Date, fact: fn(Measurement) -> Fact) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for [name, unit, values] in &self.rows {
            if values.split_whitespace().count() != self.times.len() {
                return Err(fault(format!("{name} needs a value for each time")));
            }
            for (value, time) in values.split_whitespace().zip(&self.times).filter(|(value, _)| *value != "-")
            {
                let measurement = Measurement {
                    name: name.clone(),
                    value: value.trim_end_matches('*').to_owned(),
                    unit: (!unit.is_empty()).then(|| unit.clone()),
                    abnormal: value.ends_with('*'),
                    time: None,
                };
                entries.push(Entry::at(moment(first_date, time)?, fact(measurement)));
            }
        }
        Ok(entries)
    }
}

fn dosage(details: [String; 3]) -> Step {
    let [dose, route, frequency] = details.map(Some);
    Step { dose, route, frequency, ..Step::default() }
}

/// "2 05:30" is half past five on the day after `first_date`.
fn moment(first_date: Date, text: &str) -> Result<DateTime> {
    let (day, time) = day_and_time(text)?;
    Ok((first_date + (day - 1).days()).to_datetime(time))
}

fn day_and_time(text: &str) -> Result<(i64, Time)> {
    let (day, time) =
        text.split_once(' ').ok_or_else(|| fault(format!("{text:?} is not a day and a time")))?;
    Ok((day.parse().map_err(fault)?, time.parse()?))
}

fn fault(cause: impl ToString) -> Error {
    Error::Ward(cause.to_string())
}

#[cfg(test)]
mod tests;
