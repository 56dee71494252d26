//! The sentence that introduces the patient: the chart's facts, in the words that the model expects here.

use notewright_chart::{Age, Sex};
use notewright_model::ModelError;
use notewright_text::{ChartRow, Claim, Section};

use super::Piece;
use super::fields::{List, join};
use crate::check::Reading;
use crate::known::Known;

const SUBJECTS: [&str; 5] = ["The patient is ", "This is ", "This patient is ", "Patient is ", "Pt is "];
const AGE_FORMS: [&str; 4] = ["-year-old", " year old", " yo", " y/o"];
const ADULT_FROM: u32 = 18;
const MOST_PROBLEMS: usize = 4;

/// Empty if the chart has no age to give, or `text` has given it already.
pub fn write(known: &Known, reading: &mut Reading, text: &str) -> Result<Vec<Piece>, ModelError> {
    let chart = &known.facts.chart;
    let is_given =
        known.facts.reader.read(text).mentions().any(|(_, _, it)| matches!(it.claim, Claim::Age(_)));
    let (age, forms) = match chart.spoken_age().filter(|_| !is_given) {
        None | Some(Age::Years(0)) => return Ok(Vec::new()),
        Some(Age::Years(years)) => (years, &AGE_FORMS[..]),
        Some(Age::Months(months)) => (months, &["-month-old"][..]),
        Some(Age::Days(days)) => (days, &["-day-old"][..]),
    };
    let article = if matches!(age, 8 | 11 | 18 | 80..=89) { "an " } else { "a " };
    let nouns = match (chart.sex, chart.age >= Some(ADULT_FROM)) {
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
        forms.iter().flat_map(|form| nouns.map(|noun| format!("{age}{form}{noun}"))).collect();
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
