//! What in a note could tell who a person is: names, dates, and numbers and addresses to reach them by.

use std::ops::Range;
use std::sync::LazyLock;

use notewright_chart::DrugNames;
use regex::Regex;

use crate::{Claim, NameKind, Reader};

static CONTACT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r"[\w.+-]+@[\w-]+\.[\w.-]+|(?:https?://|www\.)\S+",
        r"|\(?\b\d{3}\)?[ .-]?\d{3}[ .-]\d{4}\b|\+\d[\d ().-]{7,}\d|\b\d{3}-\d{2}-\d{4}\b",
        r"|\b[A-Za-z]*-?\d{5,}[\w-]*|\b\d{1,2}\.\d{1,2}\.(?:\d{4}|\d{2})\b",
        r"|\b\d+ (?:\p{Lu}\p{L}+ ){1,3}(?:Street|St|Avenue|Ave|Road|Rd|Lane|Ln|Drive|Boulevard|Blvd|Court|Way)\b",
    ))
    .expect("the pattern is fixed")
});

/// In no order, and perhaps overlapping.
pub fn identifiers(text: &str) -> Vec<Range<usize>> {
    let mut found: Vec<_> = CONTACT.find_iter(text).map(|found| found.range()).collect();
    let mut name_end = None;
    for (start, line, mention) in Reader::new(DrugNames::built_in()).read(text).mentions() {
        let bytes = start + mention.span.start..start + mention.span.end;
        let is_identifier = match mention.claim {
            Claim::Name(NameKind::OfPatient | NameKind::OfAnother | NameKind::Listed) => true,
            Claim::Name(NameKind::Led) => name_end == bytes.start.checked_sub(1),
            Claim::Date => line.text[mention.span.clone()].contains(char::is_numeric),
            _ => false,
        };
        if is_identifier {
            name_end = matches!(mention.claim, Claim::Name(_)).then_some(bytes.end);
            found.push(bytes);
        }
    }
    found
}
