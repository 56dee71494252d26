//! The story, the drugs, the cultures and what is new: all of an update but the numbers and days.

mod additions;
mod allergies;
mod cultures;
mod lists;
mod orders;
mod plans;
mod signature;
mod story;

use std::ops::Range;

use notewright_text::{Mention, Role, Row, passages};

use super::edit::{Edits, Old, Why};
pub use story::examination;

/// Where a text is from. An index is among the chart's notes.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    /// A whole note, which `author` follows.
    Note {
        index: usize,
        author: Option<&'a str>,
    },
    Pasted(usize),
    /// It may be today's, so only what the chart refutes is changed.
    Unknown,
}

pub fn revise(old: &Old, source: Source, edits: &mut Edits) {
    let passages = passages(old.text);
    if let Source::Note { index, author } = source {
        signature::revise(old, &passages, index, author, edits);
    }
    if let Source::Note { index, .. } | Source::Pasted(index) = source {
        story::revise(old, &passages, index, edits);
    }
    lists::revise(old, &passages, edits);
    if !matches!(source, Source::Unknown) {
        plans::revise(old, edits);
        allergies::revise(old, edits);
    }
    cultures::revise(old, edits);
    orders::revise(old, edits);
    // A few pasted lines are no place for the rest of the day's news.
    let has_plan = passages.iter().any(|it| it.is_heading && it.role == Some(Role::Plan));
    if has_plan || matches!(source, Source::Note { .. }) {
        additions::revise(old, &passages, edits);
    }
}

fn why(reason: impl Into<String>, row: Row) -> Why {
    Why { reason: reason.into(), row: Some(row) }
}

fn unread(what: &str) -> Why {
    Why { reason: format!("The {what} could not be read in full."), row: None }
}

/// From bytes of the line at `start` to bytes of the text.
fn shifted(start: usize, bytes: &Range<usize>) -> Range<usize> {
    start + bytes.start..start + bytes.end
}

/// The mentions that begin in `bytes`, each with the start of its line.
fn mentions_in<'a>(
    old: &'a Old,
    bytes: &Range<usize>,
) -> impl Iterator<Item = (usize, &'a Mention)> + use<'a> {
    let (lines, bytes) = (&old.document.lines, bytes.clone());
    let first = lines.partition_point(|(start, _)| *start <= bytes.start).saturating_sub(1);
    let all = lines[first..].iter().take_while(move |(start, _)| *start < bytes.end);
    all.flat_map(|(start, line)| line.mentions.iter().map(|it| (*start, it)))
        .filter(move |(start, it)| bytes.contains(&(start + it.span.start)))
}
