//! What most of some texts share: the most typical one, with a blank wherever it goes its own way.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use notewright_chart::lexer::{Token, lex};
use notewright_chart::{Person, are_enough_people};
use notewright_text::Reader;

use super::blanks::{facts, with_blanks};

/// Fewer words and signs in a row are shared by chance.
const SHORTEST_RUN: usize = 3;
/// Fewer words are a phrase, which completion offers.
const FEWEST_WORDS: usize = 12;
/// Only so many places of a run's start are followed in one text, so that a text of one word over and over is cheap.
const MOST_PLACES: usize = 8;

/// A text, and a token in it.
type Place = (usize, usize);

/// Every run of words that is kept stands, whole, in `most` of the texts, and those are of enough people.
pub fn shared(reader: &Reader, texts: &[(&Person, &str)], most: usize) -> Option<String> {
    if texts.len() < most {
        return None;
    }
    let tokens: Vec<_> = texts.iter().map(|(_, text)| lex(text)).collect();
    let words: Vec<Vec<&str>> = tokens.iter().map(|text| text.iter().map(compared).collect()).collect();
    let mut starts = HashMap::<&[&str], Vec<Place>>::new();
    for (text, words) in words.iter().enumerate() {
        for (at, start) in words.windows(SHORTEST_RUN).enumerate() {
            let places = starts.entry(start).or_default();
            if places.len().checked_sub(MOST_PLACES).is_none_or(|earlier| places[earlier].0 != text) {
                places.push((text, at));
            }
        }
    }
    let is_shared = |places: &[Place]| {
        let holders = || places.chunk_by(|one, other| one.0 == other.0).map(|own| texts[own[0].0].0);
        holders().count() >= most && are_enough_people(holders())
    };
    starts.retain(|_, places| is_shared(places));
    let overlap = |text: &usize| {
        words[*text].windows(SHORTEST_RUN).filter(|it| starts.contains_key(it)).collect::<HashSet<_>>().len()
    };
    let typical = (0..texts.len()).max_by_key(overlap)?;
    let (text, own) = (texts[typical].1, &words[typical]);

    let (mut is_kept, mut at) = (vec![false; own.len()], 0);
    while let Some(start) = own.get(at..at + SHORTEST_RUN) {
        let Some(mut places) = starts.get(start).cloned() else {
            at += 1;
            continue;
        };
        let mut length = SHORTEST_RUN;
        while let Some(next) = own.get(at + length) {
            places.retain(|&(other, start)| words[other].get(start + length) == Some(next));
            if !is_shared(&places) {
                break;
            }
            length += 1;
        }
        is_kept[at..at + length].fill(true);
        at += length;
    }
    let varying = varying(text, &tokens[typical], &is_kept)?;
    Some(with_blanks(text, [varying, facts(reader, text)].concat()))
}

/// All numbers are alike, since each becomes a blank.
fn compared<'a>(token: &'a Token) -> &'a str {
    if token.figures().is_some() { "0" } else { &token.plain }
}

/// The bytes to leave blank: all of a sentence that is mostly not kept. None if too little would be left.
fn varying(text: &str, tokens: &[Token], is_kept: &[bool]) -> Option<Vec<Range<usize>>> {
    let marked: Vec<_> = tokens.iter().zip(is_kept.iter().copied()).collect();
    let goes_on = |one: &(&Token, bool), next: &(&Token, bool)| {
        !one.0.is(".") && !text[one.0.end()..next.0.start].contains('\n')
    };
    let (mut spans, mut words_kept) = (Vec::<Range<usize>>::new(), 0);
    let mut follows_blank = false;
    for sentence in marked.chunk_by(goes_on) {
        let words = || sentence.iter().filter(|(token, _)| token.is_word());
        let kept = words().filter(|(_, is_kept)| *is_kept).count();
        let is_blank = 2 * kept < words().count();
        let bytes = sentence[0].0.start..sentence[sentence.len() - 1].0.end();
        match spans.last_mut() {
            Some(last) if is_blank && follows_blank => last.end = bytes.end,
            _ if is_blank => spans.push(bytes),
            _ => {
                let varies = |(token, is_kept): &&(&Token, bool)| {
                    token.text.starts_with(char::is_control) || !(*is_kept || token.is("."))
                };
                spans.extend(sentence.iter().filter(varies).map(|(token, _)| token.bytes()));
                words_kept += kept;
            }
        }
        follows_blank = is_blank;
    }
    (words_kept >= FEWEST_WORDS).then_some(spans)
}
