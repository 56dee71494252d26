//! Fetching the texts of notes.

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::value::to_raw_value;
use serde_json::{Value, json};
use ureq::http::header;

use super::fhir::{Fhir, Resource, in_parallel, list};
use crate::Error;
use crate::http::{header_of, json_of};

/// A Binary for each of the notes that has its text elsewhere, as far as they can be fetched.
pub fn fetch_texts<'a>(fhir: &Fhir, notes: impl IntoIterator<Item = &'a Resource>) -> Vec<Resource> {
    let addresses = Vec::from_iter(notes.into_iter().filter_map(text_address).collect::<BTreeSet<_>>());
    in_parallel(&addresses, |address| read_binary(fhir, address)).into_iter().flatten().collect()
}

pub fn attachments(note: &Value) -> impl Iterator<Item = &Value> {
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
    let answer = fhir.get_attachment(&fhir.url(address)?)?;
    let kind = header_of(&answer, header::CONTENT_TYPE);
    let json = if kind.contains("json") {
        json_of(&answer)?
    } else {
        let binary = json!({ "resourceType": "Binary", "contentType": kind, "data": BASE64_STANDARD.encode(answer.body()) });
        to_raw_value(&binary).map_err(|_| Error::Answer("cannot be read"))?
    };
    Resource::new(json, Some(address.to_owned()))
}
