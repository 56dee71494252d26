//! Takes a patient's facts out of a passage. That most patients share one does not make it true of the next.

use std::ops::Range;

use notewright_chart::lexer::lex;
use notewright_text::{Claim, NameKind, Reader};

use crate::draft::BLANK;

/// In no order, and perhaps overlapping.
pub fn facts(reader: &Reader, text: &str) -> Vec<Range<usize>> {
    let figures = lex(text).into_iter().filter(|token| token.figures().is_some());
    let mut facts: Vec<_> = figures.map(|token| token.bytes()).collect();
    for (start, _, mention) in reader.read(&format!("{text}\n")).mentions() {
        let fact = match &mention.claim {
            Claim::Drug(_) | Claim::Amount => Some(&mention.statement),
            Claim::Judgement(it) if it.level.is_none() => {
                mention.context.says.and(mention.context.cue.as_ref())
            }
            // A finding, such as "no edema", is the very wording that a template is for.
            Claim::State { state: "there", .. } | Claim::Event(_) => None,
            Claim::Name(NameKind::Led | NameKind::Capitalized) => None,
            _ => Some(&mention.span),
        };
        facts.extend(fact.map(|bytes| start + bytes.start..start + bytes.end));
    }
    facts
}

/// Blanks that no word or full stop parts become one.
pub fn with_blanks(text: &str, mut spans: Vec<Range<usize>>) -> String {
    spans.extend(text.match_indices(BLANK).map(|(start, _)| start..start + BLANK.len()));
    spans.sort_unstable_by_key(|span| span.start);
    let (mut kept, mut end) = (String::new(), 0);
    for span in spans {
        let between = &text[end..span.start.max(end)];
        if !kept.ends_with(BLANK) || between.contains(|sign: char| !" -/,".contains(sign)) {
            kept += between;
            // A name was taken out together with the space before it.
            if text[span.start..].starts_with(char::is_control)
                && kept.ends_with(|sign: char| sign.is_alphanumeric() || ".,:".contains(sign))
            {
                kept.push(' ');
            }
            kept += BLANK;
        }
        end = end.max(span.end);
    }
    kept + &text[end..]
}
