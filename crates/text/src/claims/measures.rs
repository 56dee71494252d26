//! The names of lab tests and vital signs, and the words that say that one is high or low.

use std::ops::Range;
use std::sync::LazyLock;

use notewright_chart::lexicon::Lexicon;
use notewright_chart::quantity::Quantity;
use notewright_chart::{MeasureKey, WrittenName};

use crate::cues::Kind;
use crate::sentence::{Role, Sentence};
use crate::words::is_listed;
use crate::{Claim, Edge, Judgement, Level, Reader};

/// A name that values may follow.
pub struct Name {
    pub tokens: Range<usize>,
    /// None for a name of several measures.
    pub measure: Option<MeasureKey>,
    /// The orders in which a panel's values may come.
    pub panels: Vec<&'static [MeasureKey]>,
    pub edge: Option<Edge>,
    /// "Febrile to 101" gives the worst value, not the latest.
    pub is_condition: bool,
    /// Its judgement among what was found.
    pub found: Option<usize>,
}

#[derive(Clone)]
pub enum Term {
    Name(MeasureKey, WrittenName),
    Highest(MeasureKey),
    Panel(Vec<MeasureKey>),
    Row(Vec<MeasureKey>),
    Oxygen,
    Fluid { name: &'static str, lasts: bool },
    Blood,
    Nothing,
    Counted,
    Salt,
    Change,
    Words(Judgement),
}

pub static TERMS: LazyLock<Lexicon<Term>> = LazyLock::new(|| {
    let mut terms = Lexicon::from_table(include_str!("../../data/value_words.txt"), Term::named);
    for (name, measure) in MeasureKey::written_names() {
        terms.insert(&name.text.to_lowercase(), Term::Name(measure, name));
    }
    terms
});

pub fn find(reader: &Reader, sentence: &mut Sentence) -> Vec<Name> {
    let (mut names, mut at) = (Vec::new(), 0);
    // The fluid that the sentence has turned to, and the one that was named just now, with its end.
    let (mut listed_fluid, mut next_fluid) = (None, None);
    while at < sentence.len() {
        let charted = sentence.look_up(&reader.charted_measures, at);
        let listed = sentence
            .look_up(&TERMS, at)
            .filter(|it| charted.as_ref().is_none_or(|own| own.length <= it.length));
        let tokens = at..at
            + listed.as_ref().map(|it| it.length).or(charted.as_ref().map(|it| it.length)).unwrap_or(1);
        at = tokens.end;
        let mut name = Name {
            tokens: tokens.clone(),
            measure: None,
            panels: Vec::new(),
            edge: None,
            is_condition: false,
            found: None,
        };
        let mut words = None;
        if listed.is_none() {
            name.measure = charted.map(|it| it.meanings[0].clone());
        }
        for term in listed.iter().flat_map(|it| it.meanings) {
            match term {
                Term::Name(measure, written) if is_meant(sentence, &tokens, measure, written) => {
                    name.measure = Some(measure.clone())
                }
                Term::Highest(measure) => {
                    (name.measure, name.edge) = (Some(measure.clone()), Some(Edge::Highest))
                }
                Term::Panel(measures) => name.panels.push(measures),
                Term::Fluid { name, lasts: true } => listed_fluid = Some(*name),
                Term::Fluid { name, .. } => next_fluid = Some((*name, at)),
                Term::Blood => listed_fluid = None,
                Term::Words(judgement) => words = Some(judgement.clone()),
                _ => {}
            }
        }
        let fluid = next_fluid.filter(|(_, end)| *end == tokens.start).map(|(fluid, _)| fluid);
        let named_after = || {
            (at + 1..at + 3)
                .filter(|_| sentence.is(at, "in"))
                .find_map(|at| sentence.look_up(&TERMS, at)?.meanings.iter().find_map(Term::fluid))
        };
        let fluid = fluid.or_else(named_after).or(listed_fluid);
        // "Urine sodium and creatinine" are both of the urine.
        if name.measure.is_some() && (sentence.is(at, "and") || sentence.is(at, "/")) {
            next_fluid = fluid.map(|fluid| (fluid, at + 1));
        }
        name.measure =
            name.measure.map(|measure| fluid.map_or(measure.clone(), |fluid| measure.in_fluid(fluid)));
        if let Some(words) = words.as_ref().filter(|words| words.level.is_some()) {
            (name.measure, name.is_condition) = (words.measures.first().cloned(), true);
        }
        if let Some(judgement) = words.or_else(|| name.measure.clone().map(|measure| plain(vec![measure]))) {
            sentence.add(tokens, Kind::Word, Claim::Judgement(judgement));
            name.found = Some(sentence.found.len() - 1);
        }
        if name.found.is_some() || !name.panels.is_empty() {
            names.push(name);
        }
    }
    names
}

/// "Mg" is magnesium, and so is "mg" before a value that magnesium can have. A single letter needs more.
fn is_meant(sentence: &Sentence, tokens: &Range<usize>, measure: &MeasureKey, written: &WrittenName) -> bool {
    // "Losartan potassium" is a salt, and "72 hrs" a time.
    let follows_drug = tokens.start > 0
        && sentence.roles[tokens.start - 1] == Role::Claimed(Kind::Drug)
        && sentence.tokens[tokens.start - 1].is_word();
    let follows_number = tokens.start > 0
        && sentence.tokens[tokens.start - 1].number().is_some()
        && !sentence.tokens[tokens.start].is_capitalized();
    let is_also = |wanted: fn(&Term) -> bool| sentence.starts(&TERMS, tokens.start, wanted).is_some();
    if !written.is_short {
        return !(follows_drug && is_also(|it| matches!(it, Term::Salt))
            || follows_number && is_also(|it| matches!(it, Term::Counted)));
    }
    let has_its_case = sentence.line[sentence.bytes(tokens)] == *written.text;
    let is_part_of_a_word = sentence.tokens[tokens.start].is_joined
        && tokens.start > 0
        && !sentence.tokens[tokens.start - 1].is_sign();
    let at = tokens.end + usize::from([":", "=", "-", "+"].iter().any(|sign| sentence.is(tokens.end, sign)));
    let has_value = Quantity::read(sentence.unclaimed(at)).is_some_and(|(quantity, length)| {
        let is_name = sentence.tokens[at].is_joined
            && sentence
                .tokens
                .get(at + length)
                .is_some_and(|it| it.is_joined && it.is_word() && it.text.len() > 1);
        !is_name && measure.ranges().is_none_or(|ranges| ranges.scale_of(&quantity).is_some())
            || (sentence.is_unfinished(at + length)
                && !sentence.tokens[at].is_joined
                && has_its_case
                && written.text != "R"
                && written.text != "P")
    });
    // "PT" is as often a therapist.
    let is_letter = (written.text.len() == 1 && written.text != "K")
        || (written.text == "PT"
            && !sentence.is(tokens.end, "/")
            && !sentence.is(tokens.end, "of")
            && !sentence.is(tokens.end, "was")
            && !sentence.is(tokens.end, "is"));
    let is_unit = tokens.start > 0 && sentence.tokens[tokens.start - 1].number().is_some() && !has_its_case;
    !is_part_of_a_word
        && match (has_its_case, written.needs_its_case) {
            (true, _) => has_value || !is_letter || sentence.is(at, ">") || sentence.is(at, "<"),
            (false, true) => false,
            (false, false) => {
                has_value && !(is_unit && written.text == "Mg" && !sentence.tokens[at].text.contains('.'))
                    || (!is_letter
                        && !is_unit
                        && written.text.len() <= 2
                        && ["K", "Na", "Cl"].contains(&written.text))
            }
        }
}

/// Whether a measure's name starts at these tokens and covers them.
pub fn is_named_at(sentence: &Sentence, tokens: &Range<usize>) -> bool {
    sentence
        .starts(&TERMS, tokens.start, |term| matches!(term, Term::Name(..)))
        .is_some_and(|end| end >= tokens.end)
        || sentence
            .ends(&TERMS, tokens.end, |term| matches!(term, Term::Name(..)))
            .is_some_and(|start| start < tokens.start)
}

/// Whether the word at `at` makes the number before it a count, a time or a size.
pub fn is_counted(sentence: &Sentence, at: usize) -> bool {
    !sentence.is_claimed(at)
        && sentence.starts(&TERMS, at, |term| matches!(term, Term::Counted)).is_some_and(|end| {
            // "HR 88" and "H/H" may follow a dose, "(H)" a value, and "2 L" a saturation.
            let is_name = is_named_at(sentence, &(at..at + 1))
                && sentence.tokens.get(end).is_some_and(|it| it.figures().is_some());
            !is_name && (!sentence.is(at, "+") || sentence.tokens[at].is_joined)
        })
}

/// Short and ordinary names, such as MIMIC-IV's "L" and "Oxygen", would match where they are not meant.
pub fn add_charted_measure(lexicon: &mut Lexicon<MeasureKey>, measure: MeasureKey) {
    let name = measure.as_str().to_owned();
    if name.len() >= 4 && !name.contains('_') && !is_listed("setting", &name) {
        lexicon.insert(&name, measure);
    }
}

fn plain(measures: Vec<MeasureKey>) -> Judgement {
    Judgement { measures, level: None, is_adjective: false, is_function: false, values: Vec::new() }
}

impl Term {
    fn fluid(&self) -> Option<&'static str> {
        match self {
            Self::Fluid { name, .. } => Some(name),
            _ => None,
        }
    }

    fn named(head: &'static str) -> Option<Self> {
        let measures = |list: &str| list.split('+').map(MeasureKey::of_chart_name).collect::<Vec<_>>();
        Some(match head.split(' ').collect::<Vec<_>>()[..] {
            ["highest", measure] => Self::Highest(MeasureKey::of_chart_name(measure)),
            ["panel", list] => Self::Panel(measures(list)),
            ["row", list] => Self::Row(measures(list)),
            ["oxygen"] => Self::Oxygen,
            ["fluid-list", name] => Self::Fluid { name, lasts: true },
            ["fluid", name] => Self::Fluid { name, lasts: false },
            ["blood"] => Self::Blood,
            ["nothing"] => Self::Nothing,
            ["counted"] => Self::Counted,
            ["salt"] => Self::Salt,
            ["change"] => Self::Change,
            ["group", list] => Self::Words(plain(measures(list))),
            ["function", list] => Self::Words(Judgement { is_function: true, ..plain(measures(list)) }),
            [form, level, list] => Self::Words(Judgement {
                level: Some(level.parse::<Level>().ok()?),
                is_adjective: form == "adjective",
                ..plain(measures(list))
            }),
            _ => return None,
        })
    }
}
