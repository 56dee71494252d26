//! The results as tables, for the terminal and for one HTML page. A report holds figures and no patient's text.

mod html;
mod plot;
pub mod reproduction;
mod tables;

use std::fmt;

use serde::Serialize;

use crate::network::NetworkScores;
use crate::{CheckScores, CompleteScores, DraftScores};

pub const FORMAT_VERSION: u32 = 1;
const INTERVALS: &str = "In brackets: 95% bootstrap intervals over patients, where they can be estimated.";

#[derive(Debug, Serialize)]
pub struct Report {
    pub format_version: u32,
    pub model: String,
    pub seed: u64,
    /// Whether the site's phrases and outlines were in use.
    pub has_learned: bool,
    /// Those who have notes.
    pub site_patients: usize,
    /// Those whose notes were scored.
    pub test_patients: usize,
    pub test_notes: usize,
    pub check: Option<CheckScores>,
    pub draft: Option<DraftScores>,
    pub complete: Option<CompleteScores>,
    pub network: Option<NetworkScores>,
}

impl Report {
    fn summary(&self) -> [String; 3] {
        let Self { test_notes, test_patients, site_patients, seed, model, .. } = self;
        let learning = match self.has_learned {
            true => "Phrases and outlines were counted again without the test patients.",
            false => "Nothing has been learned from this site's notes.",
        };
        [
            format!(
                "Test notes: {test_notes}, from {test_patients} of {site_patients} patients. Seed {seed}. Model {model}."
            ),
            learning.to_owned(),
            INTERVALS.to_owned(),
        ]
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{}", self.summary().join("\n"))?;
        for section in tables::sections(self) {
            write!(out, "\n{}", section.title.to_uppercase())?;
            for table in &section.tables {
                write!(out, "\n{}", aligned(table))?;
            }
            section.remarks.iter().try_for_each(|remark| writeln!(out, "  {remark}"))?;
        }
        Ok(())
    }
}

pub(crate) fn aligned(table: &[Vec<String>]) -> String {
    let width = |column: usize| table.iter().map(|row| row[column].chars().count()).max();
    let padded = |(column, cell)| format!("  {cell:0$}", width(column).unwrap_or(0) + 1);
    table
        .iter()
        .map(|row| row.iter().enumerate().map(padded).collect::<String>().trim_end().to_owned() + "\n")
        .collect()
}
