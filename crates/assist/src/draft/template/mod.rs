//! The site's templates: the passages that most notes of a type, or of one procedure, share.

mod blanks;
mod count;
mod passage;

use std::collections::{BTreeMap, BTreeSet};

use notewright_chart::lexer::{Token, lex};
use notewright_text::{Claim, Reader, names_a_procedure, sections};
use serde::{Deserialize, Serialize};

use super::outline::Heading;
use super::{Origin, Piece};
pub use count::TemplateCounter;

/// More words than this describe a procedure, and do not name it.
const LONGEST_NAME: usize = 12;
/// The last so many words and signs that were typed tell where in a passage the clinician is.
const PLACING_TOKENS: usize = 4;

/// The words of a procedure's name, in lower case and without its side. Empty for no procedure.
type Name = BTreeSet<String>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Template {
    procedure: Name,
    pub headings: Vec<Heading>,
    /// With their blanks, by the section's title. What comes before any heading has an empty one.
    passages: BTreeMap<String, String>,
}

/// Of a note type's templates, that of the procedure which `typed` names, or else the type's own.
pub fn choose<'a>(templates: &'a [Template], reader: &Reader, typed: &str) -> Option<&'a Template> {
    let named = procedure(reader, typed).or_else(|| name_at_start(reader, typed.trim_start()).map(|it| it.0));
    let named = named.unwrap_or_default();
    templates.iter().filter(|it| it.procedure.is_subset(&named)).max_by_key(|it| it.procedure.len())
}

impl Template {
    pub fn is_of_a_procedure(&self) -> bool {
        !self.procedure.is_empty()
    }

    /// The passage under `title`, from where `typed` has got to in it.
    pub fn offer(&self, reader: &Reader, title: &str, typed: &str) -> Vec<Piece> {
        let Some(passage) = self.passages.get(title) else { return Vec::new() };
        // This reader also knows the site's own names for drugs, and the chart's for tests.
        let passage = blanks::with_blanks(passage, blanks::facts(reader, passage));
        let is_only_a_name = name_at_start(reader, typed).is_some_and(|(name, length)| {
            self.is_of_a_procedure() && self.procedure.is_subset(&name) && typed[length..].trim().is_empty()
        });
        let text = match rest(&passage, typed) {
            _ if typed.is_empty() && names_a_procedure(title) && self.is_of_a_procedure() => {
                format!("{}\n{passage}", super::BLANK)
            }
            _ if typed.is_empty() => passage,
            _ if is_only_a_name => format!("{}{passage}", if typed.ends_with('\n') { "" } else { "\n" }),
            Some(rest) if typed.ends_with(char::is_whitespace) => rest.trim_start().to_owned(),
            rest => rest.unwrap_or_default().to_owned(),
        };
        Piece::around_blanks(&text, &Origin::Usual)
    }
}

fn rest<'a>(passage: &'a str, typed: &str) -> Option<&'a str> {
    let (tokens, typed) = (lex(passage), lex(typed));
    let last = Some(&typed[typed.len().saturating_sub(PLACING_TOKENS)..]).filter(|it| !it.is_empty())?;
    let is_same = |run: &[Token]| run.iter().zip(last).all(|(one, other)| one.plain == other.plain);
    let runs = tokens.windows(last.len()).enumerate();
    let found = runs.filter(|(at, run)| is_same(run) && (*at == 0 || last.len() == PLACING_TOKENS));
    let (_, run) = found.min_by_key(|(at, _)| (at + last.len()).abs_diff(typed.len()))?;
    Some(&passage[run.last()?.end()..])
}

/// The one that a note names under a heading for it.
fn procedure(reader: &Reader, text: &str) -> Option<Name> {
    let mut named = sections(text).into_iter().filter(|section| names_a_procedure(&section.title));
    named.find_map(|section| name_at_start(reader, &text[section.body])).map(|(name, _)| name)
}

/// The first line or sentence, if it is short enough for a name, and its length in bytes.
fn name_at_start(reader: &Reader, text: &str) -> Option<(Name, usize)> {
    let line = text.lines().next()?;
    let is_end = |(at, _): &(usize, &str)| line[..*at].ends_with(char::is_alphabetic);
    let name = &line[..line.match_indices(". ").find(is_end).map_or(line.len(), |(at, _)| at + 1)];
    let words: Vec<_> = lex(name).into_iter().filter(Token::is_word).collect();
    if !(1..=LONGEST_NAME).contains(&words.len()) {
        return None;
    }
    let document = reader.read(&format!("{name}\n"));
    let is_side = |word: &Token| {
        document
            .mentions()
            .any(|(_, _, it)| matches!(it.claim, Claim::Side(_)) && it.span.start == word.start)
    };
    let words: Name = words.into_iter().filter(|word| !is_side(word)).map(|it| it.plain.into()).collect();
    (!words.is_empty()).then_some((words, name.len()))
}
