//! Attention over sequences that are packed end to end, so that no token is padding.
//!
//! Each query sees one run of its sequence's keys. That covers causal, local, compressed and cross attention.

use std::ops::Range;
use std::sync::Arc;

use burn::tensor::activation::softmax;
use burn::tensor::{Distribution, Tensor};
use notewright_model::{Instructions, math};
use rayon::prelude::*;

use super::fused::{Output, Rows, dot, fuse, is_cpu};
use super::product::View;
use super::{Times, indices, select_rows};

/// Queries scored together. Their scores stay in the processor's cache and are never stored.
const TILE: usize = 64;

#[derive(Clone, Copy, Debug)]
pub struct Heads {
    pub queries: usize,
    /// Fewer, where query heads share keys and values.
    pub keys: usize,
}

/// What one sequence's queries see.
pub struct Sight {
    pub keys: usize,
    /// For each query, a run of those keys that is not empty.
    pub visible: Vec<Range<usize>>,
}

pub fn attend(inputs: [Tensor<2>; 3], heads: Heads, sights: Vec<Sight>, dropout: f64) -> Tensor<2> {
    if dropout == 0.0 && is_cpu(&inputs[0].device()) {
        fuse(inputs, |inputs| kernel(inputs, heads, sights))
    } else {
        composed(inputs, heads, &sights, dropout)
    }
}

pub(super) fn composed(
    [queries, keys, values]: [Tensor<2>; 3],
    heads: Heads,
    sights: &[Sight],
    dropout: f64,
) -> Tensor<2> {
    let (device, width, batch) = (queries.device(), queries.dims()[1], sights.len());
    let size = width / heads.queries;
    let query_counts: Vec<_> = sights.iter().map(|sight| sight.visible.len()).collect();
    let key_counts: Vec<_> = sights.iter().map(|sight| sight.keys).collect();
    let [most_queries, most_keys] =
        [&query_counts, &key_counts].map(|counts| counts.iter().copied().max().unwrap_or(0));
    // A short sequence is padded with copies of its last row.
    let padded = |rows: Tensor<2>, counts: &[usize], most: usize, own_heads: usize| {
        let places = starts(counts.iter().copied())
            .zip(counts)
            .flat_map(|(start, &count)| (0..most).map(move |row| start + row.min(count - 1)));
        let shared = indices((0..heads.queries).map(|head| head * own_heads / heads.queries), &device);
        select_rows(rows, places).reshape([batch, most, own_heads, size]).select(2, shared).swap_dims(1, 2)
    };
    let bound = |side: fn(&Range<usize>) -> usize| {
        let runs = sights
            .iter()
            .flat_map(|sight| (0..most_queries).map(|row| &sight.visible[row.min(sight.visible.len() - 1)]));
        indices(runs.map(side), &device).reshape([batch, 1, most_queries, 1])
    };
    let key = indices(0..most_keys, &device).reshape([1, 1, 1, most_keys]);
    let hidden = (key.clone() - bound(|run| run.start))
        .lower_elem(0)
        .bool_or((key - bound(|run| run.end)).greater_equal_elem(0));
    let scores = padded(queries * (size as f64).powf(-0.5), &query_counts, most_queries, heads.queries)
        .times(padded(keys, &key_counts, most_keys, heads.keys).swap_dims(2, 3));
    let hidden = hidden.expand(scores.shape());
    let mut weights = softmax(scores.mask_fill(hidden, -1e9), 3);
    if dropout > 0.0 {
        weights =
            weights.clone() * weights.random_like(Distribution::Bernoulli(1.0 - dropout)) / (1.0 - dropout);
    }
    let read = weights.times(padded(values, &key_counts, most_keys, heads.keys));
    let rows = query_counts
        .iter()
        .enumerate()
        .flat_map(|(sequence, &count)| (0..count).map(move |row| sequence * most_queries + row));
    select_rows(read.swap_dims(1, 2).reshape([batch * most_queries, width]), rows)
}

fn kernel(inputs: [Rows; 3], heads: Heads, sights: Vec<Sight>) -> Output<3> {
    let [width, key_width] = [inputs[0].width(), inputs[1].width()];
    let first_queries: Vec<_> = starts(sights.iter().map(|sight| sight.visible.len())).collect();
    let first_keys: Vec<_> = starts(sights.iter().map(|sight| sight.keys)).collect();
    let mut tasks = Vec::new();
    for ((sight, first_query), first_key) in
        sights.into_iter().map(Arc::new).zip(first_queries).zip(first_keys)
    {
        tasks.extend((0..heads.queries).map(|head| {
            let size = width / heads.queries;
            let key_head = head * heads.keys / heads.queries;
            Task {
                sight: sight.clone(),
                size,
                queries: Columns { start: first_query * width + head * size, stride: width },
                keys: Columns { start: first_key * key_width + key_head * size, stride: key_width },
            }
        }));
    }
    let mut values = vec![0.0; inputs[0].len()];
    let results: Vec<_> = tasks.par_iter().map(|task| task.forward(&inputs)).collect();
    tasks.iter().zip(results).for_each(|(task, result)| task.queries.add(&result, task.size, &mut values));
    let gradient = move |output: Rows| {
        let mut gradients = inputs.each_ref().map(|input| vec![0.0; input.len()]);
        let results: Vec<_> = tasks.par_iter().map(|task| task.backward(&inputs, &output)).collect();
        for (task, results) in tasks.iter().zip(results) {
            for ((columns, result), sums) in
                [task.queries, task.keys, task.keys].iter().zip(results).zip(&mut gradients)
            {
                columns.add(&result, task.size, sums);
            }
        }
        gradients
    };
    Output { values, width, gradient: Box::new(gradient) }
}

/// One head of one sequence.
struct Task {
    sight: Arc<Sight>,
    size: usize,
    queries: Columns,
    keys: Columns,
}

/// Where a task's part of a matrix lies.
#[derive(Clone, Copy)]
struct Columns {
    start: usize,
    stride: usize,
}

/// Some queries, the keys that any of them sees, and the attention weights between the two.
struct Tile {
    queries: Range<usize>,
    keys: Range<usize>,
    weights: Vec<f32>,
}

impl Task {
    fn forward(&self, inputs: &[Rows; 3]) -> Vec<f32> {
        let mut read = vec![0.0; self.sight.visible.len() * self.size];
        for tile in self.tiles(inputs) {
            let values = self.keys.view(&inputs[2], &tile.keys, self.size);
            tile.view(&tile.weights).add_product(values, 1.0, &mut read[tile.queries.start * self.size..]);
        }
        read
    }

    fn backward(&self, inputs: &[Rows; 3], output: &[f32]) -> [Vec<f32>; 3] {
        let (size, scale) = (self.size, self.scale());
        let [mut to_queries, mut to_keys, mut to_values] =
            [self.sight.visible.len(), self.sight.keys, self.sight.keys].map(|rows| vec![0.0; rows * size]);
        for tile in self.tiles(inputs) {
            let [queries, output] =
                [&inputs[0][..], output].map(|rows| self.queries.view(rows, &tile.queries, size));
            let [keys, values] = [&inputs[1], &inputs[2]].map(|rows| self.keys.view(rows, &tile.keys, size));
            let mut to_scores = vec![0.0; tile.weights.len()];
            output.add_product(values.transposed(), 1.0, &mut to_scores);
            Instructions::best().vectorize(
                #[inline(always)]
                || {
                    for (row, weights) in
                        to_scores.chunks_mut(tile.keys.len()).zip(tile.weights.chunks(tile.keys.len()))
                    {
                        let mean = dot(row, weights);
                        for (value, weight) in row.iter_mut().zip(weights) {
                            *value = (*value - mean) * weight;
                        }
                    }
                },
            );
            let to_scores = tile.view(&to_scores);
            to_scores.add_product(keys, scale, &mut to_queries[tile.queries.start * size..]);
            to_scores.transposed().add_product(queries, scale, &mut to_keys[tile.keys.start * size..]);
            tile.view(&tile.weights).transposed().add_product(
                output,
                1.0,
                &mut to_values[tile.keys.start * size..],
            );
        }
        [to_queries, to_keys, to_values]
    }

    fn tiles(&self, inputs: &[Rows; 3]) -> impl Iterator<Item = Tile> {
        self.sight.visible.chunks(TILE).enumerate().map(|(number, runs)| {
            let queries = number * TILE..number * TILE + runs.len();
            let keys =
                runs.iter().fold(runs[0].clone(), |all, run| all.start.min(run.start)..all.end.max(run.end));
            let mut weights = vec![0.0; queries.len() * keys.len()];
            let transposed_keys = self.keys.view(&inputs[1], &keys, self.size).transposed();
            self.queries.view(&inputs[0], &queries, self.size).add_product(
                transposed_keys,
                self.scale(),
                &mut weights,
            );
            Instructions::best().vectorize(
                #[inline(always)]
                || {
                    for (row, run) in weights.chunks_mut(keys.len()).zip(runs) {
                        row[..run.start - keys.start].fill(f32::NEG_INFINITY);
                        row[run.end - keys.start..].fill(f32::NEG_INFINITY);
                        math::softmax(row);
                    }
                },
            );
            Tile { queries, keys, weights }
        })
    }

    fn scale(&self) -> f32 {
        (self.size as f32).sqrt().recip()
    }
}

impl Columns {
    fn view<'a>(self, matrix: &'a [f32], rows: &Range<usize>, size: usize) -> View<'a> {
        View::new(&matrix[self.start + rows.start * self.stride..], rows.len(), size, self.stride)
    }

    fn add(self, part: &[f32], size: usize, matrix: &mut [f32]) {
        for (sums, part) in matrix[self.start..].chunks_mut(self.stride).zip(part.chunks(size)) {
            sums.iter_mut().zip(part).for_each(|(sum, value)| *sum += value);
        }
    }
}

impl Tile {
    fn view<'a>(&self, scores: &'a [f32]) -> View<'a> {
        View::new(scores, self.queries.len(), self.keys.len(), self.keys.len())
    }
}

fn starts(counts: impl Iterator<Item = usize>) -> impl Iterator<Item = usize> {
    counts.scan(0, |next, count| Some(std::mem::replace(next, *next + count)))
}
