//! The `details` column: the parts of a fact that have no column of their own.
//!
//! A field is written only where it says something. So a row that has none keeps the digest that it
//! had before the column existed, and a field can be added without rewriting any row.

use notewright_chart::{Fact, Sensitivity, Step, Susceptibility};
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use serde::{Deserialize, Serialize};

use crate::columns::{from_seconds, to_seconds};

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Details {
    /// Only where the frequency does not say so.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub as_needed: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub held: bool,
    /// Makes the order a regimen.
    #[serde(skip_serializing_if = "Option::is_none")]
    steps: Option<Vec<StoredStep>>,
    /// Each a drug, and S, I or R.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    susceptibilities: Vec<(String, String)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sig: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub addendum: bool,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct StoredStep {
    dose: Option<String>,
    route: Option<String>,
    frequency: Option<String>,
    as_needed: bool,
    start: Option<i64>,
    until: Option<i64>,
    sig: Option<String>,
}

impl Details {
    /// None where the other columns hold the whole fact.
    pub fn json_of(fact: &Fact) -> Option<String> {
        let mut details = Details::default();
        match fact {
            Fact::Medication(it) | Fact::Administration(it) | Fact::HomeMedication(it) => {
                details.as_needed = it.as_needed && !it.says_as_needed();
                details.sig.clone_from(&it.sig);
            }
            Fact::Note(note) => (details.author, details.addendum) = (note.author.clone(), note.is_addendum),
            Fact::Regimen(regimen) => {
                details.held = regimen.is_held;
                details.steps = Some(regimen.steps.iter().cloned().map(StoredStep::from).collect());
            }
            Fact::Culture(culture) => {
                let tested = culture.susceptibilities.iter();
                details.susceptibilities =
                    tested.map(|it| (it.drug.clone(), it.result.letter().to_owned())).collect();
            }
            _ => return None,
        }
        // Strings and whole numbers always serialize.
        (details != Details::default()).then(|| serde_json::to_string(&details).unwrap_or_default())
    }

    pub fn take_steps(&mut self) -> Option<Vec<Step>> {
        Some(self.steps.take()?.into_iter().map(Step::from).collect())
    }

    pub fn into_susceptibilities(self) -> Vec<Susceptibility> {
        let read = |(drug, letter): (String, String)| {
            Some(Susceptibility { drug, result: Sensitivity::read(&letter)? })
        };
        self.susceptibilities.into_iter().filter_map(read).collect()
    }
}

impl FromSql for Details {
    fn column_result(value: ValueRef) -> FromSqlResult<Details> {
        match value {
            ValueRef::Null => Ok(Details::default()),
            // Serde's own message may quote the patient's data.
            json => serde_json::from_str(json.as_str()?).map_err(|_| FromSqlError::InvalidType),
        }
    }
}

impl From<Step> for StoredStep {
    fn from(Step { dose, route, frequency, as_needed, start, until, sig }: Step) -> StoredStep {
        StoredStep {
            dose,
            route,
            frequency,
            as_needed,
            start: start.map(to_seconds),
            until: until.map(to_seconds),
            sig,
        }
    }
}

impl From<StoredStep> for Step {
    fn from(StoredStep { dose, route, frequency, as_needed, start, until, sig }: StoredStep) -> Step {
        Step {
            dose,
            route,
            frequency,
            as_needed,
            start: start.map(from_seconds),
            until: until.map(from_seconds),
            sig,
        }
    }
}
