//! What in a note could tell who a person is: names, dates, and numbers and addresses to reach them by.
//!
//! Training's masks and the site's memory both leave out what is found here. To take a word for a name costs
//! them little, so this errs that way, where the fact rule and Check cannot.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use notewright_chart::lexer::{Token, lex};
use notewright_chart::lexicon::Lexicon;
use notewright_chart::{DrugNames, Patient};
use regex::Regex;

use crate::claims::{may_hold_a_date, name_kind};
use crate::sentence::Sentence;
use crate::words::is_listed;
use crate::{Claim, NameKind, Reader, layout};

static TERMS: LazyLock<Lexicon<&str>> =
    LazyLock::new(|| Lexicon::from_table(include_str!("../data/identifiers.txt"), Some));

static CONTACT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = concat!(
        r"[^\s@<>(),;:]+@[^\s@<>(),;:]+\.[A-Za-z]{2,}|(?:https?://|www\.)\S+",
        r"|\(?\b\d{3}\)?[ .-]?\d{3}[ .-]\d{4}\b|\+\d[\d ().-]{7,}\d|\b0\d{1,4}[ -]\d{3,4}[ -]\d{3,4}\b",
        // A local number, but not a range such as 500-1000.
        r"|\b[2-9]\d(?:[1-9][.-]\d{4}|0[.-]\d\d(?:\d[1-9]|[1-9]0))\b",
        r"|\b[A-Za-z]*-?\d{5,}[A-Za-z\d_-]*|\b\d{2,}(?:-\d{2,}){2,}\b|\b\d{1,2}\.\d{1,2}\.(?:\d{4}|\d{2})\b",
        r"|(?:\b\d+[A-Za-z]? (?:[NSEW]{1,2}\.? )?(?:(?:\p{Lu}[\p{L}'-]{2,}|\d+(?:st|nd|rd|th)) ){1,3}",
        r"(?:(?i-u:street|avenue|ave|road|rd|lane|ln|drive|boulevard|blvd|court|terrace|crescent|parkway|highway)",
        r"|St|ST|Way|WAY|Place|Circle|Close|Square|Ct|Pl|Hwy)\b|\b(?i-u:p\.? ?o\.? box) \d+)",
        // The flat and the town.
        r"(?:\.?,? (?:(?i-u:apt|apartment|unit|suite|flat)\.? #?|#)[A-Za-z\d]+)?(?:\.?,(?: \p{Lu}\p{L}+){1,3}){0,2}",
        r"|\b[A-Z]{1,2}\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{2}\b",
    );
    // Unicode's word boundaries would send any note with an accent or a dash to the slowest engine.
    Regex::new(&pattern.replace(r"\b", r"(?-u:\b)").replace(r"\d", "[0-9]")).expect("the pattern is fixed")
});

/// A shorter id would match doses and ages.
const SHORTEST_NUMBER: usize = 4;
/// How far a name reaches from the word that gave it away.
const MOST_FURTHER_WORDS: usize = 3;

/// Finds those that any reader would see, and those that only one patient's record tells.
#[derive(Default)]
pub struct Identifiers {
    /// In lower case.
    names: HashSet<String>,
    /// In lower case, without punctuation.
    numbers: Vec<String>,
}

/// Bytes of a text, in no order, and perhaps overlapping.
#[derive(Default)]
pub struct Identifying {
    /// One word each.
    pub names: Vec<Range<usize>>,
    pub others: Vec<Range<usize>>,
}

impl Identifying {
    pub fn all(self) -> Vec<Range<usize>> {
        [self.names, self.others].concat()
    }
}

impl Identifiers {
    pub fn of(patient: &Patient) -> Self {
        let names = patient.name.iter().flat_map(|name| lex(name));
        let numbers = std::iter::once(&patient.id).chain(&patient.record_number);
        let plain = |number: &String| number.to_lowercase().replace(|sign: char| !sign.is_alphanumeric(), "");
        Self {
            names: names.filter(|it| it.is_word() && !is_initial(it)).map(|it| it.plain.into()).collect(),
            numbers: numbers.filter(|number| number.len() >= SHORTEST_NUMBER).map(plain).collect(),
        }
    }

    pub fn find(&self, text: &str) -> Identifying {
        let others = CONTACT.find_iter(text).map(|found| found.range()).collect();
        let mut found = Identifying { names: Vec::new(), others };
        for bytes in layout::lines(text) {
            let line = &text[bytes.clone()];
            let tokens = lex(line);
            let mut words = Words::new(line, &tokens);
            self.mark(&mut words);
            let in_text = |it: Range<usize>| bytes.start + it.start..bytes.start + it.end;
            let names = tokens.iter().zip(words.are_names).filter(|(_, is_name)| *is_name);
            found.names.extend(names.map(|(token, _)| in_text(token.bytes())));
            found.others.extend(words.details.into_iter().chain(dates(line, &tokens)).map(in_text));
        }
        found
    }

    fn mark(&self, words: &mut Words) {
        let tokens = words.line.tokens;
        for (at, token) in tokens.iter().enumerate() {
            let is_sure = |kind| matches!(kind, NameKind::OfPatient | NameKind::OfAnother | NameKind::Listed);
            let is_own = token.is_capitalized() && self.names.contains(&*token.plain);
            // "Nurse assessment" names nobody, but "Dr. He" does.
            let is_plain = || words.is(at, "word") && !words.line.follows(at, ".");
            if is_own || (name_kind(&words.line, at, false).is_some_and(is_sure) && !is_plain()) {
                words.add_name(at);
            }
            if let Some(found) = TERMS.longest(&tokens[at..]) {
                found.meanings.iter().for_each(|meaning| words.follow(meaning, at..at + found.length));
            }
            let ends = self.numbers.iter().filter_map(|number| end_of_number(&tokens[at..], number));
            words.details.extend(ends.map(|end| token.start..end));
        }
    }
}

/// A line, and what has been found in it.
struct Words<'a> {
    line: Sentence<'a>,
    are_names: Vec<bool>,
    details: Vec<Range<usize>>,
}

impl<'a> Words<'a> {
    fn new(line: &'a str, tokens: &'a [Token<'a>]) -> Self {
        let are_names = vec![false; tokens.len()];
        Self { line: Sentence::new(line, tokens, 0, false), are_names, details: Vec::new() }
    }

    /// Takes what a wording of the table points to.
    fn follow(&mut self, meaning: &str, wording: Range<usize>) {
        let (tokens, Range { start, end }) = (self.line.tokens, wording);
        match meaning {
            "before" => {
                let at = end + usize::from(self.line.is(end, "("));
                // Not "Father: CAD" or "WIFE AGREES", but "WIFE: ZELDA".
                let stands_out = |word: &Token| {
                    !word.is_all_capitals()
                        || is_initial(word)
                        || (word.text.len() > 4
                            && (!tokens[start].is_all_capitals() || tokens[at - 1].is_sign()))
                };
                if self.may_be_name(at) && stands_out(&tokens[at]) {
                    self.add_name(at);
                }
            }
            "after" | "after-comma" => {
                let has_comma = self.line.follows(start, ",");
                let at = start.checked_sub(1 + usize::from(has_comma));
                if let Some(at) = at.filter(|&at| (has_comma || meaning == "after") && self.may_be_name(at)) {
                    self.add_name(at);
                }
            }
            "number" => {
                let is_part = |(place, token): &(usize, &Token)| match token.figures() {
                    Some(_) => true,
                    None if token.is_sign() => ["(", ")", "-", "+", "#"].contains(&&*token.plain),
                    None => *place == 0 && token.text.len() <= 3,
                };
                let parts = tokens[end..].iter().enumerate().take_while(is_part);
                let last = parts.filter(|(_, token)| token.figures().is_some()).last();
                let bytes = last.map(|(_, last)| tokens[end].start..last.end());
                self.details.extend(bytes.filter(|bytes| bytes.len() >= SHORTEST_NUMBER));
            }
            "address" => self.details.extend(tokens.get(end).map(|first| first.start..self.line.line.len())),
            _ => {}
        }
    }

    /// With the rest of the name on either side, as in "Zelda Q. van Orl-Tarn" and "Attending: Tarn, Zelda".
    fn add_name(&mut self, at: usize) {
        self.are_names[at] = true;
        let tokens = self.line.tokens;
        let is_labelled = self.line.follows(at, ":");
        for step in [1, -1] {
            let (mut last, mut words) = (at, 0);
            while let Some(next) = last.checked_add_signed(step).filter(|&next| next < tokens.len())
                && words < MOST_FURTHER_WORDS
                && tokens[last.max(next)].start <= tokens[last.min(next)].end() + 1
            {
                let token = &tokens[next];
                let is_link = match &*token.plain {
                    "-" => token.is_joined,
                    "." => next > 0 && is_initial(&tokens[next - 1]),
                    "," => is_labelled && last == at,
                    _ => false,
                };
                if self.may_be_name(next) || self.is(next, "particle") {
                    self.are_names[next] = true;
                    words += usize::from(token.is_capitalized() && !is_initial(token));
                } else if !is_link {
                    break;
                }
                last = next;
            }
        }
    }

    fn may_be_name(&self, at: usize) -> bool {
        self.line.tokens.get(at).is_some_and(|token| {
            let is_plain = || {
                ["word", "after"].iter().any(|meaning| self.is(at, meaning))
                    || ["verb", "connective"].iter().any(|list| is_listed(list, &token.plain))
            };
            token.is_word()
                && token.is_capitalized()
                && ((is_initial(token) && self.line.is(at + 1, ".")) || !is_plain())
        })
    }

    fn is(&self, at: usize, meaning: &str) -> bool {
        TERMS.longest(&self.line.tokens[at..=at]).is_some_and(|found| found.meanings.contains(&meaning))
    }
}

fn is_initial(token: &Token) -> bool {
    token.is_word() && token.text.chars().nth(1).is_none()
}

/// The byte at which `number` ends, if `tokens` begin with it, however it is punctuated.
fn end_of_number(tokens: &[Token], number: &str) -> Option<usize> {
    let mut rest = number.chars().peekable();
    for token in tokens.first().filter(|first| !first.is_sign()).and(Some(tokens))? {
        let mut written = token.text.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase);
        if !written.all(|letter| rest.next() == Some(letter)) {
            return None;
        }
        if rest.peek().is_none() {
            return Some(token.end());
        }
    }
    None
}

/// Only a whole reading tells a date from a score or a dose. It is slow, so few sentences get one.
fn dates(line: &str, tokens: &[Token]) -> Vec<Range<usize>> {
    static READER: LazyLock<Reader> = LazyLock::new(|| Reader::new(DrugNames::built_in()));
    let mut dates = Vec::new();
    for sentence in layout::sentences(tokens).into_iter().filter(|it| may_hold_a_date(&tokens[it.clone()])) {
        let start = tokens[sentence.start].start;
        // The line's end tells the reader that the last number is whole.
        let document = READER.read(&format!("{}\n", &line[start..tokens[sentence.end - 1].end()]));
        for (offset, read, mention) in document.mentions() {
            if mention.claim == Claim::Date && read.text[mention.span.clone()].contains(char::is_numeric) {
                dates.push(start + offset + mention.span.start..start + offset + mention.span.end);
            }
        }
    }
    dates
}
