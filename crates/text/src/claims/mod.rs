//! Finds a sentence's claims. Each kind has a file and a table, and takes only tokens that are still free.

mod cultures;
mod dates;
mod days;
mod drugs;
mod measures;
mod names;
mod panels;
pub mod passing;
mod people;
mod sides;
mod states;
mod values;

use jiff::civil::Date;
use notewright_chart::lexer::Token;

pub use cultures::{Reported, read_reported};
pub use dates::may_hold_a_date;
pub use days::{ADMISSION, events_in, is_minor_procedure};
pub use drugs::{reactions_in, variant_in};
pub use measures::add_charted_measure;
pub use names::name_kind;
pub use panels::Table;
pub use people::{Others, YEAR, counterparts};
pub use sides::names_amputation;

use crate::Reader;
use crate::cues::Cue;
use crate::layout::Opening;
use crate::sentence::Sentence;

/// The surer a kind's wordings, the earlier it comes.
pub fn read(
    reader: &Reader,
    sentence: &mut Sentence,
    opening: &Opening,
    headings: &[&Cue],
    today: Option<Date>,
    table: &mut Table,
    others: &mut Others,
) {
    // A list's number is no claim.
    sentence.claim(0..opening.start, crate::cues::Kind::Other);
    let states = states::find(sentence);
    let organisms = cultures::find_terms(sentence);
    let courses = days::find(sentence);
    people::find_ages(sentence);
    drugs::find(reader, sentence, opening, headings);
    let names = measures::find(reader, sentence);
    panels::find(sentence, &names, table, today);
    dates::find(sentence, today);
    sides::find(sentence);
    sentence.mark_cues();
    drugs::find_further_doses(sentence);
    values::find(sentence, &names);
    days::attach_courses(sentence, courses);
    days::find_events(sentence);
    cultures::find(sentence, &organisms);
    people::find_sexes(sentence, others);
    states::add(sentence, states);
    sentence.settle_contexts(headings);
    values::settle_series(sentence);
    states::settle(sentence, opening.start > 0);
    names::find(sentence);
}

/// Whether a table of claims lists these words.
pub fn is_term(tokens: &[Token]) -> bool {
    cultures::TERMS.longest(tokens).is_some()
        || measures::TERMS.longest(tokens).is_some()
        || days::TERMS.longest(tokens).is_some()
}
