//! A reader that can be hurried. While it is far behind the text, a copy of it skips to the last few
//! tokens and answers, and the first catches up in slices. Work is counted in rows, and never by a clock.

use std::ops::Range;

use crate::{Reader, Token};

/// The most of the text before the cursor that one hurried keystroke reads.
pub const ROWS_PER_KEYSTROKE: usize = 72;
/// Read at once between keystrokes. One that comes meanwhile waits for them.
pub const ROWS_PER_SLICE: usize = 36;
/// What a new stand-in reads: about three lines.
const RECENT_TOKENS: usize = 48;

/// What the network's predictions rest on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sight {
    Whole,
    /// All but the tokens from the first of these up to the second.
    Skipping(usize, usize),
}

pub struct PacedReader {
    whole: Box<dyn Reader>,
    stand_in: Option<StandIn>,
    /// Rows read in slices since the last keystroke.
    sliced: usize,
}

struct StandIn {
    reader: Box<dyn Reader>,
    skipped: Range<usize>,
}

impl PacedReader {
    pub fn new(whole: Box<dyn Reader>) -> Self {
        Self { whole, stand_in: None, sliced: 0 }
    }

    pub fn bytes(&self) -> usize {
        self.whole.bytes() + self.stand_in.as_ref().map_or(0, |stand_in| stand_in.reader.bytes())
    }

    pub fn unread(&self, trunk: &[Token]) -> usize {
        self.whole.unread(trunk)
    }

    pub fn predict(&mut self, trunk: &[Token], branches: &[&[Token]]) -> Vec<Vec<f32>> {
        match &mut self.stand_in {
            Some(stand_in) => stand_in.reader.predict(&stand_in.sees(trunk), branches),
            None => self.whole.predict(trunk, branches),
        }
    }

    /// Chooses who predicts after `trunk`.
    pub fn hurry(&mut self, trunk: &[Token]) -> Sight {
        let sliced = std::mem::take(&mut self.sliced);
        if self.unread(trunk) <= ROWS_PER_KEYSTROKE {
            self.stand_in = None;
            return Sight::Whole;
        }
        // Typing that leaves no time for slices would otherwise keep the network behind for good.
        let spare = |needed: usize| ROWS_PER_KEYSTROKE.saturating_sub(needed + sliced);
        let read = trunk.len() - self.unread(trunk);
        if let Some(stand_in) = self.stand_in.take().filter(|it| it.will_do(trunk, read)) {
            self.read(trunk, spare(stand_in.unread(trunk)));
            self.stand_in = Some(stand_in);
        } else {
            // One row at least, which also drops what no longer lies on the trunk before it is copied.
            let from = read + self.read(trunk, spare(RECENT_TOKENS).max(1));
            let skipped = from..trunk.len() - RECENT_TOKENS;
            self.stand_in = self.whole.fork().map(|reader| StandIn { reader, skipped });
        }
        self.stand_in.as_ref().map_or(Sight::Whole, |it| Sight::Skipping(it.skipped.start, it.skipped.end))
    }

    pub fn read_slice(&mut self, trunk: &[Token]) {
        self.sliced += self.read(trunk, ROWS_PER_SLICE);
        if self.unread(trunk) == 0 {
            self.stand_in = None;
        }
    }

    /// Returns the number of rows read.
    fn read(&mut self, trunk: &[Token], most_rows: usize) -> usize {
        let unread = self.unread(trunk);
        let rows = unread.min(most_rows);
        if rows > 0 {
            self.whole.predict(&trunk[..trunk.len() - unread + rows], &[]);
        }
        rows
    }
}

impl StandIn {
    fn sees(&self, trunk: &[Token]) -> Vec<Token> {
        trunk.iter().take(self.skipped.start).chain(trunk.iter().skip(self.skipped.end)).copied().collect()
    }

    fn unread(&self, trunk: &[Token]) -> usize {
        self.reader.unread(&self.sees(trunk))
    }

    /// Whether it would see enough of `trunk`, and for no more work than a new one.
    /// A new one would see the `read` first tokens, which pays once they have doubled.
    fn will_do(&self, trunk: &[Token], read: usize) -> bool {
        self.skipped.end + RECENT_TOKENS / 2 <= trunk.len()
            && read < 2 * self.skipped.start + RECENT_TOKENS
            && self.unread(trunk) <= RECENT_TOKENS
    }
}
