//! Tables that follow no standard: one for notes, one for patients, one for labs, and so on.

mod fields;

use notewright_chart::{Culture, Entry, Fact, Measurement, Medication, Patient};
use notewright_store::RowKey;

use self::fields::{SHAPES, Shape};
pub use self::fields::{
    check_named_columns, field_called, is_named_by_user, known_columns, not_recognized, recognize,
};
use crate::error::Result;
use crate::facts::{self, key_part, some};
use crate::plan::Tables;
use crate::sink::{CANCELLED, IN_ERROR, Item, NO_NAME, NO_TEXT, Sink, UNDATED_NOTES};
use crate::table::{Cells, Column, Table, normalize};

pub const FORMAT: &str = "plain files";

/// Apart from `read`, since tables of another format may rest on these patients.
pub fn read_patient_tables(tables: &Tables, sink: &mut Sink) -> Result<()> {
    let shapes = SHAPES.iter().filter(|shape| shape.name == "patients");
    shapes
        .flat_map(|shape| tables.named(shape.name).map(move |table| (shape, table)))
        .try_for_each(|(shape, table)| read_patients(shape, table, sink))
}

pub fn read(tables: &Tables, sink: &mut Sink) -> Result<()> {
    for shape in &SHAPES {
        for table in tables.named(shape.name) {
            match shape.name {
                "patients" => Ok(()),
                "notes" => read_notes(shape, table, sink),
                "labs" | "vitals" | "microbiology" => read_results(shape, table, sink),
                _ => read_list(shape, table, sink),
            }?;
        }
    }
    Ok(())
}

/// The columns that every table but that of patients has.
struct Common {
    patient: Column,
    id: Column,
    status: Column,
    retracted: Column,
    space: String,
}

impl Common {
    fn new(shape: &Shape, table: &Table, sink: &Sink) -> Result<Common> {
        let options = sink.context.options;
        let [id, status, retracted] =
            ["id", "status", "retracted"].map(|field| shape.column(table, options, field));
        let patient = shape.required(table, options, "patient")?;
        Ok(Common { patient, id, status, retracted, space: sink.key_space(shape.name) })
    }

    /// `identity` is what tells the row from the patient's others if it has no id.
    fn item(&self, row: &Cells, identity: &str, entry: Result<Option<Entry>, &'static str>) -> Result<Item> {
        let patient = row.id(self.patient)?;
        // Nothing says that a plain table's ids are unique across patients.
        let key = match row.id(self.id)? {
            "" => RowKey::derived(&[&self.space, patient, identity]),
            id => RowKey::of(&format!("{} {patient}", self.space), id),
        };
        let entry = match normalize(row.text(self.status)?).as_str() {
            _ if row.is_true(self.retracted)? => Err(IN_ERROR),
            "enteredinerror" | "error" | "inerror" | "erroneous" | "retracted" | "deleted" | "void"
            | "voided" => Err(IN_ERROR),
            "cancelled" | "canceled" | "notdone" | "nottaken" => Err(CANCELLED),
            "refuted" | "ruledout" => Err("refuted"),
            _ => entry,
        };
        Ok(match entry {
            Err(reason) if !patient.is_empty() => Item::retraction(patient, key, reason),
            entry => Item::row(patient, key, entry.ok().flatten()),
        })
    }
}

fn read_patients(shape: &Shape, table: &Table, sink: &mut Sink) -> Result<()> {
    let options = sink.context.options;
    let id = shape.required(table, options, "patient")?;
    let [sex, born, died, name, given, family, number] =
        ["sex", "birth", "death", "name", "given", "family", "mrn"]
            .map(|field| shape.column(table, options, field));
    sink.read(table, |row| {
        Ok(Item::patient(Patient {
            id: row.id(id)?.to_owned(),
            name: some(row.text(name)?)
                .or(some(format!("{} {}", row.text(given)?, row.text(family)?).trim())),
            sex: facts::sex(row.text(sex)?),
            birth: row.date(born)?.map(facts::birth),
            death: row.day_or_time(died)?.map(|died| died.end),
            record_number: some(row.id(number)?).filter(|_| number != id),
            pronouns: None,
        }))
    })
}

fn read_notes(shape: &Shape, table: &Table, sink: &mut Sink) -> Result<()> {
    let (options, now) = (sink.context.options, sink.context.clock.now);
    let (common, text) = (Common::new(shape, table, sink)?, shape.required(table, options, "text")?);
    let [note_type, day, time, reported] =
        ["type", "date", "time", "reported"].map(|it| shape.column(table, options, it));
    let mut any_undated = false;
    sink.read(table, |row| {
        let time = row.day_with_time(day, time)?;
        let Some(note) = facts::note(row.text(note_type)?, row.text(text)?) else {
            return common.item(row, "", Err(facts::unreadable_note(row.text(text)?).unwrap_or(NO_TEXT)));
        };
        // A type and a time of day tell a note from the patient's others, so a change in its text is a correction.
        let is_timed = time.is_some_and(|time| time.start == time.end);
        let mark = if is_timed { note.name().to_owned() } else { row.text(text)?.replace('\r', "") };
        let identity = format!("{} {mark}", key_part(time));
        let entry = facts::event_or_undated(time, row.day_or_time(reported)?, now, note);
        any_undated |= entry.time.is_none();
        common.item(row, &identity, Ok(Some(entry)))
    })?;
    if any_undated {
        sink.remark(UNDATED_NOTES);
    }
    Ok(())
}

fn read_results(shape: &Shape, table: &Table, sink: &mut Sink) -> Result<()> {
    let options = sink.context.options;
    let common = Common::new(shape, table, sink)?;
    let [day, time, reported, specimen, unit, flag, low, high] =
        ["date", "time", "reported", "specimen", "unit", "flag", "low", "high"]
            .map(|it| shape.column(table, options, it));
    let (name, value) =
        if shape.name == "microbiology" { ("specimen", "organism") } else { ("test", "value") };
    let (name, value) = (shape.required(table, options, name)?, shape.required(table, options, value)?);
    if !day.or(time).or(reported).exists() {
        shape.required(table, options, "date")?;
    }
    sink.read(table, |row| {
        let (label, value, time) = (row.verbatim(name)?, row.quantity(value)?, row.day_with_time(day, time)?);
        let measurement = || -> Result<Measurement> {
            let specimen = row.text(specimen)?;
            Ok(Measurement {
                name: facts::vital_name(label)
                    .map_or_else(|| facts::lab_name(label, specimen), str::to_owned),
                value: value.to_string(),
                unit: facts::unit(row.text(unit)?),
                abnormal: facts::is_abnormal_flag(row.text(flag)?)
                    || facts::out_of_range(&value, row.number(low)?, row.number(high)?),
                time: None,
            })
        };
        let fact = match shape.name {
            _ if label.is_empty() => return common.item(row, "", Err(NO_NAME)),
            "labs" => Fact::Lab(measurement()?),
            "vitals" => Fact::Vital(measurement()?),
            _ if value.is_empty() => return common.item(row, "", Err("a culture without a result")),
            _ => Fact::Culture(Culture {
                specimen: label.to_owned(),
                result: value.to_string(),
                ..Culture::default()
            }),
        };
        let reported = row.day_or_time(reported)?;
        let identity = format!("{} {}", key_part(time.or(reported)), fact.name());
        common.item(row, &identity, Ok(facts::event(time, reported, fact)))
    })
}

/// Medications, allergies or problems.
fn read_list(shape: &Shape, table: &Table, sink: &mut Sink) -> Result<()> {
    let options = sink.context.options;
    let (common, name) =
        (Common::new(shape, table, sink)?, shape.required(table, options, shape.main_field())?);
    let [start, end, amount, unit, route, frequency] = ["start", "end", "dose", "unit", "route", "frequency"]
        .map(|field| shape.column(table, options, field));
    let (start_day, end_day) = (table.column("start_date date"), table.column("end_date stop_date"));
    if !start.exists() {
        sink.remark(format!(
            "{} has no start dates, so its rows are on every chart. Name them with --column start=HEADER.",
            table.file.path
        ));
    }
    sink.read(table, |row| {
        let (name, start) = (row.text(name)?, row.day_with_time(start_day, start)?);
        let over = [
            "stopped",
            "discontinued",
            "completed",
            "inactive",
            "resolved",
            "ended",
            "expired",
            "onhold",
            "held",
        ];
        let is_over = over.contains(&normalize(row.text(common.status)?).as_str());
        let end = row.day_with_time(end_day, end)?.or(is_over.then(|| facts::assumed_end(start)));
        let fact = match shape.name {
            _ if name.is_empty() => return common.item(row, "", Err(NO_NAME)),
            "allergies" => facts::allergy(name),
            "problems" => facts::problem(name),
            _ => Fact::Medication(Medication {
                name: name.to_owned(),
                dose: facts::dose(&row.quantity(amount)?, row.text(unit)?),
                route: some(row.text(route)?),
                frequency: some(row.text(frequency)?),
                ..Medication::default()
            }),
        };
        common.item(row, &format!("{} {name}", key_part(start)), Ok(Some(facts::standing(start, end, fact))))
    })
}
