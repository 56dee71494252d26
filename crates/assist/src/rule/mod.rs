//! The fact rule: added text states nothing that the chart or the note does not support in that place.

mod answer;
mod repeats;
#[cfg(test)]
mod tests;

use std::cell::OnceCell;
use std::ops::Range;

use notewright_chart::Part;
use notewright_chart::lexer::lex;
use notewright_text::{
    Action, Aspect, Claim, Comparison, Document, Line, Mention, Mood, Verdict, When, Wording,
};

use crate::known::Known;

/// Letters from which a word counts as clearly begun. Two leave no doubt about a side.
const CLEARLY_BEGUN: usize = 3;
/// A shorter word of a problem's name is no diagnosis by itself.
const SHORTEST_DIAGNOSIS: usize = 5;

/// Is given the start of a fact's sentence and the fact's bytes, in the note with the addition.
type Vouch<'a> = &'a dyn Fn(usize, Range<usize>) -> bool;

/// The end of a note so far, where text may be added.
pub struct Cursor<'a> {
    known: &'a Known,
    before: &'a str,
    document: Document,
    note: OnceCell<Wording>,
    /// What the clinician has written in the last line that the chart is against.
    wrong: OnceCell<Vec<(Range<usize>, Aspect)>>,
}

/// A mention in the note with the addition.
struct Added<'a> {
    line: &'a Line,
    mention: &'a Mention,
    /// Where in the line the addition begins.
    typed: usize,
    /// Where in the note the line begins.
    start: usize,
}

impl<'a> Cursor<'a> {
    /// `old` is any earlier reading of the note, which spares reading its unchanged lines.
    pub fn new(known: &'a Known, before: &'a str, old: &Document) -> Self {
        let document = known.facts.reader.reread(old, before);
        Self { known, before, document, note: OnceCell::new(), wrong: OnceCell::new() }
    }

    pub fn into_document(self) -> Document {
        self.document
    }

    pub fn names_a_drug(&self, text: &str) -> bool {
        !self.known.facts.reader.drugs().mentions(text).is_empty()
    }

    pub fn allows(&self, addition: &str) -> bool {
        self.allows_vouched(addition, &|_, _| false)
    }

    /// A fact that the chart cannot judge also passes if it is vouched for. What the chart is against never does.
    pub fn allows_vouched(&self, addition: &str, is_vouched: Vouch) -> bool {
        let document = self.with(addition);
        let touched =
            document.lines.iter().filter(|(start, line)| start + line.text.len() >= self.before.len());
        touched.into_iter().all(|(start, line)| {
            let typed = self.before.len().saturating_sub(*start);
            let in_reach = line.mentions.iter().filter(|mention| mention.sentence.end >= typed);
            in_reach.into_iter().all(|mention| {
                self.allows_mention(&Added { line, mention, typed, start: *start }, addition, is_vouched)
            }) && !self.denies_a_problem(line, typed)
                && !self.ends_allergies_early(&document, line, typed, addition)
        })
    }

    fn with(&self, addition: &str) -> Document {
        self.known.facts.reader.reread(&self.document, &format!("{}{addition}", self.before))
    }

    fn allows_mention(&self, added: &Added, addition: &str, is_vouched: Vouch) -> bool {
        self.known.facts.compare(&added.line.text, added.mention).iter().all(|fact| match fact.verdict {
            Verdict::Supported if let Claim::Side(side) = &added.mention.claim => {
                fact.span.end <= added.typed
                    || self.only_finishes_a_word(added, fact, addition)
                    || self.sides_given(added, side).iter().all(|it| *it == side.is_left)
            }
            Verdict::Supported => true,
            // Added words must not make a lie of what was typed, as "today" would of yesterday's value.
            _ if fact.span.end <= added.typed => {
                !fact.is_wrong()
                    || self.was_wrong(added.start, fact)
                    || self.only_finishes_a_word(added, fact, addition)
            }
            _ if self.only_finishes_a_word(added, fact, addition) => true,
            // An earlier note's word is not enough, since an allergy may have been charted since.
            Verdict::Unknown
                if matches!(added.mention.claim, Claim::NoAllergy { .. })
                    && self.known.facts.lacks(Part::Allergies) =>
            {
                false
            }
            Verdict::Unknown => {
                let in_note = |byte: usize| added.start + byte;
                is_vouched(
                    in_note(added.mention.sentence.start),
                    in_note(fact.span.start)..in_note(fact.span.end),
                ) || self.is_said_already(added, fact)
            }
            Verdict::Stale | Verdict::Contradicted => false,
        })
    }

    fn was_wrong(&self, line_start: usize, fact: &Comparison) -> bool {
        let wrong = self.wrong.get_or_init(|| {
            let last = self.document.lines.last().into_iter();
            let facts = last.flat_map(|(start, line)| {
                line.mentions
                    .iter()
                    .flat_map(|mention| self.known.facts.compare(&line.text, mention))
                    .map(move |it| (*start, it))
            });
            // A number at the cursor may not be finished.
            let is_whole = |end: usize| end < self.before.len() || !self.before.ends_with(char::is_numeric);
            facts
                .filter(|(start, it)| it.is_wrong() && is_whole(start + it.span.end))
                .map(|(start, it)| (start + it.span.start..start + it.span.end, it.aspect))
                .collect()
        });
        wrong.contains(&(line_start + fact.span.start..line_start + fact.span.end, fact.aspect))
    }

    /// The clinician has chosen the word, so finishing it adds no fact. Going on past it would.
    fn only_finishes_a_word(&self, added: &Added, fact: &Comparison, addition: &str) -> bool {
        let letters = self.before.chars().rev().take_while(|it| it.is_alphabetic()).count();
        let is_begun = letters >= CLEARLY_BEGUN - usize::from(fact.aspect == Aspect::Side);
        is_begun
            && addition.chars().all(char::is_alphabetic)
            && match (&added.mention.claim, fact.aspect) {
                (_, Aspect::Sex) => !fact.is_wrong(),
                (Claim::Drug(drug), Aspect::Drug | Aspect::Tolerance | Aspect::Allergies)
                    if drug.class.is_none() =>
                {
                    let typed =
                        added.line.text.get(added.mention.span.start..added.typed).unwrap_or_default();
                    self.is_only_reading(typed, &drug.ingredients, added.mention.span.len())
                }
                _ => true,
            }
    }

    /// "Hydr" could become hydralazine or hydroxyzine, and "potassium" need not become a drug at all.
    fn is_only_reading(&self, typed: &str, ingredients: &[String], length: usize) -> bool {
        let names = self.known.facts.reader.drugs();
        let readings = || names.starting_with(typed);
        // A name known only by its ending has no rivals in the table, so most of it must be there.
        let is_enough = readings().next().is_some() || 2 * typed.len() > length;
        names.mentions(typed).iter().any(|named| named.ingredients == ingredients)
            || (is_enough && readings().all(|other| ingredients.iter().all(|it| other.contains(it))))
    }

    /// "No history of" before a word of a charted problem.
    fn denies_a_problem(&self, line: &Line, typed: usize) -> bool {
        let start = line.text[..typed.min(line.text.len())].trim_end_matches(char::is_alphabetic).len();
        let words = lex(&line.text[start..]);
        words
            .iter()
            .filter(|word| word.text.len() >= SHORTEST_DIAGNOSIS && self.known.problems.has(word.text))
            .any(|word| {
                let context =
                    self.known.facts.reader.context_of(line, start + word.start..start + word.end());
                context.mood == Mood::Negated && context.time == When::Remote && !context.is_anothers
            })
    }

    /// A full stop or a new line says that a list of allergies is complete.
    fn ends_allergies_early(&self, document: &Document, line: &Line, typed: usize, addition: &str) -> bool {
        let is_allergen =
            |mention: &Mention| mention.context.action == Some(Action::Allergen) && mention.context.is_fact();
        let is_closed = |mention: &Mention| {
            mention.sentence.end >= typed
                && (addition.contains('\n')
                    || mention.sentence.end > typed && line.text[..mention.sentence.end].ends_with('.'))
        };
        let facts = &self.known.facts;
        line.mentions.iter().any(|it| is_allergen(it) && is_closed(it)) && {
            let listed = document.mentions().filter(|(_, _, it)| is_allergen(it));
            let listed = listed
                .flat_map(|(_, line, it)| facts.compare(&line.text, it))
                .filter(|it| it.verdict == Verdict::Supported);
            let rows: Vec<_> = listed.flat_map(|it| it.rows).collect();
            facts.lacks(Part::Allergies) || facts.drug_allergies().any(|row| !rows.contains(&row))
        }
    }

    fn note(&self) -> &Wording {
        self.note.get_or_init(|| Wording::of(self.before.trim_end_matches(char::is_alphanumeric)))
    }
}
