//! The sentence that introduces the patient: the chart's facts, in the words that the model expects here.

use notewright_chart::{Chart, Sex};
use notewright_model::ModelError;

use super::Piece;
use super::fields::{List, join};
use crate::chart_row::{ChartRow, Section};
use crate::check::Reading;
use crate::words::Wording;

const SUBJECTS: [&str; 5] = ["The patient is ", "This is ", "This patient is ", "Patient is ", "Pt is "];
const AGE_FORMS: [&str; 4] = ["-year-old", " year old", " yo", " y/o"];
const ADULT_FROM: u32 = 18;
const MOST_PROBLEMS: usize = 4;

/// Empty if the chart has no age to give, or `text` has given it already.
pub fn write(chart: &Chart, reading: &mut Reading, text: &str) -> Result<Vec<Piece>, ModelError> {
    let wording = Wording::of_texts([text]);
    let is_given = |age| ["year", "yo", "y"].iter().any(|unit| wording.has_text(&format!("{age} {unit}")));
    let Some(age) = chart.age.filter(|&age| age > 0 && !is_given(age)) else { return Ok(Vec::new()) };
    let article = if matches!(age, 8 | 11 | 18 | 80..=89) { "an " } else { "a " };
    let nouns = match (chart.sex, age >= ADULT_FROM) {
        (Some(Sex::Female), true) => [" female", " woman"],
        (Some(Sex::Female), false) => [" female", " girl"],
        (Some(Sex::Male), true) => [" male", " man"],
        (Some(Sex::Male), false) => [" male", " boy"],
        (None, _) => ["", ""],
    };
    let subject =
        likeliest(reading, text, SUBJECTS.map(|subject| format!("{subject}{article}{age}")).to_vec())?;
    let subject = format!("{}{article}", SUBJECTS[subject]);
    let descriptions: Vec<_> =
        AGE_FORMS.iter().flat_map(|form| nouns.map(|noun| format!("{age}{form}{noun}"))).collect();
    let description = &descriptions[likeliest(reading, &format!("{text}{subject}"), descriptions.clone())?];

    let mut pieces = vec![
        Piece::structure(subject),
        Piece::from_chart(description, ChartRow::new(chart, Section::Patient, 0)),
    ];
    // A longer list has a section of its own, and a choice from it would be a judgement.
    if (1..=MOST_PROBLEMS).contains(&chart.problems.len()) {
        pieces.push(Piece::structure(" with "));
        pieces.extend(join(List::Problems.items(chart).into_iter().map(|problem| vec![problem]), "; "));
    }
    pieces.push(Piece::structure("."));
    Ok(pieces)
}

fn likeliest(reading: &mut Reading, text: &str, endings: Vec<String>) -> Result<usize, ModelError> {
    reading.start(text)?;
    let endings: Vec<_> = endings.iter().map(String::as_str).collect();
    let nats = reading.try_out(text.len()..text.len(), &endings, text.len())?;
    Ok((0..nats.len()).min_by(|&one, &other| nats[one].total_cmp(&nats[other])).unwrap_or(0))
}
