//! What each line of a note is for: the night's story, the examination, a list of drugs, the plan.

use std::ops::Range;
use std::sync::LazyLock;

use notewright_chart::lexer::{Token, lex};
use notewright_chart::lexicon::Lexicon;
use strum::EnumString;

use crate::layout;

/// A meaning in `parts.txt`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Role {
    Story,
    Examination,
    /// A heading within an examination or a plan.
    System,
    Plan,
    Medications,
    Scheduled,
    AsNeeded,
    Infusions,
    Antibiotics,
    Other,
    Addendum,
}

/// What some words show of the text that they stand in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Sign {
    Event,
    Lasting,
    Score,
    Visit,
    Finding,
    /// A culture's susceptibilities are not back.
    Awaited,
    Signing,
    Closing,
    Credential,
    Occasion,
    Opening,
    Series,
}

static ROLES: LazyLock<Lexicon<Role>> = LazyLock::new(|| table_of(|it| it.parse().ok()));
static SIGNS: LazyLock<Lexicon<Sign>> = LazyLock::new(|| table_of(|it| it.parse().ok()));

fn table_of<T: Clone>(meaning: fn(&str) -> Option<T>) -> Lexicon<T> {
    let mut lexicon = Lexicon::default();
    for (name, wordings) in notewright_chart::lexicon::entries(include_str!("../data/parts.txt")) {
        if let Some(meaning) = meaning(name) {
            wordings.iter().for_each(|wording| lexicon.insert(wording, meaning.clone()));
        }
    }
    lexicon
}

/// A line that is not empty. Offsets are bytes of the note.
#[derive(Clone, Debug)]
pub struct Passage {
    pub bytes: Range<usize>,
    /// After any bullet or number.
    pub start: usize,
    /// After any label too.
    pub body: usize,
    /// None outside any heading's reach.
    pub role: Option<Role>,
    /// Its label opens a section.
    pub is_heading: bool,
    /// Those of its body.
    pub sentences: Vec<Range<usize>>,
}

impl Role {
    pub fn lists_drugs(self) -> bool {
        matches!(
            self,
            Self::Medications | Self::Scheduled | Self::AsNeeded | Self::Infusions | Self::Antibiotics
        )
    }
}

impl Sign {
    pub fn is_in(self, text: &str) -> bool {
        self.find(text).is_some()
    }

    pub fn find(self, text: &str) -> Option<Range<usize>> {
        let tokens = lex(text);
        (0..tokens.len()).find_map(|at| {
            let last = (at + self.length_in(&tokens[at..])?).min(tokens.len()) - 1;
            Some(tokens[at].start..tokens[last].end())
        })
    }

    pub fn opens(self, text: &str) -> bool {
        let tokens = lex(text);
        self.length_in(&tokens[tokens.iter().take_while(|it| it.is_sign()).count()..]).is_some()
    }

    fn length_in(self, tokens: &[Token]) -> Option<usize> {
        SIGNS.longest(tokens).filter(|found| found.meanings.contains(&self)).map(|found| found.length)
    }
}

pub fn passages(text: &str) -> Vec<Passage> {
    let mut all: Vec<Passage> = Vec::new();
    // The open section, and whether its heading had a line to itself.
    let (mut open, mut stands_alone, mut follows_gap) = (None, false, false);
    for bytes in layout::lines(text) {
        let tokens = lex(&text[bytes.clone()]);
        let Some(first) = tokens.first() else {
            follows_gap = true;
            continue;
        };
        let opening = layout::opening(&tokens);
        let is_bullet = opening.start > 0
            && !opening.is_problem
            && !(first.is("*") && tokens.get(1).is_some_and(|it| it.is("*")));
        let heading = heading(&tokens[opening.start..]).filter(|(role, _)| match role {
            Role::Addendum => true,
            _ if is_bullet => false,
            Role::Story | Role::Examination | Role::Plan => true,
            _ => open != Some(Role::Plan),
        });
        let has_label = tokens[..opening.body].last().is_some_and(|it| it.is(":")) && !is_bullet;
        let awaits_text = all.last().is_some_and(|last| last.is_heading && last.sentences.is_empty());
        let has_ended = match open {
            Some(Role::Plan) => false,
            _ if follows_gap && !awaits_text => true,
            Some(Role::Examination) => false,
            _ => has_label || opening.is_problem || !(stands_alone || is_bullet),
        };
        let is_aside = matches!(heading, Some((Role::Addendum, _)));
        if has_ended && !is_aside {
            open = None;
        }
        let body = heading.map_or(opening.body, |(_, length)| opening.start + length);
        let follows_problem =
            is_bullet && !follows_gap && all.last().is_some_and(|it| it.role == Some(Role::Plan));
        let (role, is_heading) = match heading {
            Some((Role::Addendum, _)) => (Some(Role::Addendum), false),
            Some((Role::System, _)) => {
                (open, stands_alone) = (Some(Role::Examination), false);
                (open, false)
            }
            Some((role, _)) => {
                (open, stands_alone) = (Some(role), body == tokens.len());
                (open, true)
            }
            None if opening.is_problem || follows_problem => (Some(Role::Plan), false),
            None => (open, false),
        };
        // In a story, what looks like a label is part of what is told, and so is the start of "RASS -4".
        let is_told =
            role == Some(Role::Story) || heading.is_none() && !has_label && role != Some(Role::Plan);
        let body = if is_told && !is_heading { opening.start } else { body };
        let offset = |at: usize| tokens.get(at).map_or(bytes.end, |it| bytes.start + it.start);
        let sentence =
            |it: Range<usize>| offset(body + it.start)..bytes.start + tokens[body + it.end - 1].end();
        all.push(Passage {
            start: offset(opening.start),
            body: offset(body),
            role,
            is_heading,
            sentences: layout::sentences(&tokens[body..]).into_iter().map(sentence).collect(),
            bytes,
        });
        follows_gap = false;
    }
    all
}

/// With its length in tokens, up to the text under it.
fn heading(tokens: &[Token]) -> Option<(Role, usize)> {
    let (&role, length) = ROLES.read(tokens)?;
    let rest = tokens.get(length..).unwrap_or_default();
    let colon = rest.iter().take(8).position(|it| it.is(":"));
    let more = match rest {
        _ if rest.iter().all(Token::is_sign) => rest.len(),
        [next, ..] if next.is(":") || next.is("-") && !next.is_joined => 1,
        [slash, next, ..] if slash.is("/") && slash.is_joined && !next.is_joined => 1,
        [next, ..] if next.is("(") || next.is("*") || next.figures().is_some() && length > 1 => colon? + 1,
        // "O/E" needs no colon.
        _ if role == Role::Examination && length == 3 && tokens[1].is("/") => 0,
        _ => return None,
    };
    Some((role, (length + more).min(tokens.len())))
}
