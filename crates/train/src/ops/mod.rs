//! The operations that a profile of training shows, on matrices with one row per token.
//!
//! Each has two forms that tests hold equal: one made of Burn's own operations, which any device runs,
//! and a fused kernel with its own gradient for the CPU.

mod attention;
mod convolution;
mod cross_entropy;
mod dropout;
mod frozen;
mod fused;
mod gating;
mod norm;
mod precision;
mod product;
mod rotary;
#[cfg(test)]
mod tests;

use burn::tensor::{Device, Int, Tensor, TensorData};

pub use attention::{Heads, Sight, attend};
pub use convolution::depthwise_convolution;
pub use cross_entropy::cross_entropy;
pub use dropout::dropout;
pub use frozen::Frozen;
pub use fused::is_cpu;
pub use gating::swiglu;
pub use norm::normalize;
pub use precision::Times;
pub use rotary::Turns;

pub fn matrix(values: Vec<f32>, width: usize, device: &Device) -> Tensor<2> {
    let rows = values.len() / width;
    Tensor::from_data(TensorData::new(values, [rows, width]), device)
}

pub fn indices(numbers: impl IntoIterator<Item = usize>, device: &Device) -> Tensor<1, Int> {
    let numbers: Vec<i32> = numbers.into_iter().map(|number| number as i32).collect();
    let count = numbers.len();
    Tensor::from_data(TensorData::new(numbers, [count]), device)
}

pub fn select_rows(matrix: Tensor<2>, rows: impl IntoIterator<Item = usize>) -> Tensor<2> {
    let rows = indices(rows, &matrix.device());
    matrix.select(0, rows)
}

pub fn values<const D: usize>(tensor: Tensor<D>) -> Vec<f32> {
    tensor.into_data().try_into_vec_as().expect("floats convert to f32")
}
