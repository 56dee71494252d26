//! An earlier text, and the changes to it.

use std::ops::Range;

use jiff::civil::DateTime;
use notewright_text::Document;

use crate::draft::{Origin, Piece, Revision};
use crate::known::Known;

pub struct Old<'a> {
    pub known: &'a Known,
    pub text: &'a str,
    /// None if that is not known.
    pub written: Option<DateTime>,
    /// Read as if it were written now.
    pub document: Document,
}

/// In the order of the text, and never overlapping.
#[derive(Default)]
pub struct Edits(Vec<(Range<usize>, Piece)>);

impl<'a> Old<'a> {
    pub fn read(known: &'a Known, text: &'a str, written: Option<DateTime>) -> Self {
        Self { known, text, written, document: known.facts.reader.read(&format!("{text}\n")) }
    }

    /// Puts `text` in the place of `bytes`, unless an earlier edit has any of them.
    pub fn replace(&self, edits: &mut Edits, bytes: Range<usize>, text: &str, why: Why) {
        let Why { reason, row } = why;
        let was = self.text[bytes.clone()].to_owned();
        let origin = Origin::Revised(Revision { was, reason, row: row.map(|row| self.known.row(row)) });
        edits.add(bytes, Piece { text: text.to_owned(), origin });
    }
}

pub struct Why {
    pub reason: String,
    pub row: Option<notewright_text::Row>,
}

impl Edits {
    pub fn is_free(&self, bytes: &Range<usize>) -> bool {
        let next = self.0.partition_point(|(other, _)| other.end <= bytes.start);
        self.0.get(next).is_none_or(|(other, _)| other.start >= bytes.end)
    }

    /// Insertions at one place keep their order.
    pub fn add(&mut self, bytes: Range<usize>, piece: Piece) {
        if self.is_free(&bytes) {
            self.0.insert(self.0.partition_point(|(other, _)| other.end <= bytes.start), (bytes, piece));
        }
    }

    pub fn apply(self, text: &str, carried: &Origin) -> Vec<Piece> {
        let kept = |bytes: Range<usize>| {
            (!bytes.is_empty()).then(|| Piece { text: text[bytes].to_owned(), origin: carried.clone() })
        };
        let (mut pieces, mut done) = (Vec::new(), 0);
        for (bytes, piece) in self.0 {
            pieces.extend(kept(done..bytes.start));
            pieces.push(piece);
            done = bytes.end;
        }
        pieces.extend(kept(done..text.len()));
        pieces
    }
}
