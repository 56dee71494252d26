//! Whether a text holds some words in a row, whatever their case and punctuation.

use notewright_chart::lexer::lex;

#[derive(Clone, Debug, Default)]
pub struct Wording(String);

impl Wording {
    pub fn of(text: &str) -> Self {
        let tokens = lex(text);
        Self(
            tokens
                .iter()
                .filter(|it| !it.is_sign())
                .flat_map(|word| [" ", &word.plain])
                .chain([" "])
                .collect(),
        )
    }

    /// No phrase runs from one text into the next.
    pub fn of_texts<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        Self(texts.into_iter().map(|text| Self::of(text).0).collect())
    }

    pub fn has(&self, phrase: &str) -> bool {
        self.holds(&Self::of(phrase))
    }

    pub fn holds(&self, phrase: &Self) -> bool {
        phrase.0.len() > 1 && self.0.contains(&phrase.0)
    }
}
