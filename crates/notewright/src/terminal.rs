//! Shows the progress of long work, and its notices.

use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};
use notewright_engine::operating::{Notice, Observer, StageProgress, TrainingProgress};
use notewright_train::training::Status;

use crate::output;

pub struct Terminal;

impl Observer for Terminal {
    fn notice(&self, notice: Notice) {
        if notice.is_warning() { output::warning(notice) } else { output::remark(notice) }
    }

    fn stages(&self) -> StageProgress {
        Box::new(stages())
    }

    fn training(&self) -> TrainingProgress {
        Box::new(training_status())
    }

    fn download(&self, total_bytes: u64) -> Box<dyn FnMut(u64)> {
        let bar = bar("{wide_bar} {bytes} of {total_bytes}, {eta} left", total_bytes);
        Box::new(move |bytes| bar.set_position(bytes))
    }
}

fn bar(template: &str, length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(length).with_style(style).with_finish(ProgressFinish::AndClear)
}

/// A bar on a terminal, and a line for each stage elsewhere.
fn stages() -> impl FnMut(&'static str, usize, usize) {
    let bar = bar("{msg:38} {wide_bar} {eta} left", 0);
    move |stage: &'static str, done: usize, total: usize| {
        if bar.message() != stage {
            if bar.is_hidden() {
                output::remark(stage);
            }
            bar.reset();
            bar.set_message(stage);
        }
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    }
}

/// A line for each validation, and between them a bar on a terminal, or a line a minute elsewhere.
fn training_status() -> impl FnMut(&str, &Status) {
    let bar = bar("{msg} {wide_bar}", 1000);
    let mut last_line = Instant::now();
    move |name: &str, &Status { step, done, loss, validation, tokens_per_second, seconds_left }: &Status| {
        let left = HumanDuration(Duration::from_secs(seconds_left as u64));
        let line = match step {
            0 => format!("{name}: step 0"),
            _ => format!("{name}: step {step}, loss {loss:.3}, {tokens_per_second:.0} tokens/s, {left} left"),
        };
        if validation.is_some() || bar.is_hidden() && last_line.elapsed().as_secs() >= 60 {
            let validation =
                validation.map(|loss| format!("; validation loss {loss:.3}")).unwrap_or_default();
            bar.suspend(|| output::remark(format_args!("{line}{validation}")));
            last_line = Instant::now();
        }
        bar.set_message(line);
        bar.set_position((done * 1000.0) as u64);
        if done >= 1.0 {
            bar.finish_and_clear();
            bar.reset();
        }
    }
}
