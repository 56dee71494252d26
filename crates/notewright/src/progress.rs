//! Progress of work that goes in stages.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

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
