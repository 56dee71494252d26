//! MIMIC's labs and vital signs.

use jiff::SignedDuration;
use notewright_chart::{Fact, Measurement, vital_signs};
use rustc_hash::FxHashMap;

use super::{after, comments};
use crate::error::Result;
use crate::facts::{self, key_part, some};
use crate::sink::{IN_ERROR, Item, NO_RESULT, Sink};
use crate::table::{Column, Table, Tables};

/// From draw to result where only the draw is recorded. Near the median in the MIMIC-IV demo.
const LAB_DELAY: SignedDuration = SignedDuration::from_hours(1);

/// A row of D_LABITEMS: a test's name, or why it is no test.
type LabItem = std::result::Result<String, &'static str>;

pub fn read(tables: &Tables, sink: &mut Sink) -> Result<()> {
    let mut names = FxHashMap::default();
    for table in tables.named("d_labitems") {
        let (item, label, fluid) =
            (table.required("itemid")?, table.required("label")?, table.column("fluid"));
        sink.read(table, |row| {
            names.insert(row.id(item)?.to_owned(), lab_item(row.verbatim(label)?, row.text(fluid)?));
            Ok(Item::Lookup)
        })?;
    }
    tables
        .named("labevents")
        .try_for_each(|table| read_labs(table, &sink.key_space("labevents"), &names, sink))?;
    tables
        .named("chartevents")
        .try_for_each(|table| read_vitals(table, &sink.key_space("chartevents"), sink))?;
    tables.named("omr").try_for_each(|table| read_clinic_vitals(table, &sink.key_space("omr"), sink))
}

fn lab_item(label: &str, fluid: &str) -> LabItem {
    let is_held = label.split([' ', ',']).any(|word| matches!(word, "Hold" | "held" | "Uhold"));
    match label.trim_end_matches(|last: char| last.is_ascii_digit()) {
        _ if is_held => Err("a spare tube that the laboratory holds"),
        "H" | "I" | "L" | "STX" | "UTX" => Err("an analyser's internal reading (H, I, L, STX, UTX)"),
        _ => Ok(facts::lab_name(label, fluid)),
    }
}

fn read_labs(table: &Table, space: &str, names: &FxHashMap<String, LabItem>, sink: &mut Sink) -> Result<()> {
    let (patient, item, time) =
        (table.required("subject_id")?, table.required("itemid")?, table.required("charttime")?);
    table.required("value valuenum")?;
    let [id, stored, value, number, unit, flag, comment] =
        ["row_id labevent_id", "storetime", "value", "valuenum", "valueuom", "flag", "comments"]
            .map(|it| table.column(it));
    let mut unnamed = 0;
    sink.read(table, |row| {
        let (patient, item, time) = (row.id(patient)?, row.id(item)?, row.time(time)?);
        let key = row.key(space, id, || format!("{patient} {item} {}", key_part(time)))?;
        let name = match names.get(item) {
            Some(Ok(name)) => name.clone(),
            Some(Err(reason)) => return Ok(Item::retraction(patient, key, *reason)),
            None => {
                unnamed += 1;
                format!("Lab item {item}")
            }
        };
        let mut abnormal = facts::is_abnormal_flag(row.text(flag)?);
        let mut value = row.quantity(value)?;
        if !comments::is_result(&value) {
            let (number, comment) = (row.quantity(number)?, row.text(comment)?);
            value = if !number.is_empty() {
                number
            } else if let Some((result, is_marked)) = comments::lab_result(comment) {
                abnormal |= is_marked;
                result.into()
            } else if abnormal {
                // De-identification took the value. The flag remains, and an older result must not pass for the latest.
                "abnormal".into()
            } else if value.is_empty() && comment.is_empty() {
                // Another export may have brought the result, so this row takes nothing back.
                return Ok(Item::skipped(NO_RESULT));
            } else {
                return Ok(Item::retraction(patient, key, NO_RESULT));
            };
        }
        let lab = Fact::Lab(Measurement {
            name,
            value: value.into(),
            unit: some(row.text(unit)?),
            abnormal,
            time: None,
        });
        Ok(Item::row(patient, key, facts::event(time, row.time(stored)?.or(after(time, LAB_DELAY)), lab)))
    })?;
    if unnamed > 0 {
        sink.remark(format!("Labs that D_LABITEMS does not name, shown by item number: {unnamed}. Import the two tables together."));
    }
    Ok(())
}

fn read_vitals(table: &Table, space: &str, sink: &mut Sink) -> Result<()> {
    let (patient, item, time) =
        (table.required("subject_id")?, table.required("itemid")?, table.required("charttime")?);
    let value = table.required("valuenum value")?;
    let [id, stored, in_error] = ["row_id", "storetime", "error"].map(|name| table.column(name));
    sink.read(table, |row| {
        let item = row.id(item)?;
        let (name, unit) = match item {
            "211" | "220045" => (vital_signs::HEART_RATE, "/min"),
            "51" | "442" | "455" | "6701" | "220179" | "220050" => (vital_signs::SYSTOLIC, "mmHg"),
            "8368" | "8440" | "8441" | "8555" | "220180" | "220051" => (vital_signs::DIASTOLIC, "mmHg"),
            "615" | "618" | "220210" | "224690" => (vital_signs::RESPIRATORY_RATE, "/min"),
            "678" | "223761" => (vital_signs::TEMPERATURE, "°F"),
            "676" | "223762" => (vital_signs::TEMPERATURE, "°C"),
            "646" | "220277" => (vital_signs::OXYGEN_SATURATION, "%"),
            _ => return Ok(Item::skipped("a charted item that is not a vital sign")),
        };
        let (patient, time) = (row.id(patient)?, row.time(time)?);
        let key = row.key(space, id, || format!("{patient} {item} {}", key_part(time)))?;
        if row.is_true(in_error)? {
            return Ok(Item::retraction(patient, key, IN_ERROR));
        }
        Ok(match &*row.quantity(value)? {
            "" => Item::skipped(NO_RESULT),
            value => Item::row(patient, key, facts::event(time, row.time(stored)?, vital(name, value, unit))),
        })
    })
}

/// MIMIC-IV's `omr`, whose names hold the unit, as in "Weight (Lbs)".
fn read_clinic_vitals(table: &Table, space: &str, sink: &mut Sink) -> Result<()> {
    let (patient, day) = (table.required("subject_id")?, table.required("chartdate")?);
    let (name, value) = (table.required("result_name")?, table.required("result_value")?);
    sink.read(table, |row| {
        let (patient, day, label) = (row.id(patient)?, row.day_or_time(day)?, row.text(name)?);
        let (name, unit) = match label {
            "Weight (Lbs)" => (vital_signs::WEIGHT, "lb"),
            "Height (Inches)" => (vital_signs::HEIGHT, "in"),
            "BMI (kg/m2)" => (vital_signs::BODY_MASS_INDEX, "kg/m2"),
            "Blood Pressure" => (vital_signs::BLOOD_PRESSURE, "mmHg"),
            other => (other, ""),
        };
        let key = row.key(space, Column::default(), || format!("{patient} {label} {}", key_part(day)))?;
        Ok(match &*row.quantity(value)? {
            "" => Item::skipped(NO_RESULT),
            value => Item::row(patient, key, facts::event(day, None, vital(name, value, unit))),
        })
    })
}

fn vital(name: &str, value: &str, unit: &str) -> Fact {
    Fact::Vital(Measurement {
        name: name.to_owned(),
        value: value.to_owned(),
        unit: some(unit),
        ..Measurement::default()
    })
}
