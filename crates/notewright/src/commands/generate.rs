//! `notewright generate`: a network's unchecked free text.

use std::path::PathBuf;

use notewright_engine::operating::{Decoding, FreeWriting};
use notewright_model::paper_context::MOST_TOKENS;
use notewright_store::Location;

use super::note_options::{NoteOptions, read_note};
use crate::output;

#[derive(clap::Args)]
pub struct Generate {
    /// The note's opening, in UTF-8; - is standard input [default: an empty note]
    file: Option<PathBuf>,
    /// The beam's width; 1 is greedy, and the fastest [default: 2, as in the paper]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=16))]
    beam: Option<u8>,
    /// Sample in place of a beam search
    #[arg(long, conflicts_with = "beam")]
    sample: bool,
    /// Below 1 samples likelier text, and above 1 more varied text
    #[arg(long, value_name = "X", default_value_t = 1.0, requires = "sample", conflicts_with = "beam", value_parser = above_zero)]
    temperature: f64,
    /// The same seed gives the same sample
    #[arg(long, value_name = "N", default_value_t = 0, requires = "sample", conflicts_with = "beam")]
    seed: u64,
    /// The most tokens to write
    #[arg(long, value_name = "N", default_value_t = MOST_TOKENS)]
    tokens: usize,
    /// Print {"warning", "text", "tokens", "cut"}
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    note: NoteOptions,
}

impl Generate {
    pub fn run(self, location: &Location) -> anyhow::Result<()> {
        let opening = self.file.as_deref().map(read_note).transpose()?.unwrap_or_default();
        let (chart, assistant) = self.note.load(location)?;
        let decoding = match self.beam {
            _ if self.sample => Decoding::Sampling { temperature: self.temperature, seed: self.seed },
            Some(width) => Decoding::Beam { width: width.into() },
            None => Decoding::PAPER,
        };
        let writing = FreeWriting {
            note_type: &self.note.note_type,
            chart: &chart,
            opening: &opening,
            decoding,
            most_tokens: self.tokens,
        };
        let written = writing.run(&assistant.model)?;
        if self.json {
            return output::json(&written);
        }
        // On standard output, so that the warning goes wherever the text does.
        output::text(&format!("[{}]\n\n{}\n", written.warning, written.text))?;
        if written.cut {
            output::remark(format_args!("Cut after {} tokens.", written.tokens));
        }
        Ok(())
    }
}

fn above_zero(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|&number: &f64| number > 0.0 && number.is_finite())
        .ok_or("expected a number above 0")
}
