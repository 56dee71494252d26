//! MIMIC's microbiology: a row for each test, organism and antibiotic.

use jiff::SignedDuration;
use notewright_chart::{Culture, Fact, Susceptibility};
use rustc_hash::FxHashMap;

use super::{after, comments};
use crate::error::Result;
use crate::facts::{self, key_part};
use crate::sink::{CANCELLED, Item, Sink};
use crate::table::Table;

/// From sampling to result where only the sampling is recorded.
const CULTURE_DELAY: SignedDuration = SignedDuration::from_hours(72);

const NO_GROWTH: &str = "No growth";
const NO_RESULT: &str = "a microbiology test whose result is not in the export";

pub fn read(table: &Table, sink: &mut Sink) -> Result<()> {
    let (patient, specimen) = (table.required("subject_id")?, table.required("spec_type_desc")?);
    let organism = table.required("org_name")?;
    let [id, day, time, stored_day, stored, test, comment] =
        ["row_id microevent_id", "chartdate", "charttime", "storedate", "storetime", "test_name", "comments"]
            .map(|name| table.column(name));
    let [isolate, drug, verdict] =
        ["isolate_num", "ab_name", "interpretation"].map(|name| table.column(name));
    let space = sink.key_space("microbiologyevents");
    let mut first_isolates: FxHashMap<String, String> = FxHashMap::default();
    let mut undecided = 0;
    sink.read(table, |row| {
        let (patient, specimen, test) = (row.id(patient)?, row.text(specimen)?, row.text(test)?);
        let time = row.time(time)?.or(row.day_or_time(day)?);
        let key = row.key(&space, id, || format!("{patient} {specimen} {}", key_part(time)))?;
        let result = match row.text(organism)? {
            "CANCELLED" => Err(CANCELLED),
            "" if comment.exists() => without_organism(test, row.text(comment)?),
            "" if is_cultured(specimen) => Ok(NO_GROWTH.to_owned()),
            "" => Err(NO_RESULT),
            "POSITIVE" | "NEGATIVE" => Ok(of_test(test, row.text(organism)?)),
            organism => Ok(organism.to_owned()),
        };
        let mut result = match result {
            Ok(result) => result,
            Err(reason) => return Ok(Item::retraction(patient, key, reason)),
        };
        let mut susceptibilities = Vec::new();
        let (drug, isolate) = (row.text(drug)?, row.id(isolate)?);
        if !drug.is_empty() {
            // A chart joins an organism's rows, and one strain's S must not stand for another's R.
            let growth = format!("{patient} {} {specimen} {result}", key_part(time));
            if first_isolates.entry(growth).or_insert_with(|| isolate.to_owned()) != isolate {
                result = format!("{result} (isolate {isolate})");
            }
            match Susceptibility::read(drug, row.text(verdict)?) {
                Some(tested) => susceptibilities.push(tested),
                None => undecided += 1,
            }
        }
        let reported = row.time(stored)?.or(row.day_or_time(stored_day)?).or(after(time, CULTURE_DELAY));
        let specimen = if specimen.is_empty() { "Unnamed specimen" } else { specimen }.to_owned();
        let culture = Fact::Culture(Culture { specimen, result, time: None, susceptibilities });
        Ok(Item::row(patient, key, facts::event(time, reported, culture)))
    })?;
    if undecided > 0 {
        sink.remark(format!(
            "Susceptibilities other than S, I or R, of which only the organism shows: {undecided}."
        ));
    }
    Ok(())
}

/// The result, or why there is none.
fn without_organism(test: &str, comment: &str) -> std::result::Result<String, &'static str> {
    let finding = comments::microbiology_result(comment, has_any(test, &["stain", "smear"]));
    match finding.as_str() {
        "" => Err(NO_RESULT),
        _ if has_any(finding.split(". ").next().unwrap_or_default(), &["cancel"]) => Err(CANCELLED),
        // A culture for one kind of organism says nothing of the others.
        "NO GROWTH" if has_any(test, &["anaerob", "fung", "acid fast", "afb", "viral"]) => {
            Ok(of_test(test, NO_GROWTH))
        }
        "NO GROWTH" => Ok(NO_GROWTH.to_owned()),
        finding => Ok(of_test(test, finding)),
    }
}

/// MIMIC-III names no test, and gives serologies and antigen tests no result.
fn is_cultured(specimen: &str) -> bool {
    !has_any(specimen, &["serology", "immunology", "blood (", "antigen", "dfa", "cytogenetics"])
}

fn of_test(test: &str, finding: &str) -> String {
    if test.is_empty() { finding.to_owned() } else { format!("{test}: {finding}") }
}

fn has_any(text: &str, words: &[&str]) -> bool {
    let text = text.to_lowercase();
    words.iter().any(|word| text.contains(word))
}
