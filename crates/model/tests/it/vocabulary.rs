use notewright_model::{Instructions, LanguageModel};
use proptest::prelude::*;

use crate::{seeded, tiny_decoder};

#[test]
fn any_text_comes_back_from_its_tokens() {
    let decoder = tiny_decoder(Instructions::best()).0;
    let vocabulary = decoder.vocabulary();
    proptest!(seeded(200), |(text in r"(\PC|\s| the| pa|<\|endoftext\|>){0,30}")| {
        let tokens = vocabulary.encode(&text).unwrap();
        prop_assert!(!tokens.contains(&vocabulary.start()));
        prop_assert_eq!(tokens.iter().flat_map(|&token| vocabulary.bytes(token)).copied().collect::<Vec<_>>(), text.into_bytes());
    });
}

#[test]
fn finds_the_tokens_that_finish_a_half_typed_one() {
    let decoder = tiny_decoder(Instructions::best()).0;
    let vocabulary = decoder.vocabulary();
    let found: Vec<_> =
        vocabulary.starting_with(b" pai").iter().map(|&token| vocabulary.bytes(token)).collect();
    assert_eq!(found, [&b" pai"[..], b" pain"]);
    assert_eq!(vocabulary.token_of(b" pains"), None);
}
