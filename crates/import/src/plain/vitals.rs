//! Vital signs, with a row or with a column for each.

use notewright_chart::{Fact, Measurement, vital_signs};

use super::fields::Fields;
use super::results::{self, Times};
use super::rows::Reader;
use super::status::Status;
use crate::error::Result;
use crate::facts;
use crate::sink::{Item, NO_PATIENT_ID};

/// A field, its name on the chart, the unit that the field implies, and the field that may state one.
const SIGNS: [(&str, &str, &str, &str); 18] = [
    ("heart_rate", vital_signs::HEART_RATE, "", ""),
    ("blood_pressure", vital_signs::BLOOD_PRESSURE, "", ""),
    ("systolic", vital_signs::SYSTOLIC, "", ""),
    ("diastolic", vital_signs::DIASTOLIC, "", ""),
    ("mean_pressure", "Mean arterial pressure", "", ""),
    ("respiratory_rate", vital_signs::RESPIRATORY_RATE, "", ""),
    ("spo2", vital_signs::OXYGEN_SATURATION, "", ""),
    ("temperature", vital_signs::TEMPERATURE, "", "temperature_unit"),
    ("temperature_c", vital_signs::TEMPERATURE, "°C", ""),
    ("temperature_f", vital_signs::TEMPERATURE, "°F", ""),
    ("weight", vital_signs::WEIGHT, "", "weight_unit"),
    ("weight_kg", vital_signs::WEIGHT, "kg", ""),
    ("weight_lb", vital_signs::WEIGHT, "lb", ""),
    ("height", vital_signs::HEIGHT, "", "height_unit"),
    ("height_cm", vital_signs::HEIGHT, "cm", ""),
    ("height_in", vital_signs::HEIGHT, "in", ""),
    ("bmi", vital_signs::BODY_MASS_INDEX, "", ""),
    ("pain", "Pain score", "", ""),
];

/// How many signs have a column of their own.
pub fn count_signs(fields: &Fields) -> usize {
    SIGNS.iter().filter(|(field, ..)| fields.has(field)).count()
}

pub fn read(fields: &Fields, reader: &mut Reader) -> Result<()> {
    if count_signs(fields) == 0 || (fields.has("test") && fields.has("value")) {
        return results::read_measurements(fields, reader);
    }
    let (patient, times, common) = (fields.required("patient")?, Times::new(fields)?, reader.common(fields));
    let signs: Vec<_> = (SIGNS.iter().filter(|(field, ..)| fields.has(field)))
        .map(|&(field, name, unit, stated)| (field, fields.column(field), name, unit, fields.column(stated)))
        .collect();
    reader.for_each_row(fields.table, |reader, row| {
        let (patient, status) = (row.id(patient)?, common.status.read(row)?);
        if patient.is_empty() {
            return reader.push(row, Item::skipped(NO_PATIENT_ID));
        }
        let mut is_empty = true;
        for &(field, column, name, unit, stated_unit) in &signs {
            let value = row.quantity(column)?;
            if matches!(&*value, "" | "-") {
                continue;
            }
            let unit = facts::unit(row.text(stated_unit)?).or_else(|| facts::some(unit));
            let vital =
                Measurement { name: name.to_owned(), value: value.into(), unit, abnormal: false, time: None };
            let key = common.keys.key_of_value(row, patient, field)?;
            let item = match status {
                Status::Withdrawn(reason) => Item::retraction(patient, key, reason),
                _ => Item::row(patient, key, times.event(row, Fact::Vital(vital))?),
            };
            reader.push(row, item)?;
            is_empty = false;
        }
        if is_empty { reader.push(row, Item::skipped("no vital sign has a value")) } else { Ok(()) }
    })?;
    reader.account(fields, "vitals, a column for each");
    Ok(())
}
