//! The tables of cues and headings.

use std::sync::LazyLock;

use notewright_chart::dosing::Dosing;
use notewright_chart::lexer::lex;
use notewright_chart::lexicon::Lexicon;
use strum::EnumString;

use crate::context::Effect;

#[derive(Clone, Debug, PartialEq)]
pub struct Cue {
    pub effects: Vec<Effect>,
    pub direction: Direction,
    pub reach: Reach,
    /// All kinds if it is empty.
    pub kinds: Vec<Kind>,
}

#[derive(Clone, Debug)]
pub enum Entry {
    Cue(Cue),
    Filler,
    /// Ends a clause.
    Pause,
    /// Ends every reach.
    Turn,
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Direction {
    Ahead,
    Behind,
    Both,
    Either,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Reach {
    One,
    Next,
    Clause,
    List,
    Sentence,
    Section,
}

/// What a cue may touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    Drug,
    Value,
    Word,
    Culture,
    Day,
    Side,
    State,
    Person,
    Other,
}

pub static CUES: LazyLock<Lexicon<Entry>> = LazyLock::new(|| {
    Lexicon::from_table(include_str!("../data/cues.txt"), |head| match head {
        "filler" => Some(Entry::Filler),
        "pause" => Some(Entry::Pause),
        "turn" => Some(Entry::Turn),
        "nothing" => Some(Entry::Nothing),
        _ => Cue::named(head).map(Entry::Cue),
    })
});

pub static HEADINGS: LazyLock<Lexicon<Cue>> =
    LazyLock::new(|| Lexicon::from_table(include_str!("../data/headings.txt"), Cue::named));

/// Whether the tables of cues or of orders have the word.
pub fn is_clinical_word(word: &str) -> bool {
    let tokens = lex(word);
    CUES.longest(&tokens).is_some()
        || crate::claims::is_term(&tokens)
        || Dosing::read(&tokens, |_| false).1 > 0
}

impl Entry {
    pub fn cue(&self) -> Option<&Cue> {
        match self {
            Self::Cue(cue) => Some(cue),
            _ => None,
        }
    }
}

impl Cue {
    pub fn touches(&self, kind: Kind) -> bool {
        self.kinds.is_empty() || self.kinds.contains(&kind)
    }

    pub fn is_of_time(&self) -> bool {
        self.effects.iter().any(|effect| matches!(effect, Effect::Time(_)))
    }

    fn named(head: &str) -> Option<Self> {
        let words: Vec<_> = head.split(' ').collect();
        let reach = words.iter().position(|word| word.parse::<Reach>().is_ok())?;
        let direction = reach.checked_sub(1).and_then(|at| words[at].parse().ok());
        let effects = &words[..reach - usize::from(direction.is_some())];
        Some(Self {
            effects: effects.iter().map(|word| Effect::named(word)).collect::<Option<_>>()?,
            direction: direction.unwrap_or(Direction::Ahead),
            reach: words[reach].parse().ok()?,
            kinds: words[reach + 1..].iter().map(|word| word.parse().ok()).collect::<Option<_>>()?,
        })
    }
}
