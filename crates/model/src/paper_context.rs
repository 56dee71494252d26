//! The chart in the grammar of Liu 2018, section 3.2, for networks that are trained from nothing.
//!
//! Every delimiter is a special token, which no text encodes to.

use std::collections::HashSet;
use std::fmt;
use std::str::FromStr;

use notewright_chart::{Chart, Measurement, Sex};
use serde::{Deserialize, Serialize};

use crate::{ModelError, Token, Vocabulary};

/// The context and the note are each cut to this many tokens.
pub const MOST_TOKENS: usize = 500;
pub const HINT_TOKENS: usize = 10;

/// The first tokens of the vocabulary, in order.
pub const SPECIAL_TOKENS: [&str; 10] =
    ["<pad>", "<EOS>", "<H>", "<T>", "<G>", "<A>", "<M>", "<L>", "<N>", "<|>"];
/// Opens a sequence, and stands between the context and the note.
pub const SEPARATOR: Token = 0;
pub const END: Token = 1;
const HINT: Token = 2;
const TYPE: Token = 3;
const GENDER: Token = 4;
const AGE: Token = 5;
const MEDICATIONS: Token = 6;
const LABS: Token = 7;
const NOTE: Token = 8;
const ITEM: Token = 9;

/// The paper's letter for each class, in the grammar's order.
const LETTERS: [char; 6] = ['H', 'T', 'D', 'M', 'L', 'N'];

/// Which classes a context holds: hint, note type, demographics, medications, labs and past notes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Classes([bool; 6]);

/// Each class's tokens with its delimiters, in the grammar's order.
pub type Parts = [Vec<Token>; 6];

/// `opening` is the start of the true note.
pub fn parts(
    vocabulary: &Vocabulary,
    note_type: &str,
    chart: &Chart,
    opening: &str,
) -> Result<Parts, ModelError> {
    let field = |text: &str, delimiter| list(vocabulary, [text.to_owned()], ITEM, Some(delimiter));
    let sex = chart.sex.map_or("", |sex| if sex == Sex::Female { "F" } else { "M" });
    let age = chart.age.map(|age| age.to_string()).unwrap_or_default();
    let mut named = HashSet::new();
    let drugs =
        chart.medications.iter().map(|drug| drug.name.clone()).filter(|name| named.insert(name.clone()));
    // Newest first, since a cut keeps the start.
    let labs = chart.labs.iter().rev().map(lab);
    let notes = chart.notes.iter().rev().map(|note| note.text.clone());
    let mut hint = vocabulary.encode_start(opening, MOST_TOKENS)?;
    hint.truncate(HINT_TOKENS);
    hint.push(HINT);
    Ok([
        hint,
        field(note_type, TYPE)?,
        [field(sex, GENDER)?, field(&age, AGE)?].concat(),
        list(vocabulary, drugs, ITEM, Some(MEDICATIONS))?,
        list(vocabulary, labs, ITEM, Some(LABS))?,
        list(vocabulary, notes, NOTE, None)?,
    ])
}

impl Classes {
    /// All that is known before a note is begun.
    pub const WITHOUT_HINT: Self = Self([false, true, true, true, true, true]);

    /// The context, cut to `MOST_TOKENS`, and the separator.
    pub fn join(self, parts: &[Vec<Token>]) -> Vec<Token> {
        let chosen = parts.iter().zip(self.0).filter(|(_, chosen)| *chosen).flat_map(|(part, _)| part);
        chosen.copied().chain([END]).take(MOST_TOKENS).chain([SEPARATOR]).collect()
    }
}

/// Reads the paper's letters, such as "THDM", in any order. "Np" is the same as "N".
impl FromStr for Classes {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.to_uppercase().replace("NP", "N");
        if text.is_empty() || text.contains(|letter| !LETTERS.contains(&letter)) {
            return Err("expected some of the letters T, H, D, M, L and N, as in THDM");
        }
        Ok(Self(LETTERS.map(|letter| text.contains(letter))))
    }
}

/// As Table 1 writes them.
impl fmt::Display for Classes {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let names = [(1, "T"), (0, "H"), (2, "D"), (3, "M"), (4, "L"), (5, "Np")];
        names.iter().filter(|(class, _)| self.0[*class]).try_for_each(|(_, name)| out.write_str(name))
    }
}

impl TryFrom<String> for Classes {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Classes> for String {
    fn from(classes: Classes) -> Self {
        classes.to_string()
    }
}

/// A context as the paper prints it. A backslash stands before any text that could be taken for a delimiter.
pub fn spell(vocabulary: &Vocabulary, tokens: &[Token]) -> String {
    let is_text = |token: &Token| *token as usize >= SPECIAL_TOKENS.len();
    let spell_run = |run: &[Token]| match run[0] {
        SEPARATOR | END => String::new(),
        ITEM => "|".to_owned(),
        token if !is_text(&token) => SPECIAL_TOKENS[token as usize].to_owned(),
        _ => vocabulary.decode(run).replace('\\', r"\\").replace('<', r"\<").replace('|', r"\|"),
    };
    tokens.chunk_by(|one, next| is_text(one) && is_text(next)).map(spell_run).collect()
}

fn lab(lab: &Measurement) -> String {
    let flag = if lab.abnormal { "abnormal" } else { "" };
    format!("{},{},{},{flag}", lab.name, lab.value, lab.unit.as_deref().unwrap_or_default())
}

fn list(
    vocabulary: &Vocabulary,
    items: impl IntoIterator<Item = String>,
    between: Token,
    last: Option<Token>,
) -> Result<Vec<Token>, ModelError> {
    let mut tokens = Vec::new();
    for (number, item) in items.into_iter().enumerate() {
        if tokens.len() >= MOST_TOKENS {
            break;
        }
        tokens.extend((number > 0).then_some(between));
        tokens.extend(vocabulary.encode_start(&item, MOST_TOKENS)?);
    }
    tokens.extend(last);
    tokens.truncate(MOST_TOKENS);
    Ok(tokens)
}
