//! Orders, doses given and home medications.

use jiff::SignedDuration;
use notewright_chart::{Entry, Fact, Medication, Regimen, Step, is_supply};

use super::fields::Fields;
use super::lists::Period;
use super::rows::{Reader, Reading};
use super::status::{NOT_BEGUN, NOT_UNDERSTOOD, Status, end_of_what_is_over, past_end};
use super::visits::{Visits, is_in_hospital};
use crate::error::Result;
use crate::facts::{self, some};
use crate::sig;
use crate::sink::{NO_NAME, REVERSED_ORDER, SUPPLY};
use crate::table::{Cells, Column, normalize};
use crate::time::Moment;

const HOME: &str = "home historical patientreported priortoadm medrec reconcil ptamed";

pub fn read(fields: &Fields, visits: &Visits, reader: &mut Reader) -> Result<()> {
    let (drug, period, ends) = (Drug::new(fields)?, Period::new(fields, reader), Ends::new(fields));
    let [class, home, held] = ["class", "home", "held"].map(|field| fields.column(field));
    let (name, now) = (fields.table.name(), reader.sink.context.clock.now);
    let are_home = is_home(&name);
    let are_doses = name.contains("admin") || ["mar", "emar"].contains(&name.as_str());
    let taken_for = match (are_home, are_doses) {
        (true, _) => "home medications",
        (_, true) => "doses given",
        _ => "medications",
    };
    reader.read(fields, taken_for, |row, patient, status| {
        let order = drug.read(row)?;
        let (start, planned_end) = period.read(row)?;
        let (is_discontinued, discontinued) = flag_or_time(row, ends.discontinued_day, ends.discontinued)?;
        let (is_held, held_since) = flag_or_time(row, Column::default(), held)?;
        let status = match status {
            _ if order.name.is_empty() => return Ok(Reading::Void(NO_NAME)),
            _ if is_code(&order.name) => return Ok(Reading::Void("the drug has a code but no name")),
            _ if is_supply(&order.name) => return Ok(Reading::Void(SUPPLY)),
            _ if start.zip(planned_end).is_some_and(|(start, end)| end.end < start.start) => {
                return Ok(Reading::Void(REVERSED_ORDER));
            }
            Status::NotUnderstood => return Ok(Reading::Suspended(NOT_UNDERSTOOD)),
            Status::NotBegun => return Ok(Reading::Void(NOT_BEGUN)),
            Status::Held if are_doses => return Ok(Reading::Void("a dose that was not given")),
            _ if are_doses => Status::Given,
            _ if is_discontinued => Status::Over,
            // Beside "active", the time of a hold is that of one that has been lifted.
            Status::Unstated if held_since.is_some() => Status::Held,
            Status::Unstated | Status::Active if is_held => Status::Held,
            status => status,
        };
        if status == Status::Given {
            let dose = facts::standing(start, Some(facts::assumed_end(start)), Fact::Administration(order));
            return Ok(Reading::Entry(start.map(|_| dose)));
        }
        let class = row.text(class)?;
        let is_home = are_home || is_home(&normalize(class)) || row.is_true(home)?;
        let visit_end = if is_home { None } else { ends.of_visit(row, visits, patient, start, class)? };
        let ends = [discontinued, planned_end.or(ends.of_supply(row, start)?), visit_end];
        let end = ends.into_iter().flatten().min_by_key(|end| end.end);
        let fact = if is_home { Fact::HomeMedication } else { Fact::Medication };
        let end = match status {
            Status::Over if let Some(start) = start.filter(|_| past_end(start, end, now).is_none()) => {
                return Ok(Reading::Entry(Some(facts::stopped(start, fact(order)))));
            }
            Status::Completed | Status::Over => Some(end_of_what_is_over(start, end, now)),
            // A single dose stays "active" in many systems.
            _ if end.is_none() && start.is_some() && !order.as_needed && order.dosing().is_once() => {
                Some(facts::assumed_end(start))
            }
            _ => end,
        };
        Ok(Reading::Entry(Some(match status {
            Status::Held => on_hold(order, start, held_since, end),
            _ => facts::standing(start, end, fact(order)),
        })))
    })
}

/// The columns that say what is taken, and how.
struct Drug {
    name: Column,
    other_name: Column,
    dose: [Column; 2],
    strength: [Column; 2],
    rate: [Column; 2],
    route: Column,
    frequency: Column,
    sig: Column,
    as_needed: Column,
    reason: Column,
}

impl Drug {
    fn new(fields: &Fields) -> Result<Drug> {
        let name = fields.required("drug")?;
        let [dose, strength, rate] = [["dose", "unit"], ["strength", "strength_unit"], ["rate", "rate_unit"]]
            .map(|pair| pair.map(|field| fields.column(field)));
        let [route, frequency, sig, as_needed, reason] =
            ["route", "frequency", "sig", "prn", "prn_reason"].map(|it| fields.column(it));
        let other_name = fields.column_apart_from("other_name", name);
        Ok(Drug { name, other_name, dose, strength, rate, route, frequency, sig, as_needed, reason })
    }

    fn read(&self, row: &Cells) -> Result<Medication> {
        let amount = |[amount, unit]: [Column; 2]| -> Result<_> {
            Ok(facts::dose(&row.quantity(amount)?, row.text(unit)?))
        };
        let name = match (row.text(self.name)?, row.text(self.other_name)?) {
            (name, other) if (name.is_empty() || is_code(name)) && !other.is_empty() => other,
            (name, _) => name,
        };
        // A strength describes the product, as in "Lisinopril 10 mg", and says nothing of how much is taken.
        let name = match amount(self.strength)? {
            Some(strength)
                if !name.is_empty() && !is_code(name) && !normalize(name).contains(&normalize(&strength)) =>
            {
                format!("{name} {strength}")
            }
            _ => name.to_owned(),
        };
        let directed = sig::directed(row.text(self.sig)?);
        let frequency = some(row.text(self.frequency)?).or(directed.frequency);
        let (dose, rate) = (amount(self.dose)?, amount(self.rate)?);
        let mut order = Medication {
            name,
            dose,
            route: some(row.text(self.route)?).or(directed.route),
            frequency,
            as_needed: directed.as_needed
                || !matches!(normalize(row.text(self.reason)?).as_str(), "" | "na" | "none" | "no")
                || row.text(self.as_needed)?.eq_ignore_ascii_case("prn")
                || row.is_true(self.as_needed)?,
            start: None,
            sig: directed.sig,
        };
        // A dose that is given every few hours runs at a rate too, and is no infusion.
        let has_rate = row.number(self.rate[0])? != Some(0.0);
        if rate.is_some() && has_rate && (order.frequency.is_none() || order.dosing().is_continuous()) {
            let dose_is_rate = order.dose.as_ref().is_some_and(|dose| dose.contains('/'));
            if order.frequency.is_some() || order.dose.is_none() || dose_is_rate {
                order.frequency = some("continuous");
                order.dose = if dose_is_rate { order.dose } else { rate };
            }
        }
        order.dose = order.dose.or(directed.dose);
        Ok(order)
    }
}

/// The columns that end an order, apart from its own end.
struct Ends {
    discontinued: Column,
    discontinued_day: Column,
    supply: Column,
    refills: Column,
    visit: Column,
    discharge: Column,
}

impl Ends {
    fn new(fields: &Fields) -> Ends {
        let [discontinued, discontinued_day, supply, refills, visit, discharge] =
            ["discontinued", "discontinued_day", "supply", "refills", "visit", "discharge"]
                .map(|field| fields.column(field));
        Ends { discontinued, discontinued_day, supply, refills, visit, discharge }
    }

    fn of_supply(&self, row: &Cells, start: Option<Moment>) -> Result<Option<Moment>> {
        let count = |column| -> Result<Option<f64>> {
            let text = row.quantity(column)?;
            let figures = text.split(' ').next().unwrap_or_default();
            let is_days = matches!(normalize(&text[figures.len()..]).as_str(), "" | "d" | "day" | "days");
            match facts::number(figures).filter(|count| is_days && (0.0..1e4).contains(count)) {
                None if !text.is_empty() && column == self.supply => {
                    Err(row.error(column, "expected a number of days"))
                }
                count => Ok(count),
            }
        };
        let (Some(start), Some(days)) = (start, count(self.supply)?.filter(|days| *days > 0.0)) else {
            return Ok(None);
        };
        let hours = (days * (1.0 + count(self.refills)?.unwrap_or(0.0))).ceil() as i64 * 24;
        let last_day = start.start.saturating_add(SignedDuration::from_hours(hours - 24));
        Ok(Some(Moment::day(last_day.date())))
    }

    /// An order for the ward ends with its visit. A prescription outlasts the visit at which it was written.
    fn of_visit(
        &self,
        row: &Cells,
        visits: &Visits,
        patient: &str,
        start: Option<Moment>,
        class: &str,
    ) -> Result<Option<Moment>> {
        let visit = visits.find(patient, row.id(self.visit)?);
        let visit = match is_in_hospital(class) {
            Some(false) => return Ok(None),
            Some(true) => visit.or_else(|| visits.stay_around(patient, start?)),
            None => visit.filter(|visit| visit.is_stay),
        };
        let end = row.day_or_time(self.discharge)?.or(visit.and_then(|visit| visit.end));
        Ok(end.filter(|end| start.is_none_or(|start| start.start <= end.end)))
    }
}

/// A column such as "discontinued" holds either yes and no, or times.
fn flag_or_time(row: &Cells, day: Column, column: Column) -> Result<(bool, Option<Moment>)> {
    match row.is_true(column) {
        Ok(flag) => Ok((flag, row.day_or_time(if day == column { Column::default() } else { day })?)),
        Err(_) => Ok((false, row.day_with_time(day, column)?)),
    }
}

fn on_hold(order: Medication, start: Option<Moment>, since: Option<Moment>, end: Option<Moment>) -> Entry {
    let Medication { name, dose, route, frequency, as_needed, sig, .. } = order;
    let step = Step { dose, route, frequency, as_needed, start: None, until: end.map(|end| end.end), sig };
    let since = since.map(|since| Moment::exact(since.start));
    facts::standing(start, since, Fact::Regimen(Regimen { name, steps: vec![step], is_held: true }))
}

fn is_home(normalized: &str) -> bool {
    HOME.split(' ').any(|word| normalized.replace("nursinghome", "").contains(word))
}

/// As an RxNorm, NDC, ATC or billing code is. "B12", "D5W" and "5-FU" are names.
fn is_code(name: &str) -> bool {
    let name = name.to_lowercase();
    let systems = ["rxnorm", "rxcui", "ndc", "atc", "snomed", "erx"];
    let code = systems.iter().find_map(|system| name.strip_prefix(system)).unwrap_or(&name);
    let code = code.trim_start_matches([':', ' ', '#']);
    let digits = code.bytes().filter(u8::is_ascii_digit).count();
    let longest_word = code.split(|letter: char| !letter.is_alphabetic()).map(str::len).max().unwrap_or(0);
    (digits > 0 && longest_word == 0) || (digits >= 4 && longest_word <= 2 && !code.contains([' ', '/', '%']))
}
