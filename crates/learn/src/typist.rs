//! A simulated clinician who retypes a note and takes every suggestion that is right.

use std::ops::Range;
use std::time::{Duration, Instant};

use notewright_assist::{OpenNote, first_word};
use notewright_model::ModelError;

#[derive(Default)]
pub struct Retyped {
    pub characters: usize,
    pub keystrokes: usize,
    pub shown: Vec<Shown>,
    /// For each keystroke's suggestion.
    pub waits: Vec<Duration>,
}

pub struct Shown {
    pub confidence: f32,
    pub taken: bool,
}

/// Retypes `bytes` of `text`, with what precedes them already in place.
pub fn retype(note: &mut OpenNote, text: &str, bytes: Range<usize>) -> Result<Retyped, ModelError> {
    let mut retyped = Retyped::default();
    let mut cursor = text.floor_char_boundary(bytes.start);
    while cursor < bytes.end.min(text.len()) {
        let (before, rest) = text.split_at(cursor);
        let mut taken = None;
        let asked = Instant::now();
        let suggestion = note.complete(before, "")?;
        retyped.waits.push(asked.elapsed());
        if let Some(suggestion) = suggestion {
            taken = [&suggestion.text, first_word(&suggestion.text)]
                .into_iter()
                .find(|part| is_right(part, rest))
                .map(str::len);
            retyped.shown.push(Shown { confidence: suggestion.confidence, taken: taken.is_some() });
        }
        cursor = text.ceil_char_boundary(cursor + taken.unwrap_or(1));
        retyped.characters += text[before.len()..cursor].chars().count();
        retyped.keystrokes += 1;
    }
    Ok(retyped)
}

fn is_right(offer: &str, rest: &str) -> bool {
    let ends_a_word =
        |after: &str| !(offer.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric));
    offer.chars().nth(1).is_some() && rest.strip_prefix(offer).is_some_and(ends_a_word)
}
