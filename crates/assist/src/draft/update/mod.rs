//! Brings an earlier text up to date, in its own words. Each pass proposes edits; the first to claim a span has it.

mod addenda;
mod edit;
mod last_pass;
mod results;
mod treatment;

use std::ops::Range;

use notewright_text::{Section, Wording, passages};

use super::{Origin, Piece};
use crate::known::Known;
use edit::{Edits, Old};
use treatment::Source;

/// The chart's note at `index` as of now, for `author` to go on from.
pub fn note(known: &Known, index: usize, author: Option<&str>) -> Vec<Piece> {
    let (note, row) = (&known.facts.chart.notes[index], known.row((Section::Notes, index)));
    let (text, mut marks) = addenda::join(known, index);
    let old = Old::read(known, &text, note.time);
    let edits = revise(&old, Source::Note { index, author });
    marks.extend(treatment::examination(&old).into_iter().map(|it| (it, Origin::Unconfirmed(row.clone()))));
    marks.sort_by_key(|(bytes, _)| bytes.start);
    last_pass::blank_findings(known, edits.apply(&text, &Origin::Carried(row), &marks))
}

/// All of `text` as of now. Only its sentences that the note at `source` has are taken to be of that note's day.
pub fn pasted(known: &Known, text: &str, source: Option<usize>) -> Vec<Piece> {
    let mut edits = revise(&Old::read(known, text, None), Source::Unknown);
    if let Some(index) = source {
        let note = &known.facts.chart.notes[index];
        let wording = Wording::of(&note.text);
        let parts =
            passages(text).into_iter().flat_map(|it| it.sentences.into_iter().chain([it.start..it.body]));
        let is_new = |it: &Range<usize>| {
            text[it.clone()].contains(char::is_alphanumeric) && !wording.has(&text[it.clone()])
        };
        let new: Vec<_> = parts.filter(is_new).collect();
        let is_copied =
            |bytes: &Range<usize>| !new.iter().any(|it| it.start < bytes.end && bytes.start < it.end);
        edits =
            revise(&Old::read(known, text, note.time), Source::Pasted(index)).mixed_with(edits, is_copied);
    }
    last_pass::blank_findings(known, edits.apply(text, &Origin::Structure, &[]))
}

fn revise(old: &Old, source: Source) -> Edits {
    let mut edits = Edits::default();
    treatment::revise(old, source, &mut edits);
    results::revise(old, &mut edits);
    edits
}
