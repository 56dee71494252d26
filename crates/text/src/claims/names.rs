//! What is left: people's names, and numbers of no known meaning. No list holds all names, so a capitalized word
//! is graded by its place.

use std::sync::LazyLock;

use notewright_chart::dosing::{Dimension, Dose};
use notewright_chart::is_personal_name;
use notewright_chart::lexicon::Lexicon;

use crate::cues::Kind;
use crate::sentence::{Role, Sentence};
use crate::words::is_listed;
use crate::{Claim, NameKind};

static TERMS: LazyLock<Lexicon<&str>> =
    LazyLock::new(|| Lexicon::from_table(include_str!("../../data/names.txt"), Some));

/// A word this long is a medical term far more often than a name.
const TERM_LETTERS: usize = 12;
/// Smaller numbers in words are as often pronouns or turns of phrase.
const LEAST_NUMBER_WORD: f64 = 11.0;

pub fn find(sentence: &mut Sentence) {
    let (mut at, mut last_name) = (0, None);
    while at < sentence.len() {
        let token = &sentence.tokens[at];
        if let Some(end) = sentence.starts(&TERMS, at, |term| *term == "phrase") {
            at = end;
            continue;
        }
        if let Some(kind) = name_kind(sentence, at, last_name == at.checked_sub(1) && at > 0) {
            sentence.note(at..at + 1, Kind::Other, Claim::Name(kind));
            last_name = (kind != NameKind::Capitalized && kind != NameKind::Led).then_some(at);
        }
        let is_known =
            || sentence.found.iter().any(|found| found.kind == Kind::Other && found.tokens.contains(&at));
        if let Some(number) = token.number().filter(|_| !sentence.is_claimed(at) && !is_known()) {
            let dose = Dose::read(sentence.unclaimed(at)).filter(|(dose, _)| {
                dose.unit.is_some_and(|unit| !matches!(unit.dimension, Dimension::Volume | Dimension::Count))
            });
            // "S1", "B12" and "L4", but not "x3" or "q8".
            let is_in_a_name = at > 0
                && token.is_joined
                && sentence.tokens[at - 1].is_word()
                && number < 100.0
                && number.fract() == 0.0
                && !is_listed("counter", &sentence.tokens[at - 1].plain);
            if let Some((_, length)) = dose {
                sentence.note(at..at + length, Kind::Other, Claim::Amount);
                at += length - 1;
            } else if !is_in_a_name && (token.figures().is_some() || number >= LEAST_NUMBER_WORD) {
                sentence.note(at..at + 1, Kind::Other, Claim::Number);
            }
        }
        at += 1;
    }
}

pub fn name_kind(sentence: &Sentence, at: usize, follows_name: bool) -> Option<NameKind> {
    let word = Some(&sentence.tokens[at])
        .filter(|token| token.is_word() && (token.is_capitalized() || is_personal_name(token.text)))?;
    let follows = |lead| sentence.ends(&TERMS, at, |term| *term == lead).is_some();
    let is = |kinds: &[&str]| sentence.starts(&TERMS, at, |term| kinds.contains(term)).is_some();
    let is_free = sentence.roles[at] == Role::Free;
    match () {
        () if is(&["never"]) || matches!(sentence.roles[at], Role::Claimed(_)) => None,
        () if follows("patient") => Some(NameKind::OfPatient),
        () if follows("other") => Some(NameKind::OfAnother),
        () if !word.is_capitalized() => None,
        () if is_personal_name(word.text) && (word.text.len() > 3 || !word.is_all_capitals()) => {
            Some(NameKind::Listed)
        }
        () if word.is_all_capitals()
            || word.text.len() >= TERM_LETTERS
            || is(&["patient", "other"])
            || !is_free =>
        {
            None
        }
        () if follows("article") || (at > 0 && sentence.tokens[at - 1].figures().is_some()) => None,
        () if follows_name || follows("lead") => Some(NameKind::Led),
        () => Some(NameKind::Capitalized),
    }
}
