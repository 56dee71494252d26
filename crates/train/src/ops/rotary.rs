//! The rotary position embedding, which pairs a head's first half with its second.

use std::sync::Arc;

use burn::tensor::Tensor;

use super::fused::{Output, Rows, by_rows, fuse, is_cpu};
use super::matrix;

/// Each row's angle, for each pair of a head's channels.
#[derive(Clone)]
pub struct Turns {
    pairs: usize,
    sines: Arc<[f32]>,
    cosines: Arc<[f32]>,
}

impl Turns {
    pub fn new(positions: impl Iterator<Item = usize>, frequencies: &[f32]) -> Self {
        let angles =
            positions.flat_map(|position| frequencies.iter().map(move |rate| rate * position as f32));
        let (sines, cosines): (Vec<_>, Vec<_>) = angles.map(f32::sin_cos).unzip();
        Self { pairs: frequencies.len(), sines: sines.into(), cosines: cosines.into() }
    }

    pub fn apply(&self, rows: Tensor<2>) -> Tensor<2> {
        if !is_cpu(&rows.device()) {
            return self.composed([rows]);
        }
        let turns = self.clone();
        fuse([rows], |[rows]| Output {
            values: self.turned(&rows, 1.0),
            width: rows.width(),
            gradient: Box::new(move |output| [turns.turned(&output, -1.0)]),
        })
    }

    pub(super) fn composed(&self, [rows]: [Tensor<2>; 1]) -> Tensor<2> {
        let ([count, width], pairs) = (rows.dims(), self.pairs);
        let [sines, cosines] = [&self.sines, &self.cosines]
            .map(|it| matrix(it.to_vec(), pairs, &rows.device()).reshape([count, 1, pairs]));
        let heads = rows.reshape([count, width / pairs / 2, 2 * pairs]);
        let (firsts, seconds) = (heads.clone().narrow(2, 0, pairs), heads.narrow(2, pairs, pairs));
        let halves = vec![
            firsts.clone() * cosines.clone() - seconds.clone() * sines.clone(),
            seconds * cosines + firsts * sines,
        ];
        Tensor::cat(halves, 2).reshape([count, width])
    }

    fn turned(&self, rows: &Rows, direction: f32) -> Vec<f32> {
        let (width, pairs, all): (_, _, &[f32]) = (rows.width(), self.pairs, rows);
        by_rows(
            rows.count(),
            width,
            #[inline(always)]
            |row, values| {
                values.copy_from_slice(&all[row * width..][..width]);
                for head in values.chunks_mut(2 * pairs) {
                    let (firsts, seconds) = head.split_at_mut(pairs);
                    let angles = self.sines[row * pairs..].iter().zip(&self.cosines[row * pairs..]);
                    for ((first, second), (sine, cosine)) in firsts.iter_mut().zip(seconds).zip(angles) {
                        let sine = sine * direction;
                        (*first, *second) =
                            (*first * cosine - *second * sine, *second * cosine + *first * sine);
                    }
                }
            },
        )
    }
}
