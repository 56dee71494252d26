//! The results that MIMIC-IV keeps only in a comment, among advice that is the same for every patient.

use std::sync::LazyLock;

use regex::Regex;

/// What MIMIC-IV puts in place of text that might identify someone.
pub const REMOVED: &str = "___";

/// A first sentence up to this long, such as "POS*", is the whole result.
const TERSE_BYTES: usize = 20;
/// A comment up to this long has no room for advice.
const SHORT_BYTES: usize = 40;

/// How the laboratory's standing texts begin.
const ADVICE: [&str; 22] = [
    "(reference",
    "a negative result",
    "a positive igg",
    "culture screened",
    "detection of",
    "final interpretation",
    "in most populations",
    "interpret ",
    "interpreted by",
    "limit of",
    "linear range",
    "measured by",
    "performed by",
    "please ",
    "refer to",
    "reference range",
    "reported by",
    "reported to",
    "specimen screened",
    "this is a",
    "this test",
    "validated",
];

/// How a value begins that stands where there is no result.
const NO_RESULT: [&str; 13] = [
    REMOVED,
    "available at",
    "blood smear is available",
    "computer network failure",
    "done",
    "error",
    "hold",
    "not done",
    "notdone",
    "see comment",
    "sent",
    "slide available",
    "unable to",
];

static ESTIMATED_GFR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"GFR\)? (?:=|is likely(?: between)?) ([<>]?[0-9]+)(?: and ([<>]?[0-9]+))?")
        .expect("a constant")
});

pub fn is_result(value: &str) -> bool {
    value.starts_with(|first: char| first.is_ascii_digit())
        || !(matches!(value, "" | "-" | "ND") || starts_with_any(value, &NO_RESULT))
}

/// With whether the laboratory marked it abnormal.
pub fn lab_result(comment: &str) -> Option<(String, bool)> {
    if comment.starts_with("Using this patient's") {
        return estimated_gfr(comment).map(|value| (value, false));
    }
    let mut parts = sentences(comment).flat_map(|it| it.split(';')).map(str::trim);
    let marked = parts.next()?;
    let first = marked.trim_end_matches(['*', ' ']);
    let is_number = first.starts_with(|it: char| it.is_ascii_digit() || matches!(it, '<' | '>'))
        || starts_with_any(first, &["less than", "greater than"]);
    let goes_on = !is_number && (comment.len() <= SHORT_BYTES || first.len() > TERSE_BYTES);
    let rest = parts.filter(|it| goes_on && !it.contains(REMOVED) && !starts_with_any(it, &ADVICE));
    is_result(first).then(|| (joined([first].into_iter().chain(rest)), marked.ends_with('*')))
}

/// A stain names its cells first and its organisms later, so all of it counts. Other reports end where advice begins.
pub fn microbiology_result(comment: &str, is_stain: bool) -> String {
    let is_advice = |sentence: &&str| starts_with_any(sentence, &ADVICE);
    let findings = sentences(comment).filter(|it| *it != REMOVED).skip_while(is_advice);
    joined(findings.take_while(|it| is_stain || !is_advice(it)).filter(|it| !is_advice(it)))
}

/// The comment gives one estimate for each of two races, or the range between them.
fn estimated_gfr(comment: &str) -> Option<String> {
    let found = ESTIMATED_GFR.captures_iter(comment);
    let mut figures: Vec<&str> =
        found.flat_map(|it| [it.get(1), it.get(2)]).flatten().map(|it| it.as_str()).collect();
    figures.dedup();
    (!figures.is_empty()).then(|| figures.join(" to "))
}

fn sentences(comment: &str) -> impl Iterator<Item = &str> {
    comment.split(".  ").map(|it| it.trim().trim_end_matches(['.', ',', ' '])).filter(|it| !it.is_empty())
}

fn joined<'a>(sentences: impl Iterator<Item = &'a str>) -> String {
    sentences.map(|it| it.split_whitespace().collect::<Vec<_>>().join(" ")).collect::<Vec<_>>().join(". ")
}

fn starts_with_any(text: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| text.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start)))
}
