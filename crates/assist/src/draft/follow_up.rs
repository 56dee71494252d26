//! A follow-up note: the last note of its type, brought up to date.

use notewright_text::Section;

use super::update::bring_up_to_date;
use super::{Extent, Origin, Piece};
use crate::known::Known;

/// What follows `before`. None if the patient has no note of this type to follow.
pub fn write(
    known: &Known,
    note_type: &str,
    _author: Option<&str>,
    _before: &str,
    _extent: Extent,
) -> Option<Vec<Piece>> {
    let mut notes = known.facts.chart.notes.iter().enumerate();
    let (index, note) = notes.rfind(|(_, note)| note.note_type.eq_ignore_ascii_case(note_type))?;
    Some(bring_up_to_date(known, &note.text, note.time, Origin::Carried(known.row((Section::Notes, index)))))
}

/// Text that the clinician has pasted, as of now. What stays has the origin `Structure`.
pub fn update_pasted(known: &Known, text: &str) -> Vec<Piece> {
    bring_up_to_date(known, text, None, Origin::Structure)
}
