//! Complete, check and draft: pure functions of a model, a chart and the text. Knows nothing of I/O.

mod check;
mod complete;
mod draft;
mod known;
mod rule;

use std::sync::Arc;

use notewright_chart::{Chart, DrugNames, with_plain_breaks};
pub use notewright_model::ReadSoFar;
use notewright_model::{Model, ModelError, Predictor, Priority};
use notewright_text::Document;
pub use notewright_text::{ChartRow, Section};

pub use check::{Checked, Finding, FindingKind, KeepGoing, Omission, WordSurprise};
use check::{Reading, Review};
use complete::Completer;
pub use complete::{Backlog, DEFAULT_THRESHOLD, Suggestion, first_word};
use draft::Drafter;
pub use draft::{
    BLANK, BUILT_IN_PHRASES, Extent, FIELDS, Origin, OutlineCounter, Outlines, Piece, Revision, Stop, expand,
    expand_within, has_unknown_field,
};
use known::Known;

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
    author: Option<String>,
    known: Known,
    outlines: Arc<Outlines>,
    /// The note as of the last check.
    document: Document,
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
        Ok(self.completing(predictor, note_type, chart))
    }

    /// Reads nothing, and no keystroke will wait for much reading. Its suggestions are those of `open`
    /// whenever the network is near the cursor, where `catch_up` and the keystrokes themselves bring it.
    pub fn open_with_deadline(&self, note_type: &str, chart: &Chart) -> Result<OpenNote, ModelError> {
        let predictor = self.model.open(note_type, chart, Priority::Keystroke)?;
        let context = Some(predictor.encode("")?).filter(|context| context.len() > SHORT_CONTEXT);
        let mut note = self.completing(predictor, note_type, chart);
        note.completer.forecaster.set_deadline(context.unwrap_or_default());
        Ok(note)
    }

    fn completing(&self, predictor: Predictor, note_type: &str, chart: &Chart) -> OpenNote {
        OpenNote {
            known: self.index(note_type, chart),
            completer: Completer::new(predictor, note_type, chart, self.threshold),
        }
    }

    /// Quick: the model reads the chart only when it is first needed.
    pub fn reviewer(&self, note_type: &str, chart: &Chart) -> Result<Reviewer, ModelError> {
        Ok(Reviewer {
            note_type: note_type.to_owned(),
            author: None,
            document: Document::default(),
            known: self.index(note_type, chart),
            outlines: self.outlines.clone(),
            reading: Reading::new(self.model.open(note_type, chart, Priority::Background)?),
        })
    }

    fn index(&self, note_type: &str, chart: &Chart) -> Known {
        Known::new(note_type, chart, &self.drugs, self.model.clone())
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
        self.completer.complete(
            &self.known,
            (&with_plain_breaks(before), &with_plain_breaks(after)),
            keep_going,
        )
    }

    pub fn read_so_far(&self) -> Option<ReadSoFar> {
        self.completer.forecaster.predictor.read_so_far()
    }

    pub fn backlog(&self) -> Backlog {
        self.completer.forecaster.backlog()
    }

    /// Reads one short slice of the backlog.
    pub fn catch_up(&mut self) -> Result<(), ModelError> {
        self.completer.catch_up(&self.known)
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

    /// Spares it reading what completion has read of the same note.
    pub fn borrow(&mut self, read: ReadSoFar) {
        self.reading.borrow(read);
    }

    /// None if it was ended early; what was read is kept.
    pub fn check(&mut self, text: &str, keep_going: KeepGoing) -> Result<Option<Checked>, ModelError> {
        self.check_down_to(text, 0.0, keep_going)
    }

    /// For evaluation: also the model's findings whose margin is below zero, down to `least_margin`.
    pub fn check_down_to(
        &mut self,
        text: &str,
        least_margin: f32,
        keep_going: KeepGoing,
    ) -> Result<Option<Checked>, ModelError> {
        self.document = self.known.facts.reader.reread(&self.document, text);
        Review::new(&self.known, text, &self.document).with_model(&mut self.reading, least_margin, keep_going)
    }

    /// All of a check but the model's findings. It takes milliseconds.
    pub fn check_by_rules(&mut self, text: &str) -> Checked {
        self.document = self.known.facts.reader.reread(&self.document, text);
        Review::new(&self.known, text, &self.document).by_rules()
    }

    /// How surprising each word is, and what the model expected there. None if it was ended early.
    pub fn surprise(
        &mut self,
        text: &str,
        keep_going: KeepGoing,
    ) -> Result<Option<Vec<WordSurprise>>, ModelError> {
        self.reading.surprise(text, keep_going)
    }

    /// A draft then follows this author's last note, if there is one.
    pub fn set_author(&mut self, name: &str) {
        self.author = Some(name.to_owned());
    }

    /// All of `text`, as of now. Only the `Revised` pieces differ from it.
    pub fn bring_up_to_date(&self, text: &str) -> Vec<Piece> {
        draft::update_pasted(&self.known, text)
    }

    /// Hands each piece of what follows `before` to `emit`, which returns false to cancel.
    pub fn draft(
        &mut self,
        before: &str,
        extent: Extent,
        emit: &mut dyn FnMut(Piece) -> bool,
    ) -> Result<Stop, ModelError> {
        let Self { note_type, author, known, outlines, reading, .. } = self;
        Drafter { note_type, author: author.as_deref(), chart: &known.facts.chart, known, outlines, reading }
            .draft(before, extent, emit)
    }
}
