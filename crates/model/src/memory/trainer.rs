//! Fits the gate by gradient descent on the mixture's log loss. The network is not touched.

use super::experts::{EXPERTS, FEATURES, Opinion};
use super::gate::{FIRST_LAYER, Gate, HIDDEN, PARAMETERS};

const EPOCHS: usize = 12;
const BATCH: usize = 128;
const PEAK_RATE: f32 = 4e-3;
const WEIGHT_DECAY: f32 = 0.05;

/// One token of a note: what the gate saw, and how likely each expert found the true token.
#[derive(Clone)]
pub struct Example {
    pub(crate) opinion: Opinion,
    pub(crate) likelihoods: [f32; EXPERTS],
}

/// Returns the gate that did best on `validation`, which may be the one that has learned nothing.
pub fn fit_gate(training: &[Example], validation: &[Example]) -> Gate {
    let mut random = fastrand::Rng::with_seed(0);
    let mut gate = Gate::default();
    let mut best = (mean_loss(Some(&gate), validation), gate.clone());
    gate.0[..FIRST_LAYER].fill_with(|| (random.f32() - 0.5) * 0.4);
    let mut optimizer = AdamW::default();
    let mut order: Vec<&Example> = training.iter().collect();
    for epoch in 0..EPOCHS {
        random.shuffle(&mut order);
        for batch in order.chunks(BATCH) {
            let mut gradient = vec![0.0; PARAMETERS];
            batch.iter().for_each(|example| add_gradient(&gate, example, &mut gradient));
            optimizer.step(&mut gate.0, &gradient, PEAK_RATE * (1.0 - epoch as f32 / EPOCHS as f32));
        }
        let loss = mean_loss(Some(&gate), validation);
        if loss < best.0 {
            best = (loss, gate.clone());
        }
    }
    best.1
}

/// Nats per token with `gate`, or of the network alone.
pub fn mean_loss(gate: Option<&Gate>, examples: &[Example]) -> f64 {
    let likelihood = |example: &Example| match gate {
        Some(gate) => example.mixed(&gate.weigh(&example.opinion)),
        None => example.likelihoods[0].max(1e-20),
    };
    examples.iter().map(|example| -f64::from(likelihood(example).ln())).sum::<f64>()
        / examples.len().max(1) as f64
}

impl Example {
    fn mixed(&self, weights: &[f32; EXPERTS]) -> f32 {
        weights
            .iter()
            .zip(self.likelihoods)
            .map(|(weight, likelihood)| weight * likelihood)
            .sum::<f32>()
            .max(1e-20)
    }
}

fn add_gradient(gate: &Gate, example: &Example, gradient: &mut [f32]) {
    let (hidden, weights) = gate.forward(&example.opinion);
    let mixed = example.mixed(&weights);
    let (first, second) = gradient.split_at_mut(FIRST_LAYER);
    let mut hidden_errors = [0.0; HIDDEN];
    for (expert, gradient) in second.chunks_mut(HIDDEN + 1).enumerate() {
        let error = weights[expert] * (1.0 - example.likelihoods[expert] / mixed);
        add_scaled(gradient, &hidden, error);
        gradient[HIDDEN] += error;
        add_scaled(&mut hidden_errors, &gate.0[FIRST_LAYER + expert * (HIDDEN + 1)..], error);
    }
    for ((gradient, error), unit) in first.chunks_mut(FEATURES + 1).zip(hidden_errors).zip(hidden) {
        if unit > 0.0 {
            add_scaled(gradient, &example.opinion.features, error);
            gradient[FEATURES] += error;
        }
    }
}

fn add_scaled(sums: &mut [f32], values: &[f32], scale: f32) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value * scale);
}

#[derive(Default)]
struct AdamW {
    steps: i32,
    moments: Vec<(f32, f32)>,
}

impl AdamW {
    fn step(&mut self, parameters: &mut [f32], gradient: &[f32], rate: f32) {
        self.steps += 1;
        self.moments.resize(parameters.len(), (0.0, 0.0));
        let correction = (1.0 - 0.99_f32.powi(self.steps)).sqrt() / (1.0 - 0.9_f32.powi(self.steps));
        for ((parameter, slope), (mean, square)) in parameters.iter_mut().zip(gradient).zip(&mut self.moments)
        {
            *mean += 0.1 * (slope - *mean);
            *square += 0.01 * (slope * slope - *square);
            *parameter -= rate * (correction * *mean / (square.sqrt() + 1e-8) + WEIGHT_DECAY * *parameter);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn learns_which_expert_to_trust_when() {
        let example = |number: usize| {
            let mut opinion = Opinion { features: [0.0; FEATURES], prior: [0.0; EXPERTS] };
            opinion.features[number % 2] = 1.0;
            let mut likelihoods = [0.001; EXPERTS];
            likelihoods[3 + number % 2] = 1.0;
            Example { opinion, likelihoods }
        };
        let examples: Vec<_> = (0..3000).map(example).collect();
        let gate = fit_gate(&examples, &examples[..10]);
        // Trusting both experts alike, whatever the features, would cost ln 2.
        assert!(mean_loss(Some(&gate), &examples) < 0.2);
    }
}
