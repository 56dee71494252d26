//! Grouped-query attention over the slots of a cache.

use rayon::prelude::*;

use super::tree::Ancestry;
use crate::kernels::math::{narrow, softmax};
use crate::kernels::{CacheLine, Instructions, LINE_WIDTH};

const EMPTY: CacheLine = CacheLine([0; LINE_WIDTH]);

/// One key-value head's cache, laid out so that scoring keys and summing values are the same loop.
#[derive(Clone)]
pub struct HeadCache {
    head_size: usize,
    /// For each block of `LINE_WIDTH` slots, one line per channel.
    keys: Vec<CacheLine>,
    /// For each block of `LINE_WIDTH` channels, one line per slot.
    values: Vec<Vec<CacheLine>>,
}

impl HeadCache {
    pub fn new(head_size: usize) -> Self {
        Self { head_size, keys: Vec::new(), values: vec![Vec::new(); head_size.div_ceil(LINE_WIDTH)] }
    }

    pub fn bytes(&self) -> usize {
        (self.keys.capacity() + self.values.iter().map(Vec::capacity).sum::<usize>()) * size_of::<CacheLine>()
    }

    /// Makes each move, from one slot to an earlier one, and then keeps the first `length` slots.
    pub fn compact(&mut self, moves: &[(usize, usize)], length: usize) {
        for &(from, to) in moves {
            for channel in 0..self.head_size {
                *self.key(to, channel) = *self.key(from, channel);
            }
            for lines in &mut self.values {
                lines[to] = lines[from];
            }
        }
        for lines in &mut self.values {
            lines.truncate(length);
        }
    }

    pub fn push(&mut self, key: &[f32], value: &[f32]) {
        let slot = self.values[0].len();
        self.keys.resize((slot / LINE_WIDTH + 1) * self.head_size, EMPTY);
        for (channel, &number) in key.iter().enumerate() {
            *self.key(slot, channel) = narrow(number);
        }
        for (lines, numbers) in self.values.iter_mut().zip(value.chunks(LINE_WIDTH)) {
            let mut line = EMPTY;
            for (stored, &number) in line.0.iter_mut().zip(numbers) {
                *stored = narrow(number);
            }
            lines.push(line);
        }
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
        for (block, keys) in self.keys.chunks(self.head_size).take(stride / LINE_WIDTH).enumerate() {
            instructions.weigh_lines(keys, queries, self.head_size, &mut sums);
            for (scores, sums) in scores.chunks_mut(stride).zip(&sums) {
                scores[block * LINE_WIDTH..][..LINE_WIDTH].copy_from_slice(sums);
            }
        }
        for (query, scores) in scores.chunks_mut(stride).enumerate() {
            hide_strangers(scores, &rows[query * rows.len() / count]);
            softmax(scores);
        }
        for (block, values) in self.values.iter().enumerate() {
            instructions.weigh_lines(&values[..slots], &scores, stride, &mut sums);
            for (query, sums) in queries.chunks_mut(self.head_size).zip(&sums) {
                let channels = (self.head_size - block * LINE_WIDTH).min(LINE_WIDTH);
                query[block * LINE_WIDTH..][..channels].copy_from_slice(&sums[..channels]);
            }
        }
    }

    fn key(&mut self, slot: usize, channel: usize) -> &mut u16 {
        &mut self.keys[slot / LINE_WIDTH * self.head_size + channel].0[slot % LINE_WIDTH]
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
