//! What grew from which specimen, and what it is susceptible to.

use std::ops::Range;
use std::sync::LazyLock;

use notewright_chart::Sensitivity;
use notewright_chart::lexer::lex;
use notewright_chart::lexicon::Lexicon;

use crate::context::Effect;
use crate::cues::Kind;
use crate::sentence::{Role, Sentence};
use crate::words::is_listed;
use crate::{Action, Claim, Culture, Growth, Organism};

#[derive(Clone, Copy, PartialEq)]
pub enum Term {
    Organism(Organism),
    Flora,
    Trait(Growth),
    Specimen(&'static str),
    Culture,
    Infection(&'static str),
    Grew,
    Result(Growth),
    Tested(Sensitivity),
}

pub static TERMS: LazyLock<Lexicon<Term>> =
    LazyLock::new(|| Lexicon::from_table(include_str!("../../data/cultures.txt"), Term::named));

type Terms = [(Range<usize>, Term)];

/// Claims the organisms at once, since "group A" and "E. coli" hold words that other kinds would take.
pub fn find_terms(sentence: &mut Sentence) -> Vec<(Range<usize>, Term)> {
    let terms: Vec<_> = sentence.scan(&TERMS).into_iter().map(|(tokens, terms)| (tokens, terms[0])).collect();
    let is_about_cultures = terms.iter().any(|(tokens, term)| {
        matches!(term, Term::Organism(_) | Term::Culture) || is_a_culture(sentence, tokens, term)
    });
    for (tokens, term) in &terms {
        let is_sure = match term {
            Term::Organism(_) | Term::Flora | Term::Trait(_) => true,
            Term::Result(_) => is_about_cultures && tokens.len() > 1,
            _ => is_a_culture(sentence, tokens, term),
        };
        if is_sure {
            sentence.claim(tokens.clone(), Kind::Culture);
        }
    }
    terms
}

/// "Blood cultures" and "UCx" are; "blood" and "wound" need not be.
fn is_a_culture(sentence: &Sentence, tokens: &Range<usize>, term: &Term) -> bool {
    let last = &sentence.tokens[tokens.end - 1];
    matches!(term, Term::Specimen(_))
        && (sentence.ends(&TERMS, tokens.end, |it| *it == Term::Culture).is_some()
            || last.plain.contains("cx")
            || is_listed("culture", &last.plain))
}

pub fn find(sentence: &mut Sentence, terms: &Terms) {
    // The specimen in hand, with whether it is surely a culture's.
    let (mut specimen, mut organism, mut has_grown): (Option<(&str, bool)>, Option<Organism>, _) =
        (None, None, false);
    for (index, (tokens, term)) in terms.iter().enumerate() {
        let is_taken = matches!(sentence.roles[tokens.start], Role::Claimed(kind) if kind != Kind::Culture);
        let follows_verb =
            index > 0 && terms[index - 1].1 == Term::Grew && terms[index - 1].0.end == tokens.start;
        let add = |sentence: &mut Sentence, tokens: Range<usize>, specimen, organism, growth| {
            sentence.note(
                tokens,
                Kind::Culture,
                Claim::Culture(Culture { specimen, organism, growth, follows_verb }),
            );
        };
        match *term {
            _ if is_taken && !matches!(term, Term::Tested(_)) => {}
            Term::Specimen(name) if name == "screen" && organism.is_some() => {}
            Term::Specimen(name) => {
                (specimen, has_grown) = (
                    Some((
                        name,
                        is_a_culture(sentence, tokens, term)
                            || name == "airway"
                            || (tokens.end..tokens.end + 2).any(|at| {
                                sentence.tokens.get(at).is_some_and(|it| it.figures().is_some())
                                    && sentence.is(at + 1, "/")
                            }),
                    )),
                    false,
                );
                organism = organism
                    .filter(|_| index > 0 && is_close(sentence, terms[index - 1].0.end..tokens.start));
            }
            Term::Culture => {
                (specimen, organism) = (Some((specimen.map_or("", |(name, _)| name), true)), None)
            }
            Term::Grew => has_grown = true,
            Term::Organism(named) => {
                organism = Some(named);
                let later = terms[index + 1..]
                    .iter()
                    .take_while(|(next, _)| is_close(sentence, tokens.end..next.start));
                let later: Vec<_> = later
                    .map(|(_, term)| *term)
                    .take_while(|term| !matches!(term, Term::Organism(_)))
                    .collect();
                let is_tested_for = later.iter().any(|it| matches!(it, Term::Result(_)));
                let source = later.iter().find_map(|term| match term {
                    Term::Infection(name) => Some((*name, Growth::Implied)),
                    Term::Specimen(name) if *name != "screen" && specimen.is_none() => {
                        Some((*name, Growth::Positive))
                    }
                    _ => None,
                });
                let before = index.checked_sub(1).and_then(|index| match terms[index] {
                    (ref last, Term::Infection(name))
                        if sentence.tokens[last.end..tokens.start].len() <= 3 =>
                    {
                        Some((name, Growth::Implied))
                    }
                    _ => None,
                });
                let stated = specimen
                    .filter(|(_, is_sure)| {
                        *is_sure || has_grown || index > 0 && terms[index - 1].0.end + 2 >= tokens.start
                    })
                    .map(|(name, _)| (name, Growth::Positive));
                let (name, growth) = source
                    .or(stated)
                    .or(before)
                    .unwrap_or(("", if has_grown { Growth::Positive } else { Growth::Named }));
                let growth =
                    if (is_tested_for || named.is_target) && !has_grown { Growth::Named } else { growth };
                add(sentence, tokens.clone(), Some(name).filter(|it| !it.is_empty()), Some(named), growth);
            }
            Term::Trait(growth) => {
                let next = terms.get(index + 1).and_then(|(_, term)| term.organism());
                add(sentence, tokens.clone(), None, next.or(organism), growth);
            }
            Term::Result(growth) => {
                // The result is that of the organism or the specimen just before it.
                let Some((last, subject)) = terms[..index].iter().rev().find(|(_, it)| {
                    matches!(it, Term::Organism(_) | Term::Culture)
                        || matches!(it, Term::Specimen(name) if *name != "screen")
                }) else {
                    continue;
                };
                let is_swab =
                    matches!(subject, Term::Specimen("wound" | "stool" | "urine")) && organism.is_some();
                let tested = subject.organism().or(organism.filter(|_| is_swab));
                let name = specimen.filter(|(_, is_sure)| *is_sure).map(|(name, _)| name);
                let is_near =
                    is_close(sentence, last.end..tokens.start) && (tested.is_some() || name.is_some());
                if is_near && !sentence.is(tokens.end, "for") {
                    let name = name.filter(|name| !name.is_empty() && tested.is_none());
                    add(sentence, tokens.clone(), name, tested, growth);
                    let start = sentence.tokens[last.start].start;
                    sentence.found.last_mut().into_iter().for_each(|found| found.statement.start = start);
                    specimen = specimen.filter(|_| growth == Growth::Positive);
                }
            }
            Term::Tested(result) => add_susceptibilities(sentence, tokens, result, organism, terms),
            Term::Flora | Term::Infection(_) => {}
        }
    }
}

/// Whether nothing between them begins another statement.
fn is_close(sentence: &Sentence, mut gap: Range<usize>) -> bool {
    gap.len() <= 8
        && gap.all(|at| match sentence.roles[at] {
            Role::Comma => sentence.is(at, "-"),
            Role::Turn | Role::Claimed(Kind::Drug | Kind::Word | Kind::Value) => false,
            Role::Pause => sentence.is(at, "from"),
            _ => true,
        })
}

/// "Resistant to cipro and Bactrim", "S: vanc, clinda" and "ceftriaxone-resistant".
fn add_susceptibilities(
    sentence: &mut Sentence,
    word: &Range<usize>,
    result: Sensitivity,
    organism: Option<Organism>,
    terms: &Terms,
) {
    let is_letter = sentence.tokens[word.start].text.len() == 1;
    let has_subject =
        organism.is_some() || terms.iter().any(|(_, term)| matches!(term, Term::Culture | Term::Organism(_)));
    if is_letter && !has_subject {
        return;
    }
    let drug_ending =
        |end: usize| sentence.found.iter().position(|it| it.kind == Kind::Drug && it.tokens.end == end);
    let leads_on = sentence.is(word.end, "to") || sentence.is(word.end, ":") || sentence.is(word.end, "only");
    let before = drug_ending(
        word.start - usize::from(sentence.follows(word.start, "-") || sentence.follows(word.start, "(")),
    )
    .filter(|_| !leads_on);
    let stop = terms
        .iter()
        .find(|(it, term)| it.start >= word.end && matches!(term, Term::Tested(_) | Term::Organism(_)))
        .map_or(sentence.len(), |(it, _)| it.start);
    let is_part = |at: &usize| {
        let is_verb = sentence
            .has_cue_ending(at + 1, |it| matches!(it, Effect::Action(action) if *action != Action::Tested))
            && !sentence.is(*at, "to");
        matches!(sentence.roles[*at], Role::Soft | Role::Comma | Role::Claimed(Kind::Drug))
            && !sentence.is(*at, ")")
            && !is_verb
    };
    let end = (word.end..stop).take_while(is_part).last().map_or(word.end, |last| last + 1);
    let after = (0..sentence.found.len()).filter(|&it| {
        sentence.found[it].kind == Kind::Drug && (word.end..end).contains(&sentence.found[it].tokens.start)
    });
    let drugs: Vec<_> = before.map_or_else(|| after.collect(), |it| vec![it]);
    for index in drugs {
        let (span, Claim::Drug(drug)) = sentence.found[index].claims[0].clone() else { continue };
        if drug.dosing.dose.is_some() {
            return;
        }
        sentence.found[index].effects.push(Effect::Action(Action::Tested));
        let found = sentence.note(
            word.clone(),
            Kind::Culture,
            Claim::Susceptibility { drug: drug.ingredients, result, organism },
        );
        found.statement = found.statement.start.min(span.start)..found.statement.end.max(span.end);
    }
}

/// What one row of a chart's microbiology says.
pub struct Reported {
    pub specimen: Option<&'static str>,
    /// What grew or was found.
    pub found: Vec<Organism>,
    /// The words for each of them, where the result has them.
    pub names: Vec<String>,
    /// What was tested for by name, and not found.
    pub absent: Vec<Organism>,
    /// Positive, negative or pending; named for a row that is none of these, such as mixed flora.
    pub growth: Growth,
    pub is_resistant: bool,
}

pub fn read_reported(specimen: &str, text: &str) -> Reported {
    let (specimen, result) = (lex(specimen), lex(text));
    let names = TERMS.read_all(&result).into_iter().filter(|(term, _)| term.organism().is_some());
    let names =
        names.map(|(_, at)| text[result[at.start].start..result[at.end - 1].end()].to_owned()).collect();
    let terms = |tokens| TERMS.read_all(tokens).into_iter().map(|(term, _)| *term).collect::<Vec<_>>();
    let (of_specimen, of_result) = (terms(&specimen), terms(&result));
    let organisms = |terms: &[Term]| terms.iter().filter_map(Term::organism).collect::<Vec<_>>();
    let has = |term| of_result.contains(&term);
    // Before a colon stands the name of the test.
    let start = result.iter().position(|it| it.is(":")).unwrap_or(0);
    let first = TERMS
        .read_all(&result)
        .into_iter()
        .find(|(term, at)| term.organism().is_some() && at.start >= start)
        .map_or(result.len(), |(_, at)| at.start);
    let is_denied = (has(Term::Result(Growth::Negative)) && !has(Term::Result(Growth::Positive)))
        || result[..first].iter().any(|it| it.is("no") || it.is("not"));
    let growth = match () {
        () if has(Term::Flora) || result.iter().any(|it| it.is("mixed")) && result.len() > 12 => {
            Growth::Named
        }
        () if is_denied && result.iter().any(|it| it.is("stain")) => Growth::Named,
        () if is_denied => Growth::Negative,
        () if !organisms(&of_result).is_empty() || has(Term::Result(Growth::Positive)) || has(Term::Grew) => {
            Growth::Positive
        }
        () if has(Term::Result(Growth::Pending)) => Growth::Pending,
        () => Growth::Named,
    };
    let named =
        Some(organisms(&of_result)).filter(|it| !it.is_empty()).unwrap_or_else(|| organisms(&of_specimen));
    let is_test = !organisms(&of_specimen).is_empty() || of_result.contains(&Term::Specimen("screen"));
    let sources = of_specimen.iter().filter_map(|term| match term {
        Term::Specimen(name) => Some(*name),
        _ => None,
    });
    let sources: Vec<_> = sources.collect();
    Reported {
        specimen: if is_test || sources.contains(&"screen") {
            Some("screen")
        } else {
            sources.first().copied()
        },
        found: if growth == Growth::Positive { named.clone() } else { Vec::new() },
        absent: if growth == Growth::Negative { named } else { Vec::new() },
        names,
        growth,
        is_resistant: has(Term::Trait(Growth::Resistant)),
    }
}

impl Organism {
    pub(crate) fn named(word: &str) -> Option<Self> {
        TERMS.read(&lex(word))?.0.organism()
    }
}

impl Term {
    fn organism(&self) -> Option<Organism> {
        match self {
            Self::Organism(organism) => Some(*organism),
            _ => None,
        }
    }

    fn named(head: &'static str) -> Option<Self> {
        Some(match head.split_once(' ').unwrap_or((head, "")) {
            (kind @ ("organism" | "target"), rest) => {
                let (name, kinds) = rest.split_once(" > ").unwrap_or((rest, ""));
                Self::Organism(Organism { name, kinds, is_target: kind == "target" })
            }
            ("flora", _) => Self::Flora,
            ("trait", "resistant") => Self::Trait(Growth::Resistant),
            ("trait", _) => Self::Trait(Growth::AllSusceptible),
            ("specimen", name) => Self::Specimen(name),
            ("culture", _) => Self::Culture,
            ("infection", name) => Self::Infection(name),
            ("grew", _) => Self::Grew,
            ("positive", _) => Self::Result(Growth::Positive),
            ("negative", _) => Self::Result(Growth::Negative),
            ("pending", _) => Self::Result(Growth::Pending),
            ("susceptible", _) => Self::Tested(Sensitivity::Susceptible),
            ("resistant", _) => Self::Tested(Sensitivity::Resistant),
            _ => return None,
        })
    }
}
