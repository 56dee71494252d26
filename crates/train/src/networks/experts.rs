//! The sparsely gated mixture of experts (Shazeer et al. 2017), with noisy top-2 gating.

use std::f32::consts::{FRAC_1_SQRT_2, TAU};

use burn::module::{Module, Param};
use burn::tensor::Tensor;
use burn::tensor::activation::{relu, softmax, softplus};

use super::Pass;
use super::weights::Initializer;
use crate::ops::{Times, indices, matrix, select_rows, values};

const CHOSEN: usize = 2;
const LEAST_NOISE: f32 = 0.01;
const BALANCE_WEIGHT: f32 = 0.01;

#[derive(Module, Debug)]
pub struct Experts {
    gate: Param<Tensor<2>>,
    noise: Param<Tensor<2>>,
    experts: Vec<Expert>,
}

#[derive(Module, Debug)]
struct Expert {
    up: Param<Tensor<2>>,
    down: Param<Tensor<2>>,
}

/// A token's experts, and then the best of the others.
type Ranking = [usize; CHOSEN + 1];

impl Experts {
    /// There must be more than `CHOSEN`.
    pub fn new(count: usize, hidden: usize, filter: usize, initializer: &mut Initializer) -> Self {
        let [gate, noise] = [(); 2].map(|()| initializer.constant([hidden, count], 0.0));
        let expert =
            |_| Expert { up: initializer.glorot(hidden, filter), down: initializer.glorot(filter, hidden) };
        Self { gate, noise, experts: (0..count).map(expert).collect() }
    }

    pub fn forward(&self, rows: Tensor<2>, pass: &mut Pass) -> Tensor<2> {
        let (tokens, count, device) = (rows.dims()[0], self.experts.len(), rows.device());
        let clean = rows.clone().matmul(self.gate.val());
        let (mut logits, mut spread) = (clean.clone(), None);
        if let Some(random) = &mut pass.random {
            let normal = |_| (-2.0 * (1.0 - random.f32()).ln()).sqrt() * (TAU * random.f32()).cos();
            let deviations = softplus(rows.clone().matmul(self.noise.val()), 1.0) + LEAST_NOISE;
            logits = logits
                + matrix((0..tokens * count).map(normal).collect(), count, &device) * deviations.clone();
            spread = Some(deviations);
        }
        let rankings: Vec<_> = values(logits.clone()).chunks(count).map(rank).collect();
        let chosen = rankings.iter().flat_map(|ranking| &ranking[..CHOSEN]).copied().collect::<Vec<_>>();
        let gates = softmax(
            logits.clone().gather(1, indices(chosen.iter().copied(), &device).reshape([tokens, CHOSEN])),
            1,
        );
        if let Some(spread) = spread {
            let owners =
                chosen.iter().flat_map(|&expert| (0..count).map(move |other| f32::from(other == expert)));
            let importance =
                gates.clone().reshape([1, tokens * CHOSEN]).matmul(matrix(owners.collect(), count, &device));
            let load = load(clean, logits, spread, &rankings);
            pass.balance_loss =
                Some((squared_variation(importance) + squared_variation(load)) * BALANCE_WEIGHT);
        }
        self.mix(rows, &chosen, gates)
    }

    /// Each expert computes only its own tokens.
    fn mix(&self, rows: Tensor<2>, chosen: &[usize], gates: Tensor<2>) -> Tensor<2> {
        let mut by_expert: Vec<_> = (0..chosen.len()).collect();
        by_expert.sort_by_key(|&choice| chosen[choice]);
        let outputs = by_expert.chunk_by(|&one, &next| chosen[one] == chosen[next]).map(|choices| {
            let Expert { up, down } = &self.experts[chosen[choices[0]]];
            let own = select_rows(rows.clone(), choices.iter().map(|choice| choice / CHOSEN));
            relu(own.times(up.val())).times(down.val())
        });
        let outputs = Tensor::cat(outputs.collect(), 0);
        let mut places = vec![0; chosen.len()];
        by_expert.iter().enumerate().for_each(|(place, &choice)| places[choice] = place);
        let [hidden, filter] = self.experts[0].up.dims();
        let gates = gates * (hidden as f32 / filter as f32).sqrt();
        let [first, second] = [0, 1].map(|rank| {
            select_rows(outputs.clone(), places.iter().copied().skip(rank).step_by(CHOSEN))
                * gates.clone().narrow(1, rank, 1)
        });
        first + second
    }
}

fn rank(logits: &[f32]) -> Ranking {
    let mut experts: Vec<_> = (0..logits.len()).collect();
    experts.sort_by(|&one, &other| logits[other].total_cmp(&logits[one]));
    std::array::from_fn(|place| experts[place])
}

/// For each expert, how many tokens it can expect if its own noise is drawn again.
fn load(clean: Tensor<2>, noisy: Tensor<2>, spread: Tensor<2>, rankings: &[Ranking]) -> Tensor<2> {
    let [tokens, count] = clean.dims();
    let rival = |ranking: &Ranking, expert| {
        ranking[if ranking[..CHOSEN].contains(&expert) { CHOSEN } else { CHOSEN - 1 }]
    };
    let rivals = rankings.iter().flat_map(|ranking| (0..count).map(move |expert| rival(ranking, expert)));
    let thresholds = noisy.gather(1, indices(rivals, &clean.device()).reshape([tokens, count]));
    ((((clean - thresholds) / spread * FRAC_1_SQRT_2).erf() + 1.0) * 0.5).sum_dim(0)
}

fn squared_variation(row: Tensor<2>) -> Tensor<1> {
    let mean = row.clone().mean();
    (row - mean.clone().unsqueeze()).square().mean() / (mean.square() + 1e-10)
}

#[cfg(test)]
mod tests {
    use burn::tensor::Device;

    use super::*;

    /// Four experts, and tokens whose first four values are their gate's logits.
    fn experts(device: &Device) -> Experts {
        let initializer = &mut Initializer::new(1, device);
        let identity = (0..16).map(|place| f32::from(place % 5 == 0)).collect();
        Experts { gate: initializer.given([4, 4], identity), ..Experts::new(4, 4, 16, initializer) }
    }

    #[test]
    fn a_token_is_the_gated_sum_of_its_two_experts_and_trains_no_other() {
        let device = Device::flex().autodiff();
        let (experts, rows) =
            (experts(&device), matrix(vec![0.0, 2.0, -1.0, 1.0, 3.0, 0.5, 0.0, 1.0], 4, &device));
        let output = experts.forward(rows.clone(), &mut Pass::whole(vec![2], None));
        let alone = |number: usize| {
            relu(rows.clone().matmul(experts.experts[number].up.val()))
                .matmul(experts.experts[number].down.val())
        };
        let share = 1.0 / (1.0 + (-1.0_f32).exp());
        let expected = values((alone(1) * share + alone(3) * (1.0 - share)) * 0.5);
        assert!(values(output.clone())[..4].iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5));
        let gradients = output.sum().backward();
        let trained: Vec<_> =
            experts.experts.iter().map(|expert| expert.up.grad(&gradients).is_some()).collect();
        assert_eq!(trained, [true, true, false, true]);
    }

    #[test]
    fn the_balance_loss_is_zero_for_an_even_load_and_grows_with_a_lopsided_one() {
        let loss = |logits: Vec<f32>| {
            let pass = &mut Pass::whole(vec![logits.len() / 4], Some(fastrand::Rng::with_seed(0)));
            experts(&Device::flex()).forward(matrix(logits, 4, &Device::flex()), pass);
            values(pass.balance_loss.take().unwrap())[0]
        };
        assert!(loss([9.0, 9.0, 0.0, 0.0, 0.0, 0.0, 9.0, 9.0].repeat(500)) < 1e-4);
        // Two of four idle: each squared coefficient of variation is one.
        assert!((loss([9.0, 9.0, 0.0, 0.0].repeat(1000)) - 0.02).abs() < 1e-4);
    }
}
