//! What MIMIC-IV says of an order outside its own row of `prescriptions`.

use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::sink::{Item, Sink};
use crate::table::Tables;

/// By `pharmacy_id`, in sorted lists: the whole database has 18 million orders.
#[derive(Default)]
pub struct Pharmacy {
    /// The orders that have a row other than BASE.
    with_drug: Vec<u32>,
    /// Each order's place in `directions`.
    orders: Vec<(u32, u32)>,
    directions: Vec<Directions>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Directions {
    pub frequency: Option<String>,
    pub as_needed: bool,
    pub is_infusion: bool,
    pub status: Status,
}

/// As it was at the export, so it says nothing of when.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Status {
    Active,
    Ended,
    Held,
    Cancelled,
    Unknown,
}

impl Pharmacy {
    pub fn read(tables: &Tables, sink: &mut Sink) -> Result<Pharmacy> {
        let mut pharmacy = Pharmacy::default();
        let mut places = FxHashMap::default();
        for table in tables.named("pharmacy") {
            let [order, frequency, status, infusion] =
                ["pharmacy_id", "frequency", "status", "infusion_type"].map(|name| table.column(name));
            sink.read(table, |row| {
                let Ok(order) = row.id(order)?.parse() else {
                    return Ok(Item::skipped("a pharmacy_id that is not a number"));
                };
                let directions =
                    Directions::new(row.text(frequency)?, row.text(status)?, row.text(infusion)?);
                let place = *places.entry(directions).or_insert_with_key(|directions| {
                    pharmacy.directions.push(directions.clone());
                    pharmacy.directions.len() as u32 - 1
                });
                pharmacy.orders.push((order, place));
                Ok(Item::Lookup)
            })?;
        }
        for table in tables.named("prescriptions").filter(|it| it.has("pharmacy_id") && it.has("drug_type")) {
            let [order, part] = ["pharmacy_id", "drug_type"].map(|name| table.column(name));
            table.read(sink.context, |row| {
                if row.not_data.is_none() && !row.text(part)?.eq_ignore_ascii_case("BASE") {
                    pharmacy.with_drug.extend(row.id(order)?.parse::<u32>());
                }
                Ok(())
            })?;
        }
        pharmacy.orders.sort_unstable();
        pharmacy.with_drug.sort_unstable();
        Ok(pharmacy)
    }

    pub fn has_drug(&self, order: u32) -> bool {
        self.with_drug.binary_search(&order).is_ok()
    }

    pub fn directions(&self, order: u32) -> Option<&Directions> {
        let found = self.orders.binary_search_by_key(&order, |(order, _)| *order).ok()?;
        self.directions.get(self.orders[found].1 as usize)
    }
}

impl Directions {
    fn new(frequency: &str, status: &str, infusion_type: &str) -> Directions {
        let written = frequency.to_uppercase();
        let schedule = written.strip_suffix("PRN").map(|rest| rest.trim_end_matches([':', ' ']));
        let as_needed = schedule.is_some();
        let (frequency, is_infusion) = match schedule.unwrap_or(&written) {
            "" | "ASDIR" if infusion_type.eq_ignore_ascii_case("C") => (Some("continuous"), true),
            "" | "ASDIR" => (None, false),
            "ONCE" | "1X" | "X1" | "NOW X1" | "STAT" => (Some("once"), false),
            it if ["INFUSION", "TITRATE", "CONTINUOUS"].iter().any(|word| it.starts_with(word)) => {
                (Some("continuous"), true)
            }
            other => (Some(other), false),
        };
        let status = match status.to_lowercase().split(' ').next().unwrap_or_default() {
            "" | "active" => Status::Active,
            "discontinued" | "inactive" | "expired" => Status::Ended,
            "h" | "hold" | "held" => Status::Held,
            "cancelled" | "canceled" => Status::Cancelled,
            _ => Status::Unknown,
        };
        Directions { frequency: frequency.map(str::to_owned), as_needed, is_infusion, status }
    }
}
