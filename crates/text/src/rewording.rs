//! Other words for the same thing, and the problem that a thing belongs under.

use std::sync::LazyLock;

use notewright_chart::DrugClass;
use notewright_chart::lexer::lex;
use notewright_chart::lexicon::{Lexicon, entries};

use crate::cased_like;

const TABLE: &str = include_str!("../data/concerns.txt");
static CONCERNS: LazyLock<Lexicon<&'static str>> = LazyLock::new(|| {
    let mut lexicon = Lexicon::default();
    for (subjects, wordings) in entries(TABLE) {
        wordings.iter().for_each(|wording| lexicon.insert(wording, subjects));
    }
    lexicon
});

fn rows(kind: &'static str) -> impl Iterator<Item = Vec<&'static str>> {
    let lines = include_str!("../data/rewordings.txt").lines();
    lines.filter_map(move |line| Some(line.strip_prefix(kind)?.strip_prefix(": ")?.split(", ").collect()))
}

fn row_with(kind: &'static str, words: &str) -> Option<(Vec<&'static str>, usize)> {
    rows(kind).find_map(|row| row.iter().position(|it| it.eq_ignore_ascii_case(words)).map(|at| (row, at)))
}

/// An order's route or frequency in the style of `model`: "twice daily" for "BID" beside "every 8 hours".
pub fn worded_like(model: &str, charted: &str) -> String {
    let (Some((styled, column)), Some((row, _))) = (row_with("dosing", model), row_with("dosing", charted))
    else {
        return charted.to_owned();
    };
    match row[column] {
        words if model == styled[column] => words.to_owned(),
        words if !model.contains(char::is_uppercase) => words.to_lowercase(),
        words if words.contains(|it: char| it.is_ascii_digit()) && !words.contains(' ') => {
            words.to_uppercase()
        }
        words => cased_like(model, words),
    }
}

/// What a plan's verb becomes once it is carried out: "continue" for "start", "reduced" for "reduce".
pub fn once_done(verb: &str) -> Option<&'static str> {
    row_with("done", verb).filter(|(_, at)| *at > 0).map(|(row, _)| row[0])
}

/// Whether `text` names a problem that an ingredient, a measure, a procedure or a "culture" belongs under.
pub fn is_concern_of(subject: &str, text: &str) -> bool {
    concerns_in(text).iter().any(|subjects| !is_second_best(subjects) && is_among(subject, subjects))
}

/// The same, or one that will do for want of a better.
pub fn may_concern(subject: &str, text: &str) -> bool {
    concerns_in(text).iter().any(|subjects| is_among(subject, subjects))
}

/// Whether both are for one problem, as two antibiotics are.
pub fn share_a_concern(one: &str, other: &str) -> bool {
    let heads = TABLE.lines().filter(|it| !it.starts_with('#')).filter_map(|it| it.split(':').next());
    heads.filter(|it| is_among(one, it)).any(|it| is_among(other, it))
}

fn concerns_in(text: &str) -> Vec<&'static str> {
    let tokens = lex(text);
    let found = (0..tokens.len()).filter_map(|at| CONCERNS.longest(&tokens[at..]));
    found.flat_map(|it| it.meanings).copied().collect()
}

fn is_second_best(subjects: &str) -> bool {
    subjects.starts_with("else ")
}

fn is_among(subject: &str, subjects: &str) -> bool {
    subjects
        .split(' ')
        .any(|name| name == subject || DrugClass::named(name).is_some_and(|it| it.has(subject)))
}
