//! The part of a whole draft that follows what the clinician has typed.

use std::collections::HashSet;
use std::ops::Range;

use notewright_chart::lexer::lex;
use notewright_text::{Passage, Role, passages};

use super::{Extent, Origin, Piece};

pub fn after(pieces: Vec<Piece>, before: &str, extent: Extent) -> Vec<Piece> {
    let text: String = pieces.iter().map(|it| it.text.as_str()).collect();
    let lines = passages(&text);
    let mut start = if text.starts_with(before) { before.len() } else { reached(&text, &lines, before) };
    // White space that has been typed is not written again.
    if !text.starts_with(before) {
        let typed = &before[before.trim_end().len()..];
        let rest = &text[start..];
        let gap = &rest[..rest.len() - rest.trim_start().len()];
        start += match typed.matches('\n').count() {
            _ if typed.is_empty() => 0,
            _ if !gap.contains('\n') => gap.len(),
            breaks => gap.match_indices('\n').take(breaks).last().map_or(0, |(at, _)| at + 1),
        };
    }
    // With nothing typed, the title and the first section are one.
    let next = lines.iter().filter(|it| it.is_heading && it.bytes.start >= start);
    let is_at_heading =
        |it: &&Passage| text[start..it.bytes.start].trim().is_empty() && before.ends_with('\n');
    let next = next.filter(|it| !is_at_heading(it)).nth(usize::from(before.trim().is_empty()));
    let end = match next {
        Some(next) if extent == Extent::Section => text[..next.bytes.start].trim_end().len().max(start),
        _ => text.len(),
    };
    if text[start..end].trim().is_empty() {
        return Vec::new();
    }
    let needs_break = start == 0 && !before.trim().is_empty() && !before.ends_with('\n');
    needs_break.then(|| Piece::structure("\n")).into_iter().chain(cut(pieces, start..end)).collect()
}

/// The byte of `text` that the end of `before` stands for.
fn reached(text: &str, lines: &[Passage], before: &str) -> usize {
    let typed = passages(before);
    let (mut next, mut is_last_matched) = (0, false);
    for own in &typed {
        let scored =
            lines.iter().enumerate().skip(next).map(|(at, it)| (likeness((before, own), (text, it)), at));
        let best = scored.filter(|(score, _)| *score >= 0.5).min_by(|one, other| other.0.total_cmp(&one.0));
        is_last_matched = best.is_some();
        next = best.map_or(next, |(_, at)| at + 1);
    }
    let Some(last) = typed.last() else { return 0 };
    let end_of = |lines: &[Passage]| lines.last().map_or(0, |it| it.bytes.end);
    let end_of_section = |at: usize| {
        let rest = lines[at + 1..].iter().take_while(|it| it.role == lines[at].role && !it.is_heading);
        end_of(&lines[..=at + rest.count()])
    };
    let begun = before[last.bytes.start..].trim_end();
    let is_open = !before.trim_end_matches(' ').ends_with('\n');
    let is_begun = |it: &&Passage| {
        text[it.bytes.clone()].get(..begun.len()).is_some_and(|it| it.eq_ignore_ascii_case(begun))
    };
    let from = next - usize::from(is_last_matched);
    if let Some(line) = lines[from..]
        .iter()
        .take(if begun.len() > 8 { lines.len() } else { 1 })
        .find(is_begun)
        .filter(|_| is_open)
    {
        return line.bytes.start + begun.len();
    }
    let story = lines.iter().position(|it| it.role == Some(Role::Story)).filter(|it| *it >= next);
    match (next.checked_sub(1), story) {
        (Some(at), _) if is_last_matched && last.sentences.is_empty() => {
            text[..lines[at].body].trim_end().len()
        }
        (Some(at), _) if lines[at].role == Some(Role::Story) => end_of_section(at),
        // Prose without a heading stands for the story.
        (_, Some(story))
            if !is_last_matched
                && last.role.is_none()
                && !lines[next..story].iter().any(|it| it.role == Some(Role::Plan)) =>
        {
            end_of_section(story)
        }
        (Some(at), _) => lines[at].bytes.end,
        (None, _) => 0,
    }
}

/// From 0 to 1, and more for the same label.
fn likeness((before, own): (&str, &Passage), (text, other): (&str, &Passage)) -> f64 {
    let words = |text: &str| -> HashSet<String> {
        lex(text).into_iter().filter(|it| it.is_word()).map(|it| it.plain.into_owned()).collect()
    };
    let label = words(&before[own.start..own.body]);
    if !label.is_empty() && label == words(&text[other.start..other.body]) {
        return 2.0;
    }
    if own.is_heading && other.is_heading && own.role == other.role && own.role != Some(Role::Other) {
        return 1.5;
    }
    // Words in common must not pass over a plan's problems from outside the plan.
    if other.role == Some(Role::Plan) && own.role != other.role {
        return 0.0;
    }
    let (one, other) = (words(&before[own.bytes.clone()]), words(&text[other.bytes.clone()]));
    2.0 * one.intersection(&other).count() as f64 / (one.len() + other.len()).max(1) as f64
}

fn cut(pieces: Vec<Piece>, bytes: Range<usize>) -> Vec<Piece> {
    let mut start = 0;
    let within = |piece: Piece| {
        let own = start..start + piece.text.len();
        start = own.end;
        let (from, to) = (own.start.max(bytes.start), own.end.min(bytes.end));
        let is_struck = own.is_empty() && from == to && matches!(piece.origin, Origin::Revised(_));
        (from < to || is_struck)
            .then(|| Piece { text: piece.text[from - own.start..to - own.start].to_owned(), ..piece })
    };
    pieces.into_iter().filter_map(within).collect()
}
