//! A tuned model, as the fast decoder reads it.

use std::path::Path;
use std::sync::Arc;

use burn::module::{Module, ModuleVisitor, Param};
use burn::optim::GradientsParams;
use burn::tensor::{Device, Tensor};
use notewright_eval::network;
use notewright_learn::{Cohort, Split};
use notewright_model::decoder::Decoder;
use notewright_model::{Instructions, LanguageModel, tiny};
use notewright_train::Kind;
use notewright_train::data::Example;
use notewright_train::networks::{Llama, Method};
use notewright_train::training::gradients;

use crate::site::{Ward, plan, train};

/// Nats per token of the validation notes, on the context that serving uses.
fn served_loss(folder: &Path) -> f64 {
    let decoder: Arc<dyn LanguageModel> = Arc::new(Decoder::load(folder, Instructions::best()).unwrap());
    let notes = Cohort::of(&Ward, 0, &[Split::Validation]).unwrap().sample(99, 0, |note| note).unwrap();
    let likelihoods = notes.iter().map(|note| {
        network::likelihood(&decoder, &decoder.context(&note.note_type, &note.chart, "").unwrap(), &note.text)
            .unwrap()
            .0
    });
    let (nats, tokens) = likelihoods.fold((0.0, 0), |sums, it| (sums.0 + it.nats, sums.1 + it.tokens));
    nats / tokens as f64
}

#[test]
fn the_decoder_finds_the_loss_that_training_reported() {
    let base = tempfile::tempdir().unwrap();
    tiny::write_checkpoint(
        base.path(),
        &["Patient", " female", " male", "Medications", " heparin", "Visit", " note"],
    )
    .unwrap();
    for method in [Method::Lora { rank: 4 }, Method::Full] {
        let (tuned, mut plan) =
            (tempfile::tempdir().unwrap(), plan(Kind::Tuned { base: base.path().into(), method }, 6));
        plan.recipe = notewright_train::training::Recipe {
            rate: 0.005,
            validations: 1,
            validation_notes: 99,
            ..method.recipe()
        };
        let scores = train(&plan, tuned.path(), |_| {}).unwrap();
        assert!(scores.kept_loss < scores.first_loss - 0.5, "{scores:?}");
        for (folder, expected) in [(&base, scores.first_loss), (&tuned, scores.kept_loss)] {
            assert!(
                (served_loss(folder.path()) - expected).abs() < 0.06,
                "{method:?}: {} for {expected}",
                served_loss(folder.path())
            );
        }
    }
}

#[test]
fn a_base_with_layers_that_would_be_ignored_is_refused() {
    let base = tempfile::tempdir().unwrap();
    tiny::write_checkpoint(base.path(), &[]).unwrap();
    let path = base.path().join("config.json");
    let config = std::fs::read_to_string(&path).unwrap();
    std::fs::write(path, config.replace("layers\":2", "layers\":1")).unwrap();
    let message = Llama::load(base.path(), Method::Full, 0, &Device::flex()).unwrap_err().to_string();
    assert!(
        message.contains("model.layers.1.input_layernorm.weight and 8 more would be ignored"),
        "{message}"
    );
}

/// Collects the gradient of each norm's gains, which both methods train.
struct Gains(GradientsParams, Vec<Vec<f32>>);

impl ModuleVisitor for Gains {
    fn visit_float<const D: usize>(&mut self, parameter: &Param<Tensor<D>>) {
        if D == 1 {
            self.1.push(self.0.get::<D>(parameter.id).unwrap().into_data().try_into_vec().unwrap());
        }
    }
}

#[test]
#[ignore = "needs NOTEWRIGHT_MODEL"]
fn on_the_real_model_the_eight_bit_gradient_points_where_the_exact_one_does() {
    let (folder, device) = (std::env::var("NOTEWRIGHT_MODEL").unwrap(), Device::flex().autodiff());
    let decoder = Decoder::load(folder.as_ref(), Instructions::best()).unwrap();
    let note =
        "CHIEF COMPLAINT: Cough.\n\nHISTORY: She has had a dry cough for a week, with no fever or chills.";
    let context = decoder.context("Visit", &Default::default(), "").unwrap();
    let (tokens, note_start) = context.followed_by(decoder.vocabulary(), note).unwrap();
    let batch = [Example { tokens, note_start, withheld: Vec::new() }];
    let [rounded, exact] = [Method::Lora { rank: 1 }, Method::Full].map(|method| {
        let network = Llama::load(folder.as_ref(), method, 0, &device).unwrap();
        let mut gains = Gains(gradients(&network, &batch, &method.recipe(), 0, &device).0, Vec::new());
        network.visit(&mut gains);
        gains.1
    });
    let dot = |one: &[f32], other: &[f32]| one.iter().zip(other).map(|(a, b)| a * b).sum::<f32>();
    let cosines: Vec<_> =
        rounded.iter().zip(&exact).map(|(a, b)| dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()).collect();
    println!("{cosines:.2?}");
    assert!(cosines.iter().sum::<f32>() / cosines.len() as f32 > 0.95);
}
