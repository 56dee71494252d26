//! Doses, stopped drugs and allergies: Check's own fixes, where they leave no choice.

use notewright_text::{Aspect, Line, Mention, Section, Standing, ending_word, worded_like};

use super::{Edits, Old, shifted, why};
use crate::check::{FindingKind, Review};
use crate::draft::BLANK;

pub fn revise(old: &Old, edits: &mut Edits) {
    for (start, line, mention) in old.document.mentions() {
        follow_route(old, (start, line, mention), edits);
    }
    for finding in Review::new(old.known, old.text, &old.document).by_rules().findings {
        let ([fix], Some(row)) = (&finding.suggestions[..], finding.evidence.first()) else { continue };
        let written = &old.text[finding.bytes.clone()];
        let (fix, reason) = match finding.kind {
            _ if finding.needs_choice => continue,
            FindingKind::Dose => (fix.clone(), "The order has another dose."),
            FindingKind::Schedule => (worded_like(written, fix), "The order has another route or frequency."),
            FindingKind::Stopped if row.section == Section::PastOrders => {
                (fix.clone(), "This order has ended.")
            }
            FindingKind::Stopped => (fix.clone(), "This drug has no order."),
            FindingKind::Allergy => (fix.clone(), "The chart lists this allergy."),
            FindingKind::Culture => (fix.clone(), "The culture has this result."),
            _ => continue,
        };
        old.replace(edits, finding.bytes, &fix, why(reason, (row.section, row.index)));
    }
}

/// Another route with another dose is another order, so changing the route alone would invent a third.
fn follow_route(
    old: &Old,
    (start, line, mention): (usize, &Line, &Mention),
    edits: &mut Edits,
) -> Option<()> {
    let (facts, drug) = (&old.known.facts, mention.drug()?);
    let route = facts
        .compare(&line.text, mention)
        .into_iter()
        .find(|it| it.aspect == Aspect::Route && it.is_wrong())?;
    let orders = facts.orders_of(drug);
    let order = orders.clone().find(|it| route.rows.contains(&it.row))?;
    if drug.dosing.dose.is_none() || order.has_dosing_of(drug) {
        return None;
    }
    let ended = orders.filter(|it| it.has_dosing_of(drug)).find_map(|it| match it.standing {
        Standing::Ended(ending) => Some((ending_word(ending), it.row)),
        _ => None,
    });
    let is_successor =
        route.rows.len() == 1 && (order.medication.start >= old.written || order.medication.start.is_none());
    if let Some((ending, row)) = ended.filter(|_| !is_successor) {
        let text = format!("{} {} ({ending})", &line.text[route.span], &line.text[mention.span.clone()]);
        old.replace(edits, shifted(start, &mention.statement), &text, why("This order has ended.", row));
        return Some(());
    }
    let dosing = &drug.dosing;
    let written = [
        dosing.dose.as_ref().map(|it| &it.bytes),
        Some(&route.span),
        dosing.frequency.as_ref().map(|it| &it.bytes),
    ];
    for (bytes, detail) in written.into_iter().zip(order.details()) {
        let Some(bytes) = bytes else { continue };
        let was = &line.text[bytes.clone()];
        let now = detail.filter(|_| route.rows.len() == 1).map_or(BLANK.into(), |it| worded_like(was, &it));
        if now != was {
            old.replace(
                edits,
                shifted(start, bytes),
                &now,
                why("Another order has replaced this one.", order.row),
            );
        }
    }
    Some(())
}
