//! One sentence while it is being read: which tokens are spoken for, and what has been found.

use std::borrow::Cow;
use std::ops::Range;

use notewright_chart::lexer::Token;
use notewright_chart::lexicon::{Lexicon, Match};

use crate::context::Effect;
use crate::cues::{CUES, Cue, Entry, Kind};
use crate::{Claim, Context, Mood, Says, When};

pub struct Sentence<'a> {
    pub line: &'a str,
    pub tokens: &'a [Token<'a>],
    pub roles: Vec<Role>,
    /// How many round brackets are open at each token, its own included.
    pub depths: Vec<u8>,
    pub cues: Vec<PlacedCue>,
    pub found: Vec<Found>,
    /// The first token after a bullet and a label.
    pub body: usize,
    /// It ends the text, so its last number may be unfinished.
    pub is_open: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Free,
    /// A filler or a cue.
    Soft,
    Comma,
    Pause,
    Turn,
    Claimed(Kind),
}

pub struct PlacedCue {
    pub cue: Cow<'static, Cue>,
    pub tokens: Range<usize>,
    pub number: Option<u32>,
}

/// Claims that share a context, as the values of "BUN/Cr 18/1.2" do.
pub struct Found {
    pub tokens: Range<usize>,
    pub kind: Kind,
    /// Each with its span.
    pub claims: Vec<(Range<usize>, Claim)>,
    pub statement: Range<usize>,
    /// What the layout says. It outranks the cues.
    pub effects: Vec<Effect>,
    /// The time that the layout suggests where no cue gives one.
    pub usual_time: When,
    /// For a further dose or value, the one that it follows.
    pub follows: Option<usize>,
    pub context: Context,
}

impl<'a> Sentence<'a> {
    pub fn new(line: &'a str, tokens: &'a [Token<'a>], body: usize, is_open: bool) -> Self {
        let mut open = 0_u8;
        let depth = |token: &Token| {
            open = open.saturating_add(u8::from(token.is("(")));
            let depth = open;
            open = open.saturating_sub(u8::from(token.is(")")));
            depth
        };
        let (roles, depths) = (vec![Role::Free; tokens.len()], tokens.iter().map(depth).collect());
        Self { line, tokens, roles, depths, cues: Vec::new(), found: Vec::new(), body, is_open }
    }

    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    pub fn is(&self, at: usize, plain: &str) -> bool {
        self.tokens.get(at).is_some_and(|token| token.is(plain))
    }

    pub fn follows(&self, at: usize, plain: &str) -> bool {
        at > 0 && self.is(at - 1, plain)
    }

    pub fn is_claimed(&self, at: usize) -> bool {
        matches!(self.roles.get(at), Some(Role::Claimed(_)))
    }

    pub fn is_unfinished(&self, end: usize) -> bool {
        self.is_open && end == self.len()
    }

    /// Whether nothing but punctuation follows before the next clause.
    pub fn ends_clause(&self, end: usize) -> bool {
        self.tokens.get(end).is_none_or(|next| [",", ";", ".", ")"].contains(&&*next.plain))
    }

    /// The tokens from `at` up to the next that is spoken for.
    pub fn unclaimed(&self, at: usize) -> &'a [Token<'a>] {
        let at = at.min(self.len());
        // No wording is longer, and a long sentence is not scanned once per token.
        let most = (at + 24).min(self.len());
        &self.tokens[at..(at..most).find(|&end| self.is_claimed(end)).unwrap_or(most)]
    }

    pub fn look_up<'l, T>(&self, lexicon: &'l Lexicon<T>, at: usize) -> Option<Match<'l, T>> {
        lexicon.longest(self.unclaimed(at))
    }

    /// Whether a wording with a meaning that `fits` starts at `at`, and its end.
    pub fn starts<T>(&self, lexicon: &Lexicon<T>, at: usize, fits: impl Fn(&T) -> bool) -> Option<usize> {
        let found = lexicon.longest(self.tokens.get(at..)?)?;
        found.meanings.iter().any(fits).then_some(at + found.length)
    }

    /// The same for one that ends just before `end`, and its start.
    pub fn ends<T>(&self, lexicon: &Lexicon<T>, end: usize, fits: impl Fn(&T) -> bool) -> Option<usize> {
        (end.saturating_sub(4)..end).find(|&start| {
            let found = lexicon.longest(&self.tokens[start..end]);
            found.is_some_and(|found| start + found.length == end && found.meanings.iter().any(&fits))
        })
    }

    /// Each wording among the tokens that are not spoken for.
    pub fn scan<'l, T>(&self, lexicon: &'l Lexicon<T>) -> Vec<(Range<usize>, &'l [T])> {
        let (mut all, mut at) = (Vec::new(), 0);
        while at < self.len() {
            let found = self.look_up(lexicon, at);
            all.extend(found.as_ref().map(|found| (at..at + found.length, found.meanings)));
            at += found.map_or(1, |found| found.length);
        }
        all
    }

    pub fn bytes(&self, tokens: &Range<usize>) -> Range<usize> {
        self.tokens[tokens.start].start..self.tokens[tokens.end - 1].end()
    }

    /// The tokens that hold a part of `bytes`.
    pub fn tokens_in(&self, bytes: &Range<usize>) -> Range<usize> {
        self.tokens.partition_point(|token| token.end() <= bytes.start)
            ..self.tokens.partition_point(|token| token.start < bytes.end)
    }

    pub fn claim(&mut self, tokens: Range<usize>, kind: Kind) {
        self.roles[tokens].fill(Role::Claimed(kind));
    }

    /// Claims the tokens. The claim's span is theirs until the caller narrows it.
    pub fn add(&mut self, tokens: Range<usize>, kind: Kind, claim: Claim) -> &mut Found {
        self.claim(tokens.clone(), kind);
        self.note(tokens, kind, claim)
    }

    /// The same for words that are cues or other claims as well.
    pub fn note(&mut self, tokens: Range<usize>, kind: Kind, claim: Claim) -> &mut Found {
        let bytes = self.bytes(&tokens);
        self.found.push_mut(Found {
            tokens,
            kind,
            claims: vec![(bytes.clone(), claim)],
            statement: bytes,
            effects: Vec::new(),
            usual_time: When::Unstated,
            follows: None,
            context: Context::default(),
        })
    }

    /// Among the tokens that no claim has taken.
    pub fn mark_cues(&mut self) {
        for (tokens, entries) in self.scan(&CUES) {
            if self.roles[tokens.clone()].iter().all(|role| *role == Role::Soft) {
                continue;
            }
            let has = |wanted: fn(&Entry) -> bool| entries.iter().any(wanted);
            self.roles[tokens.clone()].fill(match () {
                () if has(|it| matches!(it, Entry::Turn)) => Role::Turn,
                () if has(|it| matches!(it, Entry::Pause)) => Role::Pause,
                () if has(|it| matches!(it, Entry::Cue(_) | Entry::Filler)) => Role::Soft,
                () => Role::Free,
            });
            // A time of day has numbers that count nothing.
            let words = &self.tokens[tokens.clone()];
            let is_clock = words.iter().any(|it| [":", "at", "@"].contains(&&*it.plain));
            let number = words.iter().find_map(Token::number).filter(|_| !is_clock).map(|it| it as u32);
            let cues = || entries.iter().filter_map(Entry::cue);
            self.cues.extend(cues().map(|cue| PlacedCue {
                cue: Cow::Borrowed(cue),
                tokens: tokens.clone(),
                number,
            }));
            // "Did not" is listed for drugs, and must not hide its "not" from the other kinds.
            let is_open = |kind: &Kind| !cues().any(|cue| cue.touches(*kind));
            if tokens.len() > 1 && cues().count() == entries.len() {
                for (at, found) in tokens.clone().filter_map(|at| {
                    Some((
                        at,
                        CUES.longest(
                            &words[at - tokens.start..words.len() - usize::from(at == tokens.start)],
                        )?,
                    ))
                }) {
                    let hidden = found.meanings.iter().filter_map(Entry::cue).filter(|cue| {
                        matches!(
                            cue.effects[..],
                            [Effect::Mood(Mood::Negated)
                                | Effect::Time(When::Now)
                                | Effect::Says(Says::Normal | Says::Resolved)]
                        )
                    });
                    let inner = hidden.map(|cue| Cue {
                        kinds: cue.kinds.iter().copied().filter(is_open).collect(),
                        ..cue.clone()
                    });
                    let inner = inner.filter(|cue| !cue.kinds.is_empty());
                    self.cues.extend(inner.map(|cue| PlacedCue {
                        cue: Cow::Owned(cue),
                        tokens: at..at + found.length,
                        number: None,
                    }));
                }
            }
        }
        for at in (0..self.len()).filter(|&at| self.roles[at] == Role::Free).collect::<Vec<_>>() {
            match &*self.tokens[at].plain {
                "," => self.roles[at] = Role::Comma,
                "(" | ")" | "." => self.roles[at] = Role::Soft,
                adverb if adverb.len() > 6 && adverb.ends_with("ly") => self.roles[at] = Role::Soft,
                _ => {}
            }
        }
        // A dash between spaces parts two thoughts.
        for at in 1..self.len().saturating_sub(1) {
            if self.is(at, "-")
                && !self.is_claimed(at)
                && !self.tokens[at].is_joined
                && !self.tokens[at + 1].is_joined
            {
                self.roles[at] = Role::Comma;
            }
        }
    }

    pub fn has_cue_among(&self, tokens: Range<usize>, fits: impl Fn(&Effect) -> bool) -> bool {
        self.cues
            .iter()
            .any(|placed| tokens.contains(&placed.tokens.start) && placed.cue.effects.iter().any(&fits))
    }

    /// Whether a cue that ends at `end` has an effect that `fits`.
    pub fn has_cue_ending(&self, end: usize, fits: impl Fn(&Effect) -> bool) -> bool {
        self.cues.iter().any(|placed| placed.tokens.end == end && placed.cue.effects.iter().any(&fits))
    }
}
