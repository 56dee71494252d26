//! Check: what in a note differs from the chart or from itself, what is very unlikely, and what is missing.

mod contradictions;
mod differences;
mod omissions;
mod reading;
mod stopped;
mod unlikely;
mod wrong_drug;

use std::ops::Range;

use notewright_chart::lexer::lex;
use notewright_model::ModelError;
use notewright_text::{ChartRow, Comparison, Document, Line, Mention, Row};

use crate::known::Known;
pub use reading::{Reading, WordSurprise};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Checked {
    /// In the order of the text, and never overlapping.
    pub findings: Vec<Finding>,
    /// The weightiest first.
    pub omissions: Vec<Omission>,
}

/// Something new on the chart that the note never mentions.
#[derive(Clone, Debug, PartialEq)]
pub struct Omission {
    /// result, culture, started or stopped.
    pub kind: &'static str,
    pub message: String,
    /// The fact as a sentence for the note.
    pub text: String,
    pub evidence: Vec<ChartRow>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub bytes: Range<usize>,
    /// The whole statement that `bytes` is part of, such as a drug with its dose and schedule.
    pub claim: Range<usize>,
    pub kind: FindingKind,
    pub message: String,
    /// Empty where the finding rests on the note alone.
    pub evidence: Vec<ChartRow>,
    /// Replacements for `bytes`, best first.
    pub suggestions: Vec<String>,
    /// The suggestions are guesses, so none may be applied without being chosen.
    pub needs_choice: bool,
    /// How far the model's evidence is above what it takes to show it, in nats; negative for a finding
    /// that only an evaluation asks for. None where a rule decided.
    pub margin: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum FindingKind {
    Age,
    Sex,
    Lab,
    Vital,
    Drug,
    Dose,
    Allergy,
    Side,
    Stale,
    Schedule,
    Stopped,
    Words,
    Culture,
    Day,
    Contradiction,
    Unlikely,
}

/// Asked between pieces of work; false ends the work early.
pub type KeepGoing<'a> = &'a dyn Fn() -> bool;

/// A note under review.
pub struct Review<'a> {
    known: &'a Known,
    text: &'a str,
    /// In the order of the text.
    statements: Vec<Statement<'a>>,
}

/// A mention, and what the chart says of it.
pub struct Statement<'a> {
    /// The byte that its line starts at.
    start: usize,
    line: &'a Line,
    mention: &'a Mention,
    comparisons: Vec<Comparison>,
}

impl<'a> Review<'a> {
    pub fn new(known: &'a Known, text: &'a str, document: &'a Document) -> Self {
        let compare = |(start, line, mention): (usize, &'a Line, &'a Mention)| Statement {
            start,
            line,
            mention,
            comparisons: known.facts.compare(&line.text, mention),
        };
        Self { known, text, statements: document.mentions().map(compare).collect() }
    }

    /// What the rules find, without the model.
    pub fn by_rules(&self) -> Checked {
        let mut findings = Vec::new();
        for finding in [differences::find, wrong_drug::by_rule, contradictions::find]
            .into_iter()
            .flat_map(|find| find(self))
        {
            insert(&mut findings, finding);
        }
        Checked { findings, omissions: omissions::find(self) }
    }

    /// None if it was ended early.
    pub fn with_model(
        &self,
        reading: &mut Reading,
        least_margin: f32,
        keep_going: KeepGoing,
    ) -> Result<Option<Checked>, ModelError> {
        let mut checked = self.by_rules();
        let is_marked = |bytes: &Range<usize>| {
            let at = checked.findings.partition_point(|it| it.bytes.end <= bytes.start);
            checked.findings.get(at).is_some_and(|it| it.bytes.start < bytes.end)
        };
        let drugs: Vec<_> =
            wrong_drug::suspects(self).into_iter().filter(|it| !is_marked(&it.span())).collect();
        let census = wrong_drug::Census::of(self);
        let words = unlikely::suspects(self);
        let mut add = |finding: Option<Finding>| {
            if let Some(finding) = finding.filter(|it| it.margin.is_none_or(|margin| margin >= least_margin))
            {
                insert(&mut checked.findings, finding);
            }
        };
        reading.start(self.text)?;
        let mut judged = 0;
        // The model reads the note once, and tries replacements as it passes each doubtful word.
        for drug in drugs.into_iter().map(Some).chain([None]) {
            let before_drug =
                words.partition_point(|word| drug.is_none_or(|drug| word.start < drug.span().start));
            while judged < before_drug {
                if !reading.approach(words[judged].start, keep_going)? {
                    return Ok(None);
                }
                let scored = reading.score(&words[judged..before_drug])?;
                for word in &words[judged..judged + scored] {
                    add(unlikely::judge(self, reading, word.clone())?);
                }
                judged += scored;
            }
            if let Some(drug) = drug {
                if !reading.approach(drug.span().start, keep_going)? {
                    return Ok(None);
                }
                add(wrong_drug::by_likelihood(self, reading, drug, &census)?);
            }
        }
        Ok(keep_going().then_some(checked))
    }

    /// Those whose words start within `bytes` of where this one's do.
    fn statements_near(&self, statement: &Statement, bytes: usize) -> &[Statement<'a>] {
        let at = statement.span().start;
        let from = self.statements.partition_point(|it| it.span().start + bytes < at);
        let count = self.statements[from..].partition_point(|it| it.span().start <= at + bytes);
        &self.statements[from..from + count]
    }

    fn statements_in_sentence(&self, statement: &Statement) -> impl Iterator<Item = &Statement<'a>> {
        let from = self.statements.partition_point(|it| it.start < statement.start);
        let in_line = self.statements[from..].iter().take_while(|it| it.start == statement.start);
        in_line.filter(|it| it.mention.sentence == statement.mention.sentence)
    }

    fn rows(&self, rows: impl IntoIterator<Item = Row>) -> Vec<ChartRow> {
        rows.into_iter().map(|row| self.known.row(row)).collect()
    }

    /// Where the next `count` words after `start` end.
    fn end_of_words(&self, start: usize, count: usize) -> usize {
        let tokens = lex(&self.text[start..self.text.floor_char_boundary(start + 200)]);
        tokens.iter().filter(|it| !it.is_sign()).take(count).last().map_or(start, |last| start + last.end())
    }
}

/// Of two findings about the same words, the first stays: a rule's says more than the model's.
fn insert(findings: &mut Vec<Finding>, finding: Finding) {
    let at = findings.partition_point(|other| other.bytes.end <= finding.bytes.start);
    if findings.get(at).is_none_or(|next| finding.bytes.end <= next.bytes.start) {
        findings.insert(at, finding);
    }
}

impl Statement<'_> {
    /// From bytes of its line to bytes of the note.
    fn in_note(&self, bytes: &Range<usize>) -> Range<usize> {
        self.start + bytes.start..self.start + bytes.end
    }

    fn span(&self) -> Range<usize> {
        self.in_note(&self.mention.span)
    }

    fn written(&self) -> &str {
        &self.line.text[self.mention.span.clone()]
    }

    fn finding(&self, bytes: &Range<usize>, kind: FindingKind, message: String) -> Finding {
        let statement = &self.mention.statement;
        let claim = self.in_note(&(statement.start.min(bytes.start)..statement.end.max(bytes.end)));
        Finding { claim, ..Finding::new(self.in_note(bytes), kind, message) }
    }
}

impl FindingKind {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl Finding {
    fn new(bytes: Range<usize>, kind: FindingKind, message: String) -> Self {
        let (evidence, suggestions) = (Vec::new(), Vec::new());
        Self {
            claim: bytes.clone(),
            bytes,
            kind,
            message,
            evidence,
            suggestions,
            needs_choice: false,
            margin: None,
        }
    }
}
