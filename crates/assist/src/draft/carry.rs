//! Carries a section over from one of the patient's earlier notes, brought up to date.

use std::collections::HashMap;
use std::ops::Range;

use notewright_text::{NoteSection, Topic, sections};

use super::{Origin, Piece, update};
use crate::known::Known;

/// How many of the latest notes are searched for the section.
const NOTES_SEARCHED: usize = 10;
/// A longer section is more to proofread than to write.
const LONGEST_BYTES: usize = 6000;

pub struct Carrier<'a> {
    known: &'a Known,
    /// By their place on the chart. A note is updated whole, since a section's meaning rests on those above it.
    updated: HashMap<usize, Vec<Piece>>,
}

impl<'a> Carrier<'a> {
    pub fn new(known: &'a Known) -> Self {
        Self { known, updated: HashMap::new() }
    }

    /// The newest section of this title, after `typed`, which must be how it begins.
    pub fn section(&mut self, title: &str, typed: &str) -> Vec<Piece> {
        let known = self.known;
        let is_it = |it: &NoteSection| it.title == title && (1..=LONGEST_BYTES).contains(&it.body.len());
        let (chart, topic) = (&known.facts.chart, Topic::of(title));
        // An earlier stay's examination and plan are about another illness.
        let first_day =
            chart.admitted.filter(|_| !matches!(topic, Topic::Lasting | Topic::Problems)).map(|it| it.date());
        let latest = chart.notes.iter().enumerate().rev().take(NOTES_SEARCHED);
        let mut latest =
            latest.filter(|(_, note)| note.time.is_none_or(|time| Some(time.date()) >= first_day));
        let Some((index, _)) = latest.find(|(_, note)| sections(&note.text).iter().any(is_it)) else {
            return Vec::new();
        };
        let pieces = self.updated.entry(index).or_insert_with(|| update::note(known, index, None));
        let text: String = pieces.iter().map(|piece| piece.text.as_str()).collect();
        let body = sections(&text).into_iter().find(is_it).map(|section| section.body);
        let Some(body) = body.filter(|body| text[body.clone()].starts_with(typed)) else { return Vec::new() };
        let mut pieces = within(pieces, body.start + typed.len()..body.end);
        // The chart's news belongs in a plan, though it is put at the end of whatever section comes last.
        if topic != Topic::Assessment {
            pieces.truncate(pieces.iter().position(is_new_line).unwrap_or(pieces.len()));
        }
        pieces
    }
}

fn is_new_line(piece: &Piece) -> bool {
    piece.text.starts_with('\n') && matches!(&piece.origin, Origin::Revised(it) if it.was.is_empty())
}

/// The parts of `pieces` in these bytes of their text, and the words that were struck there.
fn within(pieces: &[Piece], bytes: Range<usize>) -> Vec<Piece> {
    let mut end = 0;
    let part = |piece: &Piece| {
        let start = end;
        end += piece.text.len();
        let (from, to) = (start.max(bytes.start), end.min(bytes.end));
        (from < to || (from == to && piece.text.is_empty())).then(|| Piece {
            text: piece.text[from - start..to - start].into(),
            origin: piece.origin.clone(),
        })
    };
    pieces.iter().filter_map(part).collect()
}
