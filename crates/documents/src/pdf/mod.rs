//! The text layer of a PDF. `hayro` runs each page's drawing commands, and we keep what can be seen.

mod inflation;
mod lines;
mod marks;

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Instant;

use hayro_interpret::InterpreterCache;
use hayro_interpret::hayro_syntax::{LoadPdfError, Pdf};

use self::marks::Marks;
use crate::{Document, Format, Unreadable, limits};

/// The parser recurses through up to 512 levels.
const STACK_BYTES: usize = 64 << 20;
/// A fax's header or a page number, stamped on a scan, is no text layer.
const STAMP_LETTERS: usize = 100;

/// A thread of its own gives the parser a known stack, and keeps its panics and its time from the caller.
pub fn read(bytes: &[u8]) -> Result<Document, Unreadable> {
    let (bytes, deadline) = (bytes.to_vec(), Instant::now() + limits::PDF_TIME);
    let (sender, result) = mpsc::channel();
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    thread
        .spawn(move || sender.send(read_pages(bytes, deadline)).ok())
        .map_err(|_| Unreadable::TooIntricate)?;
    result.recv_timeout(limits::PDF_TIME).unwrap_or_else(|error| match error {
        RecvTimeoutError::Timeout => Err(Unreadable::TooIntricate),
        RecvTimeoutError::Disconnected => Err(Unreadable::DamagedPdf),
    })
}

fn read_pages(bytes: Vec<u8>, deadline: Instant) -> Result<Document, Unreadable> {
    // The parser would make the best of a file that is cut short, and say nothing of the rest.
    let tail = &bytes[bytes.len().saturating_sub(4096)..];
    if !tail.windows(5).any(|window| window == b"%%EOF") {
        return Err(Unreadable::DamagedPdf);
    }
    inflation::check_object_streams(&bytes)?;
    let pdf = Pdf::new(bytes).map_err(|error| match error {
        LoadPdfError::Decryption(_) => Unreadable::EncryptedPdf,
        LoadPdfError::Invalid => Unreadable::DamagedPdf,
    })?;
    if pdf.pages().len() > limits::PDF_PAGES {
        return Err(Unreadable::TooManyPages);
    }
    inflation::check_streams(&pdf)?;
    let cache = InterpreterCache::new();
    let (mut text, mut has_text_layer, mut is_partial) = (String::new(), false, false);
    for (number, page) in (1..).zip(pdf.pages().iter()) {
        if page.raw().contains_key(b"Contents".as_slice()) && page.page_stream().is_none() {
            return Err(Unreadable::DamagedPdf);
        }
        let marks = Marks::of(page, &cache, deadline)?;
        let words = lines::text(&marks.letters)?;
        let letters = words.chars().filter(|c| !c.is_whitespace()).count();
        if words.matches(char::REPLACEMENT_CHARACTER).count() > 3 + letters / 5 {
            return Err(Unreadable::UnmappedPdf);
        }
        let is_unread = marks.has_unread_scan || (letters == 0 && marks.has_drawing);
        has_text_layer |= letters > if is_unread { STAMP_LETTERS } else { 0 };
        is_partial |= is_unread;
        if letters > 0 {
            text.extend([&words, "\n\n"]);
        }
        if is_unread {
            text.push_str(&format!("[Page {number} holds a scan or picture that was not read]\n\n"));
        }
        if text.len() > limits::DOCUMENT_BYTES {
            return Err(Unreadable::TooLarge);
        }
    }
    if !has_text_layer {
        return Err(if is_partial { Unreadable::Scan } else { Unreadable::DamagedPdf });
    }
    Ok(Document { is_partial, ..Document::new(Format::Pdf, text.trim_end().to_owned()) })
}
