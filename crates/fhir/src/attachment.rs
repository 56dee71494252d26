//! The text of a note's attachments.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use encoding_rs::{Encoding, UTF_8};
use html2text::render::TrivialDecorator;
use regex::Regex;
use serde_json::Value;

use super::element::{Resource, text};
use crate::limits;
use crate::sink::NO_TEXT;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

pub struct Rendition {
    pub text: String,
    pub has_bad_bytes: bool,
    is_html: bool,
}

/// Every reason here starts so.
pub const UNREADABLE_NOTE: &str = "a note ";

/// One text for a note that may come in several forms: plain text if there is any, or else HTML.
/// Otherwise the reason why there is none.
pub fn best_text<'a>(
    resource: &Resource,
    attachments: impl Iterator<Item = &'a Value>,
) -> Result<Rendition, &'static str> {
    let renditions = attachments.map(|attachment| read(resource, attachment));
    renditions.min_by_key(|it| it.as_ref().map_or(2, |it| u8::from(it.is_html))).unwrap_or(Err(NO_TEXT))
}

fn read(resource: &Resource, attachment: &Value) -> Result<Rendition, &'static str> {
    let binary = resource.follow(text(&attachment["url"])).filter(|_| attachment["data"].is_null());
    let binary = binary.and_then(|binary| resource.index.binary(binary));
    let holder = binary.as_ref().unwrap_or(attachment);
    let content_type =
        holder["contentType"].as_str().unwrap_or(text(&attachment["contentType"])).to_lowercase();
    let is_html = match content_type.split(';').next().unwrap_or_default().trim() {
        "text/html" | "application/xhtml+xml" | "application/xhtml" => true,
        "text/plain" | "text/markdown" | "" => false,
        _ => return Err("a note that is neither plain text nor HTML (PDF, RTF, CDA or an image)"),
    };
    let data = holder["data"].as_str().ok_or("a note whose text is at an address outside the export")?;
    let data: Vec<u8> = data.bytes().filter(|byte| !byte.is_ascii_whitespace()).collect();
    let bytes = BASE64.decode(data).map_err(|_| "a note whose data is not valid base64")?;
    if bytes.len() as u64 > limits::ROW_BYTES {
        return Err("a note larger than the limit of 16 MiB");
    }
    let charset = content_type.split_once("charset=").and_then(|(_, rest)| rest.split(';').next());
    let encoding = charset.and_then(|label| Encoding::for_label(label.trim_matches(['"', ' ']).as_bytes()));
    let (decoded, _, has_bad_bytes) = encoding.unwrap_or(UTF_8).decode(&bytes);
    if content_type.is_empty() && (has_bad_bytes || decoded.starts_with(['%', '{', '<'])) {
        return Err("a note that does not say what type of content it is");
    }
    let text = if is_html { text_of_html(&decoded)? } else { decoded.into_owned() };
    if text.trim().is_empty() { Err(NO_TEXT) } else { Ok(Rendition { text, has_bad_bytes, is_html }) }
}

/// Keeps the breaks between blocks, and wraps no line.
fn text_of_html(html: &str) -> Result<String, &'static str> {
    if depth(html) > limits::HTML_NESTING {
        return Err("a note whose HTML is nested deeper than the limit of 500 levels");
    }
    let config = html2text::config::with_decorator(TrivialDecorator::new()).raw_mode(true).no_table_borders();
    let text = config.allow_width_overflow().string_from_read(html.as_bytes(), 100_000);
    let text = text.map_err(|_| "a note whose HTML cannot be read")?.replace('\u{a0}', " ");
    Ok(text.lines().map(str::trim_end).collect::<Vec<_>>().join("\n"))
}

/// An estimate made before parsing, whose time grows with the square of the depth.
fn depth(html: &str) -> usize {
    static TAG: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("<(/?)([a-zA-Z][a-zA-Z0-9:]*)").expect("a constant"));
    const NEVER_OR_SELDOM_CLOSED: &str = "br hr img input meta link col wbr p li dd dt tr td th option";
    let tags = TAG.captures_iter(html);
    let nesting =
        tags.filter(|tag| !NEVER_OR_SELDOM_CLOSED.split(' ').any(|name| name.eq_ignore_ascii_case(&tag[2])));
    let depths = nesting.scan(0_usize, |depth, tag| {
        *depth = depth.saturating_add_signed(if tag[1].is_empty() { 1 } else { -1 });
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}
