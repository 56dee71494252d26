//! `notewright check`: what in a note differs from the chart, and what it leaves out.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use notewright_assist::{ChartRow, Checked, Finding, Omission};
use notewright_server::wire::Findings;
use notewright_store::Location;

use super::note_options::{NoteOptions, read_note};
use crate::output;

const FOUND_SOMETHING: u8 = 3;

#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 no findings (there may be omissions), 3 findings, 1 failed, 2 wrong usage."
)]
pub struct Check {
    /// The note, in UTF-8; - is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Print the findings and omissions as the HTTP interface gives them
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    note: NoteOptions,
}

impl Check {
    pub fn run(self, location: &Location) -> anyhow::Result<ExitCode> {
        let text = read_note(&self.file)?;
        if !self.note.has_chart() {
            output::warning("without --patient or --chart, the note is checked only against itself");
        }
        let (chart, assistant) = self.note.load(location)?;
        let mut reviewer = assistant.reviewer(&self.note.note_type, &chart)?;
        let checked = reviewer.check(&text, &|| true)?.context("the check ended early")?;
        // A note may rightly leave a fact out, so omissions fail no script.
        let status = ExitCode::from(if checked.findings.is_empty() { 0 } else { FOUND_SOMETHING });
        if self.json {
            output::json(&Findings::new(&text, checked))?;
        } else {
            let findings: String =
                checked.findings.iter().map(|finding| self.describe(&text, finding)).collect();
            let omissions = describe_omissions(&checked.omissions);
            let gap = if findings.is_empty() || omissions.is_empty() { "" } else { "\n" };
            output::text(&format!("{findings}{gap}{omissions}"))?;
            output::remark(summary(&checked));
        }
        Ok(status)
    }

    /// Begins as a compiler's message does, so that editors can jump to it.
    fn describe(&self, text: &str, finding: &Finding) -> String {
        let before = &text[..finding.bytes.start];
        let line = before.matches('\n').count() + 1;
        let column = before.chars().rev().take_while(|letter| *letter != '\n').count() + 1;
        let file = if self.file == Path::new("-") {
            String::new()
        } else {
            output::one_line(self.file.display()) + ":"
        };
        let mut lines = format!("{file}{line}:{column}: {}: {}\n", finding.kind.name(), finding.message);
        lines += &format!("  note:  {}\n", &text[finding.bytes.clone()]);
        lines += &describe_evidence(&finding.evidence);
        let label = if finding.needs_choice { "guess:" } else { "fix:  " };
        lines.extend(finding.suggestions.iter().map(|fix| format!("  {label} {fix}\n")));
        lines
    }
}

fn describe_omissions(omissions: &[Omission]) -> String {
    let describe = |Omission { kind, message, text, evidence }: &Omission| {
        format!("omitted {kind}: {message}\n{}  add:   {text}\n", describe_evidence(evidence))
    };
    omissions.iter().map(describe).collect()
}

fn describe_evidence(rows: &[ChartRow]) -> String {
    rows.iter().map(|row| format!("  chart: {}\n", row.text)).collect()
}

fn summary(Checked { findings, omissions }: &Checked) -> String {
    let counted = |count, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    match omissions.len() {
        0 => counted(findings.len(), "finding"),
        count => format!("{}, {}", counted(findings.len(), "finding"), counted(count, "omission")),
    }
}

#[cfg(test)]
mod tests {
    use notewright_assist::Section;

    use super::*;

    #[test]
    fn an_omission_is_printed_with_its_rows_and_its_sentence_and_counted_apart() {
        let omissions = vec![Omission {
            kind: "result",
            message: "Potassium rose.".into(),
            text: "Potassium is 6.1.".into(),
            evidence: vec![ChartRow { section: Section::Labs, index: 0, text: "Potassium 6.1".into() }],
        }];
        assert_eq!(
            describe_omissions(&omissions),
            "omitted result: Potassium rose.\n  chart: Potassium 6.1\n  add:   Potassium is 6.1.\n"
        );
        assert_eq!(summary(&Checked { findings: Vec::new(), omissions }), "0 findings, 1 omission");
        assert_eq!(summary(&Checked::default()), "0 findings");
    }
}
