//! Rows that deny allergies, and the allergies that contradict them.

use crate::DrugClass;
use crate::tokens::words;

const WORDS: &str = include_str!("../data/allergy_words.txt");
const ALLERGENS: [&str; 4] = ["drug", "food", "environment", "material"];

/// "NKDA" stays beside peanuts, and goes beside anything that may be a drug, whichever was recorded first.
pub(crate) fn drop_contradicted_denials(rows: &mut Vec<String>) {
    if rows.len() < 2 {
        return;
    }
    let recorded: Vec<_> = rows.iter().filter(|row| denied(row).is_none()).map(|row| kinds_of(row)).collect();
    let is_recorded = |kind| recorded.iter().any(|kinds| kinds.contains(&kind));
    rows.retain(|row| denied(row).is_none_or(|kinds| !kinds.into_iter().any(is_recorded)));
}

/// The kinds of allergen that the row denies. None if it says anything more, as "NKDA except codeine" does.
fn denied(row: &str) -> Option<Vec<&'static str>> {
    let words = words(row);
    let is_known = |word: &String| ALLERGENS.iter().chain(&["denial", "filler"]).any(|kind| is(kind, word));
    let is_denial = words.first().is_some_and(|word| is("denial", word)) && words.iter().all(is_known);
    // In "NKDA, peanuts" and "NKDA (latex)", what follows is an allergy.
    let rest = row.split_once([',', ';', '(']).map(|(_, rest)| self::words(rest)).unwrap_or_default();
    let goes_on = !rest.iter().any(|word| is("denial", word)) && !rest.iter().all(|word| is("filler", word));
    let ends_as_denial = words.last().is_some_and(|word| is("denial", word) || is("filler", word));
    let named = ALLERGENS.into_iter().filter(|kind| words.iter().any(|word| is(kind, word)));
    (is_denial && !goes_on && ends_as_denial).then(|| or_any(named.collect()))
}

/// The kinds that an allergy's substance may be of.
fn kinds_of(row: &str) -> Vec<&'static str> {
    let substance = words(row.split('(').next().unwrap_or(row));
    let kinds_of_word = |word: &String| match DrugClass::of_ingredient(word) {
        Some(_) => vec!["drug"],
        None => or_any(ALLERGENS.into_iter().filter(|kind| is(kind, word)).collect()),
    };
    // A row such as "Peanut (hives), codeine" goes on after its reaction.
    let more = words(row.split_once(')').map_or("", |(_, more)| more));
    or_any(substance.iter().chain(&more).filter(|word| !is("filler", word)).flat_map(kinds_of_word).collect())
}

fn or_any(kinds: Vec<&'static str>) -> Vec<&'static str> {
    if kinds.is_empty() { ALLERGENS.to_vec() } else { kinds }
}

fn is(kind: &str, word: &str) -> bool {
    let lists = WORDS.lines().filter_map(|line| line.strip_prefix(kind)?.strip_prefix(':'));
    lists.flat_map(str::split_whitespace).any(|listed| listed == word)
}
