//! The work of revising a start into the true note.
//!
//! The reviser keeps each run of three words or more that the start has in the right order, and a shorter one that
//! lies close between two others. Elsewhere it spends two keys to get there, one for each word that it deletes (a
//! blank is free), and one for each character that it types.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

use notewright_assist::BLANK;
use notewright_learn::Example;
use regex::{Match, Regex};
use serde::Serialize;

use crate::Estimate;

static WORD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\*\*\*|\d+(?:[./]\d+)*|\w+|[^\w\s]").expect("the pattern is fixed"));

const SHORTEST_RUN: usize = 3;
/// In words.
const CLOSE: usize = 3;
const KEYS_TO_MOVE: usize = 2;

#[derive(Debug, Serialize)]
pub struct Revising {
    /// 1 - keys / characters of the true note.
    pub saved: Option<Estimate>,
    /// The share of the start's words, blanks aside, that stay.
    pub kept: Option<Estimate>,
    /// Per note, the numbers in the start that the true note has nowhere.
    pub wrong_numbers: Option<Estimate>,
}

#[derive(Debug, Default, PartialEq)]
struct Work {
    keys: usize,
    kept: usize,
    offered: usize,
    wrong_numbers: usize,
}

/// The same words at these places of both texts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Run {
    old: usize,
    new: usize,
    length: usize,
}

impl Revising {
    /// From each note and its start.
    pub(super) fn of<'a>(starts: impl Iterator<Item = (&'a Example, String)>) -> Self {
        let all: Vec<_> = starts.map(|(it, start)| (it, revise(&start, &it.text))).collect();
        let ratio = |parts: fn(&Example, &Work) -> (f64, f64)| {
            Estimate::ratio(all.iter().map(|(example, work)| {
                let (above, below) = parts(example, work);
                (example.patient, above, below)
            }))
        };
        Self {
            saved: ratio(|example, work| {
                let characters = example.text.chars().count() as f64;
                (characters - work.keys as f64, characters)
            }),
            kept: ratio(|_, work| (work.kept as f64, work.offered as f64)),
            wrong_numbers: ratio(|_, work| (work.wrong_numbers as f64, 1.0)),
        }
    }
}

fn revise(start: &str, truth: &str) -> Work {
    let [old, new]: [Vec<Match>; 2] = [start, truth].map(|text| WORD.find_iter(text).collect());
    let lower = |words: &[Match]| words.iter().map(|it| it.as_str().to_lowercase()).collect::<Vec<_>>();
    let count = |words: &[Match]| words.iter().filter(|word| word.as_str() != BLANK).count();
    let true_words: HashSet<_> = new.iter().map(Match::as_str).collect();
    let is_wrong = |word: &&str| word.starts_with(char::is_numeric) && !true_words.contains(word);
    let wrong_numbers = old.iter().map(Match::as_str).filter(is_wrong).count();
    let mut work = Work { offered: count(&old), wrong_numbers, ..Work::default() };
    let runs = common_runs(&lower(&old), &lower(&new));
    let (mut at_old, mut at_new) = (0, 0);
    for (number, run) in runs.iter().enumerate() {
        let (old_end, new_end) = (run.old + run.length, run.new + run.length);
        let is_close = |next: &Run| {
            (run.old - at_old).max(run.new - at_new).max(next.old - old_end).max(next.new - new_end) <= CLOSE
        };
        if run.length < SHORTEST_RUN && runs.get(number + 1).is_some_and(|next| !is_close(next)) {
            continue;
        }
        if run.old > at_old || run.new > at_new {
            work.keys += KEYS_TO_MOVE + count(&old[at_old..run.old]);
        }
        if run.new > at_new {
            work.keys += truth[new[at_new].start()..new[run.new - 1].end()].chars().count() + 1;
        }
        work.kept += run.length;
        (at_old, at_new) = (old_end, new_end);
    }
    work
}

/// The blocks of Python's `difflib`, on which the published figures rest: the longest run, and then the same on
/// either side of it. The last is an empty one at the end of both.
fn common_runs(old: &[String], new: &[String]) -> Vec<Run> {
    let mut places = HashMap::<&str, Vec<usize>>::new();
    new.iter().enumerate().for_each(|(at, word)| places.entry(word).or_default().push(at));
    let longest = |in_old: &Range<usize>, in_new: &Range<usize>| {
        let (mut best, mut ending) = (Run { old: 0, new: 0, length: 0 }, HashMap::new());
        for at_old in in_old.clone() {
            let before = std::mem::take(&mut ending);
            let same = places.get(old[at_old].as_str()).into_iter().flatten();
            for &at_new in same.filter(|at| in_new.contains(at)) {
                let length = before.get(&at_new).unwrap_or(&0) + 1;
                ending.insert(at_new + 1, length);
                if length > best.length {
                    best = Run { old: at_old + 1 - length, new: at_new + 1 - length, length };
                }
            }
        }
        best
    };
    let (mut runs, mut open) = (Vec::new(), vec![(0..old.len(), 0..new.len())]);
    while let Some((in_old, in_new)) = open.pop() {
        let run = longest(&in_old, &in_new);
        if run.length > 0 {
            open.push((in_old.start..run.old, in_new.start..run.new));
            open.push((run.old + run.length..in_old.end, run.new + run.length..in_new.end));
            runs.push(run);
        }
    }
    runs.sort_unstable();
    runs.push(Run { old: old.len(), new: new.len(), length: 0 });
    runs
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected figures are those of the same method on Python's `difflib`.
    #[test]
    fn counts_the_keys_that_difflib_gives() {
        for (start, truth, [keys, kept, offered, wrong_numbers]) in [
            ("", "Feels well.", [14, 0, 0, 0]),
            ("Feels well.", "", [5, 0, 3, 0]),
            ("Feels well.", "feels well.", [0, 3, 3, 0]),
            ("K 3.2, BP 120/80. Plan: ***", "K 4.1, BP 120/80. Plan: café and rest.", [24, 7, 8, 1]),
            (
                "Walks with a cane. Eats well. Sleeps all night.",
                "Sleeps all night. Eats little, and walks with a cane.",
                [46, 5, 12, 0],
            ),
            (
                "c b . b É É É *** d b É a *** *** a É . d b 1.5 a a a a *** d *** a d É É d 1.5 d d É",
                ". a x b c . b 1.5 x d . . É x a É d x x c 1.5 1.5 b É b c x 1.5 É a É a . x c c",
                [113, 0, 31, 0],
            ),
            (
                "d a d d *** 1.5 1.5 É . a *** c d *** a É 1.5 d *** É 1.5 *** 1.5 a 1.5 É a d c c b . a b b a",
                "É a . d . b c 1.5 . b c c . c . . É 1.5 É É b a . x 1.5 x d . b . d x a d a x",
                [111, 0, 31, 0],
            ),
            (
                "c a c É *** d É d a *** 1.5 *** a . c d a . b b . . c *** . c a a d É c a *** d 1.5 b",
                "d x d É b x . É a 1.5 x . a c d 1.5 c 1.5 x d . b x 1.5 É d b a b c c c d . 1.5 .",
                [115, 0, 31, 0],
            ),
        ] {
            assert_eq!(revise(start, truth), Work { keys, kept, offered, wrong_numbers }, "{start}");
        }
    }
}
