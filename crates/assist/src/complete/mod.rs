//! Completion: search the model for likely continuations, and offer the one that saves the most.

mod choice;
mod focus;
mod follower;
mod forecast;
mod habit;
mod place;
mod seams;
mod search;
mod worsening;

use std::sync::OnceLock;

use notewright_chart::Chart;
use notewright_model::context::Focus;
use notewright_model::{ModelError, Predictor};
use notewright_text::Document;

use crate::KeepGoing;
use crate::known::Known;
use crate::rule::Cursor;
pub use choice::first_word;
use choice::is_word_character;
use focus::Headings;
use follower::Follower;
pub use forecast::Backlog;
use forecast::Forecaster;
use habit::Habit;
use seams::Seams;

/// Serves until `learn` has fitted one.
pub const DEFAULT_THRESHOLD: f32 = 0.42;
/// How much of a long note is looked at. The start moves in large steps, so that the cache holds.
const NOTE_BYTES: usize = 32_768;

#[derive(Clone, Debug, PartialEq)]
pub struct Suggestion {
    pub text: String,
    /// The chance that its first word is right; of all of it where that word is a single character.
    pub confidence: f32,
}

pub struct Completer {
    pub forecaster: Forecaster,
    note_type: String,
    /// Drafted in the background or at the first keystroke, so that opening need not.
    follower: OnceLock<Option<Follower>>,
    /// Made at the first keystroke.
    headings: Option<Headings>,
    focus: Focus,
    habit: Habit,
    seams: Seams,
    threshold: f32,
    /// The note as of the last keystroke.
    document: Document,
}

impl Completer {
    pub fn new(predictor: Predictor, note_type: &str, chart: &Chart, threshold: f32) -> Self {
        Self {
            forecaster: Forecaster::new(predictor),
            note_type: note_type.to_owned(),
            follower: OnceLock::new(),
            headings: None,
            focus: Focus::default(),
            habit: Habit::default(),
            seams: Seams::of(&chart.notes),
            threshold,
            document: Document::default(),
        }
    }

    pub fn bytes(&self) -> usize {
        self.forecaster.bytes() + self.follower.get().and_then(Option::as_ref).map_or(0, Follower::bytes)
    }

    /// One short slice of the work that the next keystroke would otherwise wait for.
    pub fn catch_up(&mut self, known: &Known) -> Result<(), ModelError> {
        self.follower.get_or_init(|| Follower::new(known, &self.note_type));
        self.forecaster.catch_up()
    }

    pub fn complete(
        &mut self,
        known: &Known,
        (before, after): (&str, &str),
        keep_going: KeepGoing,
    ) -> Result<Option<Suggestion>, ModelError> {
        let skipped = before.len().saturating_sub(NOTE_BYTES) / NOTE_BYTES * NOTE_BYTES;
        let before = &before[before.floor_char_boundary(skipped)..];
        self.forecaster.note_cursor(before, after);
        self.habit.observe(before);
        let number_after = choice::rest_of_number(after);
        let is_inside_a_word = before.ends_with(is_word_character) && after.starts_with(is_word_character);
        if is_inside_a_word {
            return Ok(None);
        }
        let cursor = Cursor::new(known, before, &self.document);
        let answer = cursor.answer().map(|(text, _)| text);
        if let Some(rest) = number_after.filter(|rest| !rest.starts_with(char::is_numeric)) {
            // Within a value, only the chart can say what is missing.
            let missing =
                answer.as_deref().and_then(|answer| answer.strip_suffix(rest)).filter(|it| !it.is_empty());
            return Ok(missing.map(|text| Suggestion { text: text.to_owned(), confidence: 1.0 }));
        }
        self.refocus(known, before)?;
        let doubts = self.habit.doubts();
        let mut candidates =
            search::continuations(&mut self.forecaster, before, &doubts, self.threshold, keep_going)?;
        if !keep_going() {
            return Ok(None);
        }
        candidates.retain(|candidate| !choice::repeats(&candidate.text, after));
        candidates.retain(|candidate| !self.seams.are_crossed(before, &candidate.text));
        let follower = self.follower.get_or_init(|| Follower::new(known, &self.note_type)).as_ref();
        candidates.retain(|candidate| follower.is_none_or(|it| !it.withholds(&candidate.text)));
        let mut best = choice::best(&candidates, self.threshold, |text| cursor.allows(text));
        let followed = follower.and_then(|it| {
            it.suggest((&cursor, before, after), &doubts, (&candidates, best.as_ref()), self.threshold)
        });
        // The draft has the chart's answer too, and knows which one belongs here.
        let answer = answer.filter(|_| followed.as_ref().is_none_or(|it| it.confidence < follower::SURE));
        best = followed.or(best);
        self.document = cursor.into_document();
        // The model's wording of the same fact is nearer to the writer's own.
        let has_answer = |best: &Suggestion, answer: &str| {
            let figures = answer.split(' ').next().unwrap_or(answer);
            best.text.starts_with(answer)
                || (best.text.starts_with(figures) && best.text.len() > figures.len() + 2)
        };
        if let Some(answer) = answer.filter(|answer| !choice::repeats(answer, after))
            && !after.trim_start_matches(' ').starts_with(char::is_numeric)
            && best.as_ref().is_none_or(|best| !has_answer(best, &answer))
        {
            best = Some(Suggestion { text: answer, confidence: 1.0 });
        }
        if let Some(suggestion) = &mut best {
            self.habit.note_shown(&suggestion.text);
            if after.starts_with(is_word_character) {
                suggestion.text.push(' ');
            }
        }
        Ok(best)
    }

    fn refocus(&mut self, known: &Known, before: &str) -> Result<(), ModelError> {
        let predictor = &mut self.forecaster.predictor;
        let headings = match &self.headings {
            Some(headings) => headings,
            None => self.headings.insert(Headings::new(known, &self.note_type, predictor)?),
        };
        let focus = headings.focus(before);
        if focus != self.focus {
            predictor.refocus(&self.note_type, &known.facts.chart, focus)?;
            self.focus = focus;
        }
        Ok(())
    }
}
