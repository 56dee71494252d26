//! A reader that can be hurried. While it is far behind the text, a stand-in answers, and it catches up in
//! slices. Work is counted in rows, and never by a clock.

use crate::{Priority, Reader, Token};

/// The most of the text before the cursor that one hurried keystroke reads.
pub const ROWS_PER_KEYSTROKE: usize = 36;
/// Read at once between keystrokes. One that comes meanwhile waits for them.
pub const ROWS_PER_SLICE: usize = 24;
/// The most that a new stand-in reads: about two lines.
const RECENT_TOKENS: usize = 32;
/// So many tokens in a row show that two versions of a note are at the same place.
const ANCHOR_TOKENS: usize = 6;

/// What the network's predictions rest on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sight {
    Whole,
    /// The stand-in with this number.
    StandIn(usize),
}

pub struct PacedReader {
    whole: Reading,
    /// What `whole` held before an edit, or a move of the window, undid much of it.
    former: Option<Reading>,
    stand_in: Option<StandIn>,
    /// Another's reading of the same note, which is copied wherever it has read more.
    borrowed: Option<Box<dyn Reader>>,
    /// How many stand-ins there have been. None until it is first hurried.
    stand_ins: Option<usize>,
    /// Rows read in slices since the last keystroke.
    sliced: usize,
}

struct Reading {
    reader: Box<dyn Reader>,
    priority: Priority,
    tokens: Vec<Token>,
}

/// Sees its own `tokens`, which it has read already, in place of the start of the trunk.
struct StandIn {
    reading: Reading,
    replaced: Vec<Token>,
    /// How many of its tokens it has from the whole reader, if it skips what lies between those and the cursor.
    skips_from: Option<usize>,
}

impl PacedReader {
    pub fn new(reader: Box<dyn Reader>, priority: Priority) -> Self {
        let whole = Reading { reader, priority, tokens: Vec::new() };
        Self { whole, former: None, stand_in: None, borrowed: None, stand_ins: None, sliced: 0 }
    }

    pub fn bytes(&self) -> usize {
        let others = self.former.iter().chain(self.stand_in.as_ref().map(|it| &it.reading));
        others.chain([&self.whole]).map(|it| &it.reader).chain(&self.borrowed).map(|it| it.bytes()).sum()
    }

    pub fn lend(&self) -> Option<Box<dyn Reader>> {
        self.whole.reader.fork(self.whole.priority)
    }

    pub fn borrow(&mut self, reader: Box<dyn Reader>) {
        self.borrowed = Some(reader);
    }

    pub fn unread(&self, trunk: &[Token]) -> usize {
        self.whole.reader.unread(trunk)
    }

    pub fn predict(&mut self, trunk: &[Token], branches: &[&[Token]]) -> Vec<Vec<f32>> {
        match &mut self.stand_in {
            Some(stand_in) => stand_in.reading.reader.predict(&stand_in.sees(trunk), branches),
            None => self.ask_whole(trunk, branches),
        }
    }

    /// Chooses who predicts after `trunk`.
    pub fn hurry(&mut self, trunk: &[Token]) -> Sight {
        let (sliced, number) = (std::mem::take(&mut self.sliced), *self.stand_ins.get_or_insert(0));
        if self.unread(trunk) <= ROWS_PER_KEYSTROKE {
            self.stand_in = None;
            return Sight::Whole;
        }
        let read = trunk.len() - self.unread(trunk);
        if let Some(stand_in) = self.stand_in.take().filter(|it| it.will_do(trunk, read)) {
            // Typing that leaves no time for slices would otherwise keep the network behind for good.
            self.read(trunk, ROWS_PER_SLICE.saturating_sub(stand_in.unread(trunk) + sliced));
            self.stand_in = Some(stand_in);
            return Sight::StandIn(number);
        }
        self.keep_former(trunk);
        self.stand_in = (self.former.as_ref().and_then(|former| StandIn::recalling(former, trunk, read)))
            .or_else(|| StandIn::skipping(&self.whole, trunk, read));
        self.stand_ins = Some(number + 1);
        if self.stand_in.is_some() { Sight::StandIn(number + 1) } else { Sight::Whole }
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
            self.ask_whole(&trunk[..trunk.len() - unread + rows], &[]);
        }
        rows
    }

    fn ask_whole(&mut self, trunk: &[Token], branches: &[&[Token]]) -> Vec<Vec<f32>> {
        if self.stand_ins.is_some() {
            self.keep_former(trunk);
        }
        let further = self.borrowed.as_ref().filter(|it| it.unread(trunk) < self.unread(trunk));
        if let Some(copy) = further.and_then(|it| it.fork(self.whole.priority)) {
            self.whole.reader = copy;
        }
        trunk.clone_into(&mut self.whole.tokens);
        self.whole.reader.predict(trunk, branches)
    }

    /// Before the whole reader turns to `trunk`, keeps what it would lose, unless more is kept already.
    fn keep_former(&mut self, trunk: &[Token]) {
        let held = &self.whole.tokens;
        self.former.take_if(|former| former.tokens.len() <= held.len() + ANCHOR_TOKENS);
        let common = held.iter().zip(trunk).take_while(|(held, wanted)| held == wanted).count();
        if self.former.is_none() && held.len() - common > RECENT_TOKENS {
            self.former = self.whole.copy(held);
        }
    }
}

impl Reading {
    fn copy(&self, tokens: &[Token]) -> Option<Self> {
        Some(Self {
            reader: self.reader.fork(self.priority)?,
            priority: self.priority,
            tokens: tokens.to_vec(),
        })
    }
}

impl StandIn {
    /// Sees the note as it was, up to the last place before the cursor that it still has. The first `read` tokens
    /// are no gain, since the whole reader has them.
    fn recalling(former: &Reading, trunk: &[Token], read: usize) -> Option<Self> {
        let place_of = |end: usize| {
            let matched = |place: usize| {
                let pairs = former.tokens[..place].iter().rev().zip(trunk[..end].iter().rev());
                (pairs.take(RECENT_TOKENS).take_while(|(was, is)| was == is).count(), place)
            };
            let best = (read + 1..=former.tokens.len()).map(matched).max()?;
            (best.0 >= ANCHOR_TOKENS).then_some((best.1, end))
        };
        // It reads some tokens itself, so that a backspace needs no new one.
        let (place, end) = (trunk.len() - RECENT_TOKENS..trunk.len() - 2).rev().find_map(place_of)?;
        Some(Self {
            reading: former.copy(&former.tokens[..place])?,
            replaced: trunk[..end].to_vec(),
            skips_from: None,
        })
    }

    /// Sees the first `read` tokens, and then the last few.
    fn skipping(whole: &Reading, trunk: &[Token], read: usize) -> Option<Self> {
        // The token that opens every text is never skipped.
        let reading = whole.copy(&trunk[..read.max(1)])?;
        Some(Self {
            reading,
            replaced: trunk[..trunk.len() - RECENT_TOKENS].to_vec(),
            skips_from: Some(read),
        })
    }

    fn sees(&self, trunk: &[Token]) -> Vec<Token> {
        [&self.reading.tokens, &trunk[self.replaced.len()..]].concat()
    }

    fn unread(&self, trunk: &[Token]) -> usize {
        self.reading.reader.unread(&self.sees(trunk))
    }

    /// Whether it would see enough of `trunk`, and for no more work than a new one.
    /// A new one would see the `read` first tokens, which pays once they have doubled.
    fn will_do(&self, trunk: &[Token], read: usize) -> bool {
        let Some(own) = trunk.strip_prefix(&self.replaced[..]) else { return false };
        let is_enough = |from: usize| own.len() >= RECENT_TOKENS / 2 && read < 2 * (from + RECENT_TOKENS);
        self.skips_from.is_none_or(is_enough) && self.unread(trunk) <= RECENT_TOKENS
    }
}
