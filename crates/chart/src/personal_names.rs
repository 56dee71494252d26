use std::collections::HashSet;
use std::sync::LazyLock;

use crate::tokens::word_set;

/// Whether `word`, in any case, is a common given name or surname. Names that are also ordinary or clinical
/// words, such as White, Will and Foley, do not count.
pub fn is_personal_name(word: &str) -> bool {
    static NAMES: LazyLock<HashSet<&str>> =
        LazyLock::new(|| word_set(include_str!("../data/personal_names.txt")));
    let word = word.to_lowercase().replace('’', "'");
    NAMES.contains(word.strip_suffix("'s").unwrap_or(&word))
}
