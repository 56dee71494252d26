//! How the tables of drugs and measures cut text, so that a name matches however it is spaced.

use std::collections::HashSet;
use std::ops::Range;

/// The byte ranges of words and of single punctuation marks. Spaces, hyphens and slashes only
/// separate, so "piperacillin/tazobactam" is one name and "potassium, chloride" is not.
pub(crate) fn tokens(text: &str) -> impl Iterator<Item = Range<usize>> + Clone {
    let mut characters = text.char_indices().peekable();
    std::iter::from_fn(move || {
        let (start, first) = characters.find(|&(_, character)| !only_separates(character))?;
        if first.is_alphanumeric() {
            while characters.next_if(|(_, character)| character.is_alphanumeric()).is_some() {}
        }
        Some(start..characters.peek().map_or(text.len(), |&(end, _)| end))
    })
}

/// The tokens in lower case with one space between them.
pub(crate) fn key(text: &str) -> String {
    let mut key = String::new();
    tokens(text).for_each(|token| extend_key(&mut key, &text[token]));
    key
}

pub(crate) fn extend_key(key: &mut String, token: &str) {
    if !key.is_empty() {
        key.push(' ');
    }
    key.extend(token.chars().flat_map(char::to_lowercase));
}

/// The words in lower case, without punctuation.
pub(crate) fn words(text: &str) -> Vec<String> {
    let words = text.split(|character: char| !character.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

/// A data file's lines, without headings and blank lines.
pub(crate) fn data_lines(file: &str) -> impl Iterator<Item = &str> {
    file.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

pub(crate) fn word_set(file: &str) -> HashSet<&str> {
    data_lines(file).flat_map(str::split_whitespace).collect()
}

fn only_separates(character: char) -> bool {
    character != '\n' && (character.is_whitespace() || matches!(character, '-' | '/' | '‐' | '‑' | '–'))
}
