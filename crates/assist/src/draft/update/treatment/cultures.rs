//! A culture that was pending or sterile has its result.

use notewright_text::{Claim, Growth, Mention, Mood, Organism};

use super::{Edits, Old, shifted, why};

pub fn revise(old: &Old, edits: &mut Edits) {
    let facts = &old.known.facts;
    for (start, line, mention) in old.document.mentions() {
        let Claim::Culture(culture) = &mention.claim else { continue };
        let context = &mention.context;
        if culture.organism.is_some() || context.is_anothers || context.mood == Mood::Negated {
            continue;
        }
        let before = line
            .mentions
            .iter()
            .filter(|it| it.sentence == mention.sentence && it.span.end <= mention.span.start);
        let outcome = match (culture.growth, before.rev().find_map(organism_of)) {
            // With its organism named, only the susceptibilities can be pending.
            (Growth::Pending, Some(organism)) => facts.susceptibilities_of(organism),
            (Growth::Pending, None) if !context.is_conditional => facts.outcome_of(mention, culture),
            (Growth::Negative, _) if facts.compare(&line.text, mention).iter().any(|it| it.is_wrong()) => {
                facts.outcome_of(mention, culture)
            }
            _ => None,
        };
        if let Some((text, row)) = outcome {
            old.replace(
                edits,
                shifted(start, &mention.span),
                &text,
                why("The culture has this result.", row),
            );
        }
    }
}

fn organism_of(mention: &Mention) -> Option<Organism> {
    match &mention.claim {
        Claim::Culture(culture) => culture.organism,
        _ => None,
    }
}
