//! States and findings that a note can contradict within itself.

use std::ops::Range;
use std::sync::LazyLock;

use notewright_chart::lexicon::Lexicon;

use crate::cues::Kind;
use crate::sentence::{Role, Sentence};
use crate::{Claim, Mood, When};

#[derive(Clone, Copy, PartialEq)]
pub enum Term {
    State(&'static str, &'static str),
    Present,
    PresentAfter,
    Narrowed,
}

static TERMS: LazyLock<Lexicon<Term>> = LazyLock::new(|| {
    Lexicon::from_table(include_str!("../../data/states.txt"), |head| {
        Some(match head.split(' ').collect::<Vec<_>>()[..] {
            ["state", topic, state] => Term::State(topic, state),
            ["finding", topic] => Term::State(topic, "there"),
            ["present"] => Term::Present,
            ["present-after"] => Term::PresentAfter,
            ["narrowed"] => Term::Narrowed,
            _ => return None,
        })
    })
});

type States = Vec<(Range<usize>, Term)>;

/// Before other kinds take their tokens: the "%" of "95% RA" belongs to a value too.
pub fn find(sentence: &Sentence) -> States {
    let mut states: States = Vec::new();
    for at in 0..sentence.len() {
        let found = TERMS.longest(&sentence.tokens[at..]).filter(|_| states.last().is_none_or(|(last, _)| last.end <= at));
        for term in found.iter().flat_map(|found| found.meanings).filter(|term| matches!(term, Term::State(..))) {
            states.push((at..at + found.as_ref().map_or(1, |found| found.length), *term));
        }
    }
    states
}

pub fn add(sentence: &mut Sentence, states: States) {
    for (tokens, term) in states {
        if let Term::State(topic, state) = term {
            for at in tokens.clone().filter(|&at| sentence.roles[at] == Role::Free && sentence.tokens[at].figures().is_none()).collect::<Vec<_>>() {
                sentence.claim(at..at + 1, Kind::State);
            }
            sentence.note(tokens, Kind::State, Claim::State { topic, state });
        }
    }
}

/// A finding that is merely named may head a problem, and one that is narrowed holds for one place or occasion.
pub fn settle(sentence: &mut Sentence) {
    for index in 0..sentence.found.len() {
        let found = &sentence.found[index];
        let [(_, Claim::State { state, .. })] = found.claims[..] else { continue };
        let tokens = &found.tokens;
        let is_in_clause = |at: &usize| !matches!(sentence.roles[*at], Role::Comma | Role::Turn) || sentence.is(*at, "except");
        let clause = (0..tokens.start).rev().take_while(is_in_clause).chain((tokens.end..sentence.len()).take_while(is_in_clause));
        let is_narrowed = clause.into_iter().any(|at| sentence.starts(&TERMS, at, |term| *term == Term::Narrowed).is_some());
        let is_there = state != "there"
            || found.context.mood == Mood::Negated
            || found.context.time != When::Unstated
            || (tokens.start.saturating_sub(2)..=tokens.start).any(|end| sentence.ends(&TERMS, end, |term| *term == Term::Present).is_some())
            || sentence.starts(&TERMS, tokens.end, |term| *term == Term::PresentAfter).is_some();
        if is_narrowed || !is_there {
            sentence.found[index].context.time = When::Sometime;
        }
    }
}
