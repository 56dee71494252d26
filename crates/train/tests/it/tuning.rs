//! A tuned model, as the fast decoder reads it.

use std::path::Path;
use std::sync::Arc;

use notewright_eval::{Cohort, Split, network};
use notewright_model::decoder::Decoder;
use notewright_model::{Instructions, LanguageModel, tiny};
use notewright_train::Kind;
use notewright_train::networks::Method;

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
