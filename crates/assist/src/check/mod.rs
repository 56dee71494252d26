//! Check: what in a note differs from the chart, or is very unlikely. Each kind has its own file.

mod age;
mod allergies;
mod doses;
mod measures;
mod reading;
mod sex;
mod sides;
mod stated_age;
mod stated_values;
mod stopped_drugs;
mod unlikely;
mod wrong_drug;

use std::ops::Range;

use notewright_chart::{Chart, DrugMention};
use notewright_model::ModelError;

use crate::chart_row::{ChartRow, Section};
use crate::facts::{Known, Passage, Place};
use crate::sections::{NoteSection, sections, title_has};
use crate::words::words;
pub use reading::{Reading, WordSurprise};
pub(crate) use stated_age::stated_age;
pub(crate) use stated_values::{is_dose_or_time, single_value};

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
    /// The suggestions are guesses, so none may be applied without being chosen.
    pub needs_choice: bool,
    pub kind: FindingKind,
    pub message: String,
    /// Empty where the finding rests on the note alone.
    pub evidence: Vec<ChartRow>,
    /// Replacements for `bytes`, best first.
    pub suggestions: Vec<String>,
    /// How far the model's evidence is above what it takes to show it, in nats; negative for a finding
    /// that only an evaluation asks for. None where a rule decided.
    pub margin: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
struct Review<'a> {
    chart: &'a Chart,
    known: &'a Known,
    passage: Passage<'a>,
    drugs: Vec<DrugMention>,
    sections: Vec<NoteSection>,
}

const RULES: [fn(&Review) -> Vec<Finding>; 7] = [
    age::check,
    sex::check,
    measures::check,
    allergies::check,
    stopped_drugs::check,
    doses::check,
    sides::check,
];

/// In the order of the text, and never overlapping. None if it was ended early.
pub fn check(
    chart: &Chart,
    known: &Known,
    reading: &mut Reading,
    text: &str,
    least_margin: f32,
    keep_going: KeepGoing,
) -> Result<Option<Vec<Finding>>, ModelError> {
    let words = words(text);
    let passage = Passage::new(known, text, &words, 0);
    let review =
        Review { chart, known, passage, drugs: known.drugs.mentions(text), sections: sections(text) };
    let mut findings: Vec<Finding> = Vec::new();
    // A rule's finding says more than the model's about the same words, so the first one stays.
    let mut add = |finding: Finding| {
        let at = findings.partition_point(|other| other.bytes.end <= finding.bytes.start);
        let is_free = findings.get(at).is_none_or(|next| finding.bytes.end <= next.bytes.start);
        if is_free && finding.margin.is_none_or(|margin| margin >= least_margin) {
            findings.insert(at, finding);
        }
    };
    RULES.iter().flat_map(|rule| rule(&review)).for_each(&mut add);

    reading.start(text)?;
    let suspects = unlikely::suspects(&review);
    let (spans, mut judged): (Vec<_>, _) = (suspects.iter().map(|it| it.word().bytes.clone()).collect(), 0);
    // The model reads the note once, and tries replacements as it passes each doubtful word.
    for drug in wrong_drug::suspects(&review).map(Some).chain([None]) {
        let before_drug = spans.partition_point(|span| drug.is_none_or(|drug| span.start < drug.bytes.start));
        while judged < before_drug {
            if !keep_going() {
                return Ok(None);
            }
            let scored = reading.score(&spans[judged..before_drug])?;
            for word in &suspects[judged..judged + scored] {
                unlikely::judge(&review, reading, word)?.into_iter().for_each(&mut add);
            }
            judged += scored;
        }
        if !keep_going() {
            return Ok(None);
        }
        if let Some(drug) = drug {
            wrong_drug::judge(&review, reading, drug)?.into_iter().for_each(&mut add);
        }
    }
    Ok(Some(findings))
}

impl FindingKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Age => "age",
            Self::Sex => "sex",
            Self::Lab => "lab",
            Self::Vital => "vital",
            Self::Drug => "drug",
            Self::Dose => "dose",
            Self::Allergy => "allergy",
            Self::Side => "side",
            Self::Stale => "stale",
            Self::Schedule => "schedule",
            Self::Stopped => "stopped",
            Self::Words => "words",
            Self::Culture => "culture",
            Self::Day => "day",
            Self::Contradiction => "contradiction",
            Self::Unlikely => "unlikely",
        }
    }
}

impl Finding {
    fn new(bytes: Range<usize>, kind: FindingKind, message: String) -> Self {
        Self { claim: bytes.clone(), needs_choice: false, bytes, kind, message, evidence: Vec::new(), suggestions: Vec::new(), margin: None }
    }

    fn resting_on(self, evidence: impl IntoIterator<Item = ChartRow>) -> Self {
        Self { evidence: evidence.into_iter().collect(), ..self }
    }

    fn suggesting(mut self, suggestions: impl IntoIterator<Item = String>) -> Self {
        for suggestion in suggestions {
            if !self.suggestions.contains(&suggestion) {
                self.suggestions.push(suggestion);
            }
        }
        self
    }
}

impl Review<'_> {
    fn row(&self, section: Section, index: usize) -> ChartRow {
        ChartRow::new(self.chart, section, index)
    }

    fn places(&self) -> impl Iterator<Item = Place<'_>> {
        self.passage.added_places()
    }

    /// The words that end within `bytes` or at its end.
    fn places_within(&self, bytes: Range<usize>) -> impl Iterator<Item = Place<'_>> {
        self.passage.places_from(bytes.start).take_while(move |place| place.word().bytes.end <= bytes.end)
    }

    /// Where the next `count` words after `start` end.
    fn end_of_words(&self, start: usize, count: usize) -> usize {
        self.passage.places_from(start).take(count).last().map_or(start, |last| last.word().bytes.end)
    }

    /// Each drug that the note names, with its first and last word.
    fn placed_drugs(&self) -> impl Iterator<Item = (&DrugMention, Place<'_>, Place<'_>)> {
        self.drugs.iter().filter_map(|drug| {
            let words = || self.places_within(drug.bytes.clone());
            Some((drug, words().next()?, words().last()?))
        })
    }

    /// Whether the heading above `place` has one of these words.
    fn is_under(&self, place: &Place, heading_words: &str) -> bool {
        let above = self.sections.partition_point(|section| section.body.start <= place.word().bytes.start);
        let title = above.checked_sub(1).map_or("", |index| &self.sections[index].title);
        title_has(title, heading_words)
    }
}

/// `replacement` in the letter case of `original`.
fn cased_like(original: &str, replacement: &str) -> String {
    if original.chars().nth(1).is_some() && !original.contains(char::is_lowercase) {
        return replacement.to_uppercase();
    }
    let mut letters = replacement.chars();
    match letters.next().filter(|_| original.starts_with(char::is_uppercase)) {
        Some(first) => first.to_uppercase().chain(letters).collect(),
        None => replacement.to_owned(),
    }
}
