//! A discharge summary, made of the stay's chart and its notes' own sentences.

use super::{Extent, Piece};
use crate::known::Known;

/// What follows `before`. None if this is no discharge summary.
pub fn write(_known: &Known, _note_type: &str, _before: &str, _extent: Extent) -> Option<Vec<Piece>> {
    None
}
