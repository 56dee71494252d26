//! Help with a note: pure functions of a model, a chart and the text. Knows nothing of I/O.

mod complete;
mod facts;
mod words;

use notewright_chart::{Chart, DrugNames};
use notewright_model::{Model, ModelError};

use complete::Completer;
pub use complete::{DEFAULT_THRESHOLD, Suggestion, first_word};
use facts::FactRule;

/// What all notes share. Cheap to clone.
#[derive(Clone)]
pub struct Assistant {
    pub model: Model,
    pub drugs: DrugNames,
    /// The confidence from which a suggestion is shown.
    pub threshold: f32,
}

/// One note on one patient. Nothing in it is shared with another note.
pub struct OpenNote {
    facts: FactRule,
    completer: Completer,
}

impl Assistant {
    /// With nothing learned.
    pub fn new(model: Model, drugs: DrugNames) -> Self {
        Self { model, drugs, threshold: DEFAULT_THRESHOLD }
    }

    /// Reads the chart, so that the first keystroke need not.
    pub fn open(&self, note_type: &str, chart: &Chart) -> Result<OpenNote, ModelError> {
        let mut predictor = self.model.open(note_type, chart)?;
        predictor.predict(&predictor.encode("")?, &[])?;
        Ok(OpenNote {
            facts: FactRule::new(chart, &self.drugs, self.model.clone()),
            completer: Completer::new(predictor, self.threshold),
        })
    }
}

impl OpenNote {
    /// What to insert between `before` and `after`, if anything is likely enough.
    pub fn complete(&mut self, before: &str, after: &str) -> Result<Option<Suggestion>, ModelError> {
        self.completer.complete(&self.facts, before, after)
    }
}
