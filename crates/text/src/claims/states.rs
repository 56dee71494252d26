//! States and findings that a note can contradict within itself.

use std::ops::Range;
use std::sync::LazyLock;

use notewright_chart::lexer::lex;
use notewright_chart::lexicon::Lexicon;

use crate::context::Effect;
use crate::cues::Kind;
use crate::sentence::{Role, Sentence};
use crate::{Claim, Mood, When};

#[derive(Clone, Copy, PartialEq)]
pub enum Term {
    /// With whether it holds from its time on.
    State(&'static str, &'static str, bool),
    Reason,
    Same,
    Located,
    Unplaced,
    Narrowed,
}

const TABLE: &str = include_str!("../../data/states.txt");
static EVENTS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    TABLE.lines().filter_map(|line| line.strip_prefix("event ")?.split(':').next()).collect()
});
static TERMS: LazyLock<Lexicon<Term>> = LazyLock::new(|| {
    Lexicon::from_table(TABLE, |head| {
        Some(match head.split(' ').collect::<Vec<_>>()[..] {
            [kind @ ("state" | "since"), topic, state] => Term::State(topic, state, kind == "since"),
            ["finding" | "event", topic] => Term::State(topic, "there", false),
            ["reason"] => Term::Reason,
            ["same"] => Term::Same,
            ["located"] => Term::Located,
            ["unplaced"] => Term::Unplaced,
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
        let found = TERMS
            .longest(&sentence.tokens[at..])
            .filter(|it| states.last().is_none_or(|(last, _)| last.end < at + it.length));
        for term in
            found.iter().flat_map(|found| found.meanings).filter(|term| matches!(term, Term::State(..)))
        {
            states.push((at..at + found.as_ref().map_or(1, |found| found.length), *term));
        }
    }
    states
}

pub fn add(sentence: &mut Sentence, states: States) {
    for (tokens, term) in states {
        if let Term::State(topic, state, lasts) = term {
            for at in tokens
                .clone()
                .filter(|&at| sentence.roles[at] == Role::Free && sentence.tokens[at].figures().is_none())
                .collect::<Vec<_>>()
            {
                sentence.claim(at..at + 1, Kind::State);
            }
            sentence
                .note(tokens, Kind::State, Claim::State { topic, state })
                .effects
                .extend(lasts.then_some(Effect::PastTense(false)));
        }
    }
}

/// A finding that is merely named may head a problem, and one that is narrowed holds for one place or occasion.
pub fn settle(sentence: &mut Sentence, is_problem: bool) {
    for index in 0..sentence.found.len() {
        let found = &sentence.found[index];
        let [(_, Claim::State { topic, state })] = found.claims[..] else { continue };
        let tokens = &found.tokens;
        let is_in_clause = |at: &usize| {
            !matches!(sentence.roles[*at], Role::Comma | Role::Turn) || sentence.is(*at, "except")
        };
        let clause = (0..tokens.start)
            .rev()
            .take_while(is_in_clause)
            .chain((tokens.end..sentence.len()).take_while(is_in_clause));
        let (is_finding, is_denied) = (state == "there", found.context.mood == Mood::Negated);
        let follows = |wanted: Term| sentence.ends(&TERMS, tokens.start, |term| *term == wanted).is_some();
        // "No resting tremor" leaves room for a postural one.
        let has_kind = tokens.start > sentence.body
            && sentence.roles[tokens.start - 1] == Role::Free
            && sentence.tokens[tokens.start - 1].is_word()
            && !follows(Term::Same);
        let is_unplaced =
            TERMS.longest(&lex(topic)).is_some_and(|found| found.meanings.contains(&Term::Unplaced));
        let narrows = |term: &Term| {
            *term == Term::Narrowed
                || (*term == Term::Located && (is_denied || (!is_finding && !is_unplaced)))
        };
        let is_narrowed = (is_finding && is_denied && has_kind)
            || clause.chain([tokens.start]).any(|at| sentence.starts(&TERMS, at, narrows).is_some());
        let is_title = tokens.start < sentence.body
            || is_problem && tokens.start <= sentence.body + 2
            || (tokens.start == sentence.body && sentence.tokens.get(tokens.end).is_none_or(|it| it.is(".")));
        let is_modifier = sentence.roles.get(tokens.end) == Some(&Role::Free)
            && sentence.tokens[tokens.end].is_word()
            && found.context.time == When::Unstated
            && sentence.ends_clause(tokens.end + 1);
        let is_named = is_finding && !is_denied && (is_title || is_modifier || follows(Term::Reason));
        let is_of_the_night =
            matches!(found.context.time, When::Overnight | When::Within(_)) && EVENTS.contains(&topic);
        if is_narrowed || is_named {
            sentence.found[index].context.time = When::Sometime;
        } else if is_of_the_night {
            sentence.found[index].context.time = When::Today;
        } else if !found.effects.is_empty()
            && !matches!(found.context.time, When::Future | When::Remote | When::Today)
        {
            sentence.found[index].context.time = When::Now;
        }
    }
}
