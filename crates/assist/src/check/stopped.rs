//! A held or stopped drug that is given as current, and the fix that leaves a true sentence.

use std::ops::Range;

use notewright_text::{Comparison, Mention, Section, Verdict, cased_like, ending_word, start_of_subject};

use super::{Finding, FindingKind, Review, Statement};

/// What parts two drugs of a list is no longer than ", and ".
const LONGEST_JOINER: usize = 6;

pub fn finding(review: &Review, statement: &Statement, fact: &Comparison) -> Finding {
    let name = statement.written();
    let (state, message) = match fact.rows.first() {
        Some(&(Section::PastOrders, index)) => {
            let state = ending_word(review.known.facts.chart.past_orders[index].status);
            (state, format!("This differs from the chart, where {name} is {state}."))
        }
        _ => (
            "not ordered",
            format!("This differs from the chart: {name} is not on the current medication list."),
        ),
    };
    let (bytes, fix) =
        with_its_verb(statement, state).or_else(|| out_of_its_list(review, statement)).unwrap_or_else(|| {
            let Statement { line, mention, .. } = statement;
            let is_further_dose = |it: &Mention| {
                it.statement.start == mention.span.start && it.span != mention.span && it.drug().is_some()
            };
            let bytes =
                if line.mentions.iter().any(is_further_dose) { &mention.span } else { &mention.statement };
            (bytes.clone(), format!("{name} ({state})"))
        });
    Finding { suggestions: vec![fix], ..statement.finding(&bytes, FindingKind::Stopped, message) }
}

/// "He continues on losartan 50 mg" becomes "Losartan stopped".
fn with_its_verb(statement: &Statement, state: &str) -> Option<(Range<usize>, String)> {
    let Statement { line, mention, .. } = statement;
    let cue = mention.context.cue.as_ref().filter(|_| fellows(statement).next().is_none())?;
    line.text.get(cue.end..mention.statement.start).filter(|between| between.trim().is_empty())?;
    let start = start_of_subject(&line.text[..cue.start])?;
    let name = cased_like(&line.text[start..line.text.ceil_char_boundary(start + 1)], statement.written());
    Some((start..mention.statement.end, format!("{name} {state}")))
}

/// "Continue aspirin and clopidogrel" becomes "Continue aspirin".
fn out_of_its_list(review: &Review, statement: &Statement) -> Option<(Range<usize>, String)> {
    let own = &statement.mention.statement;
    let are_adjacent =
        |end: usize, start: usize| start.checked_sub(end).is_some_and(|gap| gap <= LONGEST_JOINER);
    // A stopped drug before this one takes the joiner between them.
    let is_stopped = |other: &Mention| {
        review.known.facts.compare(&statement.line.text, other).iter().any(|it| it.verdict == Verdict::Stale)
    };
    let next = fellows(statement).find(|it| are_adjacent(own.end, it.statement.start));
    let previous =
        || fellows(statement).find(|it| are_adjacent(it.statement.end, own.start) && !is_stopped(it));
    let bytes =
        next.map(|it| own.start..it.statement.start).or_else(|| Some(previous()?.statement.end..own.end))?;
    Some((bytes, String::new()))
}

/// The other drugs that its verb governs.
fn fellows<'a>(statement: &Statement<'a>) -> impl Iterator<Item = &'a Mention> {
    let own = statement.mention;
    let is_fellow =
        move |it: &&Mention| it.drug().is_some() && it.context.cue == own.context.cue && it.span != own.span;
    statement.line.mentions.iter().filter(move |it| own.context.cue.is_some() && is_fellow(it))
}
