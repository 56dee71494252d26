//! Allergies, problems and procedures.

use notewright_chart::{Fact, NO_KNOWN_ALLERGIES, Procedure};

use super::fields::Fields;
use super::rows::{Reader, Reading};
use super::status::{NOT_BEGUN, NOT_UNDERSTOOD, Status, end_of_what_is_over};
use super::visits::Visits;
use crate::error::{Result, quoted};
use crate::facts;
use crate::sink::NO_NAME;
use crate::table::{Cells, Column, normalize};
use crate::time::Moment;

/// The columns of a start and an end.
pub struct Period([Column; 4]);

impl Period {
    pub fn new(fields: &Fields, reader: &mut Reader) -> Period {
        if !["start", "visit", "discharge"].iter().any(|field| fields.has(field)) {
            reader.sink.remark(format!(
                "{} has no start dates, so its rows are on every chart. Name them with --column start=HEADER.",
                fields.table.file.path
            ));
        }
        Period(["start", "start_day", "end", "end_day"].map(|field| fields.column(field)))
    }

    pub fn read(&self, row: &Cells) -> Result<(Option<Moment>, Option<Moment>)> {
        let [start, start_day, end, end_day] = self.0;
        Ok((row.day_with_time(start_day, start)?, row.day_with_time(end_day, end)?))
    }
}

pub fn read_allergies(fields: &Fields, reader: &mut Reader) -> Result<()> {
    let (name, period) = (fields.required("allergy")?, Period::new(fields, reader));
    let (reaction, now) = (fields.column("reaction"), reader.sink.context.clock.now);
    let status_column = fields.find("status").or(fields.find("active"));
    reader.read(fields, "allergies", |row, _, status| {
        let (name, (start, end)) = (row.text(name)?, period.read(row)?);
        let end = match status {
            _ if name.is_empty() => return Ok(Reading::Void(NO_NAME)),
            _ if facts::is_not_asked(name) => return Ok(Reading::Void("says that allergies are unknown")),
            // Neither leaving an allergy out nor keeping one that was struck off is safe.
            Status::NotUnderstood => {
                let word = quoted(row.text(status_column)?);
                let cause =
                    format!("{word} is not a known status; expected active, inactive or entered-in-error");
                return Err(row.error(status_column, cause));
            }
            Status::Over => Some(end_of_what_is_over(start, end, now)),
            _ => end,
        };
        let fact = match (facts::allergy(name), row.text(reaction)?) {
            (Fact::Allergy(name), reaction)
                if !reaction.is_empty() && name != NO_KNOWN_ALLERGIES && !facts::is_not_asked(reaction) =>
            {
                Fact::Allergy(format!("{name} ({reaction})"))
            }
            (fact, _) => fact,
        };
        Ok(Reading::Entry(Some(facts::standing(start, end, fact))))
    })
}

pub fn read_problems(fields: &Fields, visits: &Visits, reader: &mut Reader) -> Result<()> {
    let (name, period) = (fields.required("problem")?, Period::new(fields, reader));
    let [class, visit, discharge] = ["class", "visit", "discharge"].map(|field| fields.column(field));
    let (table_source, now) = (Source::of_table(fields), reader.sink.context.clock.now);
    let taken_for = match table_source {
        Source::ProblemList => "problems",
        Source::Visit | Source::Billing => "diagnoses of visits, shown until 30 days after each",
    };
    reader.read(fields, taken_for, |row, patient, status| {
        let (name, (start, end)) = (row.text(name)?, period.read(row)?);
        let end = match status {
            _ if name.is_empty() => return Ok(Reading::Void(NO_NAME)),
            Status::NotUnderstood | Status::Given => return Ok(Reading::Suspended(NOT_UNDERSTOOD)),
            Status::NotBegun => return Ok(Reading::Void(NOT_BEGUN)),
            Status::Completed if table_source != Source::ProblemList => end,
            Status::Completed | Status::Over | Status::Held => Some(end_of_what_is_over(start, end, now)),
            _ => end,
        };
        let source = Source::named(&normalize(row.text(class)?)).unwrap_or(table_source);
        if source == Source::ProblemList {
            return Ok(Reading::Entry(Some(facts::standing(start, end, facts::problem(name)))));
        }
        let visit = visits.find(patient, row.id(visit)?).or_else(|| visits.stay_around(patient, start?));
        let visit_end = row.day_or_time(discharge)?.or(visit.and_then(|visit| visit.end));
        // Codes are given after the visit, and so may be a diagnosis without a date of its own.
        let known = if source == Source::Billing { visit_end.or(start) } else { start.or(visit_end) };
        let Some(known) = known.or(visit.map(|visit| visit.start)) else {
            return Ok(Reading::Suspended("a visit's diagnosis without a date"));
        };
        let goes_on = visit.is_some() && visit_end.is_none();
        let last = visit_end.unwrap_or(known).end.max(known.end).saturating_add(facts::AFTER_VISIT);
        let end = end.into_iter().chain((!goes_on).then(|| Moment::exact(last))).min_by_key(|end| end.end);
        Ok(Reading::Entry(Some(facts::standing(Some(known), end, facts::problem(name)))))
    })
}

pub fn read_procedures(fields: &Fields, reader: &mut Reader) -> Result<()> {
    let name = fields.required("procedure")?;
    let [day, time] = ["date", "time"].map(|field| fields.column(field));
    reader.read(fields, "procedures", |row, _, status| {
        let procedure = Procedure { name: row.text(name)?.to_owned(), time: None };
        Ok(match status {
            _ if procedure.name.is_empty() => Reading::Void(NO_NAME),
            Status::Unstated | Status::Completed => {
                let time = row.day_with_time(day, time)?;
                Reading::Entry(Some(facts::standing(time, None, Fact::Procedure(procedure))))
            }
            Status::NotUnderstood => Reading::Suspended(NOT_UNDERSTOOD),
            _ => Reading::Void("a procedure that is not known to have been done"),
        })
    })
}

/// Where a diagnosis was recorded.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    ProblemList,
    Visit,
    Billing,
}

impl Source {
    fn named(normalized: &str) -> Option<Source> {
        let sources = [
            (Source::ProblemList, "problem medicalhistory medicalhx chronic"),
            (Source::Billing, "billing billed claim coded icd acct account discharge final"),
            (Source::Visit, "visit encounter encdx admission admitting stay"),
        ];
        let found = sources.iter().find(|(_, words)| words.split(' ').any(|word| normalized.contains(word)));
        found.map(|(source, _)| *source)
    }

    /// A problem list says when a problem began or whether it still holds. Visits' diagnoses have only the visit.
    fn of_table(fields: &Fields) -> Source {
        let name = fields.table.name();
        let is_kept_up = ["end", "status", "active"].iter().any(|field| fields.has(field))
            || fields.table.has("onset onset_date noted_date date_noted");
        let is_of_visits = fields.has("visit")
            || fields.has("discharge")
            || fields.table.has("visit_date encounter_date service_date date_of_service contact_date")
            || (fields.has("start") && (name.contains("diagnos") || name.contains("dx")));
        Source::named(&name).unwrap_or(if is_of_visits && !is_kept_up {
            Source::Visit
        } else {
            Source::ProblemList
        })
    }
}
