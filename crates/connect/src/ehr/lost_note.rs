//! Looking for a note that was sent without an answer coming back.

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use notewright_chart::{Fact, Part};
use serde_json::Value;

use super::attachments::fetch_texts;
use super::document::{Document, URI_SYSTEM, name_of, relative, urn};
use super::fhir::{Fhir, Resource, bundle, list};
use super::parts::{NOTE, Search};
use super::{Ehr, Grant};
use crate::Error;

/// How far the EHR's clock may differ from ours.
const CLOCKS: SignedDuration = SignedDuration::from_mins(2);

#[derive(Debug, PartialEq)]
pub enum Sighting {
    /// With the EHR's name for it.
    Found(String),
    /// And if a search merely lags, the EHR will see from the identifier that it has the note.
    Absent,
    /// It was not seen, which does not prove that the EHR lacks it.
    Unsettled,
}

impl Ehr {
    /// `others` are the EHR's names for the notes that are known to be others.
    pub fn find_document(
        &self,
        grant: &Grant,
        document: &Document,
        others: &[String],
    ) -> Result<Sighting, Error> {
        let fhir = Fhir::new(self, grant);
        let search = Search { resource: NOTE, patient: document.patient, since: Some(document.signed) };
        let mut lacks_identifier = false;
        if self.may_keep_identifiers() {
            let (found, outcome) =
                search.run(&fhir, [&format!("identifier={}", document.identifier_token())]);
            if let Some(same) =
                found.iter().find(|it| uuids(&it.value).any(|it| it == urn(document.identifier)))
            {
                return Ok(Sighting::Found(name_of(same.value["id"].as_str())));
            }
            // A server that does not know the parameter refuses it, or ignores it and gives other notes.
            lacks_identifier = is_complete(outcome)? && !found.iter().any(|it| it.is(NOTE));
        }
        let queries = self.profile.lost_note_searches.iter().chain(&self.profile.searches[&Part::Notes]);
        let (found, outcome) = search.run(&fhir, queries);
        let is_another = |note: &Resource| others.contains(&name_of(note.value["id"].as_str()));
        let alike: Vec<_> =
            found.iter().filter(|it| it.is(NOTE) && may_be(&it.value, document) && !is_another(it)).collect();
        if let Some(same) = self.with_its_text(&fhir, &alike, document)? {
            return Ok(Sighting::Found(name_of(same.value["id"].as_str())));
        }
        is_complete(outcome)?;
        Ok(if lacks_identifier && self.creates_conditionally()? {
            Sighting::Absent
        } else {
            Sighting::Unsettled
        })
    }

    fn creates_conditionally(&self) -> Result<bool, Error> {
        match (self.profile.conditional_create, self.metadata()) {
            (Some(known), _) => Ok(known),
            (None, Ok(metadata)) => Ok(metadata.creates_conditionally(NOTE)),
            (None, Err(error)) if error.is_passing() => Err(error),
            // It has searched by the identifier, and says nothing against the standard.
            (None, Err(_)) => Ok(true),
        }
    }

    fn with_its_text<'a>(
        &self,
        fhir: &Fhir,
        notes: &[&'a Resource],
        document: &Document,
    ) -> Result<Option<&'a Resource>, Error> {
        if notes.is_empty() {
            return Ok(None);
        }
        let patient = fhir.read(&format!("Patient/{}", document.patient))?;
        let sent = self.text_of(document);
        let has_text = |note: &&Resource| {
            let texts = fetch_texts(fhir, [*note]);
            let read = notewright_fhir::read_live(
                &bundle([&patient, *note].into_iter().chain(&texts)),
                document.patient,
                TimeZone::UTC,
            );
            let is_of_that_second =
                period(&note.value).any(|time| time.as_second() == document.signed.as_second());
            read.into_iter().flat_map(|it| it.record.entries).any(|entry| {
                matches!(&entry.fact, Fact::Note(it) if is_rendering_of(&it.text, &sent, is_of_that_second))
            })
        };
        Ok(notes.iter().copied().find(has_text))
    }
}

/// Whether a search gave all that there is. One that may do better later, or after a new launch, stays an error.
fn is_complete(outcome: Result<(), Error>) -> Result<bool, Error> {
    match outcome {
        Err(error) if error.is_passing() || error.needs_launch() => Err(error),
        outcome => Ok(outcome.is_ok()),
    }
}

/// By its author and its times, as far as it gives them.
fn may_be(note: &Value, document: &Document) -> bool {
    let mut authors = list(&note["author"]).filter_map(|it| relative(it["reference"].as_str()?)).peekable();
    let has_author =
        authors.peek().is_none() || document.author().is_none_or(|own| authors.any(|it| it == own));
    let span = document.signed - CLOCKS..document.context.sent.unwrap_or(Timestamp::now()) + 2 * CLOCKS;
    let stored = ["/date", "/meta/lastUpdated"].into_iter().filter_map(|path| time_at(note, path));
    let is_of_that_time = period(note).chain(stored.take(1)).any(|time| span.contains(&time));
    has_author && is_of_that_time && uuids(note).next().is_none()
}

/// An EHR breaks lines anew, and prints a PDF under a letterhead. A longer text could as well be a later note that
/// quotes this one, so it counts only if it `is_of_that_second`.
fn is_rendering_of(rendered: &str, sent: &str, is_of_that_second: bool) -> bool {
    let [rendered, sent] = [rendered, sent].map(|text| text.split_whitespace().collect::<Vec<_>>());
    rendered.concat() == sent.concat()
        || is_of_that_second && rendered.windows(sent.len().max(1)).any(|it| it == sent)
}

fn uuids(note: &Value) -> impl Iterator<Item = &str> {
    list(&note["identifier"])
        .filter(|it| it["system"] == URI_SYSTEM)
        .filter_map(|it| it["value"].as_str())
        .filter(|it| it.starts_with("urn:uuid:"))
}

fn period(note: &Value) -> impl Iterator<Item = Timestamp> {
    ["/context/period/start", "/context/period/end"].into_iter().filter_map(|path| time_at(note, path))
}

fn time_at(note: &Value, path: &str) -> Option<Timestamp> {
    note.pointer(path)?.as_str()?.parse().ok()
}

#[test]
fn a_longer_text_is_the_note_only_if_it_was_signed_in_the_same_second() {
    let printed = "Ward 4, page 1\nStable. Home\ntomorrow.\nSigned";
    assert!(is_rendering_of("Stable. Home\n  tomorrow.", "Stable. Home tomorrow.", false));
    assert!(is_rendering_of(printed, "Stable. Home tomorrow.", true));
    assert!(
        !is_rendering_of(printed, "Stable. Home tomorrow.", false)
            && !is_rendering_of("note 10", "note 1", true)
    );
}
