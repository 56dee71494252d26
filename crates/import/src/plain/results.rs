//! Labs, vital signs and cultures, with a row for each result.

use notewright_chart::{Culture, Entry, Fact, Measurement, Susceptibility};

use super::corrections::{CORRECTED, Corrections};
use super::fields::Fields;
use super::keys::measure_name;
use super::rows::{Reader, Reading};
use crate::error::Result;
use crate::facts;
use crate::sink::{Item, NO_NAME};
use crate::table::{Cells, Column};

/// The columns that say when a result was taken and reported.
pub struct Times([Column; 3]);

impl Times {
    pub fn new(fields: &Fields) -> Result<Times> {
        let columns = ["date", "time", "reported"].map(|field| fields.column(field));
        if !columns.iter().any(|column| column.exists()) {
            fields.required("date")?;
        }
        Ok(Times(columns))
    }

    pub fn event(&self, row: &Cells, fact: Fact) -> Result<Option<Entry>> {
        let [day, time, reported] = self.0;
        Ok(facts::event(row.day_with_time(day, time)?, row.day_or_time(reported)?, fact))
    }
}

pub fn read_measurements(fields: &Fields, reader: &mut Reader) -> Result<()> {
    fields.required("patient")?;
    let (name, value, times) = (fields.required("test")?, fields.required("value")?, Times::new(fields)?);
    let [specimen, unit, flag, low, high, range] =
        ["specimen", "unit", "flag", "low", "high", "range"].map(|it| fields.column(it));
    let fact = if fields.shape.name == "labs" { Fact::Lab } else { Fact::Vital };
    let corrections = Corrections::find(fields, reader.sink)?;
    reader.read(fields, fields.shape.name, |row, _, _| {
        if corrections.replace(row)? {
            return Ok(Reading::Other(Item::skipped(CORRECTED)));
        }
        let (label, value) = (row.verbatim(name)?, row.quantity(value)?);
        if label.is_empty() {
            return Ok(Reading::Void(NO_NAME));
        }
        let (least, most) = limits_in(row.text(range)?);
        let measurement = Measurement {
            name: measure_name(label, row.text(specimen)?),
            value: value.to_string(),
            unit: facts::unit(row.text(unit)?),
            abnormal: facts::is_abnormal_flag(row.text(flag)?)
                || facts::out_of_range(&value, row.number(low)?.or(least), row.number(high)?.or(most)),
            time: None,
        };
        Ok(Reading::Entry(times.event(row, fact(measurement))?))
    })
}

/// Of "135-145", "<5" and ">60". A comma may be a decimal one, so a limit that has one is not read.
fn limits_in(range: &str) -> (Option<f64>, Option<f64>) {
    let number = |text: &str| text.trim_start_matches('=').split_whitespace().next()?.parse().ok();
    match (range.strip_prefix(['<', '≤']), range.strip_prefix(['>', '≥']), range.split_once(['-', '–']))
    {
        (Some(most), ..) => (None, number(most)),
        (_, Some(least), _) => (number(least), None),
        (.., Some((least, most))) => number(least).zip(number(most)).unzip(),
        _ => (None, None),
    }
}

/// A culture has a row for each antibiotic, and the chart joins them.
pub fn read_cultures(fields: &Fields, reader: &mut Reader) -> Result<()> {
    fields.required("patient")?;
    let (specimen, organism) = (fields.required("specimen")?, fields.required("organism")?);
    let (times, antibiotic) = (Times::new(fields)?, fields.column("antibiotic"));
    let sensitivity = if antibiotic.exists() {
        fields.column_apart_from("susceptibility", organism)
    } else {
        Column::default()
    };
    let (status, mut unread) = (fields.find("status"), 0);
    reader.read(fields, "microbiology", |row, _, _| {
        let (specimen, mut result) =
            (row.verbatim(specimen)?.to_owned(), row.quantity(organism)?.into_owned());
        if specimen.is_empty() {
            return Ok(Reading::Void(NO_NAME));
        }
        if result.is_empty() && facts::is_awaited(row.text(status)?) {
            Culture::PENDING.clone_into(&mut result);
        } else if result.is_empty() {
            return Ok(Reading::Void("a culture without a result"));
        }
        let drug = facts::some(row.text(antibiotic)?);
        let tested = drug.as_deref().zip(Some(row.text(sensitivity)?));
        let tested = tested.and_then(|(drug, verdict)| Susceptibility::read(drug, verdict));
        unread += u64::from(drug.is_some() && tested.is_none());
        let susceptibilities = tested.into_iter().collect();
        let culture = Culture { specimen, result, time: None, susceptibilities };
        Ok(Reading::Entry(times.event(row, Fact::Culture(culture))?))
    })?;
    if unread > 0 {
        let path = &fields.table.file.path;
        reader.sink.remark(format!("{path}: antibiotics left out for want of an S, I or R: {unread}."));
    }
    Ok(())
}
