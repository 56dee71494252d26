//! Times the decoder, and the two limits of the processor that it runs into.

use std::hint::black_box;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use notewright_chart::Chart;
use rayon::prelude::*;
use serde::Serialize;

use crate::decoder::{Config, Decoder};
use crate::kernels::{PANEL_WIDTH, Quads, Remainder};
use crate::{Instructions, LanguageModel, Model, ModelError, Priority, Token};

const DEPTH: usize = 512;
const DRAFT_TOKENS: usize = 128;

#[derive(Serialize)]
pub struct Speed {
    pub instructions: &'static str,
    pub threads: usize,
    pub memory_gigabytes_per_second: f64,
    /// Multiply-adds by the kernel itself, on weights that are in the cache.
    pub int8_giga_products_per_second: f64,
    pub read_512: Timing,
    pub score_8: Timing,
    pub score_1: Timing,
}

#[derive(Serialize)]
pub struct Timing {
    /// The median.
    pub milliseconds: f64,
    /// The larger of what reading the weights and what multiplying by them must take.
    pub limit_milliseconds: f64,
}

#[derive(Serialize)]
pub struct DraftTiming {
    /// The tokens that were read beforehand, for a peer to start from.
    pub prompt: Vec<Token>,
    pub tokens: usize,
    pub milliseconds: f64,
}

impl Speed {
    pub fn measure(folder: &Path, instructions: Instructions) -> Result<Self, ModelError> {
        let (config, decoder) =
            (Config::read(&folder.join("config.json"))?, Arc::new(Decoder::load(folder, instructions)?));
        let (bandwidth, peak) = (bytes_per_millisecond(instructions), products_per_millisecond(instructions));
        let heads = 2 * (config.num_attention_heads + config.key_value_heads()) * config.head_size();
        let layers =
            (config.num_hidden_layers * config.hidden_size * (heads + 3 * config.intermediate_size)) as f64;
        let head = (config.vocab_size * config.hidden_size) as f64;
        let timing = |milliseconds, rows: usize, scored: usize| Timing {
            milliseconds,
            limit_milliseconds: ((layers + head) / bandwidth)
                .max((rows as f64 * layers + scored as f64 * head) / peak),
        };
        let token = |number: usize| (number % config.vocab_size) as Token;
        let chart: Vec<_> = (1000..1000 + DEPTH).map(token).collect();
        let read = median_milliseconds(7, |_| {
            drop(decoder.clone().reader(Priority::Keystroke).predict(&chart, &[&[]]))
        });
        let mut reader = decoder.clone().reader(Priority::Keystroke);
        let mut score = |count: usize| {
            let proposed: Vec<_> = (3001..3000 + count).map(token).collect();
            let branches: Vec<_> = (0..count).map(|length| &proposed[..length]).collect();
            // A new last token each time, so that nothing is answered from the cache.
            let time = median_milliseconds(81, |round| {
                drop(reader.predict(&[&chart[..], &[token(2000 + round)]].concat(), &branches))
            });
            timing(time, count, count)
        };
        Ok(Self {
            instructions: instructions.name(),
            threads: rayon::current_num_threads(),
            memory_gigabytes_per_second: bandwidth / 1e6,
            int8_giga_products_per_second: peak / 1e6,
            read_512: timing(read, DEPTH, 1),
            score_8: score(8),
            score_1: score(1),
        })
    }
}

impl DraftTiming {
    /// Of a greedy continuation of `opening`.
    pub fn measure(model: &Model, note_type: &str, chart: &Chart, opening: &str) -> Result<Self, ModelError> {
        let mut predictor = model.open(note_type, chart, Priority::Keystroke)?;
        let prompt = predictor.encode(opening)?;
        predictor.predict(&prompt, &[])?;
        let start = Instant::now();
        let tokens = predictor.greedy(&prompt, DRAFT_TOKENS)?.len();
        Ok(Self { prompt, tokens, milliseconds: start.elapsed().as_secs_f64() * 1000.0 })
    }
}

/// By the kernel on one row, which reads ahead better than a plain loop.
fn bytes_per_millisecond(instructions: Instructions) -> f64 {
    let (weights, inputs) = (vec![Quads([[129; 4]; PANEL_WIDTH]); 2 << 20], vec![1; 4 << 15]);
    let remainders = [Remainder::default()];
    let read = |panel: &[Quads]| {
        instructions.multiply_panel(panel, &inputs, &remainders, black_box(&mut [[0; PANEL_WIDTH]]))
    };
    size_of_val(&weights[..]) as f64 / median_milliseconds(21, |_| weights.par_chunks(1 << 15).for_each(read))
}

fn products_per_millisecond(instructions: Instructions) -> f64 {
    let (width, rows, repeats) = (576, 12, 4000);
    let multiply = |_: rayon::BroadcastContext| {
        let (panel, inputs) = (vec![Quads([[129; 4]; PANEL_WIDTH]); width / 4], vec![1; rows * width]);
        let (remainders, mut sums) = (vec![Remainder::default(); rows], vec![[0; PANEL_WIDTH]; rows]);
        for _ in 0..repeats {
            instructions.multiply_panel(black_box(&panel), &inputs, &remainders, black_box(&mut sums));
        }
    };
    let products = rayon::current_num_threads() * repeats * rows * width * PANEL_WIDTH;
    products as f64 / median_milliseconds(15, |_| drop(rayon::broadcast(multiply)))
}

fn median_milliseconds(rounds: usize, mut work: impl FnMut(usize)) -> f64 {
    let time = |round| {
        let start = Instant::now();
        work(round);
        start.elapsed().as_secs_f64() * 1000.0
    };
    let mut times: Vec<f64> = (0..rounds).map(time).collect();
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}
