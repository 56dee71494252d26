//! Between the chart's types and the tables' columns.

use jiff::SignedDuration;
use jiff::civil::{DateTime, date};
use notewright_chart::{Culture, Entry, Fact, Kind, Measurement, Medication, Note, Patient, Sex};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::row::hash;

pub(crate) const PATIENT_COLUMNS: &str = "id, name, sex, birth, death, record_number";
pub(crate) const ENTRY_COLUMNS: &str = "known, time, until, abnormal, name, unit, frequency, value";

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
}

impl<'a> Columns<'a> {
    pub fn of(entry: &'a Entry) -> Columns<'a> {
        let (value, unit, frequency, abnormal) = match &entry.fact {
            Fact::Note(note) => (Some(note.text.as_str()), None, None, false),
            Fact::Medication(it) | Fact::Administration(it) => {
                (it.dose.as_deref(), it.route.as_deref(), it.frequency.as_deref(), false)
            }
            Fact::Lab(it) | Fact::Vital(it) => {
                (Some(it.value.as_str()), it.unit.as_deref(), None, it.abnormal)
            }
            Fact::Allergy(_) | Fact::Problem(_) => (None, None, None, false),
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
        }
    }

    pub fn digest(&self) -> i64 {
        // An undated row is known from its import, which is no part of its content.
        let known = self.time.map_or(0, |_| self.known);
        let numbers =
            [self.kind, known, self.time.unwrap_or(0), self.until.unwrap_or(0), self.abnormal.into()];
        let texts = [Some(self.name), self.unit, self.frequency, self.value].map(Option::unwrap_or_default);
        xxh3_64_with_seed(numbers.map(i64::to_le_bytes).as_flattened(), hash(&texts).cast_unsigned())
            .cast_signed()
    }
}

/// Reads a row that starts with `ENTRY_COLUMNS`.
pub(crate) fn read_entry(kind: Kind, row: &rusqlite::Row) -> rusqlite::Result<Entry> {
    let time = |index: usize| row.get(index).map(|seconds: Option<i64>| seconds.map(from_seconds));
    let (abnormal, name, unit, frequency) = (row.get(3)?, row.get(4)?, row.get(5)?, row.get(6)?);
    let fact = match kind {
        Kind::Note => Fact::Note(Note { note_type: name, text: row.get(7)?, time: None }),
        Kind::Medication => Fact::Medication(Medication {
            name,
            dose: row.get(7)?,
            route: unit,
            frequency,
            ..Medication::default()
        }),
        Kind::Administration => Fact::Administration(Medication {
            name,
            dose: row.get(7)?,
            route: unit,
            frequency,
            ..Medication::default()
        }),
        Kind::Lab => Fact::Lab(Measurement { name, value: row.get(7)?, unit, abnormal, time: None }),
        Kind::Vital => Fact::Vital(Measurement { name, value: row.get(7)?, unit, abnormal, time: None }),
        Kind::Allergy => Fact::Allergy(name),
        Kind::Problem => Fact::Problem(name),
        Kind::Culture => Fact::Culture(Culture { specimen: name, result: row.get(7)?, ..Culture::default() }),
    };
    Ok(Entry { known: from_seconds(row.get(0)?), time: time(1)?, until: time(2)?, fact })
}

/// Reads a row that starts with `PATIENT_COLUMNS`.
pub(crate) fn read_patient(row: &rusqlite::Row) -> rusqlite::Result<Patient> {
    Ok(Patient {
        id: row.get(0)?,
        name: row.get(1)?,
        sex: row.get::<_, Option<String>>(2)?.map(|sex| if sex == "F" { Sex::Female } else { Sex::Male }),
        birth: row.get::<_, Option<String>>(3)?.and_then(|birth| birth.parse().ok()),
        death: row.get::<_, Option<i64>>(4)?.map(from_seconds),
        record_number: row.get(5)?,
    })
}

pub(crate) fn sex_letter(sex: Sex) -> &'static str {
    match sex {
        Sex::Female => "F",
        Sex::Male => "M",
    }
}
