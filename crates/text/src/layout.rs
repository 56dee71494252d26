//! Lines, sentences and labels.

use std::ops::Range;

use notewright_chart::lexer::Token;

use crate::cues::{Cue, HEADINGS};
use crate::words::is_listed;

/// A longer line is read in parts, which bounds a keystroke's work.
const LONGEST_LINE: usize = 2000;
/// Bounds the work on text without sentence ends.
const LONGEST_SENTENCE: usize = 200;
const MOST_LABEL_TOKENS: usize = 8;

/// The bytes of each line, without its end. A sentence that was wrapped stays on one.
pub fn lines(text: &str) -> Vec<Range<usize>> {
    let mut lines: Vec<Range<usize>> = Vec::new();
    let mut start = 0;
    for line in text.split('\n') {
        let mut bytes = start..start + line.trim_end_matches('\r').len();
        start += line.len() + 1;
        if let Some(last) = lines.pop_if(|last| goes_on(&text[last.clone()], line)) {
            bytes.start = last.start;
        }
        while bytes.len() > LONGEST_LINE {
            let head = &text[bytes.start..text.floor_char_boundary(bytes.start + LONGEST_LINE)];
            let is_stop = |(stop, _): &(usize, _)| {
                !head[..*stop]
                    .rsplit(' ')
                    .next()
                    .is_some_and(|word| is_listed("abbreviation", &word.to_lowercase()))
            };
            let cut = head
                .rmatch_indices(". ")
                .find(is_stop)
                .map(|(stop, _)| stop + 2)
                .or_else(|| Some(head.rfind(' ')? + 1));
            let end = bytes.start + cut.unwrap_or(head.len());
            lines.push(bytes.start..end);
            bytes.start = end;
        }
        lines.push(bytes);
    }
    lines
}

fn goes_on(line: &str, next: &str) -> bool {
    let last = line.trim_end().rsplit(' ').next().unwrap_or_default();
    next.starts_with(char::is_alphanumeric)
        && line.len() > 50
        && (is_listed("connective", last) || (last.ends_with(',') && next.starts_with(char::is_lowercase)))
}

/// The tokens of each sentence, with its full stop.
pub fn sentences(tokens: &[Token]) -> Vec<Range<usize>> {
    let (mut sentences, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    for at in 0..tokens.len() {
        depth = (depth + usize::from(tokens[at].is("("))).saturating_sub(usize::from(tokens[at].is(")")));
        let closes_soon = || tokens[at..].iter().take(12).any(|token| token.is(")"));
        let is_end = ends_sentence(tokens, start, at) && (depth == 0 || !closes_soon());
        if is_end || at + 1 == tokens.len() || at + 1 - start == LONGEST_SENTENCE {
            sentences.push(start..at + 1);
            (start, depth) = (at + 1, 0);
        }
    }
    sentences
}

fn ends_sentence(tokens: &[Token], start: usize, at: usize) -> bool {
    let (token, Some(next)) = (&tokens[at], tokens.get(at + 1)) else { return true };
    let Some(previous) = tokens[start..at].last() else { return false };
    if next.is_joined || !(token.is(".") || (token.is_joined && (token.is("?") || token.is("!")))) {
        return false;
    }
    let has_wide_gap = next.start > token.end() + 1;
    let is_numbering = at == start + 1 && previous.figures().is_some() && previous.text.len() <= 2;
    let is_dotted = previous.is_word() && previous.text.contains('.');
    let is_initial = previous.is_word()
        && previous.text.len() == 1
        && (!next.is_capitalized() || next.is_all_capitals() && next.text.len() > 3)
        && next.is_word()
        && tokens[start..at - 1].last().is_none_or(|number| number.figures().is_none() && !number.is("°"));
    let is_short_form = is_listed("abbreviation", &previous.plain)
        && !((previous.is("no") || previous.is("pt"))
            && next.is_word()
            && (previous.is("no") || at > start + 1));
    let is_title = is_short_form && previous.is_capitalized() && !previous.is_all_capitals();
    !is_numbering
        && !is_title
        && (has_wide_gap
            || !(is_short_form
                || is_initial
                || (is_dotted && (!next.is_capitalized() || next.text.len() == 1))))
}

/// How a sentence begins.
pub struct Opening {
    /// The first token after a bullet or number.
    pub start: usize,
    /// The same after a label too.
    pub body: usize,
    pub is_problem: bool,
    /// What the label says of the text under it.
    pub headings: &'static [Cue],
}

pub fn opening(tokens: &[Token]) -> Opening {
    let is_numbered = matches!(tokens, [number, stop, rest @ ..]
        if number.figures().is_some() && number.text.len() <= 2 && (stop.is(".") || stop.is(")"))
            && rest.first().is_none_or(|next| !next.is_joined || next.is_word()));
    let is_bullet =
        |token: &&Token| token.is_sign() && !["(", "<", ">", "?", "[", "+"].contains(&&*token.plain);
    let start = if is_numbered { 2 } else { tokens.iter().take_while(is_bullet).count() };
    let rest = &tokens[start..];
    let is_separator = |at: usize| {
        let is_clock = rest.get(at + 1).is_some_and(|next| next.is_joined && next.figures().is_some());
        (rest[at].is(":") && !(is_clock && rest[at - 1].figures().is_some()))
            || (rest[at].is("-") && !rest[at].is_joined)
    };
    let separator = (1..rest.len().min(MOST_LABEL_TOKENS + 1)).find(|&at| is_separator(at));
    let label = &rest[..separator.unwrap_or(rest.len())];
    // "Vitals (24h):" and "Labs 9/20:" are headed by their first words.
    let is_whole = |length: usize| {
        label.get(length).is_none_or(|next| separator.is_some() && (next.is("(") || next.figures().is_some()))
    };
    let headings = HEADINGS
        .longest(label)
        .filter(|found| is_whole(found.length))
        .map_or(&[][..], |found| found.meanings);
    // Any label with the word in it heads allergies.
    let of_allergies = || {
        label
            .iter()
            .position(|it| it.is("allergy") || it.is("allergies"))
            .filter(|_| separator.is_some_and(|at| rest[at].is(":")))
    };
    let headings = of_allergies()
        .and_then(|at| HEADINGS.longest(&label[at..=at]))
        .map_or(headings, |found| found.meanings);
    let length = separator.map_or(if headings.is_empty() { 0 } else { label.len() }, |at| at + 1);
    Opening {
        start,
        body: start + length,
        is_problem: tokens.first().is_some_and(|first| first.is("#")),
        headings,
    }
}
