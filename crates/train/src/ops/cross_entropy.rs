//! The loss.

use burn::tensor::Tensor;
use burn::tensor::activation::log_softmax;
use notewright_model::math;

use super::fused::{Output, Rows, by_rows, fuse, is_cpu};
use super::indices;

/// Each row's nats. `smoothing` is the share of the true token's probability that goes evenly to the others.
pub fn cross_entropy(logits: Tensor<2>, targets: &[usize], smoothing: f32) -> Tensor<2> {
    if smoothing == 0.0 && is_cpu(&logits.device()) {
        fuse([logits], |inputs| kernel(inputs, targets.to_vec()))
    } else {
        composed([logits], targets, smoothing)
    }
}

pub(super) fn composed([logits]: [Tensor<2>; 1], targets: &[usize], smoothing: f32) -> Tensor<2> {
    let to_another = smoothing / (logits.dims()[1] - 1) as f32;
    let targets = indices(targets.iter().copied(), &logits.device()).unsqueeze_dim(1);
    let logs = log_softmax(logits, 1);
    logs.clone().gather(1, targets) * (smoothing + to_another - 1.0) - logs.sum_dim(1) * to_another
}

fn kernel([logits]: [Rows; 1], targets: Vec<usize>) -> Output<1> {
    let (width, all): (_, &[f32]) = (logits.width(), &logits);
    let mut probabilities = by_rows(
        targets.len(),
        width,
        #[inline(always)]
        |row, values| {
            values.copy_from_slice(&all[row * width..][..width]);
            math::softmax(values);
        },
    );
    // By way of the likeliest token, since the true one's probability may have been rounded to zero.
    let nats = |((logits, probabilities), &target): ((&[f32], &[f32]), &usize)| match probabilities[target] {
        0.0 => math::maximum(logits) - logits[target] - math::maximum(probabilities).ln(),
        probability => -probability.ln(),
    };
    let values = all.chunks(width).zip(probabilities.chunks(width)).zip(&targets).map(nats).collect();
    let gradient = move |output: Rows| {
        for ((row, target), weight) in probabilities.chunks_mut(width).zip(targets).zip(output.iter()) {
            row[target] -= 1.0;
            // Subnormal numbers would slow the products that follow.
            row.iter_mut().for_each(|value| *value = if value.abs() < 1e-12 { 0.0 } else { *value * weight });
        }
        [probabilities]
    };
    Output { values, width: 1, gradient: Box::new(gradient) }
}
