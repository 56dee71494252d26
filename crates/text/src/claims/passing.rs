//! Wording that holds only on the day that it is written, and dates as a note writes them.

use std::ops::Range;
use std::sync::LazyLock;

use jiff::civil::{Date, Time};
use notewright_chart::lexer::{Token, lex};
use notewright_chart::lexicon::Lexicon;

use super::{dates, days};
use crate::cased_like;
use crate::sentence::Sentence;

/// The entries of `passing.txt`, which says what each is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Passing {
    #[strum(disabled)]
    Day(i32, Option<&'static str>),
    Night,
    Ago,
    Ahead,
    Nothing,
    Device,
    Breathing,
    Flow,
    Gauge,
    Reading,
    Score,
    Pain,
    Link,
    Among,
    Fleeting,
    Cause,
    Response,
    Plan,
    Aim,
    Hours,
    Preposition,
    Visit,
    Stay,
    Dateline,
    Standard,
    Appraisal,
    Progress,
    Cycle,
    Errand,
    Noon,
    Recurring,
}

static TERMS: LazyLock<Lexicon<Passing>> = LazyLock::new(|| {
    Lexicon::from_table(include_str!("../../data/passing.txt"), |head| match head.strip_prefix("day ") {
        Some(day) => {
            let mut words = day.split(' ');
            Some(Passing::Day(words.next()?.parse().ok()?, words.next()))
        }
        None => head.parse().ok(),
    })
});

impl Passing {
    /// Each wording with its bytes, once for each of its meanings.
    pub fn all_in(text: &str) -> Vec<(Self, Range<usize>)> {
        let tokens = lex(text);
        let (mut all, mut at) = (Vec::new(), 0);
        while at < tokens.len() {
            let Some(found) = TERMS.longest(&tokens[at..]) else {
                at += 1;
                continue;
            };
            let bytes = tokens[at].start..tokens[at + found.length - 1].end();
            all.extend(found.meanings.iter().map(|meaning| (*meaning, bytes.clone())));
            at += found.length;
        }
        all
    }

    pub fn is_in(self, text: &str) -> bool {
        Self::all_in(text).iter().any(|(term, _)| *term == self)
    }

    pub fn is(self, token: &Token) -> bool {
        TERMS.longest(std::slice::from_ref(token)).is_some_and(|found| found.meanings.contains(&self))
    }
}

/// All that can be a date where one is expected, read on the day `today`.
pub fn dates_in(text: &str, today: Date) -> Vec<(Range<usize>, Date)> {
    let tokens = lex(text);
    let sentence = Sentence::new(text, &tokens, 0, false);
    let (mut all, mut at) = (Vec::new(), 0);
    while at < tokens.len() {
        let Some((end, date)) = dates::read(&sentence, at, Some(today), true) else {
            at += 1;
            continue;
        };
        all.extend(date.map(|date| (sentence.bytes(&(at..end)), date)));
        at = end;
    }
    all
}

/// The time of day that `text` starts with: "0600", "6:10" or "6:10 PM". With its length.
pub fn clock_at(text: &str) -> Option<(usize, Time)> {
    let tokens = lex(&text[..text.floor_char_boundary(12)]);
    let (hour, minute, length) = match &tokens[..] {
        [hour, colon, minute, ..] if colon.is(":") && minute.is_joined && minute.text.len() == 2 => {
            (hour.text.parse::<i8>().ok()?, minute.text.parse().ok()?, 3)
        }
        [clock, ..] if dates::is_military_time(clock) => {
            (clock.text.get(..2)?.parse().ok()?, clock.text.get(2..)?.parse().ok()?, 1)
        }
        _ => return None,
    };
    let half = tokens.get(length).filter(|it| it.is("am") || it.is("pm"));
    let hour = half.map_or(hour, |half| hour % 12 + if half.is("pm") { 12 } else { 0 });
    Some((half.unwrap_or(&tokens[length - 1]).end(), Time::new(hour, minute, 0, 0).ok()?))
}

pub fn clock_like(example: &str, time: Time) -> String {
    let format = match example.chars().last() {
        Some('M') => "%-I:%M %p",
        Some('m') => "%-I:%M %P",
        _ if example.contains(':') => "%H:%M",
        _ => "%H%M",
    };
    time.strftime(format).to_string()
}

/// `date` in the style of `example`, which says `shown`.
pub fn date_like(example: &str, shown: Date, date: Date) -> String {
    let tokens = lex(example);
    let is_month = |token: &Token| {
        matches!(days::TERMS.read(std::slice::from_ref(token)), Some((days::Term::Month(_), _)))
    };
    let is_padded = tokens.iter().any(|it| it.text.starts_with('0'))
        || tokens.first().is_some_and(|it| it.text.len() == 4 && !it.is_word());
    let (mut has_month, mut has_day) = (tokens.iter().any(is_month), false);
    let (mut written, mut done) = (String::new(), 0);
    for token in &tokens {
        let number = |number: i8| format!("{number:0width$}", width = 1 + usize::from(is_padded));
        let new = match token.figures() {
            Some(_) if token.text.len() == 4 => date.year().to_string(),
            Some(it) if !has_month && it == f64::from(shown.month()) => {
                has_month = true;
                number(date.month())
            }
            Some(_) if !has_day => {
                has_day = true;
                number(date.day())
            }
            Some(_) => date.strftime("%y").to_string(),
            None if is_month(token) && shown.month() != date.month() => cased_like(
                token.text,
                &date.strftime(if token.text.len() > 3 { "%B" } else { "%b" }).to_string(),
            ),
            None if token.is_word() && token.is_joined && !is_month(token) => {
                ordinal_ending(date.day().into()).to_owned()
            }
            None => continue,
        };
        written = written + &example[done..token.start] + &new;
        done = token.end();
    }
    written + &example[done..]
}

pub fn ordinal_ending(number: i32) -> &'static str {
    match (number % 100, number % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    }
}

/// "Extubated" and "d/c'd" tell of what has been done.
pub fn is_participle(token: &Token) -> bool {
    token.plain.len() > 3
        && !token.plain.ends_with("eed")
        && (token.plain.ends_with("ed") || token.plain.ends_with("'d"))
}
