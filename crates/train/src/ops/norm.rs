//! Layer normalization and its uncentred form, RMS normalization.

use burn::tensor::Tensor;

use super::fused::{Output, Rows, by_rows, dot, fuse, is_cpu};

/// Scales each row, less its mean if `centred`, to a mean square of one, and then each column by `gains`.
pub fn normalize(rows: Tensor<2>, gains: Tensor<1>, centred: bool, epsilon: f32) -> Tensor<2> {
    let inputs = [rows, gains.unsqueeze()];
    if is_cpu(&inputs[0].device()) {
        fuse(inputs, |inputs| kernel(inputs, centred, epsilon))
    } else {
        composed(inputs, centred, epsilon)
    }
}

pub(super) fn composed([rows, gains]: [Tensor<2>; 2], centred: bool, epsilon: f32) -> Tensor<2> {
    let rows = if centred { rows.clone() - rows.mean_dim(1) } else { rows };
    rows.clone() / (rows.square().mean_dim(1) + epsilon).sqrt() * gains
}

fn kernel([rows, gains]: [Rows; 2], centred: bool, epsilon: f32) -> Output<2> {
    let (count, width) = (rows.count(), rows.width());
    let mean = vec![if centred { (width as f32).recip() } else { 0.0 }; width];
    let (all, all_gains): (&[f32], &[f32]) = (&rows, &gains);
    let values = by_rows(
        count,
        width,
        #[inline(always)]
        |row, values| {
            standardize(&all[row * width..][..width], &mean, epsilon, values);
            values.iter_mut().zip(all_gains).for_each(|(value, gain)| *value *= gain);
        },
    );
    let gradient = move |output: Rows| {
        let (rows, gains, output): (&[f32], &[f32], &[f32]) = (&rows, &gains, &output);
        let (mut to_rows, mut to_gains, mut standard) =
            (vec![0.0; rows.len()], vec![0.0; width], vec![0.0; width]);
        notewright_model::Instructions::best().vectorize(
            #[inline(always)]
            || {
                for ((to_row, row), output) in
                    to_rows.chunks_mut(width).zip(rows.chunks(width)).zip(output.chunks(width))
                {
                    let scale = standardize(row, &mean, epsilon, &mut standard);
                    for column in 0..width {
                        to_gains[column] += output[column] * standard[column];
                        to_row[column] = output[column] * gains[column];
                    }
                    let (shift, slope) = (dot(to_row, &mean), dot(to_row, &standard) / width as f32);
                    for (value, standard) in to_row.iter_mut().zip(&standard) {
                        *value = (*value - shift - standard * slope) * scale;
                    }
                }
            },
        );
        [to_rows, to_gains]
    };
    Output { values, width, gradient: Box::new(gradient) }
}

/// Returns the factor that it scaled by.
#[inline(always)]
fn standardize(row: &[f32], mean_weights: &[f32], epsilon: f32, standard: &mut [f32]) -> f32 {
    let mean = dot(row, mean_weights);
    standard.iter_mut().zip(row).for_each(|(standard, value)| *standard = value - mean);
    let scale = (dot(standard, standard) / row.len() as f32 + epsilon).sqrt().recip();
    standard.iter_mut().for_each(|value| *value *= scale);
    scale
}
