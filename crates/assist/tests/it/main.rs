mod check;
mod check_cost;
mod complete;
mod counted;
mod deadline;
mod discharge;
mod draft;
mod focus;
mod follow_up;
mod following;
mod scripted;
mod stay;
mod unread;
mod update_results;
mod ward;

use std::sync::Arc;

use notewright_assist::Assistant;
use notewright_chart::DrugNames;
use notewright_model::decoder::Decoder;
use notewright_model::{Instructions, Model, tiny};
use proptest::test_runner::{Config, RngSeed};

fn random_network() -> Assistant {
    let folder = tempfile::tempdir().unwrap();
    tiny::write_checkpoint(folder.path(), &[" walks", " with", " cane", " daily", " walker"]).unwrap();
    let decoder = Decoder::load(folder.path(), Instructions::best()).unwrap();
    Assistant::new(Model::new(Arc::new(decoder)), DrugNames::built_in())
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
