//! How much of a drug, by which route and how often. One parser reads an order and a note, so that "BID",
//! "q12h" and "twice daily" compare by meaning.

use std::ops::Range;
use std::sync::LazyLock;

use strum::EnumString;

use crate::Medication;
use crate::lexer::{Token, lex};
use crate::lexicon::Lexicon;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dosing {
    pub dose: Option<Written<Dose>>,
    pub route: Option<Written<Route>>,
    pub frequency: Option<Written<Frequency>>,
    pub as_needed: bool,
}

/// A meaning, and where it stands in the text that it was read from.
#[derive(Clone, Debug, PartialEq)]
pub struct Written<T> {
    pub meaning: T,
    pub bytes: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dose {
    /// As written. Equal unless the dose is a range.
    pub least: f64,
    pub most: f64,
    /// The length in bytes of the figures, which the unit follows.
    pub figures: usize,
    /// Ward notes often leave it out.
    pub unit: Option<DoseUnit>,
    pub per: Option<Per>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DoseUnit {
    pub dimension: Dimension,
    /// In milligrams, units, milliequivalents, millilitres or pieces.
    pub size: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Dimension {
    Mass,
    Units,
    Equivalents,
    Volume,
    Count,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Per {
    Day,
    Week,
    /// Per hour, minute, weight or volume.
    Rate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Route {
    /// Also by a feeding tube.
    Oral,
    Intravenous,
    Intramuscular,
    Subcutaneous,
    Inhaled,
    Rectal,
    Sublingual,
    Skin,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Frequency {
    Once,
    Continuous,
    /// Times a day, which differ for "every 4-6 hours".
    Regular {
        least: f64,
        most: f64,
        part_of_day: Option<PartOfDay>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum PartOfDay {
    Morning,
    Evening,
}

#[derive(Clone, Copy)]
enum Term {
    Unit(DoseUnit),
    Per(Per),
    Route(Route),
    Frequency(Frequency),
    /// The wording's number is a count within so many days.
    Times(f64),
    /// The wording's numbers are the interval, in units of so many hours.
    Every(f64),
    AsNeeded,
    Form,
}

static TERMS: LazyLock<Lexicon<Term>> =
    LazyLock::new(|| Lexicon::from_table(include_str!("../data/dosing.txt"), Term::named));

impl Dosing {
    /// As much of the start of `tokens` as makes one dosing, and its length in tokens. A number without a unit
    /// is a dose only where `is_dose` says so of its place.
    pub fn read(tokens: &[Token], is_dose: impl Fn(usize) -> bool) -> (Self, usize) {
        let (mut dosing, mut length, mut at) = (Self::default(), 0, 0);
        while at < tokens.len() {
            let rest = &tokens[at..];
            let follows_comma = at > 0 && tokens[at - 1].is(",");
            let dose =
                Dose::read(rest).filter(|(dose, _)| dose.unit.is_some() || (!follows_comma && is_dose(at)));
            let (step, is_part) = match (TERMS.longest(rest), dose) {
                (Some(found), _) if dosing.take(found.meanings, &rest[..found.length]) => (
                    found.length,
                    !matches!(found.meanings, [Term::Form])
                        || !(rest[found.length - 1].is("at") || follows_comma),
                ),
                (_, Some((dose, step))) if dosing.dose.is_none() => {
                    dosing.dose = Some(Written::at(dose, &rest[..step]));
                    (step, true)
                }
                // "25 mg, 2 tablets" is no longer a dose of 25 mg.
                (_, Some((dose, step)))
                    if dose.unit.is_some_and(|unit| unit.dimension == Dimension::Count) =>
                {
                    dosing.dose = dosing.dose.filter(|_| dose.most == 1.0);
                    (step, true)
                }
                _ if rest[0].is(",") || (rest[0].is(".") && rest[0].is_joined) => (1, false),
                _ if (at == 0 && (rest[0].is(":") || rest[0].is("-"))) || rest[0].is("@") => (1, false),
                _ => break,
            };
            at += step;
            if is_part {
                length = at;
            }
        }
        (dosing, length)
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn is_once(&self) -> bool {
        self.frequency.as_ref().is_some_and(|it| it.meaning == Frequency::Once)
    }

    pub fn is_continuous(&self) -> bool {
        self.frequency.as_ref().is_some_and(|it| it.meaning == Frequency::Continuous)
            || self.dose.as_ref().is_some_and(|it| it.meaning.per == Some(Per::Rate))
    }

    /// False if none of `meanings` is a part that is still missing.
    fn take(&mut self, meanings: &[Term], tokens: &[Token]) -> bool {
        meanings.iter().any(|term| match (term, term.frequency(tokens)) {
            (Term::Route(route), _) => {
                self.route.get_or_insert_with(|| Written::at(*route, tokens));
                true
            }
            (_, Some(frequency)) if self.frequency.is_none() => {
                self.frequency = Some(Written::at(frequency, tokens));
                true
            }
            (Term::AsNeeded, _) => !std::mem::replace(&mut self.as_needed, true),
            (Term::Form, _) => self.dose.is_none() || !tokens[0].is("at"),
            _ => false,
        })
    }
}

impl Medication {
    /// The meaning of the dose, route and frequency. Each part's bytes are within its own field.
    pub fn dosing(&self) -> Dosing {
        let read =
            |field: &Option<String>| Dosing::read(&lex(field.as_deref().unwrap_or_default()), |_| true).0;
        let (dose, route, frequency) = (read(&self.dose), read(&self.route), read(&self.frequency));
        // "PO/IV" allows either, and so states neither.
        let tokens = lex(self.route.as_deref().unwrap_or_default());
        let has_choice = TERMS.read_all(&tokens).iter().any(|(term, _)| {
            matches!(term, Term::Route(other) if route.route.as_ref().is_some_and(|it| it.meaning != *other))
        });
        let runs_on = route.frequency.filter(|it| it.meaning == Frequency::Continuous);
        Dosing {
            dose: dose.dose.filter(|dose| dose.meaning.most > 0.0),
            route: route.route.filter(|_| !has_choice),
            as_needed: self.as_needed || frequency.as_needed,
            frequency: runs_on.map(|it| Written { bytes: 0..0, ..it }).or(frequency.frequency),
        }
    }
}

impl Dose {
    /// A number or a range with its unit, if it has one, and the length in tokens.
    pub fn read(tokens: &[Token]) -> Option<(Self, usize)> {
        let least = tokens.first()?.number()?;
        let unit_at = |at: usize| {
            let at = at + usize::from(tokens.get(at).is_some_and(|it| it.is("-") && it.is_joined));
            let found = TERMS.longest(tokens.get(at..)?)?;
            found.meanings.iter().find_map(|term| match term {
                Term::Unit(unit) => Some((*unit, at + found.length)),
                _ => None,
            })
        };
        let is_range = tokens.get(1).is_some_and(|it| it.is("-") || (it.is("to") && unit_at(3).is_some()));
        let most = tokens.get(2).and_then(Token::number).filter(|most| is_range && *most > least);
        let numbers = if most.is_some() { 3 } else { 1 };
        let unit = unit_at(numbers);
        if unit.is_none() && tokens[0].figures().is_none() {
            return None;
        }
        let mut length = unit.map_or(numbers, |(_, end)| end);
        let per = TERMS.longest(&tokens[length..]).and_then(|found| match found.meanings[0] {
            Term::Per(per) => Some((per, found.length)),
            _ => None,
        });
        length += per.map_or(0, |(_, length)| length);
        let dose = Self {
            least,
            most: most.unwrap_or(least),
            figures: tokens[numbers - 1].end() - tokens[0].start,
            unit: unit.map(|(unit, _)| unit),
            per: per.map(|(per, _)| per),
        };
        Some((dose, length))
    }
}

impl Frequency {
    pub fn agrees_with(self, other: Self) -> bool {
        match (self, other) {
            (
                Self::Regular { least, most, part_of_day },
                Self::Regular { least: other_least, most: other_most, part_of_day: other_part },
            ) => {
                least <= other_most * 1.01
                    && other_least <= most * 1.01
                    && part_of_day.zip(other_part).is_none_or(|(one, other)| one == other)
            }
            _ => self == other,
        }
    }

    pub fn times_a_day(self) -> Option<f64> {
        match self {
            Self::Regular { most, .. } => Some(most),
            Self::Once | Self::Continuous => None,
        }
    }

    fn regular(times: f64, part_of_day: Option<PartOfDay>) -> Self {
        Self::Regular { least: times, most: times, part_of_day }
    }
}

impl<T> Written<T> {
    fn at(meaning: T, tokens: &[Token]) -> Self {
        Self { meaning, bytes: tokens[0].start..tokens[tokens.len() - 1].end() }
    }
}

impl Term {
    fn named(head: &str) -> Option<Self> {
        Some(match head.split(' ').collect::<Vec<_>>()[..] {
            ["unit", dimension, size] => {
                Self::Unit(DoseUnit { dimension: dimension.parse().ok()?, size: size.parse().ok()? })
            }
            ["per", per] => Self::Per(per.parse().ok()?),
            ["route", route] => Self::Route(route.parse().ok()?),
            ["daily", times] => Self::Frequency(Frequency::regular(times.parse().ok()?, None)),
            ["daily", times, part] => {
                Self::Frequency(Frequency::regular(times.parse().ok()?, Some(part.parse().ok()?)))
            }
            ["weekly", times] => Self::Frequency(Frequency::regular(times.parse::<f64>().ok()? / 7.0, None)),
            ["times", "day"] => Self::Times(1.0),
            ["times", "week"] => Self::Times(7.0),
            ["every", hours] => Self::Every(hours.parse().ok()?),
            ["once"] => Self::Frequency(Frequency::Once),
            ["continuous"] => Self::Frequency(Frequency::Continuous),
            ["as-needed"] => Self::AsNeeded,
            ["form"] => Self::Form,
            _ => return None,
        })
    }

    fn frequency(self, tokens: &[Token]) -> Option<Frequency> {
        let mut numbers = tokens.iter().filter_map(Token::number).filter(|number| *number > 0.0);
        match self {
            Self::Frequency(frequency) => Some(frequency),
            Self::Times(days) => Some(Frequency::regular(numbers.next()? / days, None)),
            Self::Every(hours) => {
                let most = 24.0 / hours / numbers.next()?;
                let least = numbers.next().map_or(most, |longest| 24.0 / hours / longest);
                Some(Frequency::Regular { least, most, part_of_day: None })
            }
            _ => None,
        }
    }
}
