//! Matrix products at 8 bits: weights scaled per channel, inputs per row, both rotated first.

use rayon::prelude::*;

use super::checkpoint::Tensor;
use crate::kernels::math::{ROTATION_WIDTH, quantize, rotate};
use crate::kernels::{Instructions, PANEL_WIDTH, Quads};

/// Fewer rows than this are prepared faster than another thread can be handed them.
const ROWS_PER_TASK: usize = 2;

pub struct Linear {
    instructions: Instructions,
    /// Inputs, padded with zeros to whole rotation blocks.
    width: usize,
    panels: Vec<Quads>,
    steps: Vec<[f32; PANEL_WIDTH]>,
}

/// A product's result, in the order that threads write it: panel by panel, then row by row.
pub struct Product {
    rows: usize,
    values: Vec<[f32; PANEL_WIDTH]>,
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
                        rotate(&mut values);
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
        rotate(&mut values);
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
        let (mut inputs, mut steps, mut totals) =
            (vec![0; rows * self.width], vec![0.0; rows], vec![0; rows]);
        let outputs = inputs.par_chunks_mut(self.width).zip(&mut steps).zip(&mut totals);
        outputs.zip(items).with_min_len(ROWS_PER_TASK).for_each(|(((rounded, step), total), item)| {
            self.instructions.vectorize(
                #[inline(always)]
                || {
                    let mut values = vec![0.0; self.width];
                    write_row(item, &mut values);
                    rotate(&mut values);
                    *step = quantize(&values, rounded);
                    *total = rounded.iter().map(|&value| i32::from(value)).sum();
                },
            );
        });
        self.multiply(&inputs, &steps, &totals)
    }

    fn multiply(&self, inputs: &[i8], input_steps: &[f32], totals: &[i32]) -> Product {
        let rows = totals.len();
        let mut values = vec![[0.0; PANEL_WIDTH]; self.steps.len() * rows];
        // Long runs of panels keep each thread's reads from memory in one stream.
        let run = self.steps.len().div_ceil(4 * rayon::current_num_threads());
        let weights = self.panels.par_chunks(run * self.width / 4).zip(self.steps.par_chunks(run));
        values.par_chunks_mut(run * rows).zip(weights).for_each(|(values, (panels, steps))| {
            self.instructions.vectorize(
                #[inline(always)]
                || {
                    let mut sums = vec![[0; PANEL_WIDTH]; rows];
                    for ((values, panel), steps) in
                        values.chunks_mut(rows).zip(panels.chunks(self.width / 4)).zip(steps)
                    {
                        self.instructions.multiply_panel(panel, inputs, totals, &mut sums);
                        for ((values, sums), input_step) in values.iter_mut().zip(&sums).zip(input_steps) {
                            *values = std::array::from_fn(|channel| {
                                sums[channel] as f32 * steps[channel] * input_step
                            });
                        }
                    }
                },
            );
        });
        Product { rows, values }
    }
}

impl Product {
    /// One row's outputs, and some zeros after them.
    #[inline(always)]
    pub fn row(&self, row: usize) -> Vec<f32> {
        self.values[row..].iter().step_by(self.rows).copied().collect::<Vec<_>>().into_flattened()
    }

    #[inline(always)]
    pub fn add_row_to(&self, row: usize, sums: &mut [f32]) {
        for (sums, values) in sums.chunks_mut(PANEL_WIDTH).zip(self.values[row..].iter().step_by(self.rows)) {
            for (sum, value) in sums.iter_mut().zip(values) {
                *sum += value;
            }
        }
    }
}
