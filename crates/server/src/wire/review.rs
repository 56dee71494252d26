//! Findings, surprises and drafts as JSON, for the HTTP interface and the command line.

use std::ops::Range;

use notewright_assist::{ChartRow, Checked, Omission, Origin, Piece, Section, Stop, WordSurprise};
use serde::Serialize;
use utoipa::ToSchema;

#[derive(Serialize, ToSchema)]
pub struct Findings {
    /// In the order of the text, and never overlapping.
    findings: Vec<FindingBody>,
    /// What is new on the chart and missing from the note, the weightiest first.
    omissions: Vec<OmissionBody>,
}

#[derive(Serialize, ToSchema)]
struct FindingBody {
    /// In code points.
    start: usize,
    /// Exclusive.
    end: usize,
    /// age, sex, lab, vital, drug, dose, schedule, stopped, allergy, side, stale, words, culture, day,
    /// contradiction or unlikely.
    kind: &'static str,
    message: String,
    claim: Claim,
    /// Replacements for the span, the best first.
    suggestions: Vec<String>,
    /// The suggestions are guesses: apply none that the clinician has not picked.
    needs_choice: bool,
    /// Empty where the finding rests on the note alone.
    evidence: Vec<RowBody>,
}

/// The whole statement that a finding is part of, such as a drug with its dose and schedule.
#[derive(Serialize, ToSchema)]
struct Claim {
    /// In code points.
    start: usize,
    /// Exclusive.
    end: usize,
}

#[derive(Serialize, ToSchema)]
struct OmissionBody {
    /// result, culture, started or stopped.
    kind: &'static str,
    message: String,
    /// The fact as a sentence for the note.
    text: String,
    evidence: Vec<RowBody>,
}

/// A row of the open note's chart.
#[derive(Serialize, ToSchema)]
pub(super) struct RowBody {
    /// patient, medications, past_orders, home_medications, procedures, microbiology, allergies, problems,
    /// labs, vitals or notes.
    section: &'static str,
    /// In that list, from 0. Medications count `orders` first.
    index: usize,
    /// The row in a few words.
    text: String,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Surprises {
    words: Vec<WordBody>,
}

#[derive(Serialize, ToSchema)]
struct WordBody {
    /// In code points.
    start: usize,
    /// Exclusive.
    end: usize,
    /// Minus the natural logarithm of the word's probability.
    nats: f32,
    /// The five likeliest tokens at the word's start. A token may be only the beginning of a word.
    predictions: Vec<Prediction>,
}

#[derive(Serialize, ToSchema)]
struct Prediction {
    text: String,
    probability: f32,
}

#[derive(Serialize, ToSchema)]
pub struct Drafted {
    /// All the pieces' text, joined.
    text: String,
    pieces: Vec<PieceBody>,
    /// end_of_note, end_of_section or nothing_to_add. A dot phrase or an update has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    stopped: Option<&'static str>,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct PieceBody {
    /// That of a revised piece may be a blank, or empty where words were struck.
    text: String,
    /// structure, chart, carried (from an earlier note), unconfirmed (a carried examination), usual (the site's
    /// wording), revised (in the place of earlier wording) or blank.
    origin: &'static str,
    /// The row that the piece comes from, or that is the ground for a revision.
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<RowBody>,
    /// The wording that a revised piece replaces. Empty for an addition.
    #[serde(skip_serializing_if = "Option::is_none")]
    was: Option<String>,
    /// Why it was revised.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

impl Findings {
    pub fn new(text: &str, Checked { findings, omissions }: Checked) -> Self {
        let code_points = code_points_in(text);
        let findings = findings.into_iter().map(|finding| {
            let Range { start, end } = code_points(finding.bytes);
            let claim = code_points(finding.claim);
            FindingBody {
                start,
                end,
                kind: finding.kind.name(),
                message: finding.message,
                claim: Claim { start: claim.start, end: claim.end },
                suggestions: finding.suggestions,
                needs_choice: finding.needs_choice,
                evidence: finding.evidence.into_iter().map(Into::into).collect(),
            }
        });
        let omissions = omissions.into_iter().map(|Omission { kind, message, text, evidence }| {
            OmissionBody { kind, message, text, evidence: evidence.into_iter().map(Into::into).collect() }
        });
        Self { findings: findings.collect(), omissions: omissions.collect() }
    }
}

impl Surprises {
    pub fn new(text: &str, words: Vec<WordSurprise>) -> Self {
        let code_points = code_points_in(text);
        let words = words.into_iter().map(|WordSurprise { bytes, nats, predictions }| {
            let Range { start, end } = code_points(bytes);
            let predictions =
                predictions.into_iter().map(|(text, probability)| Prediction { text, probability });
            WordBody { start, end, nats, predictions: predictions.collect() }
        });
        Self { words: words.collect() }
    }
}

impl Drafted {
    pub fn new(pieces: Vec<Piece>, stop: Option<Stop>) -> Self {
        Self {
            text: pieces.iter().map(|piece| piece.text.as_str()).collect(),
            pieces: pieces.into_iter().map(Into::into).collect(),
            stopped: stop.map(stop_name),
        }
    }
}

pub(crate) fn stop_name(stop: Stop) -> &'static str {
    match stop {
        Stop::EndOfNote => "end_of_note",
        Stop::EndOfSection => "end_of_section",
        Stop::NothingToAdd => "nothing_to_add",
        Stop::Cancelled => "cancelled",
    }
}

impl From<Piece> for PieceBody {
    fn from(Piece { text, origin }: Piece) -> Self {
        let (mut was, mut reason) = (None, None);
        let (origin, source) = match origin {
            Origin::Structure => ("structure", None),
            Origin::Chart(row) => ("chart", Some(row.into())),
            Origin::Carried(row) => ("carried", Some(row.into())),
            Origin::Unconfirmed(row) => ("unconfirmed", Some(row.into())),
            Origin::Usual => ("usual", None),
            Origin::Revised(revision) => {
                (was, reason) = (Some(revision.was), Some(revision.reason));
                ("revised", revision.row.map(Into::into))
            }
            Origin::Blank => ("blank", None),
        };
        Self { text, origin, source, was, reason }
    }
}

impl From<ChartRow> for RowBody {
    fn from(ChartRow { section, index, text }: ChartRow) -> Self {
        let section = match section {
            Section::Patient => "patient",
            Section::Medications => "medications",
            Section::PastOrders => "past_orders",
            Section::HomeMedications => "home_medications",
            Section::Procedures => "procedures",
            Section::Microbiology => "microbiology",
            Section::Allergies => "allergies",
            Section::Problems => "problems",
            Section::Labs => "labs",
            Section::Vitals => "vitals",
            Section::Notes => "notes",
        };
        Self { section, index, text }
    }
}

/// Turns ranges of bytes into ranges of code points.
fn code_points_in(text: &str) -> impl Fn(Range<usize>) -> Range<usize> {
    let starts: Vec<usize> = text.char_indices().map(|(start, _)| start).collect();
    let before = move |byte| starts.partition_point(|&start| start < byte);
    move |bytes| before(bytes.start)..before(bytes.end)
}
