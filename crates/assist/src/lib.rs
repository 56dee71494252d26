//! Complete, check and draft: pure functions of a model, a chart and the text. Knows nothing of I/O.

mod chart_row;
mod check;
mod complete;
mod draft;
mod facts;
mod sections;
mod words;

use std::sync::Arc;

use notewright_chart::{Chart, DrugNames};
use notewright_model::{Model, ModelError, Priority};

pub use chart_row::{ChartRow, Section};
use check::Reading;
pub use check::{Checked, Finding, FindingKind, Omission, KeepGoing, WordSurprise};
use complete::Completer;
pub use complete::{DEFAULT_THRESHOLD, Suggestion, first_word};
use draft::Drafter;
pub use draft::{BLANK, BUILT_IN_PHRASES, Extent, Origin, OutlineCounter, Outlines, Piece, Stop, expand};
use facts::Known;

/// So many tokens barely delay a first keystroke, and a note that is only checked never needs them read twice.
const SHORT_CONTEXT: usize = 64;

/// What all notes share. Cheap to clone.
#[derive(Clone)]
pub struct Assistant {
    pub model: Model,
    pub drugs: DrugNames,
    /// The confidence from which a suggestion is shown.
    pub threshold: f32,
    pub outlines: Arc<Outlines>,
}

/// Completes one note on one patient. Nothing in it is shared with another note.
pub struct OpenNote {
    known: Known,
    completer: Completer,
}

/// Checks and drafts one note on one patient. It has its own cache, and its work gives way to keystrokes.
pub struct Reviewer {
    note_type: String,
    chart: Chart,
    known: Known,
    outlines: Arc<Outlines>,
    reading: Reading,
}

impl Assistant {
    /// With nothing learned.
    pub fn new(model: Model, drugs: DrugNames) -> Self {
        Self { model, drugs, threshold: DEFAULT_THRESHOLD, outlines: Arc::default() }
    }

    /// Reads all but a short chart, so that the first keystroke need not.
    pub fn open(&self, note_type: &str, chart: &Chart) -> Result<OpenNote, ModelError> {
        let mut predictor = self.model.open(note_type, chart, Priority::Keystroke)?;
        let context = predictor.encode("")?;
        if context.len() > SHORT_CONTEXT {
            predictor.predict(&context, &[])?;
        }
        Ok(OpenNote { known: self.index(chart), completer: Completer::new(predictor, self.threshold) })
    }

    /// Quick: the model reads the chart only when it is first needed.
    pub fn reviewer(&self, note_type: &str, chart: &Chart) -> Result<Reviewer, ModelError> {
        Ok(Reviewer {
            note_type: note_type.to_owned(),
            chart: chart.clone(),
            known: self.index(chart),
            outlines: self.outlines.clone(),
            reading: Reading::new(self.model.open(note_type, chart, Priority::Background)?),
        })
    }

    fn index(&self, chart: &Chart) -> Known {
        Known::new(chart, &self.drugs, self.model.clone())
    }
}

impl OpenNote {
    /// What to insert between `before` and `after`, if anything is likely enough.
    pub fn complete(&mut self, before: &str, after: &str) -> Result<Option<Suggestion>, ModelError> {
        self.complete_while(before, after, &|| true)
    }

    /// As `complete`, but None as soon as `keep_going` is false. What was read is kept.
    pub fn complete_while(
        &mut self,
        before: &str,
        after: &str,
        keep_going: KeepGoing,
    ) -> Result<Option<Suggestion>, ModelError> {
        self.completer.complete(&self.known, (before, after), keep_going)
    }

    /// About how much memory it holds.
    pub fn bytes(&self) -> usize {
        self.completer.bytes()
    }
}

impl Reviewer {
    /// About how much memory it holds.
    pub fn bytes(&self) -> usize {
        self.reading.bytes()
    }

    /// None if it was ended early; what was read is kept.
    pub fn check(&mut self, text: &str, keep_going: KeepGoing) -> Result<Option<Checked>, ModelError> {
        Ok(self.check_down_to(text, 0.0, keep_going)?.map(|findings| Checked { findings, omissions: Vec::new() }))
    }

    /// For evaluation: also the model's findings whose margin is below zero, down to `least_margin`.
    pub fn check_down_to(
        &mut self,
        text: &str,
        least_margin: f32,
        keep_going: KeepGoing,
    ) -> Result<Option<Vec<Finding>>, ModelError> {
        check::check(&self.chart, &self.known, &mut self.reading, text, least_margin, keep_going)
    }

    /// How surprising each word is, and what the model expected there. None if it was ended early.
    pub fn surprise(
        &mut self,
        text: &str,
        keep_going: KeepGoing,
    ) -> Result<Option<Vec<WordSurprise>>, ModelError> {
        self.reading.surprise(text, keep_going)
    }

    /// Hands each piece of what follows `before` to `emit`, which returns false to cancel.
    pub fn draft(
        &mut self,
        before: &str,
        extent: Extent,
        emit: &mut dyn FnMut(Piece) -> bool,
    ) -> Result<Stop, ModelError> {
        let Self { note_type, chart, known, outlines, reading } = self;
        Drafter { note_type, chart, known, outlines, reading }.draft(before, extent, emit)
    }
}
