//! States and findings that a note can contradict within itself.

use std::ops::Range;
use std::sync::LazyLock;

use notewright_chart::lexicon::Lexicon;

use crate::context::Effect;
use crate::cues::Kind;
use crate::sentence::{Role, Sentence};
use crate::{Claim, Mood, When};

#[derive(Clone, Copy, PartialEq)]
pub enum Term {
    /// With whether it holds from its time on.
    State(&'static str, &'static str, bool),
    Present,
    PresentAfter,
    Narrowed,
}

static TERMS: LazyLock<Lexicon<Term>> = LazyLock::new(|| {
    Lexicon::from_table(include_str!("../../data/states.txt"), |head| {
        Some(match head.split(' ').collect::<Vec<_>>()[..] {
            [kind @ ("state" | "since"), topic, state] => Term::State(topic, state, kind == "since"),
            ["finding", topic] => Term::State(topic, "there", false),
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
        if let Term::State(topic, state, lasts) = term {
            for at in tokens.clone().filter(|&at| sentence.roles[at] == Role::Free && sentence.tokens[at].figures().is_none()).collect::<Vec<_>>() {
                sentence.claim(at..at + 1, Kind::State);
            }
            sentence.note(tokens, Kind::State, Claim::State { topic, state }).effects.extend(lasts.then_some(Effect::PastTense(false)));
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
        // "Resting tremor" and "postural tremor" are not one finding.
        let has_kind = state == "there" && tokens.start > sentence.body && sentence.roles[tokens.start - 1] == Role::Free && sentence.tokens[tokens.start - 1].is_word()
            && sentence.ends(&TERMS, tokens.start, |term| *term == Term::Present).is_none();
        let is_narrowed = has_kind || clause.into_iter().any(|at| sentence.starts(&TERMS, at, |term| *term == Term::Narrowed).is_some());
        let is_there = state != "there"
            || found.context.mood == Mood::Negated
            || found.context.time != When::Unstated
            || (tokens.start.saturating_sub(2)..=tokens.start).any(|end| sentence.ends(&TERMS, end, |term| *term == Term::Present).is_some())
            || sentence.starts(&TERMS, tokens.end, |term| *term == Term::PresentAfter).is_some();
        if is_narrowed || !is_there {
            sentence.found[index].context.time = When::Sometime;
        } else if !found.effects.is_empty() && !matches!(found.context.time, When::Future | When::Remote | When::Today) {
            sentence.found[index].context.time = When::Now;
        }
    }
}
