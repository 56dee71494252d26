use std::collections::BTreeMap;

use notewright_model::decoder::Decoder;
use notewright_model::tiny::{self, HEADS, HIDDEN, KEY_VALUE_HEADS, LAYERS};
use notewright_model::{Instructions, LanguageModel, Priority, Token};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::{divergence, seeded, tiny_decoder};

/// Llama as the textbook has it, in plain floats.
fn exact_probabilities(weights: &BTreeMap<String, Vec<f32>>, tokens: &[Token]) -> Vec<Vec<f32>> {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    let linear =
        |name: &str, x: &[f32]| weights[name].chunks(x.len()).map(|row| dot(row, x)).collect::<Vec<_>>();
    let norm = |name: &str, x: &[f32]| {
        let scale = (dot(x, x) / x.len() as f32 + 1e-5).sqrt();
        x.iter().zip(&weights[name]).map(|(x, weight)| x / scale * weight).collect::<Vec<_>>()
    };
    let softmax = |x: Vec<f32>| {
        x.iter().map(|one| one.exp() / x.iter().map(|x| x.exp()).sum::<f32>()).collect::<Vec<_>>()
    };
    let size = HIDDEN / HEADS;
    let mut cache = vec![Vec::new(); LAYERS];
    let read = |(position, &token): (usize, &Token)| {
        let rotary = |mut x: Vec<f32>| {
            for (head, pair) in
                (0..x.len() / size).flat_map(|head| (0..size / 2).map(move |pair| (head, pair)))
            {
                let (sin, cos) =
                    (position as f32 / 10_000_f32.powf(2.0 * pair as f32 / size as f32)).sin_cos();
                let (a, b) = (head * size + pair, head * size + pair + size / 2);
                (x[a], x[b]) = (x[a] * cos - x[b] * sin, x[b] * cos + x[a] * sin);
            }
            x
        };
        let mut x = weights["model.embed_tokens"][token as usize * HIDDEN..][..HIDDEN].to_vec();
        for (layer, cache) in cache.iter_mut().enumerate() {
            let name = |part: &str| format!("model.layers.{layer}.{part}");
            let normed = norm(&name("input_layernorm"), &x);
            let queries = rotary(linear(&name("self_attn.q_proj"), &normed));
            cache.push((
                rotary(linear(&name("self_attn.k_proj"), &normed)),
                linear(&name("self_attn.v_proj"), &normed),
            ));
            let mut attended = Vec::new();
            for (head, query) in queries.chunks(size).enumerate() {
                let first = head / (HEADS / KEY_VALUE_HEADS) * size;
                let shares = softmax(
                    cache.iter().map(|(key, _)| dot(query, &key[first..]) / (size as f32).sqrt()).collect(),
                );
                attended.extend(
                    (first..first + size)
                        .map(|i| cache.iter().zip(&shares).map(|(kv, s)| kv.1[i] * s).sum::<f32>()),
                );
            }
            x.iter_mut()
                .zip(linear(&name("self_attn.o_proj"), &attended))
                .for_each(|(x, update)| *x += update);
            let normed = norm(&name("post_attention_layernorm"), &x);
            let gated = linear(&name("mlp.gate_proj"), &normed)
                .into_iter()
                .zip(linear(&name("mlp.up_proj"), &normed));
            let gated: Vec<_> = gated.map(|(gate, up)| gate / (1.0 + (-gate).exp()) * up).collect();
            x.iter_mut().zip(linear(&name("mlp.down_proj"), &gated)).for_each(|(x, update)| *x += update);
        }
        softmax(linear("lm_head", &norm("model.norm", &x)))
    };
    tokens.iter().enumerate().map(read).collect()
}

#[test]
fn every_instruction_set_is_close_to_plain_floats() {
    let mut random = fastrand::Rng::with_seed(3);
    let tokens: Vec<Token> = (0..160).map(|_| random.u32(..256)).collect();
    let exact = exact_probabilities(&tiny_decoder(Instructions::best()).1, &tokens);
    let mut of_best = None;
    for instructions in Instructions::available() {
        let branches: Vec<_> = (1..=tokens.len()).map(|end| &tokens[1..end]).collect();
        let ours = tiny_decoder(instructions).0.reader(Priority::Keystroke).predict(&tokens[..1], &branches);
        let worst = exact.iter().zip(&ours).map(|(exact, ours)| divergence(exact, ours)).fold(0.0, f64::max);
        assert!(worst < 0.015, "{instructions:?}: {worst}");
        let of_best = of_best.get_or_insert_with(|| ours.clone());
        assert!(
            instructions.name() == "portable" || ours == *of_best,
            "{instructions:?} differs from the best"
        );
    }
}

#[test]
fn a_used_cache_gives_exactly_what_a_fresh_one_does() {
    let decoder = tiny_decoder(Instructions::best()).0;
    // Three tokens only, so that edits often run into cached branches.
    let tokens = |lengths| vec(1..4_u32, lengths);
    let edits = vec((0..4_usize, tokens(0..4), vec(tokens(0..5), 1..6)), 1..12);
    proptest!(seeded(24), |(start in tokens(50..70), edits in edits)| {
        let (mut trunk, mut used) = (start, decoder.clone().reader(Priority::Keystroke));
        for (deleted, typed, branches) in edits {
            trunk.truncate(trunk.len() - deleted);
            trunk.extend(typed);
            let branches: Vec<_> = branches.iter().map(Vec::as_slice).collect();
            let predicted = used.predict(&trunk, &branches);
            let whole = [&trunk, branches[branches.len() - 1]].concat();
            let fresh = decoder.clone().reader(Priority::Keystroke).predict(&whole, &[&[]]);
            prop_assert!(predicted.last() == fresh.last());
        }
    });
}

#[test]
fn a_bad_checkpoint_is_named_with_its_fault() {
    let check = |file: &str, damage: &dyn Fn(Vec<u8>) -> Vec<u8>, expected: &str| {
        let folder = tempfile::tempdir().unwrap();
        tiny::write_checkpoint(folder.path(), &[]).unwrap();
        let path = folder.path().join(file);
        std::fs::write(&path, damage(std::fs::read(&path).unwrap())).unwrap();
        let message = Decoder::load(folder.path(), Instructions::best()).err().unwrap().to_string();
        assert!(message.contains(expected), "{message}");
    };
    let replace = |from, to| move |bytes| String::from_utf8(bytes).unwrap().replace(from, to).into_bytes();
    check(
        "model.safetensors",
        &|bytes| bytes[..bytes.len() / 2].to_vec(),
        "model.safetensors: the file is cut short",
    );
    check("model.safetensors", &|_| b"a Git LFS pointer".to_vec(), "not a safetensors file");
    check("tokenizer.json", &|_| b"{}".to_vec(), "tokenizer.json: ");
    check("config.json", &replace("llama", "gpt2"), "config.json: only models of type \"llama\"");
    check(
        "config.json",
        &replace("\"num_attention_heads\":4", "\"num_attention_heads\":0"),
        "sizes do not fit",
    );
    check(
        "config.json",
        &replace("\"intermediate_size\":104", "\"intermediate_size\":64"),
        "not floats of shape [64, 80]",
    );
}
