//! Matrix products at 8 bits: weights scaled per channel, inputs per row, both rotated first.

use std::hint::black_box;

use rayon::prelude::*;

use super::checkpoint::Tensor;
use crate::kernels::math::{ROTATION_WIDTH, quantize};
use crate::kernels::{Instructions, PANEL_WIDTH, Quads, Remainder};

/// Fewer rows than this are prepared faster than another thread can be handed them.
const ROWS_PER_TASK: usize = 2;
/// Keeps what a task writes in the processor's cache.
const MOST_PANELS_PER_TASK: usize = 48;

pub struct Linear {
    instructions: Instructions,
    /// Inputs, padded with zeros to whole rotation blocks.
    width: usize,
    panels: Vec<Quads>,
    steps: Vec<[f32; PANEL_WIDTH]>,
}

/// A product's result, as the threads wrote it: each block holds some of the outputs of every row.
pub struct Product {
    rows: usize,
    blocks: Vec<Vec<f32>>,
}

impl Linear {
    /// One layer whose outputs are those of all `tensors` in turn.
    pub(super) fn new(instructions: Instructions, inputs: usize, tensors: &[Tensor]) -> Self {
        let channels: Vec<_> =
            tensors.iter().flat_map(|tensor| (0..tensor.rows).map(move |row| (tensor, row))).collect();
        Self::of_channels(
            instructions,
            inputs,
            &channels,
            #[inline(always)]
            |(tensor, row), values| tensor.read_row(*row, values),
        )
    }

    /// A layer with one output per channel. `write_weights` fills in a channel's weight for each input.
    pub fn of_channels<Channel: Sync>(
        instructions: Instructions,
        inputs: usize,
        channels: &[Channel],
        write_weights: impl Fn(&Channel, &mut [f32]) + Sync,
    ) -> Self {
        let width = inputs.next_multiple_of(ROTATION_WIDTH);
        let mut steps = vec![[0.0; PANEL_WIDTH]; channels.len().div_ceil(PANEL_WIDTH)];
        let mut panels = vec![Quads([[128; 4]; PANEL_WIDTH]); steps.len() * width / 4];
        let work = panels.par_chunks_mut(width / 4).zip(&mut steps).zip(channels.par_chunks(PANEL_WIDTH));
        work.for_each(|((panel, steps), channels)| {
            instructions.vectorize(
                #[inline(always)]
                || {
                    let (mut values, mut rounded) = (vec![0.0; width], vec![0; width]);
                    for (channel, source) in channels.iter().enumerate() {
                        values[inputs..].fill(0.0);
                        write_weights(source, &mut values[..inputs]);
                        instructions.rotate(&mut values);
                        steps[channel] = quantize(&values, &mut rounded);
                        for (quads, weights) in panel.iter_mut().zip(rounded.as_chunks::<4>().0) {
                            quads.0[channel] = weights.map(|weight| weight as u8 ^ 128);
                        }
                    }
                },
            );
        });
        Self { instructions, width, panels, steps }
    }

    /// One channel's weights, which for an embedding table are a token's vector.
    pub fn channel(&self, channel: usize) -> Vec<f32> {
        let (panel, channel) = (channel / PANEL_WIDTH, channel % PANEL_WIDTH);
        let step = self.steps[panel][channel];
        let quads = &self.panels[panel * self.width / 4..][..self.width / 4];
        let mut values: Vec<f32> = quads
            .iter()
            .flat_map(|quads| quads.0[channel])
            .map(|weight| (f32::from(weight) - 128.0) * step)
            .collect();
        self.instructions.rotate(&mut values);
        values
    }

    /// Multiplies one input row per item. `write_row` fills the start of a zeroed row, and should be
    /// `#[inline(always)]`: the element-wise work between two products belongs there.
    pub fn apply<Item>(
        &self,
        items: impl IndexedParallelIterator<Item = Item>,
        write_row: impl Fn(Item, &mut [f32]) + Sync,
    ) -> Product {
        let rows = items.len();
        let (mut inputs, mut steps, mut remainders) =
            (vec![0; rows * self.width], vec![0.0; rows], vec![Remainder::default(); rows]);
        let outputs = inputs.par_chunks_mut(self.width).zip(&mut steps).zip(&mut remainders);
        outputs.zip(items).with_min_len(ROWS_PER_TASK).for_each(|(((rounded, step), remainder), item)| {
            self.instructions.vectorize(
                #[inline(always)]
                || {
                    let mut values = vec![0.0; self.width];
                    write_row(item, &mut values);
                    self.instructions.rotate(&mut values);
                    *step = quantize(&values, rounded);
                    *remainder = self.instructions.prepare_row(rounded);
                },
            );
        });
        self.multiply(&inputs, &steps, &remainders)
    }

    fn multiply(&self, inputs: &[i8], input_steps: &[f32], remainders: &[Remainder]) -> Product {
        let rows = remainders.len();
        // Long runs of panels keep each thread's reads from memory in one stream.
        let run = self.steps.len().div_ceil(4 * rayon::current_num_threads()).min(MOST_PANELS_PER_TASK);
        let weights = self.panels.par_chunks(run * self.width / 4).zip(self.steps.par_chunks(run));
        let blocks = weights.map(|(panels, steps)| {
            self.instructions.vectorize(
                #[inline(always)]
                || {
                    let (mut sums, mut values) =
                        (vec![[0; PANEL_WIDTH]; rows], vec![0.0; rows * steps.len() * PANEL_WIDTH]);
                    let (tiles, _) = values.as_chunks_mut::<PANEL_WIDTH>();
                    for (column, (panel, weight_steps)) in
                        panels.chunks(self.width / 4).zip(steps).enumerate()
                    {
                        self.instructions.multiply_panel(panel, inputs, remainders, &mut sums);
                        for (row, (sums, input_step)) in sums.iter().zip(input_steps).enumerate() {
                            // Left alone, the compiler vectorizes across rows, with gathers that cost as much as the product.
                            *black_box(&mut tiles[row * steps.len() + column]) =
                                std::array::from_fn(|channel| {
                                    sums[channel] as f32 * weight_steps[channel] * input_step
                                });
                        }
                    }
                    values
                },
            )
        });
        Product { rows, blocks: blocks.collect() }
    }
}

impl Product {
    /// One row's outputs, and some zeros after them.
    #[inline(always)]
    pub fn row(&self, row: usize) -> Vec<f32> {
        self.parts(row).collect::<Vec<_>>().concat()
    }

    #[inline(always)]
    pub fn add_row_to(&self, row: usize, mut sums: &mut [f32]) {
        for values in self.parts(row) {
            let own;
            (own, sums) = sums.split_at_mut(values.len().min(sums.len()));
            own.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
        }
    }

    #[inline(always)]
    fn parts(&self, row: usize) -> impl Iterator<Item = &[f32]> {
        self.blocks
            .iter()
            .map(move |block| &block[block.len() / self.rows * row..][..block.len() / self.rows])
    }
}
