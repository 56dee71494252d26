//! A culture that was pending or sterile has its result.

use notewright_text::{Claim, Growth, Line, Mood, Organism, Sign};

use super::{Edits, Old, shifted, why};

pub fn revise(old: &Old, edits: &mut Edits) {
    let facts = &old.known.facts;
    for (start, line) in &old.document.lines {
        if let Some(bytes) = Sign::Awaited.find(&line.text)
            && let Some((text, row)) =
                organism_before(line, bytes.start).and_then(|it| facts.susceptibilities_of(it))
        {
            old.replace(edits, shifted(*start, &bytes), &text, why("The susceptibilities are back.", row));
        }
    }
    for (start, line, mention) in old.document.mentions() {
        let Claim::Culture(culture) = &mention.claim else { continue };
        let is_outdated = match culture.growth {
            // With its organism named, it is something else that is pending.
            Growth::Pending => {
                organism_before(line, mention.span.start).is_none() && !mention.context.is_conditional
            }
            Growth::Negative => facts.compare(&line.text, mention).iter().any(|it| it.is_wrong()),
            _ => false,
        };
        let is_stated = culture.organism.is_none()
            && !mention.context.is_anothers
            && mention.context.mood != Mood::Negated;
        if let Some((text, row)) = facts.outcome_of(mention, culture).filter(|_| is_outdated && is_stated) {
            old.replace(
                edits,
                shifted(start, &mention.span),
                &text,
                why("The culture has this result.", row),
            );
        }
    }
}

/// The one organism that the sentence has named before this byte.
fn organism_before(line: &Line, byte: usize) -> Option<Organism> {
    let before = line.mentions.iter().filter(|it| it.sentence.contains(&byte) && it.span.end <= byte);
    let mut organisms = before.filter_map(|it| match &it.claim {
        Claim::Culture(culture) => culture.organism,
        _ => None,
    });
    organisms.next().filter(|first| organisms.all(|it| it.may_be(*first)))
}
