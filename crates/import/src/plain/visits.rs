//! Stays and other visits, which also date the diagnoses and end the orders that belong to them.

use notewright_chart::Fact;
use rustc_hash::FxHashMap;

use super::fields::Fields;
use super::recognize::is_complete;
use super::rows::{Reader, Reading};
use super::status::{NOT_BEGUN, Status};
use crate::error::Result;
use crate::facts;
use crate::shapes::{PATIENTS, PROBLEMS, STAYS};
use crate::sink::Item;
use crate::table::{Tables, normalize};
use crate::time::Moment;

/// By patient.
#[derive(Default)]
pub struct Visits(FxHashMap<String, Vec<Visit>>);

pub struct Visit {
    id: String,
    pub start: Moment,
    /// None while a stay goes on.
    pub end: Option<Moment>,
    pub is_stay: bool,
}

impl Visits {
    pub fn read(tables: &Tables, reader: &mut Reader) -> Result<Visits> {
        let mut visits = Visits::default();
        for table in tables.named(STAYS.name) {
            visits.read_table(&reader.fields(&STAYS, table), reader)?;
        }
        // A table of admissions often has the patient's sex, or a diagnosis, too.
        for table in tables.named(PATIENTS.name).chain(tables.named(PROBLEMS.name)) {
            let fields = reader.fields(&STAYS, table);
            if fields.is_named() && is_complete(&fields) && says_admitted(&fields) {
                visits.read_table(&fields, reader)?;
            }
        }
        Ok(visits)
    }

    pub fn find(&self, patient: &str, id: &str) -> Option<&Visit> {
        self.0.get(patient).filter(|_| !id.is_empty())?.iter().find(|visit| visit.id == id)
    }

    pub fn stay_around(&self, patient: &str, time: Moment) -> Option<&Visit> {
        let begun =
            self.0.get(patient)?.iter().filter(|visit| visit.is_stay && visit.start.start <= time.end);
        begun.max_by_key(|stay| stay.start).filter(|stay| stay.end.is_none_or(|end| time.start <= end.end))
    }

    fn read_table(&mut self, fields: &Fields, reader: &mut Reader) -> Result<()> {
        let [start, start_day, end, end_day, class, id] =
            ["admitted", "admitted_day", "discharge", "discharge_day", "class", "id"]
                .map(|it| fields.column(it));
        let name = fields.table.name();
        let holds_stays = says_admitted(fields)
            || ["admission", "stay", "hospitalization"].iter().any(|it| name.contains(it));
        reader.read(fields, "stays and visits", |row, patient, status| {
            if status == Status::NotBegun {
                return Ok(Reading::Suspended(NOT_BEGUN));
            }
            let Some(start) = row.day_with_time(start_day, start)? else { return Ok(Reading::Entry(None)) };
            let is_stay = is_in_hospital(row.text(class)?).unwrap_or(holds_stays && !class.exists());
            let is_over = !is_stay || matches!(status, Status::Completed | Status::Over);
            let end = row.day_with_time(end_day, end)?.or(is_over.then(|| Moment::day(start.start.date())));
            let visit = Visit { id: row.id(id)?.to_owned(), start, end, is_stay };
            self.0.entry(patient.to_owned()).or_default().push(visit);
            Ok(match is_stay {
                true => Reading::Entry(Some(facts::standing(Some(start), end, Fact::Stay))),
                false => Reading::Other(Item::Lookup),
            })
        })
    }
}

/// Of a class of visit or of order. None if it is not known.
pub fn is_in_hospital(class: &str) -> Option<bool> {
    let class = normalize(class);
    let has_any = |words: &str| words.split(' ').any(|word| class.contains(word));
    if class == "op" || has_any("outpatient ambulatory office discharge prescription home telephone") {
        return Some(false);
    }
    let is_code = ["ip", "i", "imp", "ed", "er", "emer", "obs", "icu"].contains(&class.as_str());
    (is_code || has_any("inpatient emergency observation admission administered")).then_some(true)
}

fn says_admitted(fields: &Fields) -> bool {
    let column = fields.find("admitted");
    let header = fields.table.columns().find(|(other, _)| *other == column);
    header.is_some_and(|(_, header)| normalize(header).contains("adm")) || fields.is_told("admitted")
}
