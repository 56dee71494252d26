//! `notewright check`: what in a note differs from the chart.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use notewright_assist::Finding;
use notewright_server::wire::Findings;
use notewright_store::Location;

use super::note_options::{NoteOptions, read_note};
use crate::output;

const FOUND_SOMETHING: u8 = 3;

#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 no findings, 3 findings, 1 failed, 2 wrong usage.")]
pub struct Check {
    /// The note, in UTF-8; - is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Print the findings as the HTTP interface gives them
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    note: NoteOptions,
}

impl Check {
    pub fn run(self, location: &Location) -> anyhow::Result<ExitCode> {
        let text = read_note(&self.file)?;
        if !self.note.has_chart() {
            eprintln!("warning: without --patient or --chart, the note is checked only against itself");
        }
        let (chart, assistant) = self.note.load(location)?;
        let mut reviewer = assistant.reviewer(&self.note.note_type, &chart)?;
        let findings = reviewer.check(&text, &|| true)?.context("the check ended early")?.findings;
        let status = ExitCode::from(if findings.is_empty() { 0 } else { FOUND_SOMETHING });
        if self.json {
            output::json(&Findings::new(&text, findings))?;
        } else {
            output::text(&findings.iter().map(|finding| self.describe(&text, finding)).collect::<String>())?;
            eprintln!("{} finding{}", findings.len(), if findings.len() == 1 { "" } else { "s" });
        }
        Ok(status)
    }

    /// Begins as a compiler's message does, so that editors can jump to it.
    fn describe(&self, text: &str, finding: &Finding) -> String {
        let before = &text[..finding.bytes.start];
        let line = before.matches('\n').count() + 1;
        let column = before.chars().rev().take_while(|letter| *letter != '\n').count() + 1;
        let file =
            if self.file == Path::new("-") { String::new() } else { format!("{}:", self.file.display()) };
        let mut lines = format!("{file}{line}:{column}: {}: {}\n", finding.kind.name(), finding.message);
        lines += &format!("  note:  {}\n", &text[finding.bytes.clone()]);
        lines.extend(finding.evidence.iter().map(|row| format!("  chart: {}\n", row.text)));
        lines.extend(finding.suggestions.iter().map(|fix| format!("  fix:   {fix}\n")));
        lines
    }
}
