//! Doses, stopped drugs and allergies: Check's own fixes, where they leave no choice.

use notewright_text::{Section, worded_like};

use super::{Edits, Old, why};
use crate::check::{FindingKind, Review};

pub fn revise(old: &Old, edits: &mut Edits) {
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
