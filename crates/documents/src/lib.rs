//! The plain text of notes that come as RTF, PDF, CDA or HTML. Knows nothing of files, FHIR or the store.
//!
//! The content says what a document is, since declared types are often wrong. Each reader keeps what a
//! clinician would see: hidden text is dropped, and struck-out text leaves only [`STRUCK_OUT`].

mod cda;
mod encoding;
mod format;
mod html;
mod layout;
mod limits;
mod pdf;
mod rtf;
mod symbols;
mod unreadable;

use std::borrow::Cow;

pub use cda::{Header, Identifier, Subject};
pub use encoding::decode_base64;
pub use format::{Format, names_its_patient};
pub use layout::STRUCK_OUT;
pub use limits::DOCUMENT_BYTES;
pub use unreadable::Unreadable;

use crate::format::ContentType;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Document {
    pub format: Format,
    pub text: String,
    /// Some characters could not be decoded, and are U+FFFD in the text.
    pub has_bad_bytes: bool,
    /// Scanned pages or attachments were not read. The text says so in their place.
    pub is_partial: bool,
    /// What a whole CDA document says of itself.
    pub header: Option<Header>,
}

/// `content_type` is as declared, with its charset if any, or empty.
pub fn read(bytes: &[u8], content_type: &str) -> Result<Document, Unreadable> {
    read_within(bytes, &ContentType::parse(content_type), 0)
}

/// For text that should be a note's words, such as a table's cell. Plain text comes back as it is, after
/// a look at its first bytes and one search for a tag.
pub fn read_cell(text: &str) -> Result<(Cow<'_, str>, Option<Header>), Unreadable> {
    if Format::of(text.as_bytes()) == Ok(Format::Text) && encoding::unwrap_base64(text.as_bytes()).is_none() {
        return Ok((Cow::Borrowed(text), None));
    }
    // The text is decoded already, whatever its markup declares.
    read(text.as_bytes(), "; charset=utf-8").map(|document| (Cow::Owned(document.text), document.header))
}

/// `wrappings` counts the layers of base64 and CDA that the bytes came out of.
fn read_within(bytes: &[u8], declared: &ContentType, wrappings: usize) -> Result<Document, Unreadable> {
    if bytes.len() > DOCUMENT_BYTES {
        return Err(Unreadable::TooLarge);
    }
    if wrappings > limits::WRAPPINGS {
        return Err(Unreadable::TooDeep);
    }
    if Format::of(bytes)? == Format::Pdf {
        return pdf::read(bytes);
    }
    let decoded = encoding::decode(bytes, declared.charset);
    let text = decoded.text.trim_end_matches('\0');
    if let Some(inner) = encoding::unwrap_base64(text.as_bytes()) {
        return read_within(&inner, declared, wrappings + 1);
    }
    let mut document = match Format::of(text.as_bytes())? {
        Format::Pdf => return Err(Unreadable::DamagedPdf),
        // RTF names its own code pages.
        Format::Rtf if decoded.has_bad_bytes => return rtf::read(bytes),
        Format::Rtf => rtf::read(text.as_bytes())?,
        Format::Cda => cda::read(text, wrappings)?,
        sniffed => match declared.settle(sniffed, text, decoded.has_bad_bytes)? {
            // As browsers take a page that is not UTF-8 and does not say what it is.
            Format::Html if decoded.has_bad_bytes && declared.charset.is_none() => {
                return html::read(&encoding::decode(bytes, Some(encoding_rs::WINDOWS_1252)).text);
            }
            Format::Html => html::read(text)?,
            _ => Document::new(Format::Text, text.to_owned()),
        },
    };
    document.has_bad_bytes |= decoded.has_bad_bytes;
    Ok(document)
}

impl Document {
    fn new(format: Format, text: String) -> Document {
        let has_bad_bytes = format != Format::Text && text.contains(char::REPLACEMENT_CHARACTER);
        Document { format, text, has_bad_bytes, is_partial: false, header: None }
    }
}
