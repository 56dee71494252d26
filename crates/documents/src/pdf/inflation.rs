//! The parser unpacks a stream whole, however large it gets, so streams are measured first.

use std::io::{self, Read};
use std::sync::LazyLock;

use flate2::read::{DeflateDecoder, ZlibDecoder};
use hayro_interpret::hayro_syntax::object::{Name, Object};
use hayro_interpret::hayro_syntax::{Filter, Pdf};
use regex::bytes::Regex;

use crate::Unreadable;
use crate::limits::{PDF_REDRAWN_BYTES, PDF_UNPACKED_BYTES};

/// Opening a PDF already unpacks the streams that hold its objects and its index.
pub fn check_object_streams(pdf: &[u8]) -> Result<(), Unreadable> {
    static START: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?s-u)/(?:ObjStm|XRef)\b.*?stream\r?\n").expect("a constant"));
    let mut left = PDF_UNPACKED_BYTES;
    START.find_iter(pdf).try_for_each(|start| spend(&mut left, inflated(&pdf[start.end()..])))
}

pub fn check_streams(pdf: &Pdf) -> Result<(), Unreadable> {
    let mut left = PDF_UNPACKED_BYTES;
    let (mut largest_form, mut all_draws) = (0, 0);
    for object in pdf.objects() {
        let Object::Stream(stream) = object else { continue };
        let is = |wanted: &[u8]| {
            stream.dict().get::<Name>(b"Subtype".as_slice()).is_some_and(|kind| &*kind == wanted)
        };
        if is(b"Image") {
            continue;
        }
        let (packed, filters) = (stream.raw_data(), stream.filters());
        let at_most =
            filters.iter().fold(packed.len() as u64, |size, filter| size.saturating_mul(ratio(filter)));
        let size = match filters.as_slice() {
            [Filter::FlateDecode] => inflated(&packed),
            // Rarer filters cannot be measured without unpacking them.
            _ if at_most > 4 * PDF_UNPACKED_BYTES => at_most,
            _ => stream.decoded().map_or(0, |bytes| bytes.len() as u64),
        };
        spend(&mut left, size)?;
        largest_form = largest_form.max(if is(b"Form") { size.max(packed.len() as u64) } else { 0 });
        let draws = stream.decoded().map_or(0, |bytes| bytes.windows(2).filter(|it| it == b"Do").count());
        all_draws += draws as u64;
    }
    // A form is unpacked each time that it is drawn. If it is hidden or has no box, nothing then reaches our
    // device, which alone can stop the interpreter at the deadline.
    if largest_form.saturating_mul(all_draws) > PDF_REDRAWN_BYTES {
        Err(Unreadable::TooIntricate)
    } else {
        Ok(())
    }
}

/// About the most that a filter can multiply a size by.
fn ratio(filter: &Filter) -> u64 {
    match filter {
        Filter::AsciiHexDecode | Filter::Ascii85Decode => 1,
        Filter::FlateDecode => 1032,
        _ => 2800,
    }
}

fn spend(left: &mut u64, size: u64) -> Result<(), Unreadable> {
    *left = left.checked_sub(size).ok_or(Unreadable::TooInflated)?;
    Ok(())
}

/// Counts up to the limit. The parser also takes a stream without its header, and one that breaks off.
fn inflated(packed: &[u8]) -> u64 {
    let count = |unpacked: &mut dyn Read| {
        let mut unpacked = unpacked.take(PDF_UNPACKED_BYTES + 1);
        io::copy(&mut unpacked, &mut io::sink()).ok();
        PDF_UNPACKED_BYTES + 1 - unpacked.limit()
    };
    count(&mut ZlibDecoder::new(packed)).max(count(&mut DeflateDecoder::new(packed)))
}
