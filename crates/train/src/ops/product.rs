//! Matrix products on parts of larger matrices, for the attention kernel.
#![allow(unsafe_code, reason = "`gemm` takes pointers and strides")]

/// `shape[0]` rows of `shape[1]` values, from the start of `values`.
#[derive(Clone, Copy)]
pub struct View<'a> {
    values: &'a [f32],
    shape: [usize; 2],
    strides: [usize; 2],
}

impl<'a> View<'a> {
    /// Panics unless every row lies within `values`.
    pub fn new(values: &'a [f32], rows: usize, columns: usize, row_stride: usize) -> Self {
        assert!(rows > 0 && columns > 0 && (rows - 1) * row_stride + columns <= values.len());
        Self { values, shape: [rows, columns], strides: [row_stride, 1] }
    }

    pub fn transposed(mut self) -> Self {
        self.shape.reverse();
        self.strides.reverse();
        self
    }

    /// Adds `scale` times the product with `right` to the rows at the start of `sums`.
    pub fn add_product(self, right: View, scale: f32, sums: &mut [f32]) {
        let ([rows, inner], [_, columns]) = (self.shape, right.shape);
        assert!(inner == right.shape[0] && rows * columns <= sums.len());
        let ([left_rows, left_columns], [right_rows, right_columns]) =
            (self.strides.map(usize::cast_signed), right.strides.map(usize::cast_signed));
        // SAFETY: `new` checked both views' extents and the line above that of `sums`, which is borrowed alone.
        unsafe {
            gemm::gemm(
                rows,
                columns,
                inner,
                sums.as_mut_ptr(),
                1,
                columns.cast_signed(),
                true,
                self.values.as_ptr(),
                left_columns,
                left_rows,
                right.values.as_ptr(),
                right_columns,
                right_rows,
                1.0,
                scale,
                false,
                false,
                false,
                gemm::Parallelism::None,
            );
        }
    }
}
