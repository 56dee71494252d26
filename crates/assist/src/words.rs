//! Text as words and numbers, with byte offsets that lead back to it.

use std::ops::Range;

/// A run of letters, or a number such as "4.1", "120/80" or "3-0". "40mg" and "HR72" are two each.
#[derive(Clone, Debug)]
pub struct Word<'a> {
    pub text: &'a str,
    pub lower: String,
    pub bytes: Range<usize>,
    /// What stands between the previous word and this one.
    pub gap: &'a str,
    pub starts_sentence: bool,
}

/// A period after these ends no sentence.
const ABBREVIATIONS: &str = "dr mr mrs ms prof st vs approx tab tabs";

pub fn words(text: &str) -> Vec<Word<'_>> {
    let mut words: Vec<Word> = Vec::new();
    let mut end = 0;
    while let Some(start) = text[end..].find(char::is_alphanumeric).map(|offset| end + offset) {
        let gap = &text[end..start];
        end = start + word_length(&text[start..]);
        let word = &text[start..end];
        let starts_sentence = words.last().is_none_or(|previous| {
            let is_short_form =
                previous.is_among(ABBREVIATIONS) || (previous.text.len() == 1 && !gap.contains("  "));
            let has_stop = gap.contains(['.', '?', '!']) && gap.contains(' ');
            let is_wrapped_line =
                gap.trim_matches([' ', '\r']) == "\n" && word.starts_with(char::is_lowercase);
            (gap.contains('\n') && !is_wrapped_line)
                || (has_stop && !is_short_form && !word.starts_with(char::is_lowercase))
        });
        words.push(Word { text: word, lower: word.to_lowercase(), bytes: start..end, gap, starts_sentence });
    }
    words
}

fn word_length(text: &str) -> usize {
    if !text.starts_with(char::is_numeric) {
        return text
            .find(|letter: char| !letter.is_alphanumeric() || letter.is_numeric())
            .unwrap_or(text.len());
    }
    let joins_digits =
        |at: usize, sign| ".,/:-".contains(sign) && text[at + 1..].starts_with(char::is_numeric);
    let is_end = |&(at, sign): &(usize, char)| !sign.is_numeric() && !joins_digits(at, sign);
    text.char_indices().find(is_end).map_or(text.len(), |(at, _)| at)
}

impl Word<'_> {
    /// `list` is words in lower case, separated by spaces.
    pub fn is_among(&self, list: &str) -> bool {
        list.split(' ').any(|listed| listed == self.lower)
    }

    pub fn is_number(&self) -> bool {
        self.text.starts_with(char::is_numeric)
    }

    /// Whether only spaces and dashes stand before it.
    pub fn is_joined(&self) -> bool {
        self.gap.chars().all(|sign| sign.is_whitespace() || matches!(sign, '-' | '\u{2010}'..='\u{2014}'))
    }

    pub fn is_capitalized(&self) -> bool {
        self.text.starts_with(char::is_uppercase)
    }

    pub fn is_all_capitals(&self) -> bool {
        !self.text.contains(char::is_lowercase)
    }
}

/// A text reduced to its words in lower case, for asking whether it holds some words in a row.
#[derive(Clone, Default)]
pub struct Wording(String);

impl Wording {
    pub fn of(words: &[Word]) -> Self {
        Self(words.iter().flat_map(|word| [" ", &word.lower]).chain([" "]).collect())
    }

    pub fn of_texts<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        Self(texts.into_iter().map(|text| Self::of(&words(text)).0).collect())
    }

    pub fn has(&self, phrase: &[Word]) -> bool {
        self.0.contains(&Self::of(phrase).0)
    }

    /// `phrase` is words in lower case, separated by spaces.
    pub fn has_text(&self, phrase: &str) -> bool {
        self.0.contains(&format!(" {phrase} "))
    }
}

pub fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn numbers_stay_whole_and_short_forms_end_no_sentence() {
        let mark = |word: &Word| format!("{}{}", if word.starts_sentence { "|" } else { "" }, word.text);
        let marked: Vec<_> =
            words("Dr. Oh gave 40mg p.o. BID. K 4.1, BP120/80.\nrest").iter().map(mark).collect();
        assert_eq!(marked.join(" "), "|Dr Oh gave 40 mg p o BID |K 4.1 BP 120/80 |rest");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn gaps_and_words_make_up_the_text(text in r"(\PC|[ .,/\n0-9a]){0,40}") {
            let words = words(&text);
            let joined: String = words.iter().flat_map(|word| [word.gap, &text[word.bytes.clone()]]).collect();
            prop_assert!(text.strip_prefix(&joined).is_some_and(|rest| !rest.contains(char::is_alphanumeric)));
        }
    }
}
