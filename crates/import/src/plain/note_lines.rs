//! Joins notes that are split over numbered rows.
//!
//! A first pass counts each note's lines, so that the second can let go of a note as soon as it is whole.

use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::limits;
use crate::table::{Cells, Column};

/// Of notes whose last line is still to come. Only a table that is not sorted by note has many.
const WAITING_BYTES: u64 = 512 << 20;
/// No line that a person typed is as long.
const LONG_LINE: usize = 250;

#[derive(Clone, Copy)]
pub struct LineColumns {
    pub patient: Column,
    pub id: Column,
    pub version: Column,
    pub line: Column,
    pub text: Column,
}

#[derive(Default)]
pub struct Lines {
    /// By patient, where the table has one, and id.
    notes: FxHashMap<(String, String), SplitNote>,
    rows: usize,
    /// In characters, and how many rows are that long.
    widest: (usize, usize),
    waiting_bytes: u64,
}

#[derive(Default)]
struct SplitNote {
    version: f64,
    count: usize,
    bytes: u64,
    pieces: Vec<(u32, String)>,
}

pub enum Joined {
    Waiting,
    Outdated,
    Whole(String),
    /// A line is missing, or has two texts. The rest might then say the opposite of the note.
    Broken,
}

impl Lines {
    /// The first pass.
    pub fn count(&mut self, row: &Cells, columns: LineColumns) -> Result<()> {
        let version = row.number(columns.version)?.unwrap_or(0.0);
        let note = self.notes.entry(note_of(row, columns)?).or_default();
        if note.count == 0 || version > note.version {
            *note = SplitNote { version, ..SplitNote::default() };
        }
        note.count += usize::from(version == note.version);
        let width = row.untrimmed(columns.text)?.chars().count();
        self.rows += 1;
        if width > self.widest.0 {
            self.widest = (width, 0);
        }
        self.widest.1 += usize::from(width == self.widest.0);
        Ok(())
    }

    /// False where the column only numbers the table's rows.
    pub fn any_is_split(&self) -> bool {
        self.rows > self.notes.len()
    }

    /// The second pass.
    pub fn add(&mut self, row: &Cells, columns: LineColumns) -> Result<Joined> {
        let (cut_at, version) = (self.fixed_width(), row.number(columns.version)?.unwrap_or(0.0));
        let Some(note) = self.notes.get_mut(&note_of(row, columns)?).filter(|note| note.version == version)
        else {
            return Ok(Joined::Outdated);
        };
        let number = row.number(columns.line)?.filter(|number| *number >= 0.0 && number.fract() == 0.0);
        let number = number.ok_or_else(|| row.error(columns.line, "expected a line's number"))? as u32;
        let piece = if row.text(columns.text)? == row.verbatim(columns.text)? {
            row.untrimmed(columns.text)?
        } else {
            ""
        };
        let size = (piece.len() + size_of::<(u32, String)>()) as u64;
        note.pieces.push((number, piece.to_owned()));
        note.bytes += size;
        self.waiting_bytes += size;
        if note.bytes > limits::ROW_BYTES {
            return Err(row.error(columns.text, limits::too_large("the note", limits::ROW_BYTES)));
        }
        if self.waiting_bytes > WAITING_BYTES {
            let what = "the text of unfinished notes (sort the table by note id)";
            return Err(row.error(columns.text, limits::too_large(what, WAITING_BYTES)));
        }
        if note.pieces.len() < note.count {
            return Ok(Joined::Waiting);
        }
        self.waiting_bytes -= note.bytes;
        Ok(join(std::mem::take(&mut note.pieces), cut_at).map_or(Joined::Broken, Joined::Whole))
    }

    /// The width at which notes were cut, within a word if need be: that of most lines that have a next one.
    fn fixed_width(&self) -> Option<usize> {
        let (width, count) = self.widest;
        let is_usual = 2 * count > self.rows - self.notes.len();
        (is_usual && (count > 2 || width >= LONG_LINE)).then_some(width)
    }
}

fn note_of(row: &Cells, columns: LineColumns) -> Result<(String, String)> {
    Ok((row.id(columns.patient)?.to_owned(), row.id(columns.id)?.to_owned()))
}

fn join(mut pieces: Vec<(u32, String)>, cut_at: Option<usize>) -> Option<String> {
    pieces.sort_unstable();
    pieces.dedup();
    let (first, text) = pieces.first().filter(|(number, _)| *number <= 1)?;
    let mut text = text.clone();
    for (pair, expected) in pieces.windows(2).zip(first + 1..) {
        let [(_, before), (number, piece)] = pair else { return None };
        if *number != expected {
            return None;
        }
        text.push_str(joint(before, piece, cut_at));
        text.push_str(piece);
    }
    Some(text)
}

/// What stood between two pieces before they were stored apart.
fn joint(before: &str, after: &str, cut_at: Option<usize>) -> &'static str {
    let width = before.chars().count();
    if before.is_empty() || after.is_empty() {
        "\n"
    } else if before.ends_with(char::is_whitespace)
        || after.starts_with(char::is_whitespace)
        || cut_at == Some(width)
    {
        ""
    } else if width >= LONG_LINE || after.starts_with(char::is_lowercase) {
        " "
    } else {
        "\n"
    }
}
