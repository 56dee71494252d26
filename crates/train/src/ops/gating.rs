//! Llama's gated activation.

use burn::tensor::Tensor;
use burn::tensor::activation::silu;
use notewright_model::math;

use super::fused::{Output, Rows, by_rows, fuse, is_cpu};

/// Each row's second half, times the SiLU of its first.
pub fn swiglu(rows: Tensor<2>) -> Tensor<2> {
    if is_cpu(&rows.device()) { fuse([rows], kernel) } else { composed([rows]) }
}

pub(super) fn composed([rows]: [Tensor<2>; 1]) -> Tensor<2> {
    let width = rows.dims()[1] / 2;
    silu(rows.clone().narrow(1, 0, width)) * rows.narrow(1, width, width)
}

fn kernel([rows]: [Rows; 1]) -> Output<1> {
    let (count, width, all): (_, _, &[f32]) = (rows.count(), rows.width() / 2, &rows);
    let values = by_rows(
        count,
        width,
        #[inline(always)]
        |row, values| {
            let (gates, ups) = all[row * 2 * width..].split_at(width);
            for ((value, &gate), up) in values.iter_mut().zip(gates).zip(ups) {
                *value = math::silu(gate) * up;
            }
        },
    );
    let gradient = move |output: Rows| {
        let (rows, output): (&[f32], &[f32]) = (&rows, &output);
        [by_rows(
            count,
            2 * width,
            #[inline(always)]
            |row, values| {
                let (gates, ups) = rows[row * 2 * width..].split_at(width);
                let (to_gates, to_ups) = values.split_at_mut(width);
                let inputs = gates.iter().zip(ups).zip(&output[row * width..]);
                for ((to_gate, to_up), ((gate, up), output)) in to_gates.iter_mut().zip(to_ups).zip(inputs) {
                    let open = (1.0 + math::exp(-gate.max(-30.0))).recip();
                    *to_gate = output * up * open * (1.0 + gate * (1.0 - open));
                    *to_up = output * gate * open;
                }
            },
        )]
    };
    Output { values, width, gradient: Box::new(gradient) }
}
