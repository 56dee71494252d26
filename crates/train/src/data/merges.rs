//! Byte-pair merges (Sennrich et al. 2016). The `tokenizers` crate applies them but does not learn them.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use notewright_model::MOST_BYTES_PER_TOKEN;

type Pair = [usize; 2];

/// Tokens are numbered by their place: the 256 bytes, and then one for each merge.
pub struct Merges {
    pub tokens: Vec<Vec<u8>>,
    pub pairs: Vec<Pair>,
}

/// How often a pair occurs, and in which words it has occurred.
#[derive(Default)]
struct Tally {
    count: i64,
    words: Vec<usize>,
}

/// Merges the commonest pair until there are `size` tokens or no pair occurs twice.
pub fn learn(word_counts: HashMap<&str, i64>, size: usize, is_allowed: impl Fn(&[u8]) -> bool) -> Merges {
    let mut words: Vec<(Vec<usize>, i64)> = word_counts
        .into_iter()
        .map(|(word, count)| (word.bytes().map(usize::from).collect(), count))
        .collect();
    let mut merges = Merges { tokens: (0..=u8::MAX).map(|byte| vec![byte]).collect(), pairs: Vec::new() };
    let mut tallies = HashMap::new();
    words.iter().enumerate().for_each(|(number, (word, count))| tally(&mut tallies, number, word, *count));
    let mut queue: BinaryHeap<_> =
        tallies.iter().map(|(&pair, tally)| (tally.count, Reverse(pair))).collect();
    while merges.tokens.len() < size
        && let Some((queued @ 2.., Reverse(pair))) = queue.pop()
    {
        let Tally { count, words: holders } = tallies.entry(pair).or_default();
        // Counts only fall, so a stale entry is queued again rather than found and changed.
        if *count < queued {
            queue.push((*count, Reverse(pair)));
            continue;
        }
        let bytes = pair.map(|token| &merges.tokens[token][..]).concat();
        if bytes.len() > MOST_BYTES_PER_TOKEN || !is_allowed(&bytes) || merges.tokens.contains(&bytes) {
            continue;
        }
        let (merged, mut holders, mut new_pairs) = (merges.tokens.len(), std::mem::take(holders), Vec::new());
        holders.sort_unstable();
        holders.dedup();
        for number in holders {
            let (word, count) = &mut words[number];
            tally(&mut tallies, number, word, -*count);
            word.dedup_by(|next, last| {
                let is_pair = [*last, *next] == pair;
                *last = if is_pair { merged } else { *last };
                is_pair
            });
            tally(&mut tallies, number, word, *count);
            new_pairs.extend(word.array_windows().filter(|pair: &&Pair| pair.contains(&merged)).copied());
        }
        new_pairs.sort_unstable();
        new_pairs.dedup();
        queue.extend(new_pairs.into_iter().map(|pair| (tallies[&pair].count, Reverse(pair))));
        merges.tokens.push(bytes);
        merges.pairs.push(pair);
    }
    merges
}

fn tally(tallies: &mut HashMap<Pair, Tally>, number: usize, word: &[usize], count: i64) {
    for &pair in word.array_windows() {
        let tally = tallies.entry(pair).or_default();
        tally.count += count;
        tally.words.extend((count > 0).then_some(number));
    }
}

#[test]
fn the_commonest_pair_is_merged_first_and_a_tie_goes_to_the_lower_tokens() {
    let merges =
        learn([("low", 5), ("lower", 2), ("newest", 6), ("widest", 3), ("zq", 1)].into(), 260, |_| true);
    assert_eq!(merges.tokens[256..], [&b"es"[..], b"est", b"lo", b"low"]);
    assert_eq!(learn([("aaaa", 2), ("zq", 1)].into(), 999, |_| true).tokens[256..], [&b"aa"[..], b"aaaa"]);
}
