//! Puts a CPU kernel and its gradient into Burn's graph as one node.

use std::fmt;
use std::ops::Deref;

use burn::backend::autodiff::checkpoint::base::Checkpointer;
use burn::backend::autodiff::checkpoint::strategy::NoCheckpointing;
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops};
use burn::backend::tensor::FloatTensor;
use burn::backend::{Autodiff, Flex, TensorMetadata};
use burn::tensor::{Device, Shape, Tensor, TensorData};
use notewright_model::Instructions;
use rayon::prelude::*;

/// Values in the block of rows that one thread takes at a time.
const BLOCK_VALUES: usize = 1 << 15;
const ON_THE_CPU: &str = "callers check `is_cpu`";

/// A tensor's values, row after row.
#[derive(Clone)]
pub struct Rows(FloatTensor<Flex>);

/// From the output's gradient to each input's.
pub type Gradient<const N: usize> = Box<dyn FnOnce(Rows) -> [Vec<f32>; N] + Send>;

pub struct Output<const N: usize> {
    pub values: Vec<f32>,
    pub width: usize,
    pub gradient: Gradient<N>,
}

struct Node<const N: usize> {
    gradient: Gradient<N>,
    shapes: [Shape; N],
}

pub fn is_cpu(device: &Device) -> bool {
    device.clone().without_autodiff() == Device::flex()
}

pub fn fuse<const N: usize>(
    inputs: [Tensor<2>; N],
    kernel: impl FnOnce([Rows; N]) -> Output<N>,
) -> Tensor<2> {
    let shapes = inputs.each_ref().map(Tensor::shape);
    let rows =
        |input: &Tensor<2>| input.clone().without_autodiff().try_into_primitive::<Flex>().expect(ON_THE_CPU);
    let Output { values, width, gradient } = kernel(inputs.each_ref().map(|input| Rows::new(rows(input))));
    let shape = Shape::new([values.len() / width, width]);
    let output = primitive(values, shape);
    if !inputs.iter().any(Tensor::is_autodiff) {
        return Tensor::from_primitive::<Flex>(output);
    }
    let parents =
        inputs.map(|input| input.autodiff().try_into_primitive::<Autodiff<Flex>>().expect(ON_THE_CPU).node());
    let node = Node { gradient, shapes }.prepare::<NoCheckpointing>(parents);
    Tensor::from_primitive::<Autodiff<Flex>>(node.compute_bound().stateless(output))
}

/// A matrix of zeros in which `write` fills each row, on all threads and with the best vector instructions.
/// `write` must be `#[inline(always)]` to gain from them.
pub fn by_rows(count: usize, width: usize, write: impl Fn(usize, &mut [f32]) + Sync) -> Vec<f32> {
    let mut values = vec![0.0; count * width];
    let rows_per_block = BLOCK_VALUES.div_ceil(width);
    values.par_chunks_mut(rows_per_block * width).enumerate().for_each(|(block, values)| {
        Instructions::best().vectorize(
            #[inline(always)]
            || {
                for (row, values) in values.chunks_mut(width).enumerate() {
                    write(block * rows_per_block + row, values);
                }
            },
        );
    });
    values
}

#[inline(always)]
pub fn dot(one: &[f32], other: &[f32]) -> f32 {
    let ((blocks, rest), (other_blocks, other_rest)) = (one.as_chunks::<16>(), other.as_chunks::<16>());
    let mut lanes = [0.0; 16];
    for (block, other) in blocks.iter().zip(other_blocks) {
        for lane in 0..16 {
            lanes[lane] += block[lane] * other[lane];
        }
    }
    lanes.iter().sum::<f32>() + rest.iter().zip(other_rest).map(|(a, b)| a * b).sum::<f32>()
}

impl Rows {
    fn new(tensor: FloatTensor<Flex>) -> Self {
        Self(if tensor.as_slice::<f32>().is_some() { tensor } else { tensor.to_contiguous() })
    }

    pub fn count(&self) -> usize {
        self.0.shape()[0]
    }

    pub fn width(&self) -> usize {
        self.0.shape()[1]
    }
}

impl Deref for Rows {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        self.0.as_slice().expect("`new` made it contiguous")
    }
}

impl<const N: usize> Backward<Flex, N> for Node<N> {
    type State = ();

    fn backward(self, ops: Ops<(), N>, gradients: &mut Gradients, _: &mut Checkpointer) {
        let inputs = (self.gradient)(Rows::new(gradients.consume::<Flex>(&ops.node)));
        for ((parent, values), shape) in ops.parents.into_iter().zip(inputs).zip(self.shapes) {
            if let Some(parent) = parent {
                gradients.register::<Flex>(parent.id, primitive(values, shape));
            }
        }
    }
}

impl<const N: usize> fmt::Debug for Node<N> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "Fused{:?}", self.shapes)
    }
}

fn primitive(values: Vec<f32>, shape: Shape) -> FloatTensor<Flex> {
    FloatTensor::<Flex>::from_data(TensorData::new(values, shape))
}
