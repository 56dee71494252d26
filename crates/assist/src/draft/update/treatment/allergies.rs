//! Where the allergies could not be read, an earlier note's list may no longer be whole.

use notewright_chart::Part;
use notewright_text::{Action, Claim, Topic, sections};

use super::{Edits, Old, mentions_in, shifted, unread};
use crate::draft::BLANK;

pub fn revise(old: &Old, edits: &mut Edits) {
    if !old.known.facts.lacks(Part::Allergies) {
        return;
    }
    for (start, _, mention) in old.document.mentions() {
        if matches!(mention.claim, Claim::NoAllergy { .. }) && !mention.context.is_anothers {
            old.replace(edits, shifted(start, &mention.span), BLANK, unread("allergies"));
        }
    }
    for section in sections(old.text).into_iter().filter(|it| Topic::of(&it.title) == Topic::Allergies) {
        let body = &old.text[section.body.clone()];
        let mentions = || mentions_in(old, &section.body);
        if body.trim().is_empty()
            || body.contains(BLANK)
            || mentions().any(|(_, it)| matches!(it.claim, Claim::NoAllergy { .. }))
        {
            continue;
        }
        // A section may run on into prose, and an allergen that is no drug is no mention.
        let last = mentions().filter(|(_, it)| it.context.action == Some(Action::Allergen)).last();
        let end = last.map_or(section.body.start + body.find('\n').unwrap_or(body.len()), |(start, it)| {
            start + it.sentence.end
        });
        let end = old.text[..end].trim_end().trim_end_matches(['.', ',', ';']).len();
        old.replace(edits, end..end, &format!(", {BLANK}"), unread("allergies"));
    }
}
