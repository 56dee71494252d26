//! Chooses among likely continuations by the keystrokes that each is expected to save.

use notewright_chart::lexer::lex;

use super::Suggestion;
use super::search::Candidate;

/// A wrong ending costs no keystroke, since the first word can be taken alone, but it costs attention.
pub const LEAST_CHANCE_OF_ENDING: f32 = 0.2;
/// A word saves a keystroke by riding along with the one before, and a little more for its length,
/// since it might not have been offered by itself.
const WORTH_OF_A_CHARACTER: f32 = 0.05;

pub fn best(
    candidates: &[Candidate],
    threshold: f32,
    is_allowed: impl Fn(&str) -> bool,
) -> Option<Suggestion> {
    let appraise = |candidate: &Candidate| {
        let Candidate { text, probability } = candidate;
        let least = least_to_take(text);
        let share_it = candidates
            .iter()
            .filter(|other| other.text.starts_with(least) && first_word(&other.text) == first_word(text));
        let confidence = share_it.map(|other| other.probability).fold(0.0, f32::max);
        let is_worth_showing = confidence >= threshold && *probability >= LEAST_CHANCE_OF_ENDING * confidence;
        let saving = probability * worth(text) + (confidence - probability) * worth(least);
        (is_worth_showing && text.chars().nth(1).is_some())
            .then(|| (saving, Suggestion { text: text.clone(), confidence }))
    };
    let mut appraised: Vec<_> = candidates.iter().filter_map(appraise).collect();
    appraised.sort_by(|a, b| b.0.total_cmp(&a.0));
    let is_safe =
        |text: &str| is_allowed(text) && !text.contains(|sign: char| sign.is_control() && sign != '\n');
    appraised.into_iter().map(|(_, suggestion)| suggestion).find(|suggestion| is_safe(&suggestion.text))
}

/// Any white space, then a run of word characters or a run of signs.
pub fn first_word(text: &str) -> &str {
    let word = text.trim_start();
    let is_word = word.starts_with(is_word_character);
    let length = word
        .find(|next: char| next.is_whitespace() || is_word_character(next) != is_word)
        .unwrap_or(word.len());
    &text[..text.len() - word.len() + length]
}

/// The shortest part of a suggestion that is worth a key: a single character is as quick to type.
pub fn least_to_take(text: &str) -> &str {
    Some(first_word(text)).filter(|word| word.chars().nth(1).is_some()).unwrap_or(text)
}

/// Whether inserting `text` would double what follows the cursor, or run past the rest of its line.
pub fn repeats(text: &str, after: &str) -> bool {
    let rest_of_line = after[..after.floor_char_boundary(200)].lines().next().unwrap_or_default().trim();
    let next = first_word(after[..after.floor_char_boundary(200)].trim_start()).to_lowercase();
    let doubles_word = lex(text).iter().any(|word| !word.is_sign() && word.text.to_lowercase() == next)
        || text.to_lowercase().contains(&next) && next.len() > 3;
    let doubles_sign = rest_of_line.starts_with(['.', ',', ':', ';']) && !text.ends_with(is_word_character);
    doubles_word || doubles_sign || (!rest_of_line.is_empty() && text.contains('\n'))
}

/// The rest of a number that `after` begins with, as in "1|.5" and "|/70".
pub fn rest_of_number(after: &str) -> Option<&str> {
    let length = after.find(|it: char| !it.is_ascii_digit() && !".,/:".contains(it)).unwrap_or(after.len());
    Some(after[..length].trim_end_matches(|it: char| !it.is_ascii_digit())).filter(|rest| !rest.is_empty())
}

pub fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn worth(text: &str) -> f32 {
    let rests = std::iter::successors(Some(text), |rest| Some(&rest[first_word(rest).len()..]));
    rests.take_while(|rest| !rest.is_empty()).count() as f32 + WORTH_OF_A_CHARACTER * text.len() as f32
}
