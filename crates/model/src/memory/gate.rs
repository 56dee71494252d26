//! A two-layer perceptron that corrects the experts' prior weights.

use serde::{Deserialize, Serialize};

use super::experts::{EXPERTS, FEATURES, Opinion};

pub(super) const HIDDEN: usize = 32;
/// Each hidden unit's weights from the features and then its bias; each expert's likewise.
pub(super) const FIRST_LAYER: usize = HIDDEN * (FEATURES + 1);
pub(super) const PARAMETERS: usize = FIRST_LAYER + EXPERTS * (HIDDEN + 1);

/// The default has learned nothing and leaves the prior as it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<f32>")]
pub struct Gate(pub(super) Vec<f32>);

impl Default for Gate {
    fn default() -> Self {
        Self(vec![0.0; PARAMETERS])
    }
}

impl TryFrom<Vec<f32>> for Gate {
    type Error = &'static str;

    fn try_from(parameters: Vec<f32>) -> Result<Self, Self::Error> {
        (parameters.len() == PARAMETERS).then_some(Self(parameters)).ok_or("the gate has the wrong size")
    }
}

impl Gate {
    /// The experts' weights, which sum to one.
    pub(crate) fn weigh(&self, opinion: &Opinion) -> [f32; EXPERTS] {
        self.forward(opinion).1
    }

    pub(super) fn forward(&self, opinion: &Opinion) -> ([f32; HIDDEN], [f32; EXPERTS]) {
        let (first, second) = self.0.split_at(FIRST_LAYER);
        let hidden = layer(first, &opinion.features).map(|unit| unit.max(0.0));
        let mut weights: [f32; EXPERTS] = layer(second, &hidden);
        for (weight, prior) in weights.iter_mut().zip(opinion.prior) {
            *weight += prior;
        }
        crate::kernels::math::softmax(&mut weights);
        (hidden, weights)
    }
}

fn layer<const OUTPUTS: usize>(parameters: &[f32], inputs: &[f32]) -> [f32; OUTPUTS] {
    std::array::from_fn(|output| {
        let (weights, bias) = parameters[output * (inputs.len() + 1)..].split_at(inputs.len());
        bias[0] + weights.iter().zip(inputs).map(|(weight, input)| weight * input).sum::<f32>()
    })
}
