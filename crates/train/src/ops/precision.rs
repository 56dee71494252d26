//! Mixed precision: on a GPU, matrix products take bfloat16. Weights, sums, norms and the loss stay in f32.
//!
//! bfloat16 has the range of f32, so the loss needs no scaling.

use burn::tensor::{DType, Tensor};

use super::is_cpu;

pub trait Times {
    /// The matrix product, at the precision that suits the device.
    fn times(self, right: Self) -> Self;
}

impl<const D: usize> Times for Tensor<D> {
    fn times(self, right: Self) -> Self {
        let device = self.device();
        if !is_cpu(&device) && device.supports_dtype(DType::BF16) {
            in_bfloat16(self, right)
        } else {
            self.matmul(right)
        }
    }
}

pub(super) fn in_bfloat16<const D: usize>(left: Tensor<D>, right: Tensor<D>) -> Tensor<D> {
    left.cast(DType::BF16).matmul(right.cast(DType::BF16)).cast(DType::F32)
}
