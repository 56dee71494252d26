//! Wordings that tell a stay's story apart from a day's orders, and the labels that it is told under.

use std::ops::Range;
use std::sync::LazyLock;

use notewright_chart::lexer::{Token, lex};
use notewright_chart::lexicon::Lexicon;
use strum::EnumString;

use crate::{Role, passages};

/// Each is explained in `data/narrative.txt`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Tell {
    SummaryType,
    OtherType,
    AdmissionType,
    Title,
    Attestation,
    Code,
    Study,
    Destination,
    Leaving,
    Pronoun,
    Order,
    Intent,
    Unfinished,
    Provisional,
    Event,
    Finding,
    Passing,
    Chatter,
    FollowUp,
    Restriction,
    SameDay,
    DayBefore,
    DayAfter,
    Reason,
    WardOrder,
    WardCare,
    Culture,
    Assay,
    Vague,
    #[strum(disabled)]
    Prophylaxis(u32),
    #[strum(disabled)]
    Problem(&'static str),
    #[strum(disabled)]
    Test(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Label {
    Story,
    Events,
    Plan,
    Routine,
    Code,
    Disposition,
    Allergies,
    Examination,
    Background,
    Vitals,
    Labs,
    Medications,
    Dates,
    Diagnoses,
    Procedures,
    Course,
    Pending,
    FollowUp,
}

static SIGNS: LazyLock<Lexicon<Tell>> = LazyLock::new(|| {
    Lexicon::from_table(include_str!("../data/narrative.txt"), |head| match head.split_once(' ') {
        Some(("prophylaxis", most)) => most.parse().ok().map(Tell::Prophylaxis),
        Some(("problem", name)) => Some(Tell::Problem(name)),
        Some(("test", name)) => Some(Tell::Test(name)),
        _ => head.parse().ok(),
    })
});

static LABELS: LazyLock<Lexicon<Label>> =
    LazyLock::new(|| Lexicon::from_table(include_str!("../data/labels.txt"), |head| head.parse().ok()));

impl Tell {
    /// Each with its bytes, in order. They may overlap.
    pub fn all_in(text: &str) -> Vec<(Self, Range<usize>)> {
        let tokens = lex(text);
        let starting_at = |at: usize| {
            let found = SIGNS.longest(&tokens[at..])?;
            let bytes = tokens[at].start..tokens[(at + found.length).min(tokens.len()) - 1].end();
            Some(found.meanings.iter().map(move |sign| (*sign, bytes.clone())))
        };
        (0..tokens.len()).filter_map(starting_at).flatten().collect()
    }

    pub fn is_in(self, text: &str) -> bool {
        Self::all_in(text).iter().any(|(sign, _)| *sign == self)
    }
}

impl Label {
    pub fn of(title: &str) -> Option<Self> {
        Self::of_tokens(&lex(title))
    }

    /// A bracket or a date may follow its words.
    pub(crate) fn of_tokens(tokens: &[Token]) -> Option<Self> {
        let is_whole =
            |length| tokens.get(length).is_none_or(|next: &Token| next.is("(") || next.figures().is_some());
        let own = LABELS.read(tokens).filter(|(_, length)| is_whole(*length));
        own.map(|(label, _)| *label).or_else(|| Self::of_role(tokens))
    }

    fn of_role(tokens: &[Token]) -> Option<Self> {
        let words = tokens.iter().flat_map(|it| [if it.is_joined { "" } else { " " }, it.text]);
        let heading: String = words.chain([":"]).collect();
        let passage =
            passages(heading.trim_start()).pop().filter(|it| it.is_heading && it.sentences.is_empty())?;
        match passage.role? {
            Role::Story => Some(Self::Events),
            Role::Examination => Some(Self::Examination),
            Role::Plan => Some(Self::Plan),
            _ => None,
        }
    }
}

/// The words that say what `text` is about, with one name for each problem that has several.
pub fn subject_words(text: &str) -> Vec<String> {
    let signs = Tell::all_in(text);
    let word = |token: &Token| {
        let here = || signs.iter().filter(|(_, bytes)| bytes.contains(&token.start));
        let problem =
            here().find_map(|(sign, _)| if let Tell::Problem(name) = sign { Some(*name) } else { None });
        let is_vague = here().any(|(sign, _)| *sign == Tell::Vague);
        problem.or((token.is_word() && !is_vague).then_some(&token.plain)).map(str::to_owned)
    };
    let mut words: Vec<_> = lex(text).iter().filter_map(word).collect();
    words.sort_unstable();
    words.dedup();
    words
}

/// The names in a list of `data/summary_results.txt`.
pub fn usual_results(list: &'static str) -> impl Iterator<Item = &'static str> {
    let lines = include_str!("../data/summary_results.txt").lines();
    lines
        .filter_map(move |line| line.strip_prefix(list)?.strip_prefix(": "))
        .flat_map(|names| names.split(", "))
}
