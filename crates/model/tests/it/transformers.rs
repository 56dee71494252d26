//! The decoder against `transformers` on real notes. `bench/reference.py` writes what is compared.

use std::sync::Arc;

use notewright_model::decoder::Decoder;
use notewright_model::{Instructions, LanguageModel, Priority, Token};
use safetensors::SafeTensors;

use crate::divergence;

#[test]
#[ignore = "needs NOTEWRIGHT_MODEL and NOTEWRIGHT_REFERENCE"]
fn agrees_with_transformers_on_real_notes() {
    let variable = |name| std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set"));
    let file = std::fs::read(variable("NOTEWRIGHT_REFERENCE")).unwrap();
    let reference = SafeTensors::deserialize(&file).unwrap();
    let bytes = |note: usize, part: &str| reference.tensor(&format!("{note}.{part}")).unwrap().data();
    let notes = reference.len() / 3;
    assert!(notes > 0);
    // The portable kernels are too slow for this size; the tiny model's tests cover them.
    for instructions in
        Instructions::available().filter(|set| set.name() != "portable" || *set == Instructions::best())
    {
        let decoder = Arc::new(Decoder::load(variable("NOTEWRIGHT_MODEL").as_ref(), instructions).unwrap());
        let mut divergences = Vec::new();
        for note in 0..notes {
            let tokens: Vec<Token> =
                bytes(note, "tokens").as_chunks().0.iter().map(|&b| Token::from_le_bytes(b)).collect();
            assert_eq!(
                decoder.vocabulary().encode(str::from_utf8(bytes(note, "text")).unwrap()).unwrap(),
                tokens[1..]
            );
            let exact: Vec<f32> =
                bytes(note, "probabilities").as_chunks().0.iter().map(|&b| f32::from_le_bytes(b)).collect();
            let branches: Vec<_> = (1..=tokens.len()).map(|end| &tokens[1..end]).collect();
            let ours = decoder.clone().reader(Priority::Keystroke).predict(&tokens[..1], &branches);
            divergences
                .extend(exact.chunks(ours[0].len()).zip(&ours).map(|(exact, ours)| divergence(exact, ours)));
        }
        let mean = divergences.iter().sum::<f64>() / divergences.len() as f64;
        println!("{}: mean KL divergence {mean:.4} over {} tokens", instructions.name(), divergences.len());
        assert!(mean <= 0.015);
    }
}
