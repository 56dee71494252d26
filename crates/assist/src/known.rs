//! What the assistant knows while one note is open.

use notewright_chart::{Chart, DrugNames};
use notewright_model::Model;
use notewright_text::{ChartRow, Facts, Row, Wording};

pub struct Known {
    pub facts: Facts,
    pub name: Wording,
    pub problems: Wording,
    model: Model,
}

impl Known {
    pub fn new(note_type: &str, chart: &Chart, drugs: &DrugNames, model: Model) -> Self {
        Self {
            facts: Facts::new(chart, drugs, note_type),
            name: Wording::of_texts(chart.name.as_deref()),
            problems: Wording::of_texts(chart.problems.iter().map(String::as_str)),
            model,
        }
    }

    pub fn row(&self, (section, index): Row) -> ChartRow {
        ChartRow::new(&self.facts.chart, section, index)
    }

    /// Whether the vocabulary has `lower` whole, as it has common words and no rare ones.
    pub fn is_common_word(&self, lower: &str) -> bool {
        self.model.vocabulary().encode_word(lower).is_ok_and(|tokens| tokens.len() == 1)
    }

    /// Whether people write `lower` in lower case, as they do not write a name.
    pub fn is_ordinary_word(&self, lower: &str) -> bool {
        let Ok(tokens) = self.model.vocabulary().encode_word(lower) else { return false };
        tokens.len() == 1
            || self.model.phrases.as_ref().is_some_and(|site| site.contains(&tokens).unwrap_or(false))
    }
}
