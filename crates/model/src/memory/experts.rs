//! The distributions that the gate mixes, and what it is told about them.
//!
//! Expert 0 is the network. Each list of followers gives two more: its counts alone, and its counts
//! leaned toward what the network finds likely, which suits a short context.

use super::{Example, Followers};
use crate::Token;
use crate::kernels::math::{maximum, total};

/// The site's single tokens, then its four contexts, then the patient's four.
pub const SOURCES: usize = 9;
pub const EXPERTS: usize = 1 + 2 * SOURCES;
pub const FEATURES: usize = 6 + 8 * SOURCES;

pub struct Experts<'a> {
    network: &'a [f32],
    sources: [Source<'a>; SOURCES],
    pub opinion: Opinion,
}

/// All that the gate sees.
#[derive(Clone)]
pub struct Opinion {
    pub features: [f32; FEATURES],
    /// Logits that serve with nothing learned. Minus infinity for an expert with nothing to say.
    pub prior: [f32; EXPERTS],
}

struct Source<'a> {
    followers: &'a Followers,
    total: f32,
    leaned_total: f32,
}

impl<'a> Experts<'a> {
    #[inline(always)]
    pub fn new(network: &'a [f32], followers: [&'a Followers; SOURCES], last_piece: &[u8]) -> Self {
        let sources = followers.map(|followers| Source {
            followers,
            total: followers.counts.iter().map(|(_, count)| count).sum(),
            leaned_total: followers.counts.iter().map(|&(token, count)| count * lean(network, token)).sum(),
        });
        let mut opinion = Opinion { features: [0.0; FEATURES], prior: [f32::NEG_INFINITY; EXPERTS] };
        let ends_with = |test: fn(&u8) -> bool| f32::from(last_piece.last().is_some_and(test));
        let likeliest = maximum(network);
        let (general, particular) = opinion.features.split_at_mut(6);
        general.copy_from_slice(&[
            likeliest,
            total(network, |probability| probability * probability).ln() / 3.0,
            ends_with(u8::is_ascii_lowercase),
            ends_with(u8::is_ascii_uppercase),
            ends_with(u8::is_ascii_digit),
            ends_with(u8::is_ascii_whitespace),
        ]);
        opinion.prior[0] = 0.0;
        for (number, (source, features)) in sources.iter().zip(particular.as_chunks_mut().0).enumerate() {
            if let Some(described) = source.describe(network, likeliest) {
                *features = described;
                let trust = prior_trust(number, source.followers.order);
                opinion.prior[1 + 2 * number..][..2].copy_from_slice(&[trust - 1.5, trust]);
            }
        }
        Self { network, sources, opinion }
    }

    #[inline(always)]
    pub fn mix(&self, weights: &[f32; EXPERTS]) -> Vec<f32> {
        let mut mixed = self.network.to_vec();
        mixed.iter_mut().for_each(|probability| *probability *= weights[0]);
        for (source, [plain, leaned]) in self.sources.iter().zip(weights[1..].as_chunks().0) {
            let (plain, leaned) = (plain / source.total, leaned / source.leaned_total);
            for &(token, count) in &source.followers.counts {
                mixed[token as usize] += count * (plain + leaned * lean(self.network, token));
            }
        }
        mixed
    }

    /// What the gate learns from, once `next` is known.
    pub fn example(&self, next: Token) -> Example {
        let mut likelihoods = [0.0; EXPERTS];
        likelihoods[0] = self.network[next as usize];
        for (source, likelihoods) in self.sources.iter().zip(likelihoods[1..].as_chunks_mut().0) {
            if let Some((_, count)) = source.followers.counts.iter().find(|(token, _)| *token == next) {
                *likelihoods = [count / source.total, count * lean(self.network, next) / source.leaned_total];
            }
        }
        Example { opinion: self.opinion.clone(), likelihoods }
    }
}

impl Source<'_> {
    /// Each feature is scaled to lie roughly within -2 to 2.
    fn describe(&self, network: &[f32], likeliest: f32) -> Option<[f32; 8]> {
        let Followers { order, occasions, counts } = self.followers;
        let (commonest, count) = self.followers.commonest()?;
        let covered: f32 = counts.iter().map(|&(token, _)| network[token as usize]).sum();
        Some([
            1.0,
            (*order as f32).ln_1p() / 2.0,
            occasions.ln_1p() / 3.0,
            (counts.len() as f32).ln() / 3.0,
            count / occasions.max(count),
            covered,
            (covered + 1e-6).ln() / 5.0,
            (network[commonest as usize] / likeliest + 1e-6).ln() / 5.0,
        ])
    }
}

fn lean(network: &[f32], token: Token) -> f32 {
    (network[token as usize] + 1e-12).sqrt()
}

/// A short context is a weak hint; a long match is likely to go on as it did before.
fn prior_trust(source: usize, order: usize) -> f32 {
    match source {
        4 | 8 => 1.3 * (order as f32).ln() - 2.8,
        _ => -3.0,
    }
}
