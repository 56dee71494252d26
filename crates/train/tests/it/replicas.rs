use burn::module::{Module, ModuleVisitor, Param};
use burn::tensor::{Device, Tensor};
use notewright_train::data::Example;
use notewright_train::networks::PaperConfig;
use notewright_train::training::{Recipe, Replicas};
use notewright_train::{Architecture, Preset};

use crate::site::TINY;

struct Weights(Vec<f32>);

impl ModuleVisitor for Weights {
    fn visit_float<const D: usize>(&mut self, parameter: &Param<Tensor<D>>) {
        self.0.extend(parameter.val().into_data().try_into_vec::<f32>().unwrap());
    }
}

/// Each replica's weights after some steps, and the last step's loss.
fn train(config: PaperConfig, replicas: usize, steps: u64) -> (Vec<Vec<f32>>, f64) {
    let recipe = Recipe { parts: 2, ..Preset::Small.recipe(Architecture::EncoderDecoder) };
    let build = |device: &Device| Ok::<_, ()>(config.build(50, 1, device));
    let mut replicas = Replicas::new(&vec![Device::flex(); replicas], &recipe, build).unwrap();
    let (mut random, mut loss) = (fastrand::Rng::with_seed(2), 0.0);
    for step in 0..steps {
        // The second batch is one note, which leaves a replica with nothing to read.
        let lengths = if step == 1 { &[9][..] } else { &[12, 20, 7] };
        let example = |&length: &u32| {
            let tokens = (0..length).map(|place| if place == 3 { 0 } else { random.u32(2..50) }).collect();
            Example { tokens, note_start: 4, withheld: Vec::new() }
        };
        let stepped = replicas.step(&lengths.iter().map(example).collect::<Vec<_>>(), &recipe, step, 1e-2);
        (replicas, loss) = (stepped.0, stepped.1.nats);
    }
    let weights = |network| {
        let mut weights = Weights(Vec::new());
        Module::visit(network, &mut weights);
        weights.0
    };
    (replicas.networks().map(weights).collect(), loss)
}

#[test]
fn two_replicas_give_one_replicas_update() {
    for config in TINY {
        let (one, two) = (train(config, 1, 3), train(config, 2, 3));
        assert!(one.0[0] != train(config, 1, 0).0[0]);
        assert!(two.0 == [one.0[0].clone(), one.0[0].clone()]);
        assert_eq!(one.1, two.1);
    }
}
