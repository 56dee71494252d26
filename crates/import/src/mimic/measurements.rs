//! MIMIC's labs, vital signs and cultures.

use jiff::SignedDuration;
use notewright_chart::{Culture, Fact, Measurement, vital_signs};
use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::facts::{self, key_part, some};
use crate::sink::{CANCELLED, IN_ERROR, Item, Sink};
use crate::table::Tables;
use crate::table::{Column, Table};
use crate::time::Moment;

/// From draw to result where only the draw is recorded. Near the median in the MIMIC-IV demo.
const LAB_DELAY: SignedDuration = SignedDuration::from_hours(1);
const CULTURE_DELAY: SignedDuration = SignedDuration::from_hours(72);

/// What MIMIC-IV puts in place of text that might identify someone.
const REMOVED: &str = "___";

pub fn read(tables: &Tables, sink: &mut Sink) -> Result<()> {
    let mut names = FxHashMap::default();
    for table in tables.named("d_labitems") {
        let (item, label, fluid) =
            (table.required("itemid")?, table.required("label")?, table.column("fluid"));
        sink.read(table, |row| {
            names.insert(row.id(item)?.to_owned(), facts::lab_name(row.verbatim(label)?, row.text(fluid)?));
            Ok(Item::Lookup)
        })?;
    }
    tables
        .named("labevents")
        .try_for_each(|table| read_labs(table, &sink.key_space("labevents"), &names, sink))?;
    tables
        .named("chartevents")
        .try_for_each(|table| read_vitals(table, &sink.key_space("chartevents"), sink))?;
    tables.named("omr").try_for_each(|table| read_clinic_vitals(table, &sink.key_space("omr"), sink))?;
    tables
        .named("microbiologyevents")
        .try_for_each(|table| read_cultures(table, &sink.key_space("microbiologyevents"), sink))
}

fn read_labs(table: &Table, space: &str, names: &FxHashMap<String, String>, sink: &mut Sink) -> Result<()> {
    let (patient, item, time) =
        (table.required("subject_id")?, table.required("itemid")?, table.required("charttime")?);
    table.required("value valuenum")?;
    let [id, stored, value, number, unit, flag, comments] =
        ["row_id labevent_id", "storetime", "value", "valuenum", "valueuom", "flag", "comments"]
            .map(|it| table.column(it));
    let mut unnamed = 0;
    sink.read(table, |row| {
        let (patient, item, time) = (row.id(patient)?, row.id(item)?, row.time(time)?);
        let mut value = row.quantity(value)?;
        if value.is_empty() || value == REMOVED {
            value = row.quantity(number)?;
        }
        if value.is_empty() {
            // A short comment, such as "NEG.", is the result. A long one is advice.
            let comment =
                Some(row.text(comments)?).filter(|comment| comment.len() <= 40 && !comment.contains(REMOVED));
            value = comment.unwrap_or_default().trim_end_matches(['.', '*']).into();
        }
        let key = row.key(space, id, || format!("{patient} {item} {}", key_part(time)))?;
        let name = names.get(item).cloned().unwrap_or_else(|| {
            unnamed += 1;
            format!("Lab item {item}")
        });
        let abnormal = facts::is_abnormal_flag(row.text(flag)?);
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
        Ok(Item::row(
            patient,
            key,
            facts::event(time, row.time(stored)?, vital(name, &row.quantity(value)?, unit)),
        ))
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
        Ok(Item::row(patient, key, facts::event(day, None, vital(name, &row.quantity(value)?, unit))))
    })
}

fn read_cultures(table: &Table, space: &str, sink: &mut Sink) -> Result<()> {
    let (patient, specimen) = (table.required("subject_id")?, table.required("spec_type_desc")?);
    let organism = table.required("org_name")?;
    let [id, day, time, stored_day, stored, test, comments] =
        ["row_id microevent_id", "chartdate", "charttime", "storedate", "storetime", "test_name", "comments"]
            .map(|name| table.column(name));
    sink.read(table, |row| {
        let (patient, specimen, test) = (row.id(patient)?, row.text(specimen)?, row.text(test)?);
        let time = row.time(time)?.or(row.day_or_time(day)?);
        let key = row.key(space, id, || format!("{patient} {specimen} {}", key_part(time)))?;
        let comment = row.text(comments)?.split(".  ").next().unwrap_or_default().trim_end_matches('.');
        let is_culture = test.is_empty() || test.to_lowercase().contains("culture");
        let result = match (row.text(organism)?, comment) {
            ("CANCELLED", _) => return Ok(Item::retraction(patient, key, CANCELLED)),
            ("", _) if comment.to_lowercase().contains("cancel") => {
                return Ok(Item::retraction(patient, key, CANCELLED));
            }
            ("", "NO GROWTH") => "No growth".to_owned(),
            ("", "") if is_culture => "No growth".to_owned(),
            ("", "" | REMOVED) => {
                return Ok(Item::skipped("a microbiology test whose result is not in the export"));
            }
            ("", comment) => format!("{test}: {comment}"),
            (organism, _) => organism.to_owned(),
        };
        let reported = row.time(stored)?.or(row.day_or_time(stored_day)?).or(after(time, CULTURE_DELAY));
        let culture = Fact::Culture(Culture { specimen: specimen.to_owned(), result, ..Culture::default() });
        Ok(Item::row(patient, key, facts::event(time, reported, culture)))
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

fn after(time: Option<Moment>, delay: SignedDuration) -> Option<Moment> {
    time.map(|time| Moment::exact(time.start.saturating_add(delay).max(time.end)))
}
