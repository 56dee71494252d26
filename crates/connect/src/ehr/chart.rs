//! Reading a patient's record from the EHR, and saying which parts of it are missing.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use notewright_chart::{Kind, Record, Window, wall_clock};
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};
use ureq::http::header;

use super::fhir::{Fhir, Resource, list};
use super::{Ehr, Grant, references};
use crate::Error;
use crate::http::{header_of, json_of};

/// Of each type. Each may cost a request for its text.
const MOST_NOTES: usize = 60;
/// Each part has its own, so that a slow one costs no other its time.
const REQUESTS_AT_ONCE: usize = PARTS.len();
/// Of references: a report's culture, its organism, their panel and its susceptibilities.
const MOST_LEVELS: usize = 4;
/// A dose counts as current for less than this.
const DOSE_HISTORY: SignedDuration = SignedDuration::from_hours(7 * 24);

const PARTS: [Part; 12] = [
    Part { name: "Allergies", resource: "AllergyIntolerance", search: Search::All },
    Part { name: "Problems", resource: "Condition", search: Search::All },
    Part { name: "Medication orders", resource: "MedicationRequest", search: Search::All },
    Part { name: "Home medications", resource: "MedicationStatement", search: Search::All },
    Part { name: "Doses given", resource: "MedicationAdministration", search: Search::RecentDoses },
    Part { name: "Labs", resource: "Observation", search: Search::Category("laboratory") },
    Part { name: "Vital signs", resource: "Observation", search: Search::Category("vital-signs") },
    Part { name: "Pronouns", resource: "Observation", search: Search::Code("http://loinc.org|90778-2") },
    Part { name: "Stays", resource: "Encounter", search: Search::All },
    Part { name: "Procedures", resource: "Procedure", search: Search::All },
    Part { name: "Notes", resource: "DocumentReference", search: Search::Notes },
    Part { name: "Reports", resource: "DiagnosticReport", search: Search::Notes },
];

pub struct LiveChart {
    pub record: Record,
    /// A sentence for each part that may be missing rows. It starts with the part's name, which the editor reads.
    pub warnings: Vec<String>,
    /// The names of the parts whose search failed.
    pub failed_parts: Vec<&'static str>,
    /// Notes and reports that the EHR has, but that are too old to be among those read.
    pub older_notes: usize,
}

struct Part {
    name: &'static str,
    resource: &'static str,
    search: Search,
}

#[derive(Clone, Copy, PartialEq)]
enum Search {
    All,
    RecentDoses,
    Category(&'static str),
    Code(&'static str),
    Notes,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct BundleEntry {
    full_url: Option<String>,
    resource: Box<RawValue>,
}

/// Every type that is read.
pub(super) fn resource_types() -> impl Iterator<Item = &'static str> {
    let searched = PARTS.iter().map(|part| part.resource);
    searched.chain(["Patient", "Medication", "Practitioner", "Binary"]).collect::<BTreeSet<_>>().into_iter()
}

impl Ehr {
    /// Fails only if the patient cannot be read. Any other failure becomes a warning.
    pub fn read_chart(
        &self,
        grant: &Grant,
        patient: &str,
        window: Window,
        zone: TimeZone,
    ) -> Result<LiveChart, Error> {
        let (fhir, now) = (Fhir::new(self, grant), wall_clock(Timestamp::now(), &zone));
        let reference = format!("Patient/{patient}");
        let mut resources = vec![fhir.read(&reference)?];
        let parts: Vec<_> = PARTS.iter().filter(|part| self.serves(part.resource)).collect();
        let (mut warnings, mut failed_parts, mut older_notes) = (Vec::new(), Vec::new(), 0);
        let read = |part: &&Part| part.read(&fhir, &reference, window.earliest(Kind::Lab, now));
        for (part, (mut found, outcome)) in parts.iter().zip(in_parallel(&parts, read)) {
            let how = if found.is_empty() { "could not be read" } else { "could be read only in part" };
            failed_parts.extend(outcome.is_err().then_some(part.name));
            warnings.extend(outcome.err().map(|error| format!("{} {how}: the EHR {error}.", part.name)));
            if part.search == Search::Notes {
                older_notes += keep_latest_notes(&mut found);
            }
            resources.extend(found);
        }
        // What cannot be fetched is counted below, as a row without a name or a note without a text.
        let fhir = Fhir::new(self, grant);
        let texts: Vec<_> =
            resources.iter().filter_map(text_address).collect::<BTreeSet<_>>().into_iter().collect();
        let texts = in_parallel(&texts, |address| read_binary(&fhir, address));
        resources.extend(texts.into_iter().flatten());
        let unread_results = self.read_referred_to(grant, &mut resources);

        let live = notewright_fhir::read_live(&bundle(resources), patient, zone).map_err(|_| {
            Error::Answer("does not describe the launched patient in a form that can be read")
        })?;
        for (count, what) in [
            (
                live.unread_notes,
                "Notes whose text could not be fetched, or is a scan or in a format that is not read",
            ),
            (live.unread_rows, "Rows left out for lack of a readable name, value or date"),
            (live.rows_of_unknown_status, "Rows left out because their status is unknown"),
            (unread_results, "Labs that belong to a culture or a panel and could not be fetched"),
        ] {
            warnings.extend((count > 0).then(|| format!("{what}: {count}.")));
        }
        Ok(LiveChart { record: live.record, warnings, failed_parts, older_notes })
    }

    /// Adds the drugs, authors and results that no search brought. Gives the number of results that it could not.
    fn read_referred_to(&self, grant: &Grant, resources: &mut Vec<Resource>) -> usize {
        let fhir = Fhir::new(self, grant);
        let (mut asked, mut unread_results) = (BTreeSet::new(), 0);
        for _ in 0..MOST_LEVELS {
            let mut addresses = references::missing(resources);
            addresses.retain(|(kind, address)| self.serves(kind) && asked.insert(address.clone()));
            let answers = in_parallel(&addresses, |(_, address)| fhir.read(address));
            for ((kind, _), answer) in addresses.iter().zip(answers) {
                unread_results += usize::from(*kind == "Observation" && answer.is_err());
                resources.extend(answer);
            }
        }
        unread_results
    }
}

impl Part {
    fn read(&self, fhir: &Fhir, patient: &str, earliest: DateTime) -> (Vec<Resource>, Result<(), Error>) {
        // A day early, since the EHR may read a bare date in another zone.
        let since =
            |time: DateTime| format!("ge{}", time.saturating_sub(SignedDuration::from_hours(24)).date());
        let (measured, dosed) =
            (since(earliest), since(wall_clock(Timestamp::now() - DOSE_HISTORY, &TimeZone::UTC)));
        let mut parameters = vec![("patient", patient), ("_count", "200")];
        match self.search {
            Search::All => {}
            Search::RecentDoses => parameters.push(("effective-time", &dosed)),
            Search::Category(category) => {
                parameters.extend([("category", category), ("_sort", "-date")]);
                parameters.extend((earliest.year() > 1900).then_some(("date", measured.as_str())));
            }
            Search::Code(code) => parameters.push(("code", code)),
            Search::Notes => parameters.push(("_sort", "-date")),
        }
        let mut found = Vec::new();
        let mut outcome = fhir.search(self.resource, &parameters, &mut found);
        // The other parameters only spare work, and a strict server refuses one that it does not know.
        if found.is_empty() && outcome.as_ref().is_err_and(|error| error.has_status(400)) {
            parameters.retain(|(name, _)| ["patient", "category", "code"].contains(name));
            outcome = fhir.search(self.resource, &parameters, &mut found);
        }
        (found, outcome)
    }
}

/// Gives the number of notes that it left out.
fn keep_latest_notes(found: &mut Vec<Resource>) -> usize {
    found.sort_by_cached_key(|it| Reverse(time_of(&it.value).to_owned()));
    let mut notes = 0;
    found.retain(|it| {
        notes += usize::from(attachments(&it.value).next().is_some());
        notes <= MOST_NOTES
    });
    notes.saturating_sub(MOST_NOTES)
}

fn time_of(note: &Value) -> &str {
    let times = ["/date", "/issued", "/effectiveDateTime", "/context/period/start", "/meta/lastUpdated"];
    times.iter().find_map(|path| note.pointer(path)?.as_str()).unwrap_or_default()
}

fn attachments(note: &Value) -> impl Iterator<Item = &Value> {
    list(&note["content"]).map(|content| &content["attachment"]).chain(list(&note["presentedForm"]))
}

/// The address of a note's best rendition, unless its text is at hand.
fn text_address(note: &Resource) -> Option<&str> {
    let rank = |attachment: &Value| {
        let kind = attachment["contentType"].as_str().unwrap_or_default().to_lowercase();
        let kinds = ["text/plain", "html", "xml", "rtf", "text", "pdf"];
        let rank = kinds.iter().position(|it| kind.contains(it)).or(kind.is_empty().then_some(2));
        // A PDF may be a scan, so even one at hand comes last.
        rank.map(|rank| (kind.contains("pdf"), attachment["data"].is_null(), rank))
    };
    let (_, best) =
        attachments(&note.value).filter_map(|it| Some((rank(it)?, it))).min_by_key(|(rank, _)| *rank)?;
    best["url"].as_str().filter(|url| best["data"].is_null() && !url.starts_with('#'))
}

/// A server may answer with the resource or with its bare content.
fn read_binary(fhir: &Fhir, address: &str) -> Result<Resource, Error> {
    let answer = fhir.get(&fhir.url(address)?)?;
    let kind = header_of(&answer, header::CONTENT_TYPE);
    let json = if kind.contains("json") {
        json_of(&answer)?
    } else {
        let binary = json!({ "resourceType": "Binary", "contentType": kind, "data": BASE64_STANDARD.encode(answer.body()) });
        to_raw_value(&binary).map_err(|_| Error::Answer("cannot be read"))?
    };
    Resource::new(json, Some(address.to_owned()))
}

fn bundle(resources: Vec<Resource>) -> String {
    let entry =
        |it: Resource| serde_json::to_string(&BundleEntry { full_url: it.address, resource: it.json }).ok();
    let entries: Vec<_> = resources.into_iter().filter_map(entry).collect();
    format!(r#"{{"resourceType": "Bundle", "entry": [{}]}}"#, entries.join(","))
}

/// In the order of `items`.
fn in_parallel<Item: Sync, T: Send>(items: &[Item], work: impl Fn(&Item) -> T + Sync) -> Vec<T> {
    std::thread::scope(|scope| {
        let shares = items.chunks(items.len().div_ceil(REQUESTS_AT_ONCE).max(1));
        let threads: Vec<_> =
            shares.map(|share| scope.spawn(|| share.iter().map(&work).collect::<Vec<_>>())).collect();
        threads
            .into_iter()
            .flat_map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}
