//! The stemmer inside ROUGE-1.5.5. It is Porter's with another fourth step, so no stock stemmer equals it.

/// In each list, a suffix and what replaces it, if anything does.
const DERIVATIONS: &str = "ational>ate ation>ate ator>ate tional>tion enci>ence anci>ance izer>ize \
    ization>ize bli>ble biliti>ble alli>al alism>al aliti>al entli>ent eli>e ousli>ous ousness>ous \
    iveness>ive iviti>ive fulness>ful logi>log";
const INNER_DERIVATIONS: &str = "icate>ic iciti>ic ical>ic alize>al ative ful ness";
const ENDINGS: [&str; 2] = ["al ance ence er ic able ible ant ement ou ism ate iti ous ive ize", "ment"];

/// `word` is made of lower-case ASCII letters and digits.
pub fn stem(mut word: String) -> String {
    if word.ends_with("sses") || word.ends_with("ies") {
        word.truncate(word.len() - 2);
    } else if word.ends_with('s') && !word.ends_with("ss") {
        word.pop();
    }
    drop_verb_ending(&mut word);
    if word.strip_suffix('y').is_some_and(has_vowel) {
        word.replace_range(word.len() - 1.., "i");
    }
    replace_suffix(&mut word, DERIVATIONS, 1);
    replace_suffix(&mut word, INNER_DERIVATIONS, 1);
    ENDINGS.iter().for_each(|endings| replace_suffix(&mut word, endings, 2));
    let follows_s_or_t = word.ends_with("sion") || word.ends_with("tion");
    replace_suffix(&mut word, if follows_s_or_t { "ion" } else { "ent" }, 2);
    if word.strip_suffix('e').is_some_and(|rest| measure(rest) > usize::from(is_short(rest))) {
        word.pop();
    }
    if word.ends_with("ll") && measure(&word) > 1 {
        word.pop();
    }
    word
}

fn drop_verb_ending(word: &mut String) {
    if word.ends_with("eed") {
        return replace_suffix(word, "eed>ee", 1);
    }
    let Some(rest) = word.strip_suffix("ed").or(word.strip_suffix("ing")).filter(|rest| has_vowel(rest))
    else {
        return;
    };
    word.truncate(rest.len());
    if matches!(word.as_bytes(), [.., before, last] if before == last && !b"aeiouylsz".contains(last)) {
        word.pop();
    } else if ["at", "bl", "iz"].iter().any(|ending| word.ends_with(ending)) || is_short(word) {
        word.push('e');
    }
}

/// Only the longest suffix that matches is tried.
fn replace_suffix(word: &mut String, rules: &str, least_measure: usize) {
    let rules = rules.split(' ').map(|rule| rule.split_once('>').unwrap_or((rule, "")));
    let matches =
        rules.filter_map(|(suffix, replacement)| Some((word.strip_suffix(suffix)?.len(), replacement)));
    if let Some((start, replacement)) = matches.min()
        && measure(&word[..start]) >= least_measure
    {
        word.replace_range(start.., replacement);
    }
}

/// Whether each letter is a vowel, as y is after a consonant.
fn vowels(word: &str) -> Vec<bool> {
    let mut vowels = Vec::new();
    for letter in word.bytes() {
        vowels.push(b"aeiou".contains(&letter) || (letter == b'y' && vowels.last() == Some(&false)));
    }
    vowels
}

fn has_vowel(word: &str) -> bool {
    vowels(word).contains(&true)
}

/// How often a consonant follows a vowel.
fn measure(word: &str) -> usize {
    vowels(word).windows(2).filter(|pair| pair == &[true, false]).count()
}

/// Consonants, one vowel and one consonant, as in "hop".
fn is_short(word: &str) -> bool {
    let is_onset = |start: &[bool]| !start.is_empty() && !start.contains(&true);
    !word.ends_with(['w', 'x', 'y']) && vowels(word).strip_suffix(&[true, false]).is_some_and(is_onset)
}
