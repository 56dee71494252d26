//! OMOP's visits, and the conditions and procedures recorded at them.

use notewright_chart::{Fact, Procedure};
use rustc_hash::FxHashMap;

use super::{Concepts, is_of_a_relative};
use crate::error::Result;
use crate::facts::{self, key_part};
use crate::sink::{Item, NO_NAME, Sink};
use crate::table::{Cells, Column, Table, Tables};
use crate::time::Moment;

/// The ends of visits to a ward or an emergency room, by id.
pub struct Discharges(FxHashMap<String, Moment>);

impl Discharges {
    /// Yields the stays too.
    pub fn read(tables: &Tables, sink: &mut Sink) -> Result<Discharges> {
        let (mut discharges, space) = (FxHashMap::default(), sink.key_space("OMOP visit_occurrence"));
        for table in tables.named("visit_occurrence") {
            let person = table.required("person_id")?;
            let [id, concept, source, start_day, start, end_day, end] = [
                "occurrence_id",
                "concept_id",
                "type_concept_id",
                "start_date",
                "start_datetime",
                "end_date",
                "end_datetime",
            ]
            .map(|name| table.column(&format!("visit_{name}")));
            sink.read(table, |row| {
                let is_stay = match row.id(concept)? {
                    // Inpatient; emergency room and inpatient; inpatient hospital; intensive care.
                    "9201" | "262" | "8717" | "32037" => true,
                    "9203" | "8870" => false,
                    _ => return Ok(Item::skipped("a visit that is not a stay in hospital")),
                };
                let (person, start) = (row.id(person)?, row.day_with_time(start_day, start)?);
                // The end of a visit of the type "Still patient" is only the day of the export.
                let end = if row.id(source)? == "32220" { None } else { row.day_with_time(end_day, end)? };
                discharges.extend(facts::some(row.id(id)?).zip(end));
                if !is_stay {
                    return Ok(Item::Lookup);
                }
                let key = row.key(&space, id, || format!("{person} {}", key_part(start)))?;
                Ok(Item::row(person, key, start.map(|_| facts::standing(start, end, Fact::Stay))))
            })?;
        }
        Ok(Discharges(discharges))
    }

    pub fn of(&self, row: &Cells, visit: Column) -> Result<Option<Moment>> {
        Ok(self.0.get(row.id(visit)?).copied())
    }
}

pub fn read_conditions(
    table: &Table,
    concepts: &Concepts,
    discharges: &Discharges,
    sink: &mut Sink,
) -> Result<()> {
    let (person, concept) = (table.required("person_id")?, table.required("condition_concept_id")?);
    let [id, start_day, start, end_day, end, source, origin] = [
        "occurrence_id",
        "start_date",
        "start_datetime",
        "end_date",
        "end_datetime",
        "source_value",
        "type_concept_id",
    ]
    .map(|name| table.column(&format!("condition_{name}")));
    let [visit, stop_reason] = ["visit_occurrence_id", "stop_reason"].map(|name| table.column(name));
    let space = sink.key_space("OMOP condition_occurrence");
    sink.read(table, |row| {
        let (person, name) = (row.id(person)?, concepts.name(row, concept, source)?);
        let (start, mut end) = (row.day_with_time(start_day, start)?, row.day_with_time(end_day, end)?);
        if name.is_empty() {
            return Ok(Item::skipped(NO_NAME));
        }
        let key = row.key(&space, id, || format!("{person} {name} {}", key_part(start)))?;
        if is_of_a_relative(name) {
            return Ok(Item::retraction(person, key, super::OF_A_RELATIVE));
        }
        let Some(start) = start else { return Ok(Item::row(person, key, None)) };
        let origin = row.id(origin)?.parse().unwrap_or(0);
        // A bill is coded after the stay, though its diagnoses bear the day of admission.
        let visit_end = discharges.of(row, visit)?.map_or(start.end, |it| it.end.max(start.end));
        let known = if is_bill(origin) { visit_end } else { start.end };
        if end.is_none() && !row.text(stop_reason)?.is_empty() {
            end = Some(facts::assumed_end(Some(start)));
        } else if end.is_none() && (is_bill(origin) || is_of_an_encounter(origin)) {
            end = Some(Moment::exact(visit_end.saturating_add(facts::AFTER_VISIT)));
        }
        let mut entry = facts::standing(Some(start), end, facts::problem(name));
        entry.known = known;
        Ok(Item::row(person, key, Some(entry)))
    })
}

pub fn read_procedures(table: &Table, concepts: &Concepts, sink: &mut Sink) -> Result<()> {
    let (person, concept) = (table.required("person_id")?, table.required("procedure_concept_id")?);
    let [id, day, time, source] = ["occurrence_id", "date", "datetime", "source_value"]
        .map(|name| table.column(&format!("procedure_{name}")));
    let space = sink.key_space("OMOP procedure_occurrence");
    sink.read(table, |row| {
        let (person, name, time) =
            (row.id(person)?, concepts.name(row, concept, source)?, row.day_with_time(day, time)?);
        if !super::is_name(name) {
            return Ok(Item::skipped("a procedure that only a code names"));
        }
        let key = row.key(&space, id, || format!("{person} {name} {}", key_part(time)))?;
        let fact = Fact::Procedure(Procedure { name: name.to_owned(), time: None });
        Ok(Item::row(person, key, facts::event(time, None, fact)))
    })
}

/// The type concepts of claims and billing records, and the older ones for each position on a claim.
fn is_bill(origin: u32) -> bool {
    matches!(origin, 32019 | 32810..=32812 | 32821 | 32844..=32846 | 32852..=32855 | 32859..=32861 | 32871..=32873)
        || (38_000_183..=38_000_244).contains(&origin)
}

/// Encounter and discharge records, and the older "Primary Condition" and "Secondary Condition".
fn is_of_an_encounter(origin: u32) -> bool {
    matches!(origin, 32020 | 32823 | 32824 | 32827 | 44_786_627 | 44_786_629)
}
