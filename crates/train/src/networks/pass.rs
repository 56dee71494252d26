//! One trip through a network: either whole sequences end to end, or more of one that a cache has begun.

use std::ops::Range;

use burn::tensor::Tensor;
use notewright_model::Token;

use crate::ops::{Sight, dropout};

/// A table grows by this many rows at a time.
const SPARE_ROWS: usize = 128;

/// The tables that a sequence's earlier tokens left behind, in the order in which the network asks for them.
///
/// Each row depends only on tokens up to its place, so going back is a matter of trusting fewer rows.
#[derive(Clone, Default)]
pub struct Cache(Vec<Tensor<2>>);

impl Cache {
    pub fn bytes(&self) -> usize {
        self.0.iter().map(|table| table.shape().num_elements() * size_of::<f32>()).sum()
    }
}

pub struct Pass<'a> {
    /// How many tokens of each sequence are read.
    pub lengths: Vec<usize>,
    /// The position of the first of them.
    pub start: usize,
    /// Present in training, which adds dropout and noise.
    pub random: Option<fastrand::Rng>,
    /// What the mixture of experts adds to the loss.
    pub balance_loss: Option<Tensor<1>>,
    cache: Option<&'a mut Cache>,
    next_table: usize,
}

impl<'a> Pass<'a> {
    pub fn whole(lengths: Vec<usize>, random: Option<fastrand::Rng>) -> Self {
        Self { lengths, start: 0, random, balance_loss: None, cache: None, next_table: 0 }
    }

    /// `cache` must have seen the positions before `positions`.
    pub fn continuing(cache: &'a mut Cache, positions: Range<usize>) -> Self {
        Self { start: positions.start, cache: Some(cache), ..Self::whole(vec![positions.len()], None) }
    }

    pub(super) fn positions(&self) -> impl Iterator<Item = usize> {
        self.lengths.iter().flat_map(|length| self.start..self.start + length)
    }

    pub(super) fn tokens(&self, sequences: &[&[Token]]) -> Vec<usize> {
        let read = sequences
            .iter()
            .zip(&self.lengths)
            .flat_map(|(sequence, length)| &sequence[sequence.len() - length..]);
        read.map(|&token| token as usize).collect()
    }

    /// `visible` gives the keys that a position sees. A sequence's last position sees its last key.
    pub(super) fn sights(&self, visible: impl Fn(usize) -> Range<usize>) -> Vec<Sight> {
        let sight = |length: &usize| Sight {
            keys: visible(self.start + length - 1).end,
            visible: (self.start..self.start + length).map(&visible).collect(),
        };
        self.lengths.iter().map(sight).collect()
    }

    pub(super) fn dropout_rate(&self, rate: f64) -> f64 {
        if self.random.is_some() { rate } else { 0.0 }
    }

    pub(super) fn dropout(&mut self, rows: Tensor<2>, rate: f64) -> Tensor<2> {
        match &mut self.random {
            Some(random) if rate > 0.0 => dropout(rows, rate, random),
            _ => rows,
        }
    }

    /// The first `kept` rows of the cache's next table and then `rows`, which the table keeps.
    pub fn after(&mut self, kept: usize, rows: Tensor<2>) -> Tensor<2> {
        let Some(Cache(tables)) = self.cache.as_deref_mut() else { return rows };
        let (place, [count, width]) = (self.next_table, rows.dims());
        self.next_table += 1;
        let old = (place < tables.len()).then(|| tables.remove(place));
        let table = match old {
            // Taken out of the list, it has one owner and is written in place.
            Some(table) if table.dims()[0] >= kept + count => {
                table.slice_assign([kept..kept + count, 0..width], rows)
            }
            old => {
                let spare = Tensor::zeros([SPARE_ROWS, width], &rows.device());
                let earlier = old.filter(|_| kept > 0).map(|table| table.narrow(0, 0, kept));
                Tensor::cat(earlier.into_iter().chain([rows, spare]).collect(), 0)
            }
        };
        tables.insert(place, table.clone());
        table.narrow(0, 0, kept + count)
    }

    /// A table of `count` rows that is made at a sequence's start, and recalled after it.
    pub(super) fn once(&mut self, count: usize, made: Option<Tensor<2>>) -> Tensor<2> {
        match (made, self.cache.as_deref()) {
            (Some(rows), _) => self.after(0, rows),
            (None, cache) => {
                self.next_table += 1;
                cache.expect("only a cache lets a pass start late").0[self.next_table - 1]
                    .clone()
                    .narrow(0, 0, count)
            }
        }
    }
}
