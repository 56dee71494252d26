//! `notewright draft`: the rest of a note, from the chart, or an earlier one brought up to date.

use std::path::PathBuf;

use notewright_assist::{BLANK, Extent, Origin, Piece, Revision, Stop};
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
    /// Print FILE itself, brought up to date with the chart. The file is not written to
    #[arg(long, requires = "file", conflicts_with_all = ["section", "author"])]
    update: bool,
    /// Follow this author's last note, if the chart has one
    #[arg(long, value_name = "NAME")]
    author: Option<String>,
    /// Print the draft and each piece's source as the HTTP interface gives them
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    note: NoteOptions,
}

impl Draft {
    pub fn run(self, location: &Location) -> anyhow::Result<()> {
        let given = self.file.as_deref().map(read_note).transpose()?.unwrap_or_default();
        let (chart, assistant) = self.note.load(location)?;
        let mut reviewer = assistant.reviewer(&self.note.note_type, &chart)?;
        if let Some(author) = &self.author {
            reviewer.set_author(author);
        }
        let (pieces, stop) = if self.update {
            (reviewer.bring_up_to_date(&given), None)
        } else {
            let extent = if self.section { Extent::Section } else { Extent::Note };
            let mut pieces = Vec::new();
            let stop = reviewer.draft(&given, extent, &mut |piece| {
                pieces.push(piece);
                true
            })?;
            (pieces, Some(stop))
        };
        if self.json {
            return output::json(&Drafted::new(pieces, stop));
        }
        let text: String = pieces.iter().map(|piece| piece.text.as_str()).collect();
        output::text(&format!("{}\n", text.strip_suffix('\n').unwrap_or(&text)))?;
        remarks(&pieces).into_iter().for_each(output::remark);
        let reason = match stop {
            Some(Stop::EndOfNote) => "Stopped at the end of the note. ",
            Some(Stop::EndOfSection) => "Stopped at the end of the section. ",
            Some(Stop::NothingToAdd) => "The chart has nothing to add. ",
            Some(Stop::Cancelled) => "Cancelled. ",
            None => "",
        };
        let changes = pieces.iter().filter(|piece| matches!(piece.origin, Origin::Revised(_))).count();
        output::remark(format_args!(
            "{reason}Changes: {changes}. Blanks to fill in: {}.",
            text.matches(BLANK).count()
        ));
        Ok(())
    }
}

/// Plain text has no marks, so these say what was changed and what may be out of date, by its line.
fn remarks(pieces: &[Piece]) -> Vec<String> {
    let (mut remarks, mut line, mut passage) = (Vec::new(), 1, &Origin::Structure);
    for Piece { text, origin } in pieces {
        let start = || text.split_whitespace().take(6).collect::<Vec<_>>().join(" ");
        let remark = match origin {
            Origin::Revised(revision) => Some(describe(revision, text)),
            // A passage is named once, however many changes and blanks interrupt it.
            _ if origin == passage || text.trim().is_empty() => None,
            Origin::Carried(row) => Some(format!("Carried over: \"{}…\" {}", start(), row.text)),
            Origin::Unconfirmed(row) => {
                Some(format!("Unconfirmed examination: \"{}…\" {}", start(), row.text))
            }
            Origin::Usual => Some(format!("The site's usual wording: \"{}…\"", start())),
            Origin::Structure | Origin::Chart(_) | Origin::Blank => None,
        };
        let first_line = line + text[..text.len() - text.trim_start().len()].matches('\n').count();
        if remark.is_some() && !matches!(origin, Origin::Revised(_)) {
            passage = origin;
        }
        remarks.extend(remark.map(|remark| format!("line {first_line}: {remark}")));
        line += text.matches('\n').count();
    }
    remarks
}

fn describe(Revision { was, reason, row }: &Revision, text: &str) -> String {
    let [old, new] = [was, text].map(|it| it.split_whitespace().collect::<Vec<_>>().join(" "));
    let change = match (old.is_empty(), new.is_empty()) {
        (true, _) => format!("Added \"{new}\"."),
        (_, true) => format!("Struck \"{old}\"."),
        _ => format!("Changed \"{old}\" to \"{new}\"."),
    };
    let source = row.as_ref().map(|row| format!(" Chart: {}", row.text)).unwrap_or_default();
    format!("{change} {reason}{source}")
}

#[cfg(test)]
mod tests {
    use notewright_assist::{ChartRow, Section};

    use super::*;

    #[test]
    fn every_change_is_listed_and_a_passage_once() {
        let row = |text: &str| ChartRow { section: Section::Notes, index: 0, text: text.into() };
        let revised =
            |was: &str, row| Origin::Revised(Revision { was: was.into(), reason: "Why.".into(), row });
        let pieces = [
            ("K ", Origin::Carried(row("Monday"))),
            ("3.2", revised("4.4", Some(row("Potassium 3.2")))),
            (" today.\n", Origin::Carried(row("Monday"))),
            ("", revised("Continue\nheparin.", None)),
            ("Lungs clear.", Origin::Unconfirmed(row("Monday"))),
            ("\nNew order.", revised("", None)),
        ];
        assert_eq!(
            remarks(&pieces.map(|(text, origin)| Piece { text: text.into(), origin })),
            [
                r#"line 1: Carried over: "K…" Monday"#,
                r#"line 1: Changed "4.4" to "3.2". Why. Chart: Potassium 3.2"#,
                r#"line 2: Struck "Continue heparin.". Why."#,
                r#"line 2: Unconfirmed examination: "Lungs clear.…" Monday"#,
                r#"line 3: Added "New order.". Why."#,
            ]
        );
    }
}
