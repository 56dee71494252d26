mod batching;
mod checkpoints;
mod context;
mod decoder;
mod phrases;
mod transformers;
mod vocabulary;

use std::collections::BTreeMap;
use std::sync::Arc;

use notewright_model::decoder::Decoder;
use notewright_model::{Instructions, tiny};
use proptest::test_runner::{Config, RngSeed};

fn tiny_decoder(instructions: Instructions) -> (Arc<Decoder>, BTreeMap<String, Vec<f32>>) {
    let folder = tempfile::tempdir().unwrap();
    let weights = tiny::write_checkpoint(folder.path(), &[" the", " patient", " pain"]).unwrap();
    (Arc::new(Decoder::load(folder.path(), instructions).unwrap()), weights)
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn divergence(exact: &[f32], ours: &[f32]) -> f64 {
    let term =
        |(&p, &q): (&f32, &f32)| if p > 0.0 { p as f64 * (p as f64 / q.max(1e-20) as f64).ln() } else { 0.0 };
    exact.iter().zip(ours).map(term).sum()
}
