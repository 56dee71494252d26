//! A discharge summary, made of the stay's chart and its notes' own sentences.

mod admission;
mod antibiotics;
mod bedside;
mod course;
mod cultures;
mod events;
mod lists;
mod medications;
mod problems;
mod results;
mod statement;
mod stay;
mod trends;

use notewright_chart::Part;
use notewright_text::{Label, Tell, sections};

use super::fields::{List, left_open};
use super::{Extent, Piece};
use crate::known::Known;
use problems::Story;
use stay::Stay;

const TITLE: &str = "Discharge summary";
/// In order: each part, the line breaks before it, and its heading.
const PARTS: [(Label, usize, &str); 13] = [
    (Label::Dates, 2, "Admit date:"),
    (Label::Disposition, 1, "Disposition:"),
    (Label::Diagnoses, 2, "Diagnoses:"),
    (Label::Procedures, 1, "Procedures:"),
    (Label::Allergies, 1, "Allergies:"),
    (Label::Code, 1, "Code status:"),
    (Label::Course, 2, "Hospital course:"),
    (Label::Vitals, 2, "Discharge vitals:"),
    (Label::Examination, 1, "Last exam:"),
    (Label::Labs, 1, "Discharge labs:"),
    (Label::Medications, 2, "Discharge medications:"),
    (Label::Pending, 2, "Pending:"),
    (Label::FollowUp, 1, "Follow-up:"),
];

/// What follows `before`. None if this is no discharge summary, or the chart has no stay.
pub fn write(known: &Known, note_type: &str, before: &str, extent: Extent) -> Option<Vec<Piece>> {
    if !Tell::SummaryType.is_in(note_type) || Tell::OtherType.is_in(note_type) {
        return None;
    }
    let stay = Stay::of(known)?;
    let story = Story::of(&stay);
    let open = |list, part| left_open(list, known.facts.lacks(part), "; ");
    let body = |part: Option<Label>, typed: &str| {
        let pieces = match part {
            Some(Label::Dates) => lists::dates(&stay, typed),
            Some(Label::Disposition) => lists::disposition(&stay, &story),
            Some(Label::Diagnoses) => open(lists::diagnoses(&stay, &story), Part::Problems),
            Some(Label::Procedures) => open(lists::procedures(&stay), Part::Procedures),
            Some(Label::Allergies) => List::Allergies.write(&known.facts.chart, false),
            Some(Label::Course) => course::write(&stay, &story),
            Some(Label::Story) => course::presentation(&stay, &story),
            Some(Label::Vitals) => results::vitals(&stay),
            Some(Label::Examination) => bedside::examination(&stay),
            Some(Label::Code) => course::dated(&stay, "", &story.code.iter().collect::<Vec<_>>()),
            Some(Label::Labs) => results::labs(&stay),
            Some(Label::Medications) => left_open(medications::write(known), known.facts.lacks_drugs(), "\n"),
            Some(Label::Pending) => {
                let is_open = known.facts.lacks(Part::Labs) || known.facts.lacks(Part::Reports);
                left_open(lists::pending(&stay, &story), is_open, " ")
            }
            Some(Label::FollowUp) => lists::follow_up(&stay, &story),
            _ => Vec::new(),
        };
        let space = match () {
            () if typed.ends_with(char::is_whitespace) => "",
            () if !typed.ends_with(':') || matches!(part, Some(Label::Course | Label::Medications)) => "\n",
            () => " ",
        };
        [vec![Piece::structure(space)], if pieces.is_empty() { vec![Piece::blank()] } else { pieces }]
            .concat()
    };

    let typed = sections(before);
    let is_typed = |part: Label| typed.iter().any(|it| Label::of(&it.title) == Some(part));
    // A heading in capitals that opens the note may be its title.
    let open = typed.last().filter(|it| {
        it.body.is_empty() && (Label::of(&it.title).is_some() || !Tell::SummaryType.is_in(&it.title))
    });
    let mut pieces = open.map(|it| body(Label::of(&it.title), &before[it.label.start..])).unwrap_or_default();
    if before.trim().is_empty() {
        pieces.push(Piece::structure(TITLE));
    }
    // Parts that the writer has passed over come last, so that none is lost.
    let mut parts = PARTS;
    parts.rotate_left(PARTS.iter().rposition(|it| is_typed(it.0)).map_or(0, |last| last + 1));
    let most = if extent == Extent::Note { PARTS.len() } else { usize::from(before.trim().is_empty()) };
    for (part, breaks, heading) in parts.into_iter().filter(|it| !is_typed(it.0)).take(most) {
        let written = body(Some(part), heading);
        // Not every summary has these, so a blank for them would only be in the way.
        if matches!(part, Label::Code | Label::Examination) && written.last() == Some(&Piece::blank()) {
            continue;
        }
        let has_breaks =
            if pieces.is_empty() { before[before.trim_end().len()..].matches('\n').count() } else { 0 };
        pieces.push(Piece::structure("\n".repeat(breaks.saturating_sub(has_breaks)) + heading));
        pieces.extend(written);
    }
    pieces.retain(|piece| !piece.text.is_empty());
    Some(pieces)
}
