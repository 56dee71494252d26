//! What must hold of every network, whatever its weights.

use burn::module::{Module, ModuleMapper, Param};
use burn::optim::AdamWConfig;
use burn::tensor::{Device, Tensor, TensorData};
use notewright_model::Token;
use notewright_train::data::Example;
use notewright_train::networks::{Cache, Llama, Method, Network, PaperConfig, Pass};
use notewright_train::training::{Recipe, gradients, loss};
use notewright_train::{Architecture, Preset};

use crate::site::TINY;

const TOKENS: usize = 50;
const CONTEXT: usize = 7;

/// Gives every parameter a value, since gates, biases and adapters start at zero.
struct Shake(fastrand::Rng);

impl ModuleMapper for Shake {
    fn map_float<const D: usize>(&mut self, parameter: Param<Tensor<D>>) -> Param<Tensor<D>> {
        parameter.map(|tensor| {
            let noise: Vec<f32> =
                (0..tensor.shape().num_elements()).map(|_| (self.0.f32() - 0.5) * 0.3).collect();
            Tensor::from_data(TensorData::new(noise, tensor.dims()), &tensor.device()) + tensor
        })
    }
}

fn sequence(seed: u64, length: usize) -> Vec<Token> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..length)
        .map(|place| if place == 0 || place == CONTEXT { 0 } else { random.u32(2..TOKENS as u32) })
        .collect()
}

fn rows(states: Tensor<2>) -> Vec<Vec<f32>> {
    let width = states.dims()[1];
    states.into_data().try_into_vec::<f32>().unwrap().chunks(width).map(<[f32]>::to_vec).collect()
}

fn whole(network: &impl Network, sequences: &[&[Token]]) -> Vec<Vec<f32>> {
    let lengths = sequences.iter().map(|it| it.len() - network.first_state(it)).collect();
    rows(network.states(sequences, &mut Pass::whole(lengths, None)))
}

fn differ(one: &[Vec<f32>], other: &[Vec<f32>]) -> bool {
    assert_eq!(one.len(), other.len());
    one.concat().iter().zip(other.concat()).any(|(a, b)| (a - b).abs() > 1e-3)
}

fn check(network: impl Network) {
    let network = network.map(&mut Shake(fastrand::Rng::with_seed(1)));
    let (tokens, other) = (sequence(1, 36), sequence(2, 21));
    let (first, states) = (network.first_state(&tokens), whole(&network, &[&tokens]));

    for place in (1..tokens.len()).filter(|&place| place != CONTEXT) {
        let mut changed = tokens.clone();
        changed[place] = changed[place] % 40 + 3;
        let (found, before) = (whole(&network, &[&changed]), place.saturating_sub(first));
        assert!(!differ(&found[..before], &states[..before]), "a position sees {place}, which is later");
        assert!(differ(&found[before..=before], &states[before..=before]), "nothing sees {place}");
    }

    let packed = whole(&network, &[&other, &tokens]);
    assert!(!differ(&packed[packed.len() - states.len()..], &states), "a sequence sees its neighbour");

    // Steps of any size, each after a wrong turn that the cache has to forget.
    let (mut cache, mut random, mut known) = (Cache::default(), fastrand::Rng::with_seed(3), 0);
    while known < states.len() {
        let end = states.len().min(known + random.usize(1..5));
        if known > 0 {
            let astray = [&tokens[..first + known], &[9; 4]].concat();
            let _ = network.states(&[&astray], &mut Pass::continuing(&mut cache, known..known + 4));
        }
        let found =
            rows(network.states(&[&tokens[..first + end]], &mut Pass::continuing(&mut cache, known..end)));
        assert!(!differ(&found, &states[known..end]), "the cache gives another result from {known}");
        known = end;
    }
}

#[test]
fn t_ed_is_causal_and_its_cache_changes_nothing() {
    check(TINY[0].build(TOKENS, 0, &Device::flex()));
}

#[test]
fn t_dmca_is_causal_and_its_cache_changes_nothing() {
    check(TINY[1].build(TOKENS, 0, &Device::flex()));
}

#[test]
fn llama_is_causal_and_its_cache_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    notewright_model::tiny::write_checkpoint(folder.path(), &[]).unwrap();
    check(Llama::load(folder.path(), Method::Full, 0, &Device::flex()).unwrap());
}

/// With kernels of one, only attention carries anything between positions.
#[test]
fn local_attention_ends_at_the_block_before_and_compressed_attention_does_not() {
    let PaperConfig::MemoryCompressed(tiny) = TINY[1] else { unreachable!() };
    let last_to_see_position_two = |layers| {
        let config = notewright_train::networks::MemoryCompressedConfig { layers, kernels: [1, 1], ..tiny };
        let network = PaperConfig::MemoryCompressed(config).build(TOKENS, 0, &Device::flex());
        let [one, other] = [3, 4].map(|token| whole(&network, &[&[&[0, 5, token], &[6; 37][..]].concat()]));
        (0..40).rfind(|&place| one[place] != other[place])
    };
    assert_eq!([1, 2].map(last_to_see_position_two), [Some(15), Some(39)]);
}

#[test]
fn a_batch_gives_the_same_update_however_it_is_divided() {
    let device = Device::flex().autodiff();
    let PaperConfig::EncoderDecoder(mut config) = TINY[0] else { unreachable!() };
    config.dropout = 0.0;
    let batch = [20, 11, 30].map(|length| Example {
        tokens: sequence(length as u64, length),
        note_start: CONTEXT + 1,
        withheld: vec![1],
    });
    let [one, two] = [1, 2].map(|parts| {
        let network = PaperConfig::EncoderDecoder(config).build(TOKENS, 0, &device);
        let recipe = Recipe { parts, ..Preset::Small.recipe(Architecture::EncoderDecoder) };
        let (gradients, loss) = gradients(&network, &batch, &recipe, 0, &device);
        assert_eq!(loss.tokens, 20 + 11 + 30 - 3 * (CONTEXT + 2));
        whole(
            &burn::optim::SgdConfig::new().init().step(0.5, network, gradients).valid(),
            &[&batch[0].tokens],
        )
    });
    assert!(!differ(&one, &two));
    assert!(differ(
        &one,
        &whole(&PaperConfig::EncoderDecoder(config).build(TOKENS, 0, &Device::flex()), &[&batch[0].tokens])
    ));
}

#[test]
#[ignore = "takes 6 GB"]
fn the_paper_presets_have_the_papers_sizes_and_take_real_steps() {
    for (architecture, millions) in
        [(Architecture::EncoderDecoder, 60), (Architecture::MemoryCompressed, 346)]
    {
        let (device, recipe) = (Device::flex().autodiff(), Preset::Paper.recipe(architecture));
        let mut network =
            Preset::Paper.config(architecture).build(Preset::Paper.vocabulary_size(), 0, &device);
        assert!(network.num_params().abs_diff(millions * 1_000_000) < 1_000_000, "{}", network.num_params());
        let batch = [Example { tokens: sequence(1, 14), note_start: CONTEXT + 1, withheld: Vec::new() }];
        let before = loss(&network.valid(), &batch, &recipe).nats;
        let mut optimizer = AdamWConfig::new().init();
        for step in 0..2 {
            let (gradients, _) = gradients(&network, &batch, &recipe, step, &device);
            network = optimizer.step(1e-4, network, gradients);
        }
        assert!(loss(&network.valid(), &batch, &recipe).nats < 0.9 * before);
    }
}
