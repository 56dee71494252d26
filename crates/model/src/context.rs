//! The chart as the text that a pretrained network reads before the note.

use std::collections::HashSet;

use notewright_chart::{Age, Chart, Measurement, Medication, Sex};

use crate::{MOST_BYTES_PER_TOKEN, ModelError, Vocabulary};

/// The share of the list in focus. With the others' it leaves room for the demographics and the heading.
const PERCENT_IN_FOCUS: usize = 40;

/// What bears on one section of a note. The default suits its opening.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Focus {
    /// Stands in place of the newest notes.
    pub passage: Option<Passage>,
    /// Takes what more it needs from the earlier notes' room.
    pub list: Option<List>,
}

/// One of the chart's notes, from a byte of its text on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Passage {
    pub note: usize,
    pub from: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum List {
    Problems,
    Medications,
    Labs,
}

/// The tokens that the chart may take of a network's window, in serving and in tuning.
pub fn budget(window: usize) -> usize {
    window / 2
}

/// Each list has its own share of `budget` tokens, so that none can push out another.
/// Earlier notes take the rest, which is at least a third unless a list is in focus.
pub fn encode(
    vocabulary: &Vocabulary,
    note_type: &str,
    chart: &Chart,
    focus: Focus,
    budget: usize,
) -> Result<String, ModelError> {
    let cultures =
        chart.microbiology.iter().rev().map(|culture| format!("{}: {}", culture.specimen, culture.result));
    let share = |list, usual| if focus.list == Some(list) { PERCENT_IN_FOCUS } else { usual };
    let lists = [
        ("Problems", share(List::Problems, 8), chart.problems.clone()),
        ("Allergies", 4, chart.allergies.clone()),
        (
            "Medications",
            share(List::Medications, 18),
            chart.medications.iter().map(Medication::to_string).collect(),
        ),
        ("Labs", share(List::Labs, 18), latest_of_each(&chart.labs)),
        ("Vitals", 6, latest_of_each(&chart.vitals)),
        ("Cultures", 4, cultures.collect()),
    ];
    let mut facts = demographics(chart);
    for (title, percent, items) in lists {
        facts += &list(vocabulary, title, &items, budget * percent / 100)?;
    }
    let tail = format!("{facts}\n{}", heading(note_type));
    let left = budget.saturating_sub(vocabulary.encode(&tail)?.len());
    let passage = focus.passage.and_then(|Passage { note, from }| {
        let note = chart.notes.get(note)?;
        Some((&note.note_type[..], note.text.get(from..)?))
    });
    let earlier = match passage {
        Some(passage) => earlier_notes(vocabulary, [passage], left),
        None => earlier_notes(
            vocabulary,
            chart.notes.iter().rev().map(|it| (&it.note_type[..], &it.text[..])),
            left,
        ),
    };
    Ok(earlier? + &tail)
}

/// What stands directly before a note's text, here and wherever the memories read one.
pub fn heading(note_type: &str) -> String {
    let note_type = one_line(&note_type[..note_type.floor_char_boundary(60)]);
    let suffix = if note_type.to_lowercase().ends_with("note") { "" } else { " note" };
    format!("{note_type}{suffix}.\n\n")
}

/// A note as the network and the memories read it.
pub fn headed(note_type: &str, text: &str) -> String {
    heading(note_type) + text
}

fn demographics(chart: &Chart) -> String {
    let sex = chart.sex.map(|sex| match sex {
        Sex::Female => "female",
        Sex::Male => "male",
    });
    match (chart.spoken_age().map(Age::adjective), sex) {
        (Some(Some(age)), sex) => format!("Patient: {age} {}.\n", sex.unwrap_or("patient")),
        (Some(None), Some(sex)) => format!("Patient: {sex} infant.\n"),
        (Some(None), None) => "Patient: infant.\n".to_owned(),
        (None, Some(sex)) => format!("Patient: {sex}.\n"),
        (None, None) => String::new(),
    }
}

/// Abnormal results first, then the newest: the order in which they claim the budget.
fn latest_of_each(measurements: &[Measurement]) -> Vec<String> {
    let mut seen = HashSet::new();
    let mut latest: Vec<_> =
        measurements.iter().rev().filter(|measurement| seen.insert(&measurement.name)).collect();
    latest.sort_by_key(|measurement| !measurement.abnormal);
    latest.into_iter().map(|measurement| format!("{} {}", measurement.name, measurement.value)).collect()
}

fn list(vocabulary: &Vocabulary, title: &str, items: &[String], budget: usize) -> Result<String, ModelError> {
    let mut left = budget.saturating_sub(vocabulary.encode(&format!("{title}:\n"))?.len());
    let mut kept = Vec::new();
    for item in items.iter().take(budget).map(|item| one_line(item)) {
        if let Some(rest) = left.checked_sub(vocabulary.encode(&format!(" {item},"))?.len()) {
            left = rest;
            kept.push(item);
        }
    }
    Ok(if kept.is_empty() { String::new() } else { format!("{title}: {}.\n", kept.join(", ")) })
}

/// The newest notes that fit, oldest first. The newest is cut rather than left out.
fn earlier_notes<'a>(
    vocabulary: &Vocabulary,
    newest_first: impl IntoIterator<Item = (&'a str, &'a str)>,
    mut left: usize,
) -> Result<String, ModelError> {
    let mut kept = String::new();
    for (note_type, text) in newest_first {
        let text = headed(note_type, text[..text.floor_char_boundary(left * MOST_BYTES_PER_TOKEN)].trim());
        let tokens = vocabulary.encode(&text)?;
        let room = left.saturating_sub(2);
        if tokens.len() > room {
            if kept.is_empty() {
                let length = tokens[..room].iter().map(|&token| vocabulary.bytes(token).len()).sum();
                let fitting = &text[..text.floor_char_boundary(length)];
                kept = fitting.rsplit_once(char::is_whitespace).map_or("", |(words, _)| words).to_owned()
                    + "\n\n";
            }
            break;
        }
        left = room - tokens.len();
        kept = text + "\n\n" + &kept;
    }
    Ok(kept)
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
