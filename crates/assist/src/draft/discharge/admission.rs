//! Why the patient came, in the notes' words.

use notewright_text::{Claim, Excerpt, Label, Stretch, Tell};

use super::statement::{Statement, clauses};
use super::stay::{Stay, StayNote};

/// The presentation ends with the sentence that passes so many bytes.
const PRESENTATION_BYTES: usize = 140;

pub fn introduces(sentence: &Excerpt) -> bool {
    sentence.mentions().any(|it| matches!(it.claim, Claim::Age(_)) && !it.context.is_anothers)
}

pub fn reason(stay: &Stay, note: StayNote, sentence: &Excerpt) -> Option<Statement> {
    let text = Some(sentence.text()).filter(|_| introduces(sentence))?;
    let (_, lead) = Tell::all_in(text).into_iter().find(|it| it.0 == Tell::Reason)?;
    let rest = text[lead.end..].trim_start();
    let start = sentence.bytes.end - rest.len();
    // A count of days would be an old one.
    let end = sentence
        .mentions()
        .find(|it| matches!(it.claim, Claim::Day(_)) && it.span.start >= start)
        .map_or(rest.len(), |it| it.span.start - start);
    let end = clauses(rest)
        .into_iter()
        .take_while(|it| it.end <= end && (it.start == 0 || !Tell::Passing.is_in(&rest[it.clone()])))
        .last()?
        .end;
    Some(Statement::whole(stay, note, &rest[..end])).filter(|it| !it.words.is_empty())
}

/// Takes the opening of the history: under its label, or else from where the patient is introduced.
pub fn presentation(stay: &Stay, note: StayNote, all: &mut [Stretch]) -> Vec<Statement> {
    let is_prose =
        |it: &Stretch| it.label.is_none() && it.sentences.iter().any(|it| it.text().ends_with('.'));
    let at = (all.iter().position(|it| it.label == Some(Label::Story)))
        .or_else(|| all.iter().position(|it| it.sentences.iter().any(introduces)))
        .or_else(|| all.iter().position(|it| it.label == Some(Label::Events) || is_prose(it)));
    let Some(sentences) = at.map(|at| &mut all[at].sentences) else { return Vec::new() };
    let mut bytes = 0;
    let count = sentences
        .iter()
        .take_while(|it| {
            let has_room = bytes < PRESENTATION_BYTES;
            bytes += it.bytes.len();
            has_room
        })
        .count();
    sentences.drain(..count).map(|it| Statement::whole(stay, note, it.text())).collect()
}
