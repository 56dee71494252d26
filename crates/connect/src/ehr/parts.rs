//! The searches that make up a chart, and what is said of a part that is missing.

use std::collections::BTreeSet;
use std::fmt;

use jiff::{SignedDuration, Timestamp};
use notewright_chart::Part;

use super::fhir::{Fhir, Resource};
use crate::Error;

pub const NOTE: &str = "DocumentReference";

/// Each with its name for people, and its resource type.
pub const PARTS: [(Part, &str, &str); 12] = [
    (Part::Allergies, "Allergies", "AllergyIntolerance"),
    (Part::Problems, "Problems", "Condition"),
    (Part::Orders, "Medication orders", "MedicationRequest"),
    (Part::HomeMedications, "Home medications", "MedicationStatement"),
    (Part::Doses, "Doses given", "MedicationAdministration"),
    (Part::Labs, "Labs", "Observation"),
    (Part::Vitals, "Vital signs", "Observation"),
    (Part::Pronouns, "Pronouns", "Observation"),
    (Part::Stays, "Stays", "Encounter"),
    (Part::Procedures, "Procedures", "Procedure"),
    (Part::Notes, "Notes", NOTE),
    (Part::Reports, "Reports", "DiagnosticReport"),
];

/// Something that belongs on a chart and is not there. The numbers count rows.
#[derive(Clone, Debug, PartialEq)]
pub enum Gap {
    Search { part: Part, name: &'static str, is_partly_read: bool, cause: String },
    NoteTexts(usize),
    UnreadableRows(usize),
    UnknownStatus(usize),
    Drugs(usize),
    Results(usize),
}

/// One patient's search of one resource type.
pub struct Search<'a> {
    pub resource: &'a str,
    pub patient: &'a str,
    /// None for all time.
    pub since: Option<Timestamp>,
}

/// Every type that is read.
pub fn resource_types() -> impl Iterator<Item = &'static str> {
    let searched = PARTS.iter().map(|(_, _, resource)| *resource);
    searched.chain(["Patient", "Medication", "Practitioner", "Binary"]).collect::<BTreeSet<_>>().into_iter()
}

impl Search<'_> {
    /// By the first of `queries` that the server does not refuse. After an error, what came before it is given too.
    pub fn run<'q>(
        &self,
        fhir: &Fhir,
        queries: impl IntoIterator<Item = &'q String>,
    ) -> (Vec<Resource>, Result<(), Error>) {
        let (mut found, mut outcome) = (Vec::new(), Ok(()));
        for query in queries {
            outcome = fhir.search(self.resource, &self.parameters(fhir, query), &mut found);
            if !found.is_empty()
                || !outcome.as_ref().is_err_and(|it| it.has_status(400) || it.has_status(422))
            {
                break;
            }
        }
        (found, outcome)
    }

    /// A parameter about time is left out of a search for all time.
    fn parameters(&self, fhir: &Fhir, query: &str) -> Vec<(String, String)> {
        let (profile, day) = (&fhir.ehr.profile, SignedDuration::from_hours(24));
        let has_texts = [NOTE, "DiagnosticReport"].contains(&self.resource);
        let mut values = vec![
            ("{count}", if has_texts { profile.note_page_size } else { profile.page_size }.to_string()),
            ("{codes}", fhir.ehr.all_note_codes()),
        ];
        // A day early, since the EHR may keep its times in another zone.
        if let Some(since) = self.since.and_then(|it| it.checked_sub(day).ok()) {
            values.extend([
                ("{since}", format!("{since:.0}")),
                ("{since_day}", since.strftime("%F").to_string()),
                ("{until}", format!("{:.0}", Timestamp::now() + day)),
            ]);
        }
        let fill =
            |value: &str| values.iter().fold(value.to_owned(), |text, (name, it)| text.replace(name, it));
        let pairs =
            url::form_urlencoded::parse(query.as_bytes()).map(|(name, value)| (name.into(), fill(&value)));
        let patient = ("patient".to_owned(), profile.patient(self.patient));
        [patient].into_iter().chain(pairs.filter(|(_, value)| !value.contains('{'))).collect()
    }
}

impl Gap {
    /// The part that may lack rows, if that is known.
    pub fn part(&self) -> Option<Part> {
        match self {
            Self::Search { part, .. } => Some(*part),
            Self::Drugs(_) => Some(Part::Orders),
            Self::Results(_) => Some(Part::Reports),
            Self::NoteTexts(_) => Some(Part::Notes),
            Self::UnreadableRows(_) | Self::UnknownStatus(_) => None,
        }
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (what, count) = match self {
            Self::Search { name, is_partly_read, cause, .. } => {
                let how = if *is_partly_read { "could be read only in part" } else { "could not be read" };
                return write!(out, "{name} {how}: the EHR {cause}.");
            }
            Self::NoteTexts(count) => {
                ("Notes whose text could not be fetched, or is a scan or in a format that is not read", count)
            }
            Self::UnreadableRows(count) => {
                ("Rows left out for lack of a readable name, value or date", count)
            }
            Self::UnknownStatus(count) => ("Rows left out because their status is unknown", count),
            Self::Drugs(count) => ("Drugs that an order refers to and that could not be fetched", count),
            Self::Results(count) => {
                ("Labs that belong to a culture or a panel and could not be fetched", count)
            }
        };
        write!(out, "{what}: {count}.")
    }
}
