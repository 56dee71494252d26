//! The reader against labelled text. With `NOTEWRIGHT_MISSES` set, `--nocapture` shows what it gets wrong.

use std::ops::Range;
use std::path::Path;

use notewright_chart::DrugNames;
use notewright_text::{Action, Claim, Context, Mention, Mood, Reader, When};
use regex::Regex;

const VALUE_LABELS: [&str; 4] = ["now", "earlier", "limit", "amount"];

fn data(name: &str) -> String {
    let folder = std::env::var_os("NOTEWRIGHT_DATA").expect("NOTEWRIGHT_DATA is not set");
    String::from_utf8_lossy(&std::fs::read(Path::new(&folder).join(name)).unwrap()).into_owned()
}

/// Whether the two agree.
fn check(expected: &str, read: &str, text: &str, bytes: &Range<usize>) -> bool {
    if expected != read && std::env::var_os("NOTEWRIGHT_MISSES").is_some() {
        let (before, after) = (&text[..bytes.start], &text[bytes.end..]);
        println!("{expected}, read as {read}: {before}[[{}]]{after}", &text[bytes.clone()]);
    }
    expected == read
}

#[test]
#[ignore = "needs NOTEWRIGHT_DATA"]
fn negation_in_the_negex_sentences() {
    let reader = Reader::new(DrugNames::built_in());
    let (mut rows, mut unplaced, mut found, mut wrong) = (0, 0, 0.0, 0.0);
    for row in data("negex/annotations.txt").lines() {
        let [_, concept, sentence, label] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("{row}") };
        let (concept, sentence) = (concept.trim_matches('"'), sentence.trim_matches('"'));
        let words: Vec<_> = concept.to_uppercase().split_whitespace().map(regex::escape).collect();
        let place = |flags| Regex::new(&format!("{flags}{}", words.join(r"\s+"))).unwrap().find(sentence);
        let bytes = place("").or_else(|| place("(?i)")).map(|it| it.range());
        let is_negated = bytes.as_ref().is_some_and(|bytes| {
            let document = reader.read(sentence);
            let (start, line) = document.lines.iter().rfind(|(start, _)| *start <= bytes.start).unwrap();
            reader.context_of(line, bytes.start - start..bytes.end - start).mood == Mood::Negated
        });
        rows += 1;
        unplaced += usize::from(bytes.is_none());
        match check(label, if is_negated { "Negated" } else { "Affirmed" }, sentence, &bytes.unwrap_or(0..0))
        {
            true => found += f64::from(is_negated),
            false => wrong += 1.0,
        }
    }
    let f1 = 2.0 * found / (2.0 * found + wrong);
    println!("Negation: F1 {f1:.3}; {found} found, {wrong} wrong; {unplaced} concepts not in their sentence");
    assert_eq!(rows, 2376);
    assert!(f1 >= 0.95, "{f1}");
}

#[test]
#[ignore = "needs NOTEWRIGHT_DATA"]
fn drugs_and_values_in_notes() {
    let reader = Reader::new(DrugNames::built_in());
    let (mut drugs, mut values) = (Vec::new(), Vec::new());
    for marked in data("ward/mentions-in-notes.txt").lines() {
        let (text, marks) = unmarked(marked);
        let document = reader.read(&text);
        for (bytes, label) in marks {
            let is_value = VALUE_LABELS.contains(&label);
            let read = document.mentions().find_map(|(start, _, mention)| {
                let overlaps =
                    |own: &Range<usize>| start + own.start < bytes.end && bytes.start < start + own.end;
                if is_value { value_label(mention, overlaps) } else { drug_label(mention, overlaps) }
            });
            let is_right = check(label, read.unwrap_or("nothing"), &text, &bytes);
            if is_value { &mut values } else { &mut drugs }.push(is_right);
        }
    }
    assert_eq!(drugs.len() + values.len(), 843);
    let [drugs, values] = [("Drugs", drugs), ("Values", values)].map(|(name, all)| {
        let right = all.iter().filter(|is_right| **is_right).count();
        let accuracy = right as f64 / all.len() as f64;
        println!("{name}: accuracy {accuracy:.3}, {right} of {}", all.len());
        accuracy
    });
    assert!(drugs >= 0.78 && values >= 0.84, "{drugs} {values}");
}

/// The text without its `[[text|label]]` marks, and where each stood.
fn unmarked(marked: &str) -> (String, Vec<(Range<usize>, &str)>) {
    let (mut text, mut marks, mut rest) = (String::new(), Vec::new(), marked);
    while let Some((head, after)) = rest.split_once("]]") {
        let (before, mark) = head.rsplit_once("[[").unwrap();
        let (words, label) = mark.rsplit_once('|').unwrap();
        text.extend([before, words]);
        marks.push((text.len() - words.len()..text.len(), label));
        rest = after;
    }
    (text + rest, marks)
}

fn drug_label(mention: &Mention, overlaps: impl Fn(&Range<usize>) -> bool) -> Option<&'static str> {
    mention.drug().filter(|_| overlaps(&mention.span))?;
    let context = &mention.context;
    Some(match context.action {
        _ if context.is_anothers => "other",
        Some(Action::Allergen | Action::Tested) => "not",
        _ if context.mood == Mood::Negated => "not",
        _ if context.is_conditional => "maybe",
        Some(Action::Stopping | Action::Holding | Action::Given) => "past",
        Some(Action::Starting | Action::Resuming | Action::Changing) => "new",
        None | Some(Action::Continuing) if context.is_home && context.cue.is_none() => "home",
        _ if is_earlier(context) => "past",
        Some(Action::Started | Action::Changed) => "new",
        _ if context.is_past_tense => "past",
        _ if context.time == When::Future => "new",
        _ => "current",
    })
}

fn value_label(mention: &Mention, overlaps: impl Fn(&Range<usize>) -> bool) -> Option<&'static str> {
    let context = &mention.context;
    match &mention.claim {
        Claim::Drug(drug) => drug.dosing.dose.as_ref().filter(|it| overlaps(&it.bytes)).map(|_| "amount"),
        _ if !overlaps(&mention.span) => None,
        Claim::Amount => Some("amount"),
        Claim::Value { .. } => Some(match context.mood {
            Mood::Amount => "amount",
            _ if context.mood == Mood::Limit || context.is_conditional || context.time == When::Future => {
                "limit"
            }
            _ if is_earlier(context) || context.edge.is_some() => "earlier",
            _ => "now",
        }),
        _ => None,
    }
}

/// By its time, not its tense: a report says "the pulse was 80" of today's examination.
fn is_earlier(context: &Context) -> bool {
    !matches!(context.time, When::Unstated | When::Now | When::Today | When::Latest | When::Future)
}
