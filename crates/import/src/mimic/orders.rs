//! MIMIC's prescriptions, and the home medications of MIMIC-IV-ED.

use jiff::SignedDuration;
use notewright_chart::{Fact, Medication, NonDrug, Regimen, Step};
use notewright_store::RowKey;
use rustc_hash::FxHashMap;

use super::pharmacy::{Directions, Pharmacy, Status};
use super::stays::Stays;
use crate::error::Result;
use crate::facts::{self, some};
use crate::sink::{CANCELLED, Item, NO_NAME, REVERSED_ORDER, SUPPLY, Sink, UNDATED_ORDER};
use crate::table::{Column, Table, Tables};
use crate::time::Moment;

/// A one-time order also has one dose per 24 hours, but it expires within about a day.
const CLEARLY_DAILY: SignedDuration = SignedDuration::from_hours(48);
/// Drugs are mixed in smaller bags than this many millilitres, and fluids ordered in larger ones.
const LEAST_FLUID: f64 = 500.0;
const HOME_LIST_LASTS: SignedDuration = SignedDuration::from_hours(30 * 24);

const CARRIER: &str = "the fluid or container that carries a drug";

/// What a drug's name says. Worked out once for each name.
#[derive(Clone, Copy)]
struct Product {
    non_drug: Option<NonDrug>,
    /// Named as a sliding scale.
    is_scale: bool,
    /// Ordered by a scale when it has no schedule.
    is_electrolyte: bool,
}

/// One row's cells.
struct Prescription<'a> {
    drug: &'a str,
    product: Product,
    is_base: bool,
    amount: &'a str,
    unit: &'a str,
    route: &'a str,
    doses_a_day: Option<f64>,
    /// The table has `doses_per_24_hrs`, and this row leaves it empty.
    is_unscheduled: bool,
    runs_for_days: bool,
}

pub fn read(tables: &Tables, stays: &Stays, sink: &mut Sink) -> Result<()> {
    let pharmacy = Pharmacy::read(tables, sink)?;
    tables.named("prescriptions").try_for_each(|table| read_prescriptions(table, &pharmacy, stays, sink))?;
    tables.named("medrecon").try_for_each(|table| read_home_medications(table, sink))
}

fn read_prescriptions(table: &Table, pharmacy: &Pharmacy, stays: &Stays, sink: &mut Sink) -> Result<()> {
    let (patient, drug) = (table.required("subject_id")?, table.required("drug")?);
    let start = table.required("startdate starttime")?;
    let [id, order, admission, end, part] =
        ["row_id", "pharmacy_id", "hadm_id", "enddate stoptime", "drug_type"].map(|name| table.column(name));
    let [amount, unit, route, daily] =
        ["dose_val_rx", "dose_unit_rx", "route", "doses_per_24_hrs"].map(|name| table.column(name));
    let (has_times, space) = (table.has("starttime"), sink.key_space("prescriptions"));
    let mut products: FxHashMap<String, Product> = FxHashMap::default();
    sink.read(table, |row| {
        let time = |column| if has_times { row.time(column) } else { row.day_or_time(column) };
        let (patient, drug, start, stop) = (row.id(patient)?, row.text(drug)?, time(start)?, time(end)?);
        let key = match row.id(order)? {
            "" => row.key(&space, id, || format!("{patient} {drug} {}", facts::key_part(start)))?,
            order => RowKey::derived(&[&space, patient, order, drug]),
        };
        let left_out = |reason| Ok(Item::retraction(patient, key, reason));
        let product = match products.get(drug) {
            Some(product) => *product,
            None => *products.entry(drug.to_owned()).or_insert(Product::named(drug)),
        };
        let (amount, doses_a_day) = (row.quantity(amount)?, row.number(daily)?);
        let discharge = stays.discharge(row.id(admission)?);
        let prescription = Prescription {
            drug,
            product,
            is_base: row.text(part)?.eq_ignore_ascii_case("BASE"),
            amount: &amount,
            unit: row.text(unit)?,
            route: row.text(route)?,
            doses_a_day: doses_a_day.filter(|count| *count > 0.0),
            is_unscheduled: daily.exists() && doses_a_day.is_none(),
            runs_for_days: start
                .zip(stop)
                .is_some_and(|(from, to)| to.start.duration_since(from.end) >= CLEARLY_DAILY),
        };
        let order = row.id(order)?.parse().ok();
        if let Some(reason) = prescription.why_no_drug(order.map(|order| pharmacy.has_drug(order))) {
            return left_out(reason);
        }
        let Some(start) = start else { return left_out(UNDATED_ORDER) };
        let directions = order.and_then(|order| pharmacy.directions(order));
        let status = directions.map_or(Status::Active, |it| it.status);
        // An inpatient order ends with the stay at the latest.
        let end = match (stop, discharge) {
            (Some(stop), Some(discharge)) if start.start <= discharge.end && discharge.end < stop.end => {
                Some(discharge)
            }
            (None, None) if status == Status::Ended => Some(facts::assumed_end(Some(start))),
            _ => stop.or(discharge),
        };
        let medication = prescription.medication(directions);
        let entry = match status {
            _ if end.is_some_and(|end| end.end < start.start) => return left_out(REVERSED_ORDER),
            Status::Cancelled => return left_out(CANCELLED),
            Status::Unknown => return left_out("an order whose status in `pharmacy` is not understood"),
            Status::Held => facts::standing(Some(start), None, held(medication, end)),
            Status::Active | Status::Ended => facts::standing(Some(start), end, Fact::Medication(medication)),
        };
        Ok(Item::row(patient, key, Some(entry)))
    })
}

fn read_home_medications(table: &Table, sink: &mut Sink) -> Result<()> {
    let (patient, time, name) =
        (table.required("subject_id")?, table.required("charttime")?, table.required("name")?);
    let space = sink.key_space("medrecon");
    sink.read(table, |row| {
        let (patient, time, name) = (row.id(patient)?, row.time(time)?, row.text(name)?);
        if name.is_empty() {
            return Ok(Item::skipped(NO_NAME));
        }
        let key =
            row.key(&space, Column::default(), || format!("{patient} {name} {}", facts::key_part(time)))?;
        let fact = Fact::HomeMedication(Medication { name: name.to_owned(), ..Medication::default() });
        let end = time.map(|time| Moment::exact(time.end.saturating_add(HOME_LIST_LASTS)));
        Ok(Item::row(patient, key, time.map(|_| facts::standing(time, end, fact))))
    })
}

/// Nothing says when the hold began, so the order never shows as given.
fn held(order: Medication, end: Option<Moment>) -> Fact {
    let Medication { name, dose, route, frequency, as_needed, .. } = order;
    let step = Step { dose, route, frequency, as_needed, until: end.map(|end| end.end), ..Step::default() };
    Fact::Regimen(Regimen { name, steps: vec![step], is_held: true })
}

impl Product {
    fn named(drug: &str) -> Product {
        let name = drug.to_lowercase();
        let electrolytes = ["potassium chloride", "magnesium sulfate", "calcium gluconate"];
        Product {
            non_drug: NonDrug::of_order(drug),
            is_scale: name.contains("sliding scale") || name.contains(" replacement ("),
            is_electrolyte: electrolytes.contains(&name.as_str()),
        }
    }
}

impl Prescription<'_> {
    /// `order_has_drug` is None where rows name no order, as in MIMIC-III.
    fn why_no_drug(&self, order_has_drug: Option<bool>) -> Option<&'static str> {
        let is_small = || facts::number(self.amount).is_none_or(|volume| volume < LEAST_FLUID);
        match (self.product.non_drug, order_has_drug) {
            _ if self.drug.is_empty() => Some(NO_NAME),
            (Some(NonDrug::Supply), _) => Some(SUPPLY),
            _ if self.route == "DWELL" => Some(SUPPLY),
            (Some(NonDrug::Container), _) => Some(CARRIER),
            (_, Some(true)) if self.is_base => Some(CARRIER),
            (Some(NonDrug::Diluent), None) if self.is_base && (self.is_drip() || is_small()) => Some(CARRIER),
            _ => None,
        }
    }

    fn is_drip(&self) -> bool {
        self.route == "IV DRIP"
    }

    fn medication(&self, directions: Option<&Directions>) -> Medication {
        let frequency = match directions {
            Some(Directions { frequency: Some(frequency), .. }) => Some(frequency.clone()),
            _ if self.is_drip() => self.doses_a_day.is_none().then(|| "continuous".to_owned()),
            Some(_) => None,
            None => (self.doses_a_day.filter(|count| *count > 1.0 || self.runs_for_days))
                .map(|count| facts::times_per(count, 1.0, "d")),
        };
        let by_scale =
            self.product.is_scale || (self.product.is_electrolyte && self.is_unscheduled && !self.is_drip());
        Medication {
            name: self.drug.to_owned(),
            dose: self.dose(directions.is_some_and(|it| it.is_infusion)),
            route: some(self.route),
            frequency,
            as_needed: directions.map_or(by_scale, |it| it.as_needed),
            ..Medication::default()
        }
    }

    /// None for a placeholder, and for what a bag holds.
    fn dose(&self, is_infusion: bool) -> Option<String> {
        let is_pumped =
            self.is_drip() || matches!(self.route, "IVPCA" | "ED" | "PERIPHNERVE" | "DIALYS" | "REPLACE");
        let is_rate = || ["/hr", "/min"].iter().any(|per| self.unit.ends_with(per));
        let is_content = (is_infusion || is_pumped || self.is_base) && !is_rate();
        let is_placeholder = self.amount.bytes().all(|byte| matches!(byte, b'0' | b'.' | b'_'))
            || ["dose", "bag"].iter().any(|unit| self.unit.eq_ignore_ascii_case(unit));
        if is_content || is_placeholder { None } else { facts::dose(self.amount, self.unit) }
    }
}
