//! Between the chart's types and the tables' columns.

use jiff::SignedDuration;
use jiff::civil::{DateTime, date};
use notewright_chart::{
    Culture, Entry, Fact, Kind, Measurement, Medication, Note, Patient, Procedure, Regimen, Sex,
};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::Result;
use crate::details::Details;
use crate::sql::Row;

pub(crate) const PATIENT_COLUMNS: &str = "id, name, sex, birth, death, record_number, pronouns";
pub(crate) const ENTRY_COLUMNS: &str = "known, time, until, abnormal, name, unit, frequency, value, details";

const EPOCH: DateTime = date(1970, 1, 1).at(0, 0, 0, 0);

pub(crate) fn to_seconds(time: DateTime) -> i64 {
    time.duration_since(EPOCH).as_secs() - i64::from(time < EPOCH && time.subsec_nanosecond() > 0)
}

pub(crate) fn from_seconds(seconds: i64) -> DateTime {
    EPOCH.saturating_add(SignedDuration::from_secs(seconds))
}

/// An entry as the `entries` table holds it.
#[derive(Default)]
pub(crate) struct Columns<'a> {
    pub kind: i64,
    pub known: i64,
    pub time: Option<i64>,
    pub until: Option<i64>,
    pub abnormal: bool,
    pub name: &'a str,
    pub unit: Option<&'a str>,
    pub frequency: Option<&'a str>,
    pub value: Option<&'a str>,
    pub details: Option<String>,
}

impl<'a> Columns<'a> {
    pub fn of(entry: &'a Entry) -> Columns<'a> {
        let (value, unit, frequency, abnormal) = match &entry.fact {
            Fact::Note(note) => (Some(note.text.as_str()), None, None, false),
            Fact::Medication(it) | Fact::Administration(it) | Fact::HomeMedication(it) => {
                (it.dose.as_deref(), it.route.as_deref(), it.frequency.as_deref(), false)
            }
            Fact::Lab(it) | Fact::Vital(it) => {
                (Some(it.value.as_str()), it.unit.as_deref(), None, it.abnormal)
            }
            Fact::Regimen(_)
            | Fact::Allergy(_)
            | Fact::Problem(_)
            | Fact::Stay
            | Fact::Procedure(_)
            | Fact::Pronouns(_) => (None, None, None, false),
            Fact::Culture(culture) => (Some(culture.result.as_str()), None, None, false),
        };
        Columns {
            kind: entry.fact.kind() as i64,
            known: to_seconds(entry.known),
            time: entry.time.map(to_seconds),
            until: entry.until.map(to_seconds),
            abnormal,
            name: entry.fact.name(),
            unit,
            frequency,
            value,
            details: Details::json_of(&entry.fact),
        }
    }

    pub fn digest(&self) -> i64 {
        // An undated row is known from its import, which is no part of its content.
        let known = self.time.map_or(0, |_| self.known);
        let numbers =
            [self.kind, known, self.time.unwrap_or(0), self.until.unwrap_or(0), self.abnormal.into()];
        let texts = [Some(self.name), self.unit, self.frequency, self.value].map(Option::unwrap_or_default);
        let digest = xxh3_64_with_seed(
            numbers.map(i64::to_le_bytes).as_flattened(),
            notewright_chart::stable_hash(&texts).cast_unsigned(),
        );
        self.details
            .as_ref()
            .map_or(digest, |details| xxh3_64_with_seed(details.as_bytes(), digest))
            .cast_signed()
    }
}

/// Reads a row that starts with `ENTRY_COLUMNS`.
pub(crate) fn read_entry(kind: Kind, row: &Row) -> Result<Entry> {
    let time = |index: usize| row.get(index).map(|seconds: Option<i64>| seconds.map(from_seconds));
    let (abnormal, name, unit, frequency) = (row.get(3)?, row.get(4)?, row.get(5)?, row.get(6)?);
    let mut details: Details = row.get(8)?;
    let (as_needed, sig) = (details.as_needed, details.sig.take());
    let medication = |name, route, frequency| {
        row.get(7).map(|dose| Medication { name, dose, route, frequency, as_needed, start: None, sig })
    };
    let fact = match kind {
        Kind::Note => Fact::Note(Note {
            note_type: name,
            text: row.get(7)?,
            time: None,
            author: details.author,
            is_addendum: details.addendum,
        }),
        Kind::Medication => match details.take_steps() {
            Some(steps) => Fact::Regimen(Regimen { name, steps, is_held: details.held }),
            None => Fact::Medication(medication(name, unit, frequency)?),
        },
        Kind::Administration => Fact::Administration(medication(name, unit, frequency)?),
        Kind::HomeMedication => Fact::HomeMedication(medication(name, unit, frequency)?),
        Kind::Lab => Fact::Lab(Measurement { name, value: row.get(7)?, unit, abnormal, time: None }),
        Kind::Vital => Fact::Vital(Measurement { name, value: row.get(7)?, unit, abnormal, time: None }),
        Kind::Allergy => Fact::Allergy(name),
        Kind::Problem => Fact::Problem(name),
        Kind::Culture => {
            let susceptibilities = details.into_susceptibilities();
            Fact::Culture(Culture { specimen: name, result: row.get(7)?, time: None, susceptibilities })
        }
        Kind::Stay => Fact::Stay,
        Kind::Procedure => Fact::Procedure(Procedure { name, time: None }),
        Kind::Pronouns => Fact::Pronouns(name),
    };
    Ok(Entry { known: from_seconds(row.get(0)?), time: time(1)?, until: time(2)?, fact })
}

/// Reads a row that starts with `PATIENT_COLUMNS`.
pub(crate) fn read_patient(row: &Row) -> Result<Patient> {
    Ok(Patient {
        id: row.get(0)?,
        name: row.get(1)?,
        sex: row.get::<Option<String>>(2)?.map(|sex| if sex == "F" { Sex::Female } else { Sex::Male }),
        birth: row.get::<Option<String>>(3)?.and_then(|birth| birth.parse().ok()),
        death: row.get::<Option<i64>>(4)?.map(from_seconds),
        record_number: row.get(5)?,
        pronouns: row.get(6)?,
    })
}

pub(crate) fn sex_letter(sex: Sex) -> &'static str {
    match sex {
        Sex::Female => "F",
        Sex::Male => "M",
    }
}
