//! ROUGE-1 and ROUGE-2, as `ROUGE-1.5.5.pl -m -n 2` computes them for one pair of texts.

mod stem;

use std::collections::HashMap;

/// Tokens up to this long are not stemmed.
const LONGEST_UNSTEMMED: usize = 3;

#[derive(Clone, Debug, Default)]
pub struct Rouge {
    exceptions: HashMap<String, String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Overlap {
    pub precision: f64,
    pub recall: f64,
    pub f: f64,
}

impl Rouge {
    /// WordNet's exception lists, in the order in which to add them.
    pub const EXCEPTION_FILES: [&str; 4] = ["adj.exc", "adv.exc", "noun.exc", "verb.exc"];

    /// Each line holds an irregular form and then its base form. Later lines win.
    pub fn add_exceptions(&mut self, list: &str) {
        for mut words in list.lines().map(str::split_whitespace) {
            if let (Some(form), Some(base)) = (words.next(), words.next()) {
                self.exceptions.insert(form.to_owned(), base.to_owned());
            }
        }
    }

    pub fn has_exceptions(&self) -> bool {
        !self.exceptions.is_empty()
    }

    /// ROUGE-1 and ROUGE-2.
    pub fn score(&self, candidate: &str, reference: &str) -> [Overlap; 2] {
        let (candidate, reference) = (self.tokens(candidate), self.tokens(reference));
        [1, 2].map(|order| overlap(&candidate, &reference, order))
    }

    pub fn tokens(&self, text: &str) -> Vec<String> {
        let words = text.split(|character: char| !character.is_ascii_alphanumeric());
        let reduce = |word: String| match self.exceptions.get(&word) {
            _ if word.len() <= LONGEST_UNSTEMMED => word,
            Some(base) => base.clone(),
            None => stem::stem(word),
        };
        words.filter(|word| !word.is_empty()).map(str::to_ascii_lowercase).map(reduce).collect()
    }
}

fn overlap(candidate: &[String], reference: &[String], order: usize) -> Overlap {
    let mut unmatched = HashMap::<&[String], usize>::new();
    reference.windows(order).for_each(|gram| *unmatched.entry(gram).or_default() += 1);
    let mut hits = 0_u32;
    for gram in candidate.windows(order) {
        if let Some(left @ 1..) = unmatched.get_mut(gram) {
            *left -= 1;
            hits += 1;
        }
    }
    let [precision, recall] =
        [candidate, reference].map(|tokens| rounded(hits.into(), tokens.windows(order).len() as f64));
    Overlap { precision, recall, f: rounded(precision * recall, 0.5 * precision + 0.5 * recall) }
}

/// The script prints each quotient to five decimals, and goes on with what it printed.
fn rounded(above: f64, below: f64) -> f64 {
    if below == 0.0 { 0.0 } else { format!("{:.5}", above / below).parse().unwrap_or_default() }
}
