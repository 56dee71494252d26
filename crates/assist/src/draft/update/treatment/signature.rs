//! Nobody has signed the new note, and its author may be another.

use std::ops::Range;

use notewright_chart::lexer::lex;
use notewright_text::{Passage, Role, Section, Sign, Wording};

use super::{Edits, Old, why};
use crate::draft::BLANK;
use crate::draft::follow_up::is_by;

const MOST_LINES: usize = 4;
const MOST_WORDS_IN_A_LINE: usize = 8;

pub fn revise(old: &Old, passages: &[Passage], index: usize, author: Option<&str>, edits: &mut Edits) {
    let (note, row) = (&old.known.facts.chart.notes[index], (Section::Notes, index));
    let is_own = author.is_some_and(|author| is_by(note, author));
    let names = note.author.as_deref().filter(|_| !is_own).map(|it| places_of(old, it)).unwrap_or_default();
    let own_lines = passages.iter().rev().filter(|it| it.role != Some(Role::Addendum));
    for (from_end, passage) in own_lines.enumerate() {
        let line = &old.text[passage.bytes.clone()];
        let has_name = names.iter().any(|it| passage.bytes.contains(&it.start));
        let opens_with_name = lex(line)
            .iter()
            .filter(|it| it.is_word())
            .take(2)
            .all(|it| it.is_capitalized() || it.is_all_capitals());
        let is_name_line = from_end < MOST_LINES
            && passage.body == passage.bytes.start
            && line.split_whitespace().count() <= MOST_WORDS_IN_A_LINE
            && (has_name || opens_with_name && Sign::Credential.is_in(line));
        if Sign::Signing.opens(line) {
            old.replace(edits, passage.bytes.clone(), "", why("This signed the earlier note.", row));
        } else if is_name_line && !is_own {
            old.replace(edits, passage.bytes.clone(), BLANK, why("This signed the earlier note.", row));
        }
    }
    for name in names {
        old.replace(edits, name, BLANK, why("This is the earlier note's author.", row));
    }
}

/// Runs of two or more of the name's words, in any order. One alone may be a word, or the patient's name.
fn places_of(old: &Old, name: &str) -> Vec<Range<usize>> {
    let (name, tokens) = (Wording::of(name), lex(old.text));
    let words: Vec<_> = tokens.iter().filter(|it| !it.is_sign()).collect();
    let is_named = |word: &str| word.starts_with(char::is_uppercase) && name.has(word);
    let runs = words.chunk_by(|one, next| {
        is_named(one.text) && is_named(next.text) && !old.text[one.end()..next.start].contains('\n')
    });
    runs.filter(|run| run.len() > 1).map(|run| run[0].start..run[run.len() - 1].end()).collect()
}
