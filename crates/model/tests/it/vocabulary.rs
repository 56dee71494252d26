use notewright_model::{Instructions, LanguageModel, Vocabulary};
use proptest::prelude::*;
use serde_json::json;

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

#[test]
fn a_word_has_the_tokens_that_it_has_within_a_text() {
    let marker = json!({"type": "Replace", "pattern": {"String": " "}, "content": "▁"});
    let prepending =
        json!({"type": "Sequence", "normalizers": [{"type": "Prepend", "prepend": "▁"}, marker]});
    let metaspace =
        json!({"type": "Metaspace", "replacement": "▁", "prepend_scheme": "first", "split": false});
    let sentence_piece = [(prepending, json!(null)), (json!(null), metaspace)].map(|(normalizer, splitter)| {
        let tokenizer = json!({
            "version": "1.0", "added_tokens": [], "normalizer": normalizer, "pre_tokenizer": splitter,
            "model": {
                "type": "BPE",
                "vocab": {"<s>": 0, "▁": 1, "t": 2, "h": 3, "e": 4, "▁t": 5, "▁th": 6, "▁the": 7, "▁▁": 8},
                "merges": [["▁", "t"], ["▁t", "h"], ["▁th", "e"], ["▁", "▁"]],
            },
        });
        Vocabulary::new(tokenizer.to_string().as_bytes(), 9, 0).unwrap()
    });
    let byte_level = tiny_decoder(Instructions::best()).0;
    for vocabulary in sentence_piece.iter().chain([byte_level.vocabulary()]) {
        assert_eq!(vocabulary.encode_word("the").unwrap(), [vocabulary.token_of(b" the").unwrap()]);
        let (rare, text) =
            (vocabulary.encode_word("teeth").unwrap(), vocabulary.encode("the teeth").unwrap());
        assert!(vocabulary.decode(&rare) == " teeth" && text.ends_with(&rare));
    }
}
