//! OMOP's drug exposures. The model requires an end date, so where the source has none it is made up.

use std::hash::BuildHasher;

use jiff::SignedDuration;
use jiff::civil::DateTime;
use notewright_chart::{DrugClass, DrugNames, Fact, Medication, is_supply};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::visits::Discharges;
use super::{Concepts, is_name};
use crate::error::Result;
use crate::facts::{self, key_part, some};
use crate::sig::directed;
use crate::sink::{Item, NO_NAME, REVERSED_ORDER, SUPPLY, Sink};
use crate::table::{Cells, Column, Table, Tables};
use crate::time::Moment;

/// What the model's conventions add to a prescription's start for want of an end.
const DEFAULT_DAYS: i64 = 29;
/// A supply for fewer days, without refills, is a course that ends with it.
const LONG_SUPPLY_DAYS: i64 = 28;
/// A long-term drug is prescribed again every year or so. Without that, it is no longer taken as current.
const RENEWED_WITHIN_DAYS: i64 = 400;
/// Drugs that are given in courses, unless they have refills.
const COURSES: [&str; 3] = ["antibiotics", "opioids", "steroids"];

struct Reader<'a> {
    concepts: &'a Concepts,
    discharges: &'a Discharges,
    names: DrugNames,
    products: FxHashMap<String, Product>,
}

/// What a drug's name says. Worked out once for each name.
#[derive(Clone, Copy)]
struct Product {
    /// A hash of its ingredients.
    substance: u64,
    is_course: bool,
    left_out: Option<&'static str>,
}

struct Columns {
    person: Column,
    concept: Column,
    source: [Column; 2],
    start: [Column; 2],
    end: [Column; 2],
    stated_end: Column,
    stop_reason: Column,
    supply: Column,
    refills: Column,
    origin: Column,
    visit: Column,
}

enum End {
    /// A dose that was given.
    Given(Moment),
    /// Ordered for a stay or an emergency visit, and over with it at the latest.
    InHospital(Moment),
    Known(Option<Moment>),
    /// At a time that the row does not give.
    Stopped,
    /// Long-term: until the next prescription of the same drug, and at most until then.
    Open(DateTime),
}

pub fn read(tables: &Tables, concepts: &Concepts, discharges: &Discharges, sink: &mut Sink) -> Result<()> {
    if tables.named("drug_exposure").next().is_none() {
        return Ok(());
    }
    let mut reader =
        Reader { concepts, discharges, names: DrugNames::built_in(), products: FxHashMap::default() };
    // When each person was prescribed each substance.
    let mut starts = Vec::new();
    for table in tables.named("drug_exposure") {
        let columns = Columns::of(table)?;
        table.read(sink.context, |row| {
            if row.not_data.is_none()
                && let Some(start) = row.day_with_time(columns.start[0], columns.start[1])?
            {
                let (_, product) = reader.product(row, &columns)?;
                if matches!(
                    reader.end(row, &columns, start, product)?,
                    End::Known(_) | End::Stopped | End::Open(_)
                ) {
                    starts.push((product.taken_by(row.id(columns.person)?), start.end));
                }
            }
            Ok(())
        })?;
    }
    starts.sort_unstable();
    tables.named("drug_exposure").try_for_each(|table| reader.read(table, &starts, sink))
}

impl<'a> Reader<'a> {
    fn read(&mut self, table: &Table, starts: &[(u64, DateTime)], sink: &mut Sink) -> Result<()> {
        let (columns, space) = (Columns::of(table)?, sink.key_space("OMOP drug_exposure"));
        let [id, route, source_route, sig] =
            ["drug_exposure_id", "route_concept_id", "route_source_value", "sig"]
                .map(|name| table.column(name));
        sink.read(table, |row| {
            let (person, start) =
                (row.id(columns.person)?, row.day_with_time(columns.start[0], columns.start[1])?);
            let label = self.concepts.name(row, columns.concept, columns.source[1])?;
            let key = row.key(&space, id, || format!("{person} {label} {}", key_part(start)))?;
            let (name, product) = self.product(row, &columns)?;
            if let Some(reason) = product.left_out {
                return Ok(Item::retraction(person, key, reason));
            }
            let Some(start) = start else { return Ok(Item::row(person, key, None)) };
            // `quantity` is what was dispensed in all, not a dose.
            let mut order = Medication { name: name.to_owned(), ..directed(row.text(sig)?) };
            let route =
                some(row.text(source_route)?).or(some(self.concepts.name(row, route, source_route)?));
            order.route = route.or(order.route);
            let is_reported = matches!(row.id(columns.origin)?, "32865" | "44787730");
            let fact = if is_reported { Fact::HomeMedication } else { Fact::Medication };
            let (end, fact) = match self.end(row, &columns, start, product)? {
                End::Given(end) => (Some(end), Fact::Administration(order)),
                End::InHospital(end) => (Some(end), fact(order)),
                End::Known(end) => (end, fact(order)),
                End::Stopped => return Ok(Item::row(person, key, Some(facts::stopped(start, fact(order))))),
                End::Open(latest) => {
                    let own = (product.taken_by(person), start.end);
                    let next = starts.get(starts.partition_point(|it| *it <= own)).filter(|it| it.0 == own.0);
                    let replaced = next.map(|it| it.1.saturating_sub(SignedDuration::from_secs(1)));
                    (Some(Moment::exact(replaced.map_or(latest, |it| it.min(latest)))), fact(order))
                }
            };
            if end.is_some_and(|end| end.end < start.start) {
                return Ok(Item::retraction(person, key, REVERSED_ORDER));
            }
            Ok(Item::row(person, key, Some(facts::standing(Some(start), end, fact))))
        })
    }

    fn product<'r>(&mut self, row: &Cells<'r>, columns: &Columns) -> Result<(&'r str, Product)>
    where
        'a: 'r,
    {
        let concepts = self.concepts;
        let name = match concepts.get(row, columns.concept)? {
            Some(concept) => &concept.name,
            None if is_name(row.text(columns.source[1])?) => row.text(columns.source[1])?,
            None => concepts.name(row, columns.source[0], columns.source[1])?,
        };
        if let Some(product) = self.products.get(name) {
            return Ok((name, *product));
        }
        let product = Product::named(name, &self.names);
        self.products.insert(name.to_owned(), product);
        Ok((name, product))
    }

    fn end(&self, row: &Cells, columns: &Columns, start: Moment, product: Product) -> Result<End> {
        let end = row.day_with_time(columns.end[0], columns.end[1])?;
        let count = |column| row.number(column).map(|it| it.unwrap_or(0.0).clamp(0.0, 9999.0) as i64);
        let (supply, refills) = (count(columns.supply)?, count(columns.refills)?);
        let days_on = |days: i64| start.end.saturating_add(SignedDuration::from_hours(24 * days));
        // The type concepts of administration records, new and old.
        if matches!(row.id(columns.origin)?, "32818" | "38000179" | "38000180" | "43542358" | "581373") {
            let day_later = facts::assumed_end(Some(start));
            return Ok(End::Given(end.filter(|end| end.end > day_later.end).unwrap_or(day_later)));
        }
        if let Some(stated) = row.day_or_time(columns.stated_end)? {
            return Ok(End::Known(
                end.filter(|end| end.start.date() == stated.start.date()).or(Some(stated)),
            ));
        }
        // A prescription with a supply is one to take home.
        if let Some(discharge) = self.discharges.of(row, columns.visit)?
            && supply + refills == 0
            && start.start <= discharge.end
        {
            return Ok(End::InHospital(end.filter(|end| end.end < discharge.end).unwrap_or(discharge)));
        }
        let end_of_supply = (supply > 0).then(|| Moment::exact(days_on(supply - 1)));
        if !row.text(columns.stop_reason)?.is_empty() {
            return Ok(end.or(end_of_supply).map_or(End::Stopped, |end| End::Known(Some(end))));
        }
        let days = end.map(|end| end.start.date().duration_since(start.start.date()).as_hours() / 24);
        let is_inferred = days.is_none_or(|days| match supply {
            // The same day is a real end only where the export cannot tell stated ends from others.
            0 => days == DEFAULT_DAYS || (days == 0 && columns.stated_end.exists() && end == Some(start)),
            _ => [supply, supply * (refills + 1)].iter().any(|all| days == *all || days == all - 1),
        });
        let is_long_term = refills > 0 || !(product.is_course || (1..LONG_SUPPLY_DAYS).contains(&supply));
        let all_fills = supply * (refills + 1);
        Ok(match (is_inferred, is_long_term) {
            (true, true) if product.is_course && supply > 0 => End::Open(days_on(all_fills)),
            (true, true) => End::Open(days_on(RENEWED_WITHIN_DAYS.max(all_fills))),
            _ => End::Known(end.or(end_of_supply).or(Some(Moment::exact(days_on(DEFAULT_DAYS))))),
        })
    }
}

impl Product {
    fn named(name: &str, names: &DrugNames) -> Product {
        let ingredients = names.ingredients_of_order(name);
        let mut classes = COURSES.into_iter().filter_map(DrugClass::named);
        let is_course = classes.any(|class| ingredients.iter().any(|it| class.has(it)));
        let substance = if ingredients.is_empty() {
            FxBuildHasher.hash_one(name)
        } else {
            FxBuildHasher.hash_one(&ingredients)
        };
        let left_out = match name {
            "" => Some(NO_NAME),
            _ if !is_name(name) => Some("a drug that only a code names; import CONCEPT with it"),
            _ => is_supply(name).then_some(SUPPLY),
        };
        Product { substance, is_course, left_out }
    }

    fn taken_by(self, person: &str) -> u64 {
        FxBuildHasher.hash_one((person, self.substance))
    }
}

impl Columns {
    fn of(table: &Table) -> Result<Columns> {
        table.required("drug_exposure_start_date drug_exposure_start_datetime")?;
        let timed = |edge| ["date", "datetime"].map(|it| table.column(&format!("drug_exposure_{edge}_{it}")));
        Ok(Columns {
            person: table.required("person_id")?,
            concept: table.required("drug_concept_id")?,
            source: ["drug_source_concept_id", "drug_source_value"].map(|name| table.column(name)),
            start: timed("start"),
            end: timed("end"),
            stated_end: table.column("verbatim_end_date"),
            stop_reason: table.column("stop_reason"),
            supply: table.column("days_supply"),
            refills: table.column("refills"),
            origin: table.column("drug_type_concept_id"),
            visit: table.column("visit_occurrence_id"),
        })
    }
}
