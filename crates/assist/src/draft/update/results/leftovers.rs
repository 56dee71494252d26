//! Reads the text as it now stands. A word or a figure that the chart does not bear out becomes a blank.

use std::ops::Range;

use notewright_text::{Aspect, ChartRow, Claim, Comparison, Mention, Says, Verdict};

use super::{Changes, Then, shifted};
use crate::draft::BLANK;

/// A blank can change what its neighbours mean.
const ROUNDS: usize = 3;

pub fn revise(then: &Then, changes: &mut Changes) {
    changes.settled.clear();
    for _ in 0..ROUNDS {
        let (text, places) = applied(changes);
        let document = then.facts.reader.read(&text);
        let mut faults = Vec::new();
        for (start, line, mention) in document.mentions() {
            for fact in then.facts.compare(&line.text, mention) {
                if let Some(span) = fault(then, mention, &fact) {
                    faults.push((shifted(start, &span), fact));
                }
            }
        }
        if faults.is_empty() {
            return;
        }
        // From the end, so that the places of the changes before still hold.
        faults.sort_by_key(|(bytes, _)| std::cmp::Reverse(bytes.start));
        let mut limit = usize::MAX;
        for (bytes, fact) in faults {
            if bytes.end <= limit {
                limit = bytes.start;
                mend(then, &places, bytes, &fact, changes);
            }
        }
    }
}

/// The text with the changes, and where each of them is in it and was in the old one.
fn applied(changes: &Changes) -> (String, Vec<(Range<usize>, usize)>) {
    let (mut text, mut places, mut done) = (String::new(), Vec::new(), 0);
    for change in &changes.list {
        text += &changes.text[done..change.bytes.start];
        places.push((text.len()..text.len() + change.text.len(), change.bytes.end));
        text += &change.text;
        done = change.bytes.end;
    }
    (text + &changes.text[done..] + "\n", places)
}

fn fault(then: &Then, mention: &Mention, fact: &Comparison) -> Option<Range<usize>> {
    let context = &mention.context;
    match &mention.claim {
        Claim::Judgement(judgement) => {
            // Check says nothing of a slight turn, but the word was written of other numbers.
            let is_trend =
                matches!(context.says, Some(Says::Rising | Says::Falling | Says::Better | Says::Worse));
            let is_new =
                |measure| then.facts.results_of(measure).last().is_some_and(|it| !then.could_know(it));
            let has_turned = is_trend
                && fact.verdict == Verdict::Unknown
                && fact.rows.len() > 1
                && context.is_fact()
                && judgement.measures.iter().any(is_new);
            let word = context.cue.clone().filter(|_| !judgement.is_adjective && context.says.is_some());
            (fact.is_wrong() || has_turned).then(|| word.unwrap_or(mention.span.clone()))
        }
        Claim::Value { .. } | Claim::Day(_) | Claim::Age(_) => fact.is_wrong().then(|| fact.span.clone()),
        _ => None,
    }
}

fn mend(
    then: &Then,
    places: &[(Range<usize>, usize)],
    bytes: Range<usize>,
    fact: &Comparison,
    changes: &mut Changes,
) {
    let rows: Vec<_> = fact
        .rows
        .iter()
        .take(2)
        .map(|(section, index)| ChartRow::new(&then.facts.chart, *section, *index).text)
        .collect();
    let truth = fact.truths.first().filter(|_| matches!(fact.aspect, Aspect::Age | Aspect::Day));
    let reason = match truth {
        Some(_) => "As the chart has it today.".to_owned(),
        None => format!("The chart does not bear this out: {}.", rows.join("; ")),
    };
    let (text, row) = (truth.map_or(BLANK, String::as_str), fact.rows.first().copied());
    let next = places.partition_point(|(place, _)| place.end <= bytes.start);
    match places.get(next).filter(|(place, _)| place.start < bytes.end) {
        Some((place, _)) if place.start <= bytes.start && bytes.end <= place.end => {
            let change = &mut changes.list[next];
            change.text.replace_range(bytes.start - place.start..bytes.end - place.start, text);
            change.why = super::Why { reason, row };
        }
        Some(_) => {}
        None => {
            let (new, old) = places[..next].last().map_or((0, 0), |(place, old)| (place.end, *old));
            changes.put(bytes.start - new + old..bytes.end - new + old, text, reason, row);
        }
    }
}
