//! To be written.

use super::edit::{Edits, Old};

pub fn revise(_old: &Old, _edits: &mut Edits) {}
