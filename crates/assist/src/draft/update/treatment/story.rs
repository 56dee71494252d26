//! What held for one day only: its story becomes a blank, and its examination is unconfirmed.

use std::ops::Range;

use notewright_text::{Action, Claim, Mention, Passage, Role, Section, Sign, When, passages};

use super::{Edits, Old, mentions_in, why};
use crate::draft::BLANK;

pub fn revise(old: &Old, passages: &[Passage], note: usize, edits: &mut Edits) {
    let mut runs: Vec<Range<usize>> = Vec::new();
    let mut goes_on = false;
    for (number, passage) in passages.iter().enumerate() {
        goes_on &= passage.role == Some(Role::Story) && !passage.is_heading;
        // A paragraph without a heading is the story if much of it is, but a first line is the title.
        let events =
            passage.sentences.iter().filter(|it| Sign::Event.is_in(&old.text[(*it).clone()])).count();
        let opens_so = passage.sentences.first().is_some_and(|it| Sign::Event.is_in(&old.text[it.clone()]))
            && !Sign::Finding.is_in(&old.text[passage.bytes.clone()])
            && !has_reading(old, &passage.bytes);
        let is_story = passage.role == Some(Role::Story)
            || passage.role.is_none()
                && number > 0
                && (opens_so || events > 1 && 3 * events >= passage.sentences.len());
        for sentence in &passage.sentences {
            let is_past = is_of_that_day(old, passage, sentence, is_story);
            match runs.last_mut() {
                Some(run) if is_past && goes_on => run.end = sentence.end,
                _ if is_past => runs.push(sentence.clone()),
                _ => {}
            }
            goes_on = is_past;
        }
    }
    for run in runs {
        old.replace(
            edits,
            run,
            BLANK,
            why("This told of the day of the earlier note.", (Section::Notes, note)),
        );
    }
}

/// A value that can move on. That of "another fever to 38.9" is part of what is told.
fn has_reading(old: &Old, bytes: &Range<usize>) -> bool {
    let is_told = |line: usize, value: &Mention| {
        mentions_in(old, bytes).any(|(start, it)| {
            (start, it.span.start) == (line, value.statement.start)
                && matches!(&it.claim, Claim::Judgement(it) if it.level.is_some())
        })
    };
    mentions_in(old, bytes).any(|(start, it)| matches!(it.claim, Claim::Value { .. }) && !is_told(start, it))
}

fn is_of_that_day(old: &Old, passage: &Passage, sentence: &Range<usize>, is_story: bool) -> bool {
    let text = &old.text[sentence.clone()];
    let has = |is_it: fn(&Mention) -> bool| mentions_in(old, sentence).any(|(_, it)| is_it(it));
    // Who the patient is, and what has a date, stay true.
    let is_lasting = Sign::Lasting.is_in(text)
        || has(|it| it.context.time == When::Remote && it.measures().is_empty() && it.claim != Claim::Number)
            && !Sign::Event.is_in(text)
        || has(|it| matches!(it.claim, Claim::Age(_)) && !it.context.is_anothers)
        || has(|it| it.claim == Claim::Date) && !Sign::Score.is_in(text);
    let is_given = |it: &Mention| it.context.action == Some(Action::Given) && it.context.is_fact();
    match passage.role {
        Some(Role::Addendum) => false,
        _ if is_lasting => false,
        _ if is_story || Sign::Visit.is_in(text) => true,
        None => Sign::Event.is_in(text) && !has_reading(old, sentence) || has(is_given),
        Some(Role::Examination) => has(is_given),
        _ => false,
    }
}

/// The bytes of the examination, in order.
pub fn examination(old: &Old) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    for passage in passages(old.text) {
        let is_finding = |it: &Range<usize>| Sign::Finding.is_in(&old.text[it.clone()]);
        let has_value = |it: &Range<usize>| {
            mentions_in(old, it).any(|(_, it)| matches!(it.claim, Claim::Value { .. } | Claim::Culture(_)))
        };
        let is_summary =
            |it: &Range<usize>| mentions_in(old, it).any(|(_, it)| matches!(it.claim, Claim::Age(_)));
        let is_examination = match passage.role {
            Some(Role::Examination) => true,
            None => passage.sentences.iter().any(|it| is_finding(it) && !is_summary(it)),
            _ => false,
        };
        let mut goes_on = false;
        for sentence in passage.sentences.iter().filter(|_| is_examination) {
            let is_seen = is_finding(sentence) || !has_value(sentence);
            match found.last_mut() {
                Some(last) if is_seen && goes_on => last.end = sentence.end,
                _ if is_seen => found.push(sentence.clone()),
                _ => {}
            }
            goes_on = is_seen;
        }
    }
    found
}
