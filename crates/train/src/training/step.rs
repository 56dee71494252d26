//! The loss of some examples, and its gradient.

use std::cmp::Reverse;
use std::ops::Add;

use burn::optim::{GradientsAccumulator, GradientsParams};
use burn::tensor::{Device, Tensor};
use notewright_model::paper_context::SEPARATOR;
use serde::{Deserialize, Serialize};

use super::Recipe;
use super::threads::Placement;
use crate::data::Example;
use crate::networks::{Network, Pass};
use crate::ops::{cross_entropy, is_cpu, select_rows, values};

/// Summed over the tokens of the notes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Loss {
    pub nats: f64,
    pub tokens: usize,
}

/// One of several replicas' part in a batch.
#[derive(Clone, Copy)]
pub(super) struct Share {
    pub own: usize,
    pub of: usize,
}

/// The gradient of the mean loss per token.
pub fn gradients<N: Network>(
    network: &N,
    batch: &[Example],
    recipe: &Recipe,
    seed: u64,
    device: &Device,
) -> (GradientsParams, Loss) {
    gradients_of_share(network, (batch, Share { own: 0, of: 1 }), recipe, seed, device)
}

/// All shares sum to the whole batch's.
pub(super) fn gradients_of_share<N: Network>(
    network: &N,
    (batch, share): (&[Example], Share),
    recipe: &Recipe,
    seed: u64,
    device: &Device,
) -> (GradientsParams, Loss) {
    let parts = divide(batch, recipe.parts.next_multiple_of(share.of));
    let own: Vec<_> = parts.iter().enumerate().skip(share.own).step_by(share.of).collect();
    let all_targets: usize =
        batch.iter().map(|example| targets(example, recipe.learns_context).count()).sum();
    let part_gradients = |&(number, part): &(usize, &Vec<&Example>)| {
        // Each part has a graph of its own, so that threads do not wait for one another.
        let network = network.clone().fork(device);
        let random = fastrand::Rng::with_seed(seed ^ (number as u64).rotate_right(8));
        let (sum, balance, loss) =
            forward(&network, part, recipe.learns_context, recipe.smoothing, Some(random))?;
        let mean = balance
            .into_iter()
            .fold(sum / all_targets as f64, |mean, balance| mean + balance / parts.len() as f64);
        Some((GradientsParams::from_grads(mean.backward(), &network), loss))
    };
    let (mut sums, mut total) = (GradientsAccumulator::new(), Loss::default());
    let add = |(gradients, loss)| {
        sums.accumulate(network, gradients);
        total = total + loss;
    };
    Placement::new(is_cpu(device), recipe.in_parallel).run(&own, part_gradients, add);
    (sums.grads(), total)
}

/// Of the notes alone, with no dropout, noise or smoothing.
pub fn loss(network: &impl Network, examples: &[Example], recipe: &Recipe) -> Loss {
    let of_one = |example: &Example| forward(network, &[example], false, 0.0, None).map(|(.., loss)| loss);
    let (on_cpu, mut total) = (network.devices().iter().all(is_cpu), Loss::default());
    Placement::new(on_cpu, recipe.in_parallel).run(examples, of_one, |loss| total = total + loss);
    total
}

/// The summed loss, the experts' balance loss, and the notes' share of the first. None if no token carries loss.
fn forward(
    network: &impl Network,
    examples: &[&Example],
    learns_context: bool,
    smoothing: f32,
    random: Option<fastrand::Rng>,
) -> Option<(Tensor<1>, Option<Tensor<1>>, Loss)> {
    let (mut sequences, mut lengths, mut rows, mut tokens, mut in_note) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for example in examples {
        // Tokens after the last that carries loss need not be read.
        let Some(last) = targets(example, learns_context).last() else { continue };
        let (first, earlier_rows) = (network.first_state(&example.tokens), lengths.iter().sum::<usize>());
        for place in targets(example, learns_context) {
            rows.push(earlier_rows + place - 1 - first);
            tokens.push(example.tokens[place] as usize);
            in_note.push(place >= example.note_start);
        }
        sequences.push(&example.tokens[..last]);
        lengths.push(last - first);
    }
    if rows.is_empty() {
        return None;
    }
    let mut pass = Pass::whole(lengths, random);
    let states = select_rows(network.states(&sequences, &mut pass), rows);
    let nats = cross_entropy(network.logits(states), &tokens, smoothing);
    let of_notes = values(nats.clone()).into_iter().zip(in_note).filter(|(_, in_note)| *in_note);
    let loss =
        of_notes.map(|(nats, _)| Loss { nats: nats.into(), tokens: 1 }).fold(Loss::default(), Add::add);
    Some((nats.sum(), pass.balance_loss, loss))
}

/// The places of the tokens that carry loss.
fn targets(example: &Example, learns_context: bool) -> impl Iterator<Item = usize> {
    let context =
        (1..example.note_start).filter(move |&place| learns_context && example.tokens[place] != SEPARATOR);
    let note = (example.note_start..example.tokens.len())
        .zip(0..)
        .filter(|(_, place)| example.withheld.binary_search(place).is_err());
    context.chain(note.map(|(place, _)| place))
}

/// Into parts of about the same number of tokens.
fn divide(batch: &[Example], count: usize) -> Vec<Vec<&Example>> {
    let mut longest_first: Vec<_> = batch.iter().collect();
    longest_first.sort_by_key(|example| Reverse(example.tokens.len()));
    let mut parts = vec![Vec::<&Example>::new(); count];
    for example in longest_first {
        if let Some(lightest) =
            parts.iter_mut().min_by_key(|part| part.iter().map(|it| it.tokens.len()).sum::<usize>())
        {
            lightest.push(example);
        }
    }
    parts
}

impl Loss {
    pub fn mean(self) -> Option<f64> {
        (self.tokens > 0).then(|| self.nats / self.tokens as f64)
    }
}

impl Add for Loss {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { nats: self.nats + other.nats, tokens: self.tokens + other.tokens }
    }
}
