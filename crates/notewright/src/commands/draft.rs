//! `notewright draft`: the rest of a note, from the chart.

use std::path::PathBuf;

use notewright_assist::{Extent, Origin, Piece, Stop};
use notewright_server::wire::Drafted;
use notewright_store::Location;

use super::note_options::{NoteOptions, read_note};
use crate::output;

#[derive(clap::Args)]
pub struct Draft {
    /// The note so far, in UTF-8; - is standard input [default: an empty note]
    file: Option<PathBuf>,
    /// Stop at the end of the last section that has been begun
    #[arg(long)]
    section: bool,
    /// Print the draft and each piece's source as the HTTP interface gives them
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    note: NoteOptions,
}

impl Draft {
    pub fn run(self, location: &Location) -> anyhow::Result<()> {
        let before = self.file.as_deref().map(read_note).transpose()?.unwrap_or_default();
        let (chart, assistant) = self.note.load(location)?;
        let extent = if self.section { Extent::Section } else { Extent::Note };
        let mut pieces = Vec::new();
        let stop =
            assistant.reviewer(&self.note.note_type, &chart)?.draft(&before, extent, &mut |piece| {
                pieces.push(piece);
                true
            })?;
        if self.json {
            return output::json(&Drafted::new(pieces, Some(stop)));
        }
        output::text(&(pieces.iter().map(|piece| piece.text.as_str()).collect::<String>() + "\n"))?;
        output::remarks(&describe(&pieces, stop));
        Ok(())
    }
}

/// Plain text has no marks, so this says which of it may be out of date.
fn describe(pieces: &[Piece], stop: Stop) -> String {
    let carried = pieces.iter().filter_map(|piece| match &piece.origin {
        Origin::Carried(row) => {
            let start: Vec<_> = piece.text.split_whitespace().take(6).collect();
            Some(format!("Carried over: \"{}…\" {}\n", start.join(" "), row.text))
        }
        _ => None,
    });
    let reason = match stop {
        Stop::EndOfNote => "Stopped at the end of the note.",
        Stop::EndOfSection => "Stopped at the end of the section.",
        Stop::NothingToAdd => "The chart has nothing to add.",
        Stop::Cancelled => "Cancelled.",
    };
    let blanks = pieces.iter().filter(|piece| piece.origin == Origin::Blank).count();
    format!("{}{reason} Blanks to fill in: {blanks}.\n", carried.collect::<String>())
}
