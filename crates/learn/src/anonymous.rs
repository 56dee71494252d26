//! Takes names, dates and contact details out of the notes that are to be counted.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use notewright_chart::{Note, Patient};
use notewright_text::{Identifiers, Identifying};
use rayon::prelude::*;

/// Stands where something was taken out. No phrase runs across it, and no heading holds it.
pub const GAP: char = '\0';
/// A word that is plainly a name once in so many uses at the site is taken for one in all of them, as
/// "Dr. Tarn" gives away "Tarn aware". A Dr. Foley does not cost the site its catheters.
const USES_PER_NAMING: usize = 5;

pub fn remove_identifiers(records: &mut [(Patient, Vec<Note>)]) {
    let mut texts: Vec<(&mut String, Identifying)> = (records.par_iter_mut())
        .flat_map_iter(|(patient, notes)| {
            let identifiers = Identifiers::of(patient);
            notes.iter_mut().map(move |note| {
                let found = identifiers.find(&note.text);
                (&mut note.text, found)
            })
        })
        .collect();
    let names = names_at_site(&texts);
    texts.par_iter_mut().for_each(|(text, found)| {
        let is_name = |word: &Range<usize>| names.contains(&text[word.clone()].to_lowercase());
        found.names.extend(words(text).filter(is_name));
        **text = with_gaps(text, std::mem::take(found).all());
    });
}

/// In lower case.
fn names_at_site(texts: &[(&mut String, Identifying)]) -> HashSet<String> {
    let mut namings = HashMap::<String, usize>::new();
    for (text, found) in texts {
        // An initial or a particle says nothing of the same letters elsewhere.
        let names =
            found.names.iter().flat_map(|name| words(&text[name.clone()]).map(|it| &text[name.clone()][it]));
        for name in names.filter(|name| name.len() > 2 && name.starts_with(char::is_uppercase)) {
            *namings.entry(name.to_lowercase()).or_default() += 1;
        }
    }
    let used = texts.par_iter().flat_map_iter(|(text, _)| {
        words(text).filter_map(|word| Some(namings.get_key_value(&text[word].to_lowercase())?.0.as_str()))
    });
    let mut uses = HashMap::<&str, usize>::new();
    used.collect::<Vec<_>>().into_iter().for_each(|name| *uses.entry(name).or_default() += 1);
    let is_name =
        |(name, count): &(&String, &usize)| uses.get(name.as_str()) <= Some(&(*count * USES_PER_NAMING));
    namings.iter().filter(is_name).map(|(name, _)| name.clone()).collect()
}

fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let words = text.split(|sign: char| !sign.is_alphabetic()).filter(|word| !word.is_empty());
    words.map(|word| {
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        start..start + word.len()
    })
}

fn with_gaps(text: &str, mut spans: Vec<Range<usize>>) -> String {
    spans.sort_unstable_by_key(|span| span.start);
    let (mut kept, mut end) = (String::with_capacity(text.len()), 0);
    for span in spans {
        // The space before a word is part of its token.
        kept += text[end..span.start.max(end)].trim_end_matches(' ');
        kept.push(GAP);
        end = end.max(span.end);
    }
    kept + &text[end..]
}
