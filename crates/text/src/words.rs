//! Lists of single words that steer the reading.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use notewright_chart::lexer::{Token, lex};
use notewright_chart::lexicon::entries;

static LISTS: LazyLock<HashMap<&str, HashSet<String>>> = LazyLock::new(|| {
    let split = |words: Vec<String>| words.iter().flat_map(|it| it.split(' ')).map(str::to_owned).collect();
    entries(include_str!("../data/words.txt")).into_iter().map(|(list, words)| (list, split(words))).collect()
});

/// `word` is in lower case.
pub(crate) fn is_listed(list: &str, word: &str) -> bool {
    debug_assert!(LISTS.contains_key(list), "words.txt has no list {list}");
    LISTS.get(list).is_some_and(|words| words.contains(word))
}

/// Whether `text` names an allergy as such, and not a side effect.
pub fn speaks_of_allergy(text: &str) -> bool {
    lex(text).iter().any(|token| is_listed("allergy", &token.plain))
}

/// Where the clause at the end of `before` starts, if it has no more so far than "he" or "we will".
pub fn start_of_subject(before: &str) -> Option<usize> {
    let tokens = lex(before);
    let subject = tokens.iter().rev().take_while(|token| is_listed("subject", &token.plain)).count();
    let (rest, subject) = tokens.split_at(tokens.len() - subject);
    rest.last().is_none_or(Token::is_sign).then(|| subject.first().map_or(before.len(), |token| token.start))
}
