//! Brings an earlier text up to date, in its own words. Each pass proposes edits; the first to claim a span has it.

mod edit;
mod results;
mod treatment;

use jiff::civil::DateTime;

use super::{Origin, Piece};
use crate::known::Known;
use edit::{Edits, Old};

/// All of `text` as of now. `carried` is the origin of what stays, and `written` when it was true.
pub fn bring_up_to_date(known: &Known, text: &str, written: Option<DateTime>, carried: Origin) -> Vec<Piece> {
    let old = Old::read(known, text, written);
    let mut edits = Edits::default();
    treatment::revise(&old, &mut edits);
    results::revise(&old, &mut edits);
    edits.apply(text, &carried)
}
