//! Carries a section over from the patient's earlier note, without the facts that no longer hold.

use std::ops::Range;

use notewright_text::{
    Action, Aspect, Claim, Comparison, Line, Mention, Mood, Section, Verdict, When, sections,
};

use super::{Origin, Piece};
use crate::known::Known;

/// How many of the latest notes are searched for the section.
const NOTES_SEARCHED: usize = 10;
/// A longer section is more to proofread than to write.
const LONGEST_BYTES: usize = 6000;

/// The section of this title, after `typed`, which must be how it begins. A note of the same type comes first.
pub fn section(known: &Known, note_type: &str, title: &str, typed: &str) -> Vec<Piece> {
    let mut latest: Vec<_> = known.facts.chart.notes.iter().enumerate().rev().take(NOTES_SEARCHED).collect();
    latest.sort_by_key(|(_, note)| !note.note_type.eq_ignore_ascii_case(note_type));
    let found = latest.into_iter().find_map(|(index, note)| {
        let text = note.text.replace("\r\n", "\n");
        let section = sections(&text)
            .into_iter()
            .find(|it| it.title == title && (1..=LONGEST_BYTES).contains(&it.body.len()))?;
        let start = section.body.start - section.label.start;
        Some((index, text[section.label.start..section.body.end].to_owned(), start))
    });
    let Some((index, text, start)) = found.filter(|(_, text, start)| text[*start..].starts_with(typed))
    else {
        return Vec::new();
    };
    let origin = Origin::Carried(known.row((Section::Notes, index)));
    let mut pieces: Vec<Piece> = Vec::new();
    let mut written = start + typed.len();
    for (bytes, replacement) in facts_in(known, &text) {
        let between = &text[written.min(bytes.start)..bytes.start];
        let continues_blank = replacement == Origin::Blank
            && between.trim().is_empty()
            && pieces.last().is_some_and(|it| it.origin == Origin::Blank);
        if bytes.end > written && !continues_blank {
            pieces.push(Piece { text: between.to_owned(), origin: origin.clone() });
            let fact = &text[bytes.start.max(written)..bytes.end];
            pieces.push(if replacement == Origin::Blank {
                Piece::blank()
            } else {
                Piece { text: fact.to_owned(), origin: replacement }
            });
        }
        written = written.max(bytes.end);
    }
    pieces.push(Piece { text: text[written..].to_owned(), origin });
    pieces.retain(|piece| !piece.text.is_empty());
    pieces
}

/// Read as if written now, in order of their start: the facts that the chart still has, and those to leave blank.
fn facts_in(known: &Known, text: &str) -> Vec<(Range<usize>, Origin)> {
    let document = known.facts.reader.read(&format!("{text}\n"));
    let mut found = Vec::new();
    for (start, line, mention) in document.mentions() {
        for fact in known.facts.compare(&line.text, mention) {
            let origin = origin_of(known, line, mention, &fact);
            found.extend(origin.map(|(bytes, origin)| (start + bytes.start..start + bytes.end, origin)));
        }
    }
    found.sort_by_key(|(bytes, _)| (bytes.start, usize::MAX - bytes.end));
    found
}

/// None for what is carried as it is.
fn origin_of(
    known: &Known,
    line: &Line,
    mention: &Mention,
    fact: &Comparison,
) -> Option<(Range<usize>, Origin)> {
    let context = &mention.context;
    let is_lasting = context.is_conditional
        || context.mood != Mood::Affirmed
        || context.is_anothers
        || context.time == When::Remote;
    let is_blank = match (fact.verdict, fact.aspect) {
        (Verdict::Supported, Aspect::Drug | Aspect::Value | Aspect::Dose | Aspect::Allergies) => {
            return Some((fact.span.clone(), Origin::Chart(known.row(*fact.rows.first()?))));
        }
        (Verdict::Supported, _) | (_, Aspect::Unit) => false,
        (Verdict::Stale | Verdict::Contradicted, _) => true,
        (_, Aspect::Drug) => {
            !is_lasting
                && !matches!(
                    context.action,
                    Some(Action::Stopping | Action::Holding | Action::Discussed | Action::Tested)
                )
        }
        (
            _,
            Aspect::Value
            | Aspect::Dose
            | Aspect::Route
            | Aspect::Frequency
            | Aspect::Day
            | Aspect::Age
            | Aspect::Culture,
        ) => !is_lasting,
        (_, Aspect::Words) => {
            !is_lasting
                && matches!(&mention.claim, Claim::Judgement(it) if it.is_adjective || context.says.is_some())
        }
        (_, Aspect::Number) => mention.claim == Claim::Number && may_be_a_value(line, mention),
        _ => false,
    };
    // Without its drug, a sentence's dose and reasons would only mislead.
    let sentence = line.text[mention.sentence.clone()].trim_end_matches('.');
    let label =
        sentence[..mention.span.start - mention.sentence.start].rfind(':').map_or(0, |colon| colon + 1);
    let lead = sentence[label..]
        .find(char::is_alphabetic)
        .map_or(label, |letter| label + letter)
        .min(mention.span.start - mention.sentence.start);
    let is_drug = matches!(fact.aspect, Aspect::Drug | Aspect::Tolerance);
    let bytes = if is_drug {
        mention.sentence.start + lead..(mention.sentence.start + sentence.len()).max(fact.span.end)
    } else {
        fact.span.clone()
    };
    is_blank.then_some((bytes, Origin::Blank))
}

/// No table of wordings is complete, so a number that may be a value counts as one.
fn may_be_a_value(line: &Line, number: &Mention) -> bool {
    let (written, rest) = (&line.text[number.span.clone()], &line.text[number.span.end..]);
    let is_after_a_measure = line.mentions.iter().any(|it| {
        it.sentence == number.sentence && it.span.start < number.span.start && !it.measures().is_empty()
    });
    let is_pressure =
        |digits: &str| digits.bytes().take_while(u8::is_ascii_digit).count() >= 2 && written.len() >= 2;
    let has_shape = rest.starts_with('%')
        || rest.strip_prefix('/').is_some_and(is_pressure)
        || line.text[..number.span.start]
            .strip_suffix('/')
            .is_some_and(|head| is_pressure(&head.chars().rev().take(2).collect::<String>()));
    has_shape || ((is_after_a_measure || written.contains('.')) && !notewright_text::is_count(rest))
}
