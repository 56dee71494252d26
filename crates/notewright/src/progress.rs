//! Progress of work that goes in stages, and of training.

use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};
use notewright_train::training::Status;

/// A bar on a terminal, and a line for each stage elsewhere.
pub fn progress() -> anyhow::Result<impl FnMut(&'static str, usize, usize)> {
    let style = ProgressStyle::with_template("{msg:38} {wide_bar} {eta} left")?;
    let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    Ok(move |stage: &'static str, done: usize, total: usize| {
        if bar.message() != stage {
            if bar.is_hidden() {
                eprintln!("{stage}");
            }
            bar.reset();
            bar.set_message(stage);
        }
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    })
}

/// A line for each validation, and between them a bar on a terminal, or a line a minute elsewhere.
pub fn training_status() -> anyhow::Result<impl FnMut(&str, &Status)> {
    let bar = ProgressBar::new(1000).with_style(ProgressStyle::with_template("{msg} {wide_bar}")?);
    let mut last_line = Instant::now();
    Ok(
        move |name: &str,
              &Status { step, done, loss, validation, tokens_per_second, seconds_left }: &Status| {
            let left = HumanDuration(Duration::from_secs(seconds_left as u64));
            let line = match step {
                0 => format!("{name}: step 0"),
                _ => format!(
                    "{name}: step {step}, loss {loss:.3}, {tokens_per_second:.0} tokens/s, {left} left"
                ),
            };
            if validation.is_some() || bar.is_hidden() && last_line.elapsed().as_secs() >= 60 {
                let validation =
                    validation.map(|loss| format!("; validation loss {loss:.3}")).unwrap_or_default();
                bar.suspend(|| eprintln!("{line}{validation}"));
                last_line = Instant::now();
            }
            bar.set_message(line);
            bar.set_position((done * 1000.0) as u64);
            if done >= 1.0 {
                bar.finish_and_clear();
                bar.reset();
            }
        },
    )
}
