//! Grouped-query attention over the slots of a cache.

use std::sync::Arc;

use rayon::prelude::*;

use super::tree::Ancestry;
use crate::kernels::math::{narrow, softmax};
use crate::kernels::{CacheLine, Instructions, LINE_WIDTH};

const EMPTY: CacheLine = CacheLine([0; LINE_WIDTH]);
/// Enough for long runs of reading from memory, and few enough that copying a page is quick.
const PAGE_SLOTS: usize = 256;

/// One key-value head's cache. A clone shares each page until one of the two writes to it.
#[derive(Clone)]
pub struct HeadCache {
    head_size: usize,
    slots: usize,
    pages: Vec<Arc<Page>>,
}

/// Laid out so that scoring keys and summing values are the same loop.
#[derive(Clone)]
struct Page {
    /// For each block of `LINE_WIDTH` slots, one line per channel.
    keys: Vec<CacheLine>,
    /// For each block of `LINE_WIDTH` channels, one line per slot.
    values: Vec<CacheLine>,
}

impl HeadCache {
    pub fn new(head_size: usize) -> Self {
        Self { head_size, slots: 0, pages: Vec::new() }
    }

    /// A shared page is divided among those who hold it.
    pub fn bytes(&self) -> usize {
        let lines = |page: &Arc<Page>| (page.keys.len() + page.values.len()) / Arc::strong_count(page);
        self.pages.iter().map(lines).sum::<usize>() * size_of::<CacheLine>()
    }

    /// Makes each move, from one slot to an earlier one, and then keeps the first `length` slots.
    pub fn compact(&mut self, moves: &[(usize, usize)], length: usize) {
        for &(from, to) in moves {
            let page = &self.pages[from / PAGE_SLOTS];
            let key: Vec<_> = page.key(from % PAGE_SLOTS).collect();
            let value: Vec<_> =
                page.values[from % PAGE_SLOTS..].iter().step_by(PAGE_SLOTS).copied().collect();
            Arc::make_mut(&mut self.pages[to / PAGE_SLOTS]).write(to % PAGE_SLOTS, key, value);
        }
        self.slots = length;
        // The page that the next slot needs stays, unless it would have to be copied.
        let next = length / PAGE_SLOTS;
        let is_own = self.pages.get(next).is_some_and(|page| Arc::strong_count(page) == 1);
        self.pages.truncate(if is_own { next + 1 } else { length.div_ceil(PAGE_SLOTS) });
    }

    pub fn push(&mut self, key: &[f32], value: &[f32]) {
        if self.slots == self.pages.len() * PAGE_SLOTS {
            self.pages.push(Arc::new(Page::new(self.head_size)));
        }
        let line = |numbers: &[f32]| {
            let mut line = EMPTY;
            line.0.iter_mut().zip(numbers).for_each(|(stored, &number)| *stored = narrow(number));
            line
        };
        let page = Arc::make_mut(&mut self.pages[self.slots / PAGE_SLOTS]);
        page.write(
            self.slots % PAGE_SLOTS,
            key.iter().copied().map(narrow),
            value.chunks(LINE_WIDTH).map(line),
        );
        self.slots += 1;
    }

    /// Replaces each query by what it reads. Every row has as many queries as share this head.
    pub fn attend(&self, instructions: Instructions, queries: &mut [f32], rows: &[Ancestry]) {
        let row_length = queries.len() / rows.len();
        queries.par_chunks_mut(2 * row_length).zip(rows.par_chunks(2)).for_each(|(queries, rows)| {
            instructions.vectorize(
                #[inline(always)]
                || self.attend_together(instructions, queries, rows),
            );
        });
    }

    #[inline(always)]
    fn attend_together(&self, instructions: Instructions, queries: &mut [f32], rows: &[Ancestry]) {
        let count = queries.len() / self.head_size;
        let slots = rows.iter().map(Ancestry::end).max().unwrap_or(0);
        let stride = slots.next_multiple_of(LINE_WIDTH);
        let mut scores = vec![0.0; count * stride];
        let mut sums = vec![[0.0; LINE_WIDTH]; count];
        let blocks = self.pages.iter().flat_map(|page| page.keys.chunks(self.head_size));
        for (block, keys) in blocks.take(stride / LINE_WIDTH).enumerate() {
            sums.fill([0.0; LINE_WIDTH]);
            instructions.weigh_lines(keys, queries, self.head_size, &mut sums);
            for (scores, sums) in scores.chunks_mut(stride).zip(&sums) {
                scores[block * LINE_WIDTH..][..LINE_WIDTH].copy_from_slice(sums);
            }
        }
        for (query, scores) in scores.chunks_mut(stride).enumerate() {
            hide_strangers(scores, &rows[query * rows.len() / count]);
            softmax(scores);
        }
        for block in 0..self.head_size.div_ceil(LINE_WIDTH) {
            sums.fill([0.0; LINE_WIDTH]);
            for (page, first) in self.pages.iter().zip((0..slots).step_by(PAGE_SLOTS)) {
                let values = &page.values[block * PAGE_SLOTS..][..PAGE_SLOTS.min(slots - first)];
                instructions.weigh_lines(values, &scores[first..], stride, &mut sums);
            }
            for (query, sums) in queries.chunks_mut(self.head_size).zip(&sums) {
                let channels = (self.head_size - block * LINE_WIDTH).min(LINE_WIDTH);
                query[block * LINE_WIDTH..][..channels].copy_from_slice(&sums[..channels]);
            }
        }
    }
}

impl Page {
    fn new(head_size: usize) -> Self {
        Self {
            keys: vec![EMPTY; PAGE_SLOTS / LINE_WIDTH * head_size],
            values: vec![EMPTY; head_size.div_ceil(LINE_WIDTH) * PAGE_SLOTS],
        }
    }

    fn key(&self, slot: usize) -> impl Iterator<Item = u16> {
        self.keys[self.key_lines(slot)].iter().map(move |line| line.0[slot % LINE_WIDTH])
    }

    fn write(
        &mut self,
        slot: usize,
        key: impl IntoIterator<Item = u16>,
        value: impl IntoIterator<Item = CacheLine>,
    ) {
        let lines = self.key_lines(slot);
        self.keys[lines].iter_mut().zip(key).for_each(|(line, number)| line.0[slot % LINE_WIDTH] = number);
        self.values[slot..]
            .iter_mut()
            .step_by(PAGE_SLOTS)
            .zip(value)
            .for_each(|(stored, line)| *stored = line);
    }

    fn key_lines(&self, slot: usize) -> std::ops::Range<usize> {
        let head_size = self.keys.len() / (PAGE_SLOTS / LINE_WIDTH);
        let first = slot / LINE_WIDTH * head_size;
        first..first + head_size
    }
}

#[inline(always)]
fn hide_strangers(scores: &mut [f32], ancestry: &Ancestry) {
    let mut end = scores.len();
    for &ancestor in &ancestry.others {
        scores[ancestor + 1..end].fill(f32::NEG_INFINITY);
        end = ancestor;
    }
    scores[ancestry.leading..end].fill(f32::NEG_INFINITY);
}
