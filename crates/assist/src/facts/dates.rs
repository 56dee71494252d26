//! Months and weekdays. A date in figures is a number like any other.

use super::{Place, Verdict};

const MONTHS: &str = "january february march april may june july august september october november december \
    jan feb mar apr jun jul aug sep sept oct nov dec";
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";

pub fn judge(place: &Place) -> Verdict {
    let is_verb = place.is("may march") && (!place.word().is_capitalized() || place.previous().is_none());
    let is_date = (is_month(place) && !is_verb) || place.is(WEEKDAYS);
    is_date.then(|| place.is_clearly_begun() || place.is_in_note(2, 0))
}

pub fn is_month(place: &Place) -> bool {
    place.is(MONTHS)
}
