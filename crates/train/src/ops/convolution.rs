//! A causal convolution along each channel by itself.

use burn::tensor::Tensor;
use burn::tensor::module::conv1d;
use burn::tensor::ops::ConvOptions;

use super::fused::{Output, Rows, by_rows, fuse, is_cpu};
use super::select_rows;

/// `taps` has a row for each step of the kernel, the last for the token itself.
/// The sequences have `lengths`, and none sees into another.
pub fn depthwise_convolution(rows: Tensor<2>, taps: Tensor<2>, lengths: &[usize]) -> Tensor<2> {
    if is_cpu(&rows.device()) {
        fuse([rows, taps], |inputs| kernel(inputs, lengths))
    } else {
        composed([rows, taps], lengths)
    }
}

pub(super) fn composed([rows, taps]: [Tensor<2>; 2], lengths: &[usize]) -> Tensor<2> {
    let ([count, width], steps) = (rows.dims(), taps.dims()[0]);
    let (mut spread, mut ends, mut next) = (Vec::new(), Vec::new(), 0);
    for &length in lengths {
        ends.extend(spread.len()..spread.len() + length);
        spread.extend(std::iter::repeat_n(count, steps - 1).chain(next..next + length));
        next += length;
    }
    let zeros = Tensor::zeros([1, width], &rows.device());
    let signal = select_rows(Tensor::cat(vec![rows, zeros], 0), spread).transpose().unsqueeze();
    let kernels = taps.transpose().reshape([width, 1, steps]);
    let convolved = conv1d(signal, kernels, None, ConvOptions::new([1], [0], [1], width));
    select_rows(convolved.squeeze_dim::<2>(0).transpose(), ends)
}

fn kernel([rows, taps]: [Rows; 2], lengths: &[usize]) -> Output<2> {
    let (count, width, steps) = (rows.count(), rows.width(), taps.count());
    // For each row, how many rows of its sequence stand before and after it.
    let room: Vec<_> =
        lengths.iter().flat_map(|&length| (0..length).map(move |row| (row, length - 1 - row))).collect();
    let (all, all_taps): (&[f32], &[f32]) = (&rows, &taps);
    let values = by_rows(
        count,
        width,
        #[inline(always)]
        |row, sums| {
            for lag in 0..steps.min(room[row].0 + 1) {
                add_products(sums, &all[(row - lag) * width..], &all_taps[(steps - 1 - lag) * width..]);
            }
        },
    );
    let gradient = move |output: Rows| {
        let (rows, taps, output): (&[f32], &[f32], &[f32]) = (&rows, &taps, &output);
        let to_rows = by_rows(
            count,
            width,
            #[inline(always)]
            |row, sums| {
                for lag in 0..steps.min(room[row].1 + 1) {
                    add_products(sums, &output[(row + lag) * width..], &taps[(steps - 1 - lag) * width..]);
                }
            },
        );
        let mut to_taps = vec![0.0; taps.len()];
        notewright_model::Instructions::best().vectorize(
            #[inline(always)]
            || {
                for (row, output) in output.chunks(width).enumerate() {
                    for (lag, sums) in to_taps.rchunks_mut(width).take(room[row].0 + 1).enumerate() {
                        add_products(sums, output, &rows[(row - lag) * width..]);
                    }
                }
            },
        );
        [to_rows, to_taps]
    };
    Output { values, width, gradient: Box::new(gradient) }
}

#[inline(always)]
fn add_products(sums: &mut [f32], one: &[f32], other: &[f32]) {
    for ((sum, one), other) in sums.iter_mut().zip(one).zip(other) {
        *sum += one * other;
    }
}
