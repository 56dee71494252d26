//! A note with its addenda, each paragraph of which stands under the line that it speaks of.

use std::collections::HashSet;

use notewright_chart::lexer::lex;
use notewright_text::{Role, Section, Sign, passages};

use super::edit::Mark;
use crate::draft::follow_up::is_addendum;
use crate::draft::{Origin, Revision};
use crate::known::Known;

/// One drug or measure in common, or two plain words.
const LEAST_IN_COMMON: usize = 2;

/// The text, and where the addenda lie in it.
pub fn join(known: &Known, index: usize) -> (String, Vec<Mark>) {
    let notes = &known.facts.chart.notes;
    let own = &notes[index].text;
    let mut added = Vec::new();
    let mut lines = None;
    for at in addenda_of(known, index) {
        let lines = lines.get_or_insert_with(|| {
            passages(own)
                .into_iter()
                .map(|it| (subjects(known, &own[it.bytes.clone()]), it))
                .collect::<Vec<_>>()
        });
        let text = &notes[at].text;
        for passage in passages(text) {
            let start = if passage.role == Some(Role::Addendum) { passage.body } else { passage.start };
            let words = text[start..passage.bytes.end].trim();
            if words.is_empty() || Sign::Signing.opens(words) {
                continue;
            }
            let said = subjects(known, words);
            let scored = lines.iter().map(|(its, line)| (its.intersection(&said).count(), line.bytes.end));
            let best = scored.max().filter(|(count, _)| *count >= LEAST_IN_COMMON);
            added.push((best.map_or(own.trim_end().len(), |(_, end)| end), at, words));
        }
    }
    added.sort_by_key(|(place, ..)| *place);
    let (mut text, mut marks, mut done) = (String::new(), Vec::new(), 0);
    for (place, at, words) in added {
        text += &own[done..place];
        let (start, reason) = (text.len(), "An addendum to the earlier note says this.".into());
        text += &format!("\nAddendum: {words}");
        let revision = Revision { was: String::new(), reason, row: Some(known.row((Section::Notes, at))) };
        marks.push((start..text.len(), Origin::Revised(revision)));
        done = place;
    }
    (text + &own[done..], marks)
}

/// The chart does not say which note an addendum amends: it is the last of its type, or else its author's last.
fn addenda_of(known: &Known, index: usize) -> impl Iterator<Item = usize> {
    let notes = &known.facts.chart.notes;
    (index + 1..notes.len()).filter(|at| is_addendum(&notes[*at])).filter(move |&at| {
        let (addendum, title) = (&notes[at], notes[at].note_type.to_lowercase());
        let fit = |it: &usize| {
            let is_by_author = addendum.author.is_some() && notes[*it].author == addendum.author;
            (title.contains(&notes[*it].note_type.to_lowercase()), is_by_author)
        };
        (0..at).filter(|it| !is_addendum(&notes[*it])).max_by_key(fit) == Some(index)
    })
}

/// Its longer words and numbers, and its drugs and measures under any name.
fn subjects(known: &Known, text: &str) -> HashSet<String> {
    let tokens = lex(text);
    let words = tokens.iter().filter(|it| it.text.len() > 3 || it.figures().is_some());
    let mut all: HashSet<_> = words.map(|it| it.plain.to_string()).collect();
    for (_, _, mention) in known.facts.reader.read(&format!("{text}\n")).mentions() {
        let drugs = mention.drug().into_iter().flat_map(|it| it.ingredients.iter().map(String::as_str));
        for name in drugs.chain(mention.measures().iter().map(|it| it.as_str())) {
            all.extend([name.to_owned(), name.to_uppercase()]);
        }
    }
    all
}
