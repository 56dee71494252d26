//! An earlier text, and the changes to it.

use std::ops::Range;

use jiff::civil::DateTime;
use notewright_text::{Document, Row};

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

/// Bytes that have an origin of their own.
pub type Mark = (Range<usize>, Origin);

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
    pub row: Option<Row>,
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

    /// Whether an edit rests on this row.
    pub fn cites(&self, (section, index): Row) -> bool {
        self.0.iter().any(|(_, piece)| {
            matches!(&piece.origin, Origin::Revised(Revision { row: Some(row), .. })
                if (row.section, row.index) == (section, index))
        })
    }

    /// These edits where `is_own` holds of their bytes, and `others` elsewhere.
    pub fn mixed_with(mut self, others: Self, is_own: impl Fn(&Range<usize>) -> bool) -> Self {
        self.0.retain(|(bytes, _)| is_own(bytes));
        for (bytes, piece) in others.0.into_iter().filter(|(bytes, _)| !is_own(bytes)) {
            self.add(bytes, piece);
        }
        self
    }

    /// What stays has the origin of the mark that it lies in, or else `carried`. Marks are in order, and apart.
    pub fn apply(self, text: &str, carried: &Origin, marks: &[Mark]) -> Vec<Piece> {
        let kept = |bytes: Range<usize>| {
            let (mut parts, mut start) = (Vec::new(), bytes.start);
            for (marked, origin) in marks.iter().filter(|it| it.0.start < bytes.end && bytes.start < it.0.end)
            {
                let within = marked.start.max(start)..marked.end.min(bytes.end).max(start);
                parts.extend([(start..within.start, carried), (within.clone(), origin)]);
                start = within.end;
            }
            parts.push((start..bytes.end, carried));
            let parts = parts.into_iter().filter(|(bytes, _)| !bytes.is_empty());
            parts.map(|(bytes, origin)| Piece { text: text[bytes].to_owned(), origin: origin.clone() })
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
