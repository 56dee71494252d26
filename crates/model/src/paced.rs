//! A reader that can be hurried. While it is far behind the text, a second reader answers from the last
//! few tokens, and the first catches up in slices. Work is counted in rows, so no result depends on a clock.

use std::sync::Arc;

use crate::{LanguageModel, Priority, Reader, Token};

/// The most of the text before the cursor that one hurried keystroke reads.
pub const ROWS_PER_KEYSTROKE: usize = 72;
/// Read at once between keystrokes. One that comes meanwhile waits for them.
pub const ROWS_PER_SLICE: usize = 36;
/// What a stand-in begins with: about three lines.
const RECENT_TOKENS: usize = 48;

/// What the network's predictions rest on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sight {
    Whole,
    /// The start token, and the tokens from this one on.
    From(usize),
}

pub struct PacedReader {
    network: Arc<dyn LanguageModel>,
    priority: Priority,
    whole: Box<dyn Reader>,
    stand_in: Option<StandIn>,
    /// Rows read in slices since the last keystroke.
    sliced: usize,
}

struct StandIn {
    reader: Box<dyn Reader>,
    from: usize,
}

impl PacedReader {
    pub fn new(network: Arc<dyn LanguageModel>, priority: Priority) -> Self {
        Self { whole: network.clone().reader(priority), network, priority, stand_in: None, sliced: 0 }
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
        let stand_in = self.stand_in.take().filter(|it| it.is_near(trunk)).unwrap_or_else(|| StandIn {
            reader: self.network.clone().reader(self.priority),
            from: trunk.len() - RECENT_TOKENS,
        });
        // Typing that leaves no time for slices would otherwise keep the network behind for good.
        self.read(trunk, ROWS_PER_KEYSTROKE.saturating_sub(stand_in.unread(trunk) + sliced));
        Sight::From(self.stand_in.insert(stand_in).from)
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
        trunk.iter().take(1).chain(trunk.iter().skip(self.from)).copied().collect()
    }

    fn unread(&self, trunk: &[Token]) -> usize {
        self.reader.unread(&self.sees(trunk))
    }

    /// Whether it would see enough of `trunk`, and for no more work than a new one.
    fn is_near(&self, trunk: &[Token]) -> bool {
        self.from + RECENT_TOKENS / 2 <= trunk.len() && self.unread(trunk) <= RECENT_TOKENS
    }
}
