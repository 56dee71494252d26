//! The text of a note's attachments.

use notewright_documents::{Document, Unreadable};
use serde_json::Value;

use super::element::{Resource, text};
use crate::sink::NO_TEXT;

/// Every reason here starts so.
pub const UNREADABLE_NOTE: &str = "a note ";

/// One text for a note that may come in several forms: the plainest that can be read whole.
/// Otherwise the reason why there is none.
pub fn best_text<'a>(
    resource: &Resource,
    attachments: impl Iterator<Item = &'a Value>,
) -> Result<Document, &'static str> {
    // A PDF takes longest to read, and is needed only if nothing else serves.
    let (pdfs, others): (Vec<_>, Vec<_>) =
        attachments.partition(|it| text(&it["contentType"]).contains("pdf"));
    let mut renditions: Vec<_> = others.into_iter().map(|attachment| read(resource, attachment)).collect();
    if renditions.iter().all(Result::is_err) {
        renditions.extend(pdfs.into_iter().map(|attachment| read(resource, attachment)));
    }
    let header = renditions.iter().flatten().find_map(|document| document.header.clone());
    let best = renditions.into_iter().min_by_key(|rendition| match rendition {
        Ok(document) => Ok((document.is_partial, document.format)),
        Err(reason) => Err(*reason == NO_TEXT),
    });
    best.unwrap_or(Err(NO_TEXT)).map(|document| Document { header, ..document })
}

fn read(resource: &Resource, attachment: &Value) -> Result<Document, &'static str> {
    let binary = resource.follow(text(&attachment["url"])).filter(|_| attachment["data"].is_null());
    let binary = binary.and_then(|binary| resource.index.binary(binary));
    let holder = binary.as_ref().unwrap_or(attachment);
    let content_type = holder["contentType"].as_str().unwrap_or(text(&attachment["contentType"]));
    let data = holder["data"].as_str().ok_or("a note whose text is at an address outside the export")?;
    let bytes = notewright_documents::decode_base64(data.as_bytes())
        .ok_or("a note whose data is not valid base64")?;
    let document = notewright_documents::read(&bytes, content_type).map_err(Unreadable::reason)?;
    if document.text.trim().is_empty() { Err(NO_TEXT) } else { Ok(document) }
}
