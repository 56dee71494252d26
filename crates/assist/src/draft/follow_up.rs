//! A follow-up note: the last note of its type, brought up to date.

use std::collections::HashSet;

use notewright_chart::Note;
use notewright_chart::lexer::lex;
use notewright_text::{Sign, title_has};

use super::{Extent, Piece, resume, update};
use crate::known::Known;

/// Pasted text is known by its runs of so many words.
const RUN_WORDS: usize = 3;

/// What follows `before`. None if the patient has no note of this type to follow.
pub fn write(
    known: &Known,
    note_type: &str,
    author: Option<&str>,
    before: &str,
    extent: Extent,
) -> Option<Vec<Piece>> {
    let index = followed(known, note_type, author)?;
    Some(resume::after(update::note(known, index, author), before, extent))
}

/// Text that the clinician has pasted, as of now. What stays has the origin `Structure`.
pub fn update_pasted(known: &Known, text: &str) -> Vec<Piece> {
    update::pasted(known, text, source_of(known, text))
}

pub fn followed(known: &Known, note_type: &str, author: Option<&str>) -> Option<usize> {
    let chart = &known.facts.chart;
    let is_series = Sign::Series.is_in(note_type);
    if Sign::Occasion.is_in(note_type) && !is_series {
        return None;
    }
    // An earlier stay's note is about another illness.
    let is_in_stay = |note: &Note| {
        note.time.is_none() || note.time.map(|it| it.date()) >= chart.admitted.map(|it| it.date())
    };
    let needs_stay = Sign::Opening.is_in(note_type) && !is_series;
    let notes = chart.notes.iter().enumerate().filter(|(_, note)| {
        note.note_type.trim().eq_ignore_ascii_case(note_type.trim())
            && !is_addendum(note)
            && !note.text.trim().is_empty()
            && is_in_stay(note)
            && (chart.admitted.is_some() || !needs_stay)
    });
    notes.max_by_key(|(_, note)| author.is_some_and(|it| is_by(note, it))).map(|(index, _)| index)
}

pub fn is_addendum(note: &Note) -> bool {
    let title: Vec<_> = lex(&note.note_type).into_iter().map(|it| it.plain).collect();
    note.is_addendum || title_has(&title.join(" "), "addendum")
}

/// "Okafor, Ada MD" is "Ada Okafor".
pub fn is_by(note: &Note, author: &str) -> bool {
    let words = |name: &str| -> HashSet<_> {
        let tokens = lex(name).into_iter().filter(|it| !it.is_sign() && !Sign::Credential.is_in(it.text));
        tokens.map(|it| it.plain.into_owned()).filter(|it| it != "dr").collect()
    };
    note.author.as_deref().map(words).is_some_and(|own| !own.is_empty() && own == words(author))
}

/// The note that has the most of the text, if that is half or more; of equals, the latest.
fn source_of(known: &Known, text: &str) -> Option<usize> {
    let runs = |text: &str| -> HashSet<String> {
        let words: Vec<_> = lex(text).into_iter().filter(|it| !it.is_sign()).map(|it| it.plain).collect();
        words.windows(RUN_WORDS).map(|it| it.join(" ")).collect()
    };
    let pasted = runs(text);
    let shared = known.facts.chart.notes.iter().map(|note| runs(&note.text).intersection(&pasted).count());
    let (count, index) = shared.zip(0..).max()?;
    (count > 0 && 2 * count >= pasted.len()).then_some(index)
}
