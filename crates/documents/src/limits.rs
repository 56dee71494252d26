//! What the readers refuse. `Unreadable::reason` states the same numbers.

use std::time::Duration;

/// A document, or the text that comes of it.
pub const DOCUMENT_BYTES: usize = 16 << 20;
/// Of elements or RTF groups.
pub const NESTING: usize = 500;
/// Layers of base64 and CDA around a text.
pub const WRAPPINGS: usize = 3;
/// Of a table.
pub const COLUMNS: usize = 100;
/// Comparisons of an element with a part of a style sheet's selector.
pub const STYLE_STEPS: usize = 20_000_000;

pub const PDF_PAGES: usize = 500;
/// All of a PDF's streams but its pictures, which are never unpacked.
pub const PDF_UNPACKED_BYTES: u64 = 128 << 20;
/// What a PDF may ask the interpreter to unpack, by drawing forms over and over.
pub const PDF_REDRAWN_BYTES: u64 = 4 << 30;
/// Letters and shapes on one page.
pub const PDF_MARKS: usize = 200_000;
pub const PDF_TIME: Duration = Duration::from_secs(20);
