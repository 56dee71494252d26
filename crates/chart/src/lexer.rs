//! Cuts orders, results and notes into words, numbers and signs, so that one parser serves all three.

use std::borrow::Cow;
use std::ops::Range;

/// "40mg" and "HR72" are two tokens each; "b.i.d.", "s/p", "5,000" and "sixty-four" are one.
#[derive(Clone, Debug, PartialEq)]
pub struct Token<'a> {
    pub text: &'a str,
    /// In lower case, without the dots of an abbreviation or a possessive ending, and with one spelling for
    /// each dash and arrow.
    pub plain: Cow<'a, str>,
    pub start: usize,
    pub shape: Shape,
    /// Whether it touches the token before.
    pub is_joined: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Word,
    Number(f64),
    NumberWord(f64),
    Sign,
}

pub fn lex(text: &str) -> Vec<Token<'_>> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut end = 0;
    while let Some(start) = text[end..].find(|it: char| !it.is_whitespace()).map(|offset| end + offset) {
        let rest = &text[start..];
        let is_joined = start == end && start > 0;
        let (length, shape, plain) =
            number(rest, is_joined && !text[..start].ends_with(['(', '<', '>', '=']))
                .or_else(|| word(rest))
                .unwrap_or_else(|| sign(rest));
        end = start + length;
        tokens.push(Token { text: &text[start..end], plain, start, shape, is_joined });
    }
    tokens
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn bytes(&self) -> Range<usize> {
        self.start..self.end()
    }

    pub fn is(&self, plain: &str) -> bool {
        self.plain == plain
    }

    pub fn is_word(&self) -> bool {
        self.shape == Shape::Word
    }

    pub fn is_sign(&self) -> bool {
        self.shape == Shape::Sign
    }

    /// In figures or in words.
    pub fn number(&self) -> Option<f64> {
        match self.shape {
            Shape::Number(number) | Shape::NumberWord(number) => Some(number),
            Shape::Word | Shape::Sign => None,
        }
    }

    pub fn figures(&self) -> Option<f64> {
        self.number().filter(|_| matches!(self.shape, Shape::Number(_)))
    }

    pub fn is_capitalized(&self) -> bool {
        self.text.starts_with(char::is_uppercase)
    }

    pub fn is_all_capitals(&self) -> bool {
        !self.text.contains(char::is_lowercase)
    }
}

type Cut<'a> = (usize, Shape, Cow<'a, str>);

fn number(text: &str, follows_directly: bool) -> Option<Cut<'_>> {
    let digits = |from: usize| text[from..].bytes().take_while(u8::is_ascii_digit).count();
    let mut end = digits(0);
    if end == 0 && follows_directly {
        return None;
    }
    if (1..=3).contains(&end) && !text.starts_with('0') {
        while text[end..].starts_with(',') && digits(end + 1) == 3 && !text[end + 4..].starts_with('/')
            || text[end..].starts_with(",000")
        {
            end += 4;
        }
    }
    if text[end..].starts_with('.') && digits(end + 1) > 0 {
        end += 1 + digits(end + 1);
    }
    let plain =
        if text[..end].contains(',') { text[..end].replace(',', "").into() } else { text[..end].into() };
    let value = Cow::<str>::as_ref(&plain).parse().ok().filter(|value: &f64| value.is_finite())?;
    Some((end, Shape::Number(value), plain))
}

fn word(text: &str) -> Option<Cut<'_>> {
    let letters =
        |from: usize| text[from..].find(|it: char| !it.is_alphabetic()).unwrap_or(text.len() - from);
    let mut end = Some(letters(0)).filter(|length| *length > 0)?;
    if end == 1 {
        // Single letters make one word across dots and slashes, as in "p.r.n." and "c/d/i".
        let separator = text[1..].chars().next().filter(|sign| matches!(sign, '.' | '/' | '&'));
        while let Some(separator) = separator
            && text[end..].starts_with(separator)
            && letters(end + 1) == 1
        {
            end += 2;
        }
    }
    if let Some(apostrophe) = text[end..].chars().next().filter(|sign| matches!(sign, '\'' | '’')) {
        let ending = letters(end + apostrophe.len_utf8());
        end += if ending > 0 { apostrophe.len_utf8() + ending } else { 0 };
    }
    let written = &text[..end];
    if written.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return Some(number_word(text, written).unwrap_or((end, Shape::Word, written.into())));
    }
    let plain = written.to_lowercase().replace('’', "'").replace(['µ', 'μ'], "u").replace('.', "");
    let plain = plain.strip_suffix("'s").map_or_else(|| plain.clone(), str::to_owned);
    let number = number_word(text, &plain).filter(|_| plain.len() == end);
    Some(number.unwrap_or((end, Shape::Word, plain.into())))
}

/// `first` is the first word of `text`, in lower case.
fn number_word<'a>(text: &'a str, first: &str) -> Option<Cut<'a>> {
    const ONES: [&str; 20] = [
        "zero",
        "one",
        "two",
        "three",
        "four",
        "five",
        "six",
        "seven",
        "eight",
        "nine",
        "ten",
        "eleven",
        "twelve",
        "thirteen",
        "fourteen",
        "fifteen",
        "sixteen",
        "seventeen",
        "eighteen",
        "nineteen",
    ];
    const TENS: [&str; 8] = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];
    let (mut end, mut value) = (first.len(), ONES.iter().position(|name| *name == first));
    const ORDINALS: [&str; 13] = [
        "second",
        "third",
        "fourth",
        "fifth",
        "sixth",
        "seventh",
        "eighth",
        "ninth",
        "tenth",
        "eleventh",
        "twelfth",
        "thirteenth",
        "fourteenth",
    ];
    value = value.or_else(|| Some(2 + ORDINALS.iter().position(|name| *name == first)?));
    if let Some(tens) = TENS.iter().position(|name| *name == first) {
        let next = text[end..]
            .strip_prefix(['-', ' '])
            .and_then(|rest| rest.split(|it: char| !it.is_alphabetic()).next());
        let ones = (1..10).find(|&ones| next.is_some_and(|next| next.eq_ignore_ascii_case(ONES[ones])));
        end += ones.map_or(0, |ones| 1 + ONES[ones].len());
        value = Some(20 + 10 * tens + ones.unwrap_or(0));
    }
    value.map(|value| (end, Shape::NumberWord(value as f64), value.to_string().into()))
}

fn sign(text: &str) -> Cut<'_> {
    const SPELLINGS: [(&str, &str); 16] = [
        ("-->", "→"),
        ("->", "→"),
        ("=>", "→"),
        ("<--", "←"),
        ("<-", "←"),
        ("<=", "<"),
        (">=", ">"),
        ("≤", "<"),
        ("≥", ">"),
        ("‐", "-"),
        ("‑", "-"),
        ("–", "-"),
        ("—", "-"),
        ("×", "x"),
        ("º", "°"),
        ("’", "'"),
    ];
    let first = &text[..text.chars().next().map_or(0, char::len_utf8)];
    let (written, plain) =
        SPELLINGS.into_iter().find(|(written, _)| text.starts_with(written)).unwrap_or((first, first));
    (written.len(), Shape::Sign, plain.into())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn cuts_as_a_clinician_reads() {
        let plain: Vec<_> = lex("Mum's 40mg p.o. B.I.D, s/p 5,000U .5 K4.1->3 sixty-four d/c'd 37,108/70")
            .into_iter()
            .map(|token| token.plain)
            .collect();
        assert_eq!(plain.join(" "), "mum 40 mg po . bid , s/p 5000 u .5 k 4.1 → 3 64 d/c'd 37 , 108 / 70");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn tokens_and_spaces_make_up_the_text(text in r"(\PC|[ .,/'’\n0-9aé]|forty|,000|K){0,40}") {
            let mut end = 0;
            for token in lex(&text) {
                prop_assert!(text[end..token.start].trim().is_empty() && !token.text.is_empty());
                prop_assert_eq!(&text[token.bytes()], token.text);
                end = token.end();
            }
            prop_assert!(text[end..].trim().is_empty());
        }
    }
}
