//! Notes, from DocumentReference and DiagnosticReport. Many servers export each note as both.

use std::hash::{BuildHasher, RandomState};

use notewright_chart::{Fact, NamedPatient};
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::Reading;
use super::attachment::best_text;
use super::element::{Resource, list, name, text};
use crate::facts;
use crate::sink::NO_TEXT;
use crate::time::Moment;

#[derive(Default)]
pub struct Notes {
    pub any_bad_bytes: bool,
    pub any_undated: bool,
    /// Whom the attachment that was read last says that it is about.
    pub named: Option<NamedPatient>,
    /// By patient and words: for each document that no report has repeated yet, whether it stands.
    documents: FxHashMap<u64, Vec<bool>>,
    hasher: RandomState,
}

impl Notes {
    pub fn document(&mut self, resource: &Resource, patient: &str) -> Result<Reading, String> {
        let value = resource.value;
        let rendition = match best_text(resource, attachments(value)) {
            Ok(rendition) => rendition,
            Err(reason) => return Ok(Reading::Skipped(reason)),
        };
        self.any_bad_bytes |= rendition.has_bad_bytes;
        self.named = rendition.header.map(facts::named_patient);
        self.documents.entry(self.fingerprint(patient, &rendition.text)).or_default().push(true);
        let note_type =
            [name(&value["type"]), name(&value["category"][0])].into_iter().find(|it| !it.is_empty());
        let filed = resource.time("date content/0/attachment/creation context/period/end")?;
        self.entry(
            resource,
            note_type.unwrap_or_default(),
            &rendition.text,
            resource.time("context/period/start")?,
            filed,
        )
    }

    pub fn withdraw(&mut self, resource: &Resource, patient: &str) {
        if let Ok(rendition) = best_text(resource, attachments(resource.value)) {
            self.documents.entry(self.fingerprint(patient, &rendition.text)).or_default().push(false);
        }
    }

    pub fn report(&mut self, resource: &Resource, patient: &str) -> Result<Reading, String> {
        let value = resource.value;
        let text = match (best_text(resource, list(&value["presentedForm"])), text(&value["conclusion"])) {
            (Ok(rendition), _) => {
                self.any_bad_bytes |= rendition.has_bad_bytes;
                self.named = rendition.header.map(facts::named_patient);
                rendition.text
            }
            (Err(NO_TEXT), "") => {
                return Ok(Reading::Skipped("a report without text, whose results are observations"));
            }
            (Err(reason), "") => return Ok(Reading::Skipped(reason)),
            (Err(_), conclusion) => conclusion.to_owned(),
        };
        match self.documents.get_mut(&self.fingerprint(patient, &text)).and_then(Vec::pop) {
            Some(true) => Ok(Reading::Skipped("a report that is also there as a DocumentReference")),
            Some(false) => Ok(Reading::Withdrawn("a report whose DocumentReference is withdrawn".into())),
            None => {
                let time = resource.time("effectiveDateTime effectivePeriod/start")?;
                self.entry(
                    resource,
                    name(&value["code"]),
                    &text,
                    time,
                    resource.time("issued effectivePeriod/end")?,
                )
            }
        }
    }

    fn entry(
        &mut self,
        resource: &Resource,
        note_type: &str,
        text: &str,
        time: Option<Moment>,
        filed: Option<Moment>,
    ) -> Result<Reading, String> {
        let Some(mut fact) = facts::note_of_plain_text(note_type, text) else {
            return Ok(Reading::Skipped(NO_TEXT));
        };
        if let Fact::Note(note) = &mut fact {
            note.author = authors(resource);
            note.is_addendum = list(&resource.value["relatesTo"]).any(|it| it["code"] == "appends");
        }
        let filed = if time.or(filed).is_none() { resource.time("meta/lastUpdated")? } else { filed };
        self.any_undated |= time.or(filed).is_none();
        Ok(Reading::Entry(facts::event_or_undated(time, filed, resource.clock.now, fact)))
    }

    /// Of letters and digits only, so that a note's HTML and its plain text agree.
    fn fingerprint(&self, patient: &str, text: &str) -> u64 {
        self.hasher.hash_one((patient, text.chars().filter(|c| c.is_alphanumeric()).collect::<String>()))
    }
}

/// A report's `performer` is usually a laboratory, and so no author.
fn authors(note: &Resource) -> Option<String> {
    let name_of = |reference: &Value| {
        facts::some(text(&reference["display"])).or_else(|| match note.resolve(reference)? {
            Value::String(indexed) => Some(indexed.clone()),
            contained => crate::patients::name(&contained["name"]),
        })
    };
    let references = list(&note.value["author"]).chain(list(&note.value["resultsInterpreter"]));
    facts::some(&references.filter_map(name_of).collect::<Vec<_>>().join("; "))
}

fn attachments(document: &Value) -> impl Iterator<Item = &Value> {
    list(&document["content"]).map(|content| &content["attachment"])
}
