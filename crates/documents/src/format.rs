//! Tells what a document is: from its content, and where that leaves a doubt, from its declared type.

use std::sync::LazyLock;

use encoding_rs::Encoding;
use regex::bytes::Regex;

use crate::{Unreadable, html};

/// In the order of preference among the renditions of one note.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Format {
    Text,
    Html,
    Cda,
    Rtf,
    Pdf,
}

/// Skips the declarations and comments before the first element, and takes that element's name.
static ROOT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s-u)\A(?:\s|<\?.*?\?>|<!--.*?-->|<![A-Za-z][^>]*>)*<(?:\w+:)?(\w+)[\s/>]")
        .expect("a constant")
});

impl Format {
    /// From a document or its start, in UTF-8 or any encoding that extends ASCII.
    pub fn of(bytes: &[u8]) -> Result<Format, Unreadable> {
        let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).trim_ascii_start();
        match bytes {
            [b'{', b'\\', b'r', b't', b'f', ..] => Ok(Format::Rtf),
            [b'%', b'P', b'D', b'F', ..] => Ok(Format::Pdf),
            [0x89, b'P', b'N', b'G', ..]
            | [0xff, 0xd8, 0xff, ..]
            | [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..]
            | [b'I', b'I', b'*', 0, ..]
            | [b'M', b'M', 0, b'*', ..] => Err(Unreadable::Image),
            [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => Err(Unreadable::Word),
            // A message that was captured from the wire starts with a vertical tab.
            [b'M' | b'F' | b'B', b'S' | b'H', b'H' | b'S', b'|', b'^', b'~', ..]
            | [0x0b, b'M', b'S', b'H', b'|', ..] => Err(Unreadable::Hl7V2),
            [b'<', ..] => of_markup(bytes),
            _ => Ok(of_prose(bytes)),
        }
    }
}

/// Whether this is the start of a whole CDA document.
pub fn names_its_patient(head: &[u8]) -> bool {
    ROOT.captures(head).is_some_and(|root| &root[1] == b"ClinicalDocument")
}

fn of_markup(bytes: &[u8]) -> Result<Format, Unreadable> {
    let holds = |part: &[u8]| bytes.windows(part.len()).any(|window| window == part);
    let is_declared_xml = bytes.starts_with(b"<?xml");
    match ROOT.captures(bytes).and_then(|root| root.get(1)).map(|name| name.as_bytes()) {
        Some(b"ClinicalDocument") => Ok(Format::Cda),
        Some(b"section") if holds(b"<templateId") || holds(b"urn:hl7-org:v3") => Ok(Format::Cda),
        Some(name) if name.eq_ignore_ascii_case(b"html") => Ok(Format::Html),
        Some(b"wordDocument" | b"package") if is_declared_xml => Err(Unreadable::Word),
        Some(b"div" | b"body") => Ok(Format::Html),
        _ if is_declared_xml => Err(Unreadable::OtherXml),
        _ => Ok(of_prose(bytes)),
    }
}

fn of_prose(bytes: &[u8]) -> Format {
    if html::has_tags(bytes) { Format::Html } else { Format::Text }
}

pub struct ContentType {
    /// In lower case, without parameters.
    name: String,
    pub charset: Option<&'static Encoding>,
}

impl ContentType {
    pub fn parse(declared: &str) -> ContentType {
        let declared = declared.to_lowercase();
        let mut parts = declared.split(';');
        let name = parts.next().unwrap_or_default().trim().to_owned();
        let mut parameters = parts.filter_map(|part| part.split_once('='));
        let label = parameters.find(|(name, _)| name.trim() == "charset").map(|(_, label)| label);
        let charset = label
            .and_then(|it| Encoding::for_label_no_replacement(it.trim_matches(['"', '\'', ' ']).as_bytes()));
        ContentType { name, charset }
    }

    /// For content without a signature: `sniffed` is text or HTML.
    pub fn settle(&self, sniffed: Format, text: &str, has_bad_bytes: bool) -> Result<Format, Unreadable> {
        let says = |words: &[&str]| words.iter().any(|word| self.name.contains(word));
        let says_text = says(&["text", "txt", "plain", "ascii"]);
        // Text that is padded with zeros, or is UTF-16 without a mark, still has its words.
        let is_control = |byte: &u8| matches!(byte, 1..=8 | 0x0e..=0x1f) || (*byte == 0 && !says_text);
        let controls = text.bytes().filter(is_control).count();
        let is_binary = (controls > 2 && controls > text.len() / 20)
            || (has_bad_bytes && !says_text && sniffed == Format::Text);
        let is_data = !says_text && text.trim_start().starts_with(['{', '%', '<']) && sniffed == Format::Text;
        match () {
            () if says(&["html"]) && controls <= text.len() / 20 => Ok(Format::Html),
            () if says(&["image/", "dicom"]) => Err(Unreadable::Image),
            () if says(&["audio/", "video/"]) => Err(Unreadable::Recording),
            () if !is_binary && !is_data => Ok(sniffed),
            () if says(&["pdf"]) => Err(Unreadable::DamagedPdf),
            () if says(&["word", "opendocument"]) => Err(Unreadable::Word),
            () if says(&["xml"]) => Err(Unreadable::OtherXml),
            () => Err(Unreadable::UnknownType),
        }
    }
}
