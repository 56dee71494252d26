//! Checkpoints as other programs write them.

use std::path::Path;

use notewright_model::decoder::{Config, Decoder};
use notewright_model::{Instructions, LanguageModel, tiny};
use safetensors::SafeTensors;
use serde_json::{Value, json};
use tempfile::TempDir;

/// The tiny checkpoint, with `settings` added to its configuration.
fn checkpoint(settings: Value) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    tiny::write_checkpoint(folder.path(), &[]).unwrap();
    let path = folder.path().join("config.json");
    let mut config: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    config.as_object_mut().unwrap().extend(settings.as_object().unwrap().clone());
    std::fs::write(path, config.to_string()).unwrap();
    folder
}

/// Stores the tensor `source` as `name` too, in `file`.
fn copy_tensor(folder: &Path, source: &str, name: &str, file: &str) {
    let bytes = std::fs::read(folder.join("model.safetensors")).unwrap();
    let stored = SafeTensors::deserialize(&bytes).unwrap();
    let mut tensors = stored.tensors();
    tensors.retain(|(other, _)| file == "model.safetensors" && other != name);
    tensors.push((name.to_owned(), stored.tensor(source).unwrap()));
    std::fs::write(folder.join(file), safetensors::serialize(tensors, None).unwrap()).unwrap();
}

fn load(folder: &TempDir) -> Result<Decoder, String> {
    Decoder::load(folder.path(), Instructions::best()).map_err(|error| error.to_string())
}

#[test]
fn a_tensor_that_would_be_ignored_is_refused_by_name() {
    for (name, file) in [
        ("model.layers.1.self_attn.attn_sub_norm.weight", "model.safetensors"),
        ("model.layers.0.self_attn.q_proj.bias", "model.safetensors"),
        ("model.layers.2.input_layernorm.weight", "model.safetensors"),
        ("model.layers.0.mlp.up_proj.lora_A.weight", "adapter_model.safetensors"),
        ("model.norm.weight", "other.safetensors"),
    ] {
        let folder = checkpoint(json!({}));
        copy_tensor(folder.path(), "model.norm.weight", name, file);
        let message = load(&folder).err().unwrap();
        assert!(message.contains(&format!("{file}: the tensor {name} would be ignored")), "{message}");
    }
}

#[test]
fn rotary_buffers_are_harmless() {
    let folder = checkpoint(json!({}));
    for name in ["model.rotary_emb.inv_freq", "model.layers.0.self_attn.rotary_emb.cos_cached"] {
        copy_tensor(folder.path(), "model.norm.weight", name, "model.safetensors");
    }
    assert_eq!(load(&folder).err(), None);
}

#[test]
fn a_tied_head_may_be_stored_only_as_a_copy() {
    let folder = checkpoint(json!({"tie_word_embeddings": true}));
    assert!(load(&folder).err().unwrap().contains("the tensor lm_head.weight would be ignored"));
    copy_tensor(folder.path(), "model.embed_tokens.weight", "lm_head.weight", "model.safetensors");
    assert_eq!(load(&folder).err(), None);
}

#[test]
fn the_kind_of_rope_scaling_goes_by_either_name() {
    let frequencies = |scaling: Value| {
        let folder = checkpoint(json!({"rope_scaling": scaling}));
        Config::read(&folder.path().join("config.json")).map(|config| config.rotary_frequencies())
    };
    let plain = frequencies(Value::Null).unwrap();
    for scaling in [
        json!({"rope_type": "linear", "factor": 2.0}),
        json!({"type": "linear", "factor": 2}),
        json!({"type": "linear", "rope_type": "linear", "factor": 2.0}),
    ] {
        assert_eq!(frequencies(scaling).unwrap(), plain.iter().map(|it| it / 2.0).collect::<Vec<_>>());
    }
    assert!(frequencies(json!({"type": "yarn", "factor": 2.0})).unwrap_err().to_string().contains("yarn"));
}

#[test]
fn without_a_start_token_the_end_token_opens_a_text() {
    for end in [json!(7), json!([7, 9])] {
        let decoder = load(&checkpoint(json!({"bos_token_id": null, "eos_token_id": end}))).unwrap();
        assert_eq!((decoder.vocabulary().start(), decoder.end_of_note()), (7, 7));
    }
    let message = load(&checkpoint(json!({"bos_token_id": null}))).err().unwrap();
    assert!(message.contains("neither bos_token_id nor eos_token_id"), "{message}");
}
