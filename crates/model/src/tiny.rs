//! A tiny checkpoint with random weights, so that tests need no download.

use std::collections::BTreeMap;
use std::path::Path;

use safetensors::Dtype;
use safetensors::tensor::TensorView;
use serde_json::json;

use crate::vocabulary::byte_letters;

// No size is a multiple of a kernel's block, so that padding is exercised.
pub const HIDDEN: usize = 80;
pub const INTERMEDIATE: usize = 104;
pub const HEADS: usize = 4;
pub const KEY_VALUE_HEADS: usize = 2;
pub const LAYERS: usize = 2;
pub const WINDOW: usize = 512;

/// Writes a Hugging Face folder whose tokens are the bytes and every start of one of `words`.
/// Returns the weights by name.
pub fn write_checkpoint(folder: &Path, words: &[&str]) -> std::io::Result<BTreeMap<String, Vec<f32>>> {
    let (vocabulary, merges) = vocabulary_and_merges(words);
    let byte_level =
        json!({"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": true, "use_regex": true});
    let tokenizer = json!({
        "version": "1.0",
        "added_tokens": [{
            "id": 0, "content": vocabulary[0], "special": true,
            "single_word": false, "lstrip": false, "rstrip": false, "normalized": false,
        }],
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": [{"type": "Digits", "individual_digits": true}, byte_level]},
        "decoder": byte_level,
        "model": {"type": "BPE", "vocab": vocabulary.iter().zip(0..).collect::<BTreeMap<_, u32>>(), "merges": merges},
    });
    let config = json!({
        "model_type": "llama", "vocab_size": vocabulary.len(), "hidden_size": HIDDEN, "intermediate_size": INTERMEDIATE,
        "num_hidden_layers": LAYERS, "num_attention_heads": HEADS, "num_key_value_heads": KEY_VALUE_HEADS,
        "max_position_embeddings": WINDOW, "rms_norm_eps": 1e-5, "rope_theta": 10_000, "bos_token_id": 0,
    });
    std::fs::write(folder.join("tokenizer.json"), tokenizer.to_string())?;
    std::fs::write(folder.join("config.json"), config.to_string())?;

    let mut random = fastrand::Rng::with_seed(7);
    let (mut weights, mut stored) = (BTreeMap::new(), Vec::new());
    for (name, shape) in shapes(vocabulary.len()) {
        let mean = if shape.len() == 1 { 1.0 } else { 0.0 };
        let values: Vec<f32> =
            (0..shape.iter().product()).map(|_| mean + (random.f32() - 0.5) * 0.4).collect();
        stored.push((
            format!("{name}.weight"),
            shape,
            values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>(),
        ));
        weights.insert(name, values);
    }
    let views = stored
        .iter()
        .map(|(name, shape, bytes)| Ok((name, TensorView::new(Dtype::F32, shape.clone(), bytes)?)));
    let file = views.collect::<Result<Vec<_>, _>>().and_then(|views| safetensors::serialize(views, None));
    std::fs::write(folder.join("model.safetensors"), file.map_err(std::io::Error::other)?)?;
    Ok(weights)
}

fn vocabulary_and_merges(words: &[&str]) -> (Vec<String>, Vec<[String; 2]>) {
    let letters: Vec<String> = byte_letters().map(String::from).collect();
    let (mut vocabulary, mut merges) = ([&["<|endoftext|>".to_owned()], &letters[..]].concat(), Vec::new());
    for word in words {
        word.bytes().map(|byte| letters[usize::from(byte)].clone()).reduce(|start, letter| {
            let longer = format!("{start}{letter}");
            if !vocabulary.contains(&longer) {
                vocabulary.push(longer.clone());
                merges.push([start, letter]);
            }
            longer
        });
    }
    (vocabulary, merges)
}

fn shapes(tokens: usize) -> Vec<(String, Vec<usize>)> {
    let keys = HIDDEN / HEADS * KEY_VALUE_HEADS;
    let layer = [
        ("input_layernorm", vec![HIDDEN]),
        ("self_attn.q_proj", vec![HIDDEN, HIDDEN]),
        ("self_attn.k_proj", vec![keys, HIDDEN]),
        ("self_attn.v_proj", vec![keys, HIDDEN]),
        ("self_attn.o_proj", vec![HIDDEN, HIDDEN]),
        ("post_attention_layernorm", vec![HIDDEN]),
        ("mlp.gate_proj", vec![INTERMEDIATE, HIDDEN]),
        ("mlp.up_proj", vec![INTERMEDIATE, HIDDEN]),
        ("mlp.down_proj", vec![HIDDEN, INTERMEDIATE]),
    ];
    let mut shapes = vec![
        ("model.embed_tokens".to_owned(), vec![tokens, HIDDEN]),
        ("model.norm".to_owned(), vec![HIDDEN]),
        ("lm_head".to_owned(), vec![tokens, HIDDEN]),
    ];
    for number in 0..LAYERS {
        shapes.extend(
            layer.iter().map(|(name, shape)| (format!("model.layers.{number}.{name}"), shape.clone())),
        );
    }
    shapes
}
