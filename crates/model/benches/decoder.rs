//! Times the decoder and prints milliseconds as JSON, for `bench/compare.py` to set beside llama.cpp.
//!
//! Usage: `decoder MODEL_DIR [INSTRUCTION_SET]`

use std::sync::Arc;
use std::time::Instant;

use notewright_model::decoder::Decoder;
use notewright_model::{Instructions, LanguageModel, Priority, Token};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let folder = arguments.next().ok_or("name a model's folder")?;
    let wanted = arguments.next();
    let is_wanted = |set: &Instructions| wanted.as_ref().is_none_or(|name| name == set.name());
    let instructions =
        Instructions::available().find(is_wanted).ok_or("this processor lacks that instruction set")?;
    let decoder = Arc::new(Decoder::load(folder.as_ref(), instructions)?);

    let chart: Vec<Token> = (1000..1512).collect();
    let read_chart =
        median_milliseconds(5, |_| drop(decoder.clone().reader(Priority::Keystroke).predict(&chart, &[&[]])));
    let mut reader = decoder.clone().reader(Priority::Keystroke);
    let mut score = |count: u32| {
        median_milliseconds(41, |round| {
            // A new last token each time, so that nothing is answered from the cache.
            let trunk = [&chart[..], &[2000 + round]].concat();
            let proposed: Vec<Token> = (3001..3000 + count).collect();
            let branches: Vec<_> = (0..=proposed.len()).map(|length| &proposed[..length]).collect();
            reader.predict(&trunk, &branches);
        })
    };
    let figures = serde_json::json!({
        "instructions": instructions.name(), "read_512": read_chart, "score_8": score(8), "score_1": score(1),
    });
    println!("{figures}");
    Ok(())
}

fn median_milliseconds(rounds: u32, mut work: impl FnMut(u32)) -> f64 {
    let time = |round| {
        let start = Instant::now();
        work(round);
        start.elapsed().as_secs_f64() * 1000.0
    };
    let mut times: Vec<f64> = (0..rounds).map(time).collect();
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}
