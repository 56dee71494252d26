//! Drugs with their doses, and the claim that there is no allergy.

use std::ops::Range;
use std::sync::LazyLock;

use notewright_chart::DrugClass;
use notewright_chart::dosing::{Dose, Dosing};
use notewright_chart::lexer::{Token, lex};
use notewright_chart::lexicon::Lexicon;

use super::{dates, measures};
use crate::context::{Action, Effect};
use crate::cues::{CUES, Cue, Kind};
use crate::layout::Opening;
use crate::sentence::{Role, Sentence};
use crate::words::is_listed;
use crate::{Claim, Drug, Reader, When};

#[derive(Clone, Copy, PartialEq)]
enum Term {
    /// The ingredients that it may stand for.
    Short(&'static str),
    Class(DrugClass),
    Variant(&'static str),
    Link,
    Lead,
    Joiner,
    NoAllergy {
        of_drugs_only: bool,
    },
    Begun,
    None,
    Narrowed,
    Reaction(&'static str),
}

static TERMS: LazyLock<Lexicon<Term>> = LazyLock::new(|| {
    let mut terms = Lexicon::from_table(include_str!("../../data/drug_words.txt"), |head| {
        Some(match head.split_once(' ').unwrap_or((head, "")) {
            ("short", ingredients) => Term::Short(ingredients),
            ("variant", variant) => Term::Variant(variant),
            ("reaction", kind) => Term::Reaction(kind),
            ("link", _) => Term::Link,
            ("lead", _) => Term::Lead,
            ("joiner", _) => Term::Joiner,
            ("no-drug-allergy", _) => Term::NoAllergy { of_drugs_only: true },
            ("no-allergy", _) => Term::NoAllergy { of_drugs_only: false },
            ("begun", _) => Term::Begun,
            ("none", _) => Term::None,
            ("narrowed", _) => Term::Narrowed,
            _ => return None,
        })
    });
    for class in DrugClass::all() {
        class.names().for_each(|name| terms.insert(&name.to_lowercase(), Term::Class(class)));
    }
    terms
});

/// A charted drug is known by so many of its first letters, if a dose follows them.
const SHORTEST_STUMP: usize = 4;

pub fn find(reader: &Reader, sentence: &mut Sentence, opening: &Opening, headings: &[&Cue]) {
    find_denials(sentence, headings);
    let mut named = names(reader, sentence);
    named.sort_by_key(|(tokens, ..)| tokens.start);
    named.iter().for_each(|(tokens, ..)| sentence.claim(tokens.clone(), Kind::Drug));
    let mut named = named.into_iter().peekable();
    while let Some((name, ingredients, class)) = named.next() {
        let mut end = name.end;
        // "Dilaudid (hydromorphone) 2 mg" names one drug.
        if let Some((other, ..)) = named.next_if(|(other, same, _)| {
            *same == ingredients
                && other.start == end + 1
                && sentence.is(end, "(")
                && sentence.is(other.end, ")")
        }) {
            end = other.end + 1;
        }
        let (mut dosing, length) = read_dosing(sentence, end, ingredients.len() > 1);
        let mut tokens = name.start..end + length;
        if let Some((start, before)) = dosing_before(sentence, name.start, opening) {
            tokens.start = start;
            dosing.dose = dosing.dose.or(before.dose);
            dosing.route = dosing.route.or(before.route);
            dosing.as_needed |= before.as_needed;
        }
        let has_verb = sentence.tokens.get(tokens.end).is_some_and(|it| {
            it.is_word() && !sentence.is_claimed(tokens.end) && !is_listed("order", &it.plain)
        });
        // Nobody orders "16.2" of a drug: that is its level.
        let is_level = dosing.dose.as_ref().is_some_and(|it| {
            it.meaning.unit.is_none()
                && it.meaning.most > 3.0
                && (it.meaning.most * 8.0).fract() != 0.0
                && dosing.frequency.is_none()
                && it.meaning.per.is_none()
                && it.meaning.most != 8.6
        });
        let is_item = (tokens.start == opening.body || tokens.start == opening.start)
            && !has_verb
            && !sentence.is(tokens.end, ":");
        let variant = variant_among(&sentence.tokens[tokens.clone()]);
        let reactions = reactions_after(sentence, tokens.end);
        let drug = Drug { ingredients, class, variant, dosing, is_further_dose: false, is_item, reactions };
        let span = sentence.bytes(&name);
        let found = sentence.add(tokens.clone(), Kind::Drug, Claim::Drug(drug));
        found.claims[0].0 = span;
        found.effects.extend(is_level.then_some(Effect::Action(Action::Discussed)));
        add_joined_doses(sentence, tokens.end);
    }
}

type Named = (Range<usize>, Vec<String>, Option<DrugClass>);

fn names(reader: &Reader, sentence: &Sentence) -> Vec<Named> {
    let bytes = sentence.bytes(&(0..sentence.len()));
    let mut named: Vec<Named> = Vec::new();
    for drug in reader.drugs.mentions(&sentence.line[bytes.clone()]) {
        let tokens = sentence.tokens_in(&(bytes.start + drug.bytes.start..bytes.start + drug.bytes.end));
        let is_free = !tokens.clone().any(|at| sentence.is_claimed(at))
            && named.last().is_none_or(|last| last.0.end <= tokens.start);
        // "Vanc trough" is a test, and "L PCN" a nephrostomy.
        let is_other = measures::is_named_at(sentence, &tokens)
            || super::sides::is_part_after_side(sentence, tokens.start)
            || sentence.starts(&TERMS, tokens.start, |it| matches!(it, Term::Class(_))) == Some(tokens.end);
        if is_free && !is_other && !tokens.is_empty() {
            named.push((tokens, drug.ingredients, None));
        }
    }
    let is_new = |named: &[Named], tokens: &Range<usize>| {
        !named.iter().any(|(it, ..)| it.start < tokens.end && tokens.start < it.end)
    };
    for (tokens, terms) in sentence.scan(&TERMS) {
        let meaning = terms.iter().find_map(|term| match term {
            Term::Short(meanings) => {
                let charted =
                    meanings.split(' ').find(|it| reader.charted_drugs.iter().any(|drug| drug == it))?;
                Some((reader.drugs.ingredients_of_order(charted), None))
            }
            Term::Class(class) => Some((Vec::new(), Some(*class))),
            _ => None,
        });
        let is_label = tokens.end <= sentence.body;
        if let Some((ingredients, class)) =
            meaning.filter(|(_, class)| is_new(&named, &tokens) && !(is_label && class.is_some()))
        {
            named.push((tokens, ingredients, class));
        }
    }
    for (at, token) in sentence.tokens.iter().enumerate() {
        let has_dose = || Dose::read(sentence.unclaimed(at + 1)).is_some();
        let is_word =
            || sentence.look_up(&CUES, at).is_some() || measures::is_named_at(sentence, &(at..at + 1));
        if token.is_word()
            && token.plain.len() >= SHORTEST_STUMP
            && has_dose()
            && is_new(&named, &(at..at + 1))
            && !sentence.is_claimed(at)
            && !is_word()
        {
            let mut meanings = reader
                .charted_drugs
                .iter()
                .filter(|drug| drug.starts_with(&*token.plain) && !drug.contains(' '));
            if let Some(drug) = meanings.next().filter(|first| meanings.all(|other| other == *first)) {
                named.push((at..at + 1, vec![drug.clone()], None));
            }
        }
    }
    named
}

fn read_dosing(sentence: &Sentence, start: usize, is_combination: bool) -> (Dosing, usize) {
    let tokens = sentence.unclaimed(start);
    let is_dose = |at: usize| {
        let next = start + at + 1;
        let is_fraction =
            sentence.is(next, "/") && sentence.tokens.get(next + 1).is_some_and(|it| it.figures().is_some());
        let is_clock = sentence.is(next, ":")
            || dates::is_military_time(&tokens[at])
                && at > 0
                && (tokens[at - 1].is("at") || tokens[at - 1].is("@"));
        let is_counted =
            measures::is_counted(sentence, next) && !sentence.is(next, "x") && !sentence.is(next, "+");
        !is_fraction && !is_clock && !is_counted && !sentence.is(next, "%") && !dates::is_year(&tokens[at])
    };
    let (mut dosing, length) = Dosing::read(tokens, is_dose);
    // The "5-325" of a combination is two strengths, and "100 mg/5 mL" none.
    dosing.dose = dosing.dose.filter(|dose| !is_combination || dose.meaning.least == dose.meaning.most);
    (dosing, length)
}

/// "40 mg of IV Lasix", "2 g cefepime" and "oral vancomycin".
fn dosing_before(sentence: &Sentence, name: usize, opening: &Opening) -> Option<(usize, Dosing)> {
    (name.saturating_sub(7).max(opening.start)..name).find_map(|start| {
        let tokens = sentence.unclaimed(start);
        let is_whole = start + tokens.len() == name && !tokens.iter().any(|it| it.is(",") || it.is(":"));
        let (mut dosing, mut length) = Dosing::read(tokens, |_| false);
        if tokens.get(length).is_some_and(|it| it.is("of")) && dosing.dose.is_some() {
            let (route, more) = Dosing::read(&tokens[length + 1..], |_| false);
            (dosing.route, length) = (dosing.route.or(route.route), length + 1 + more);
        }
        let starts_there =
            [dosing.dose.as_ref().map(|it| &it.bytes), dosing.route.as_ref().map(|it| &it.bytes)]
                .into_iter()
                .flatten()
                .any(|bytes| bytes.start == tokens[0].start);
        // "Half of a 25 mg tablet" gives a strength, and "a total of 50 mg" a sum.
        (is_whole
            && !sentence.follows(start, "a")
            && !sentence.follows(start.saturating_sub(1), "total")
            && length == tokens.len()
            && starts_there
            && dosing.frequency.is_none())
        .then_some((start, dosing))
    })
}

/// "1 mg BID + 2 mg qHS".
fn add_joined_doses(sentence: &mut Sentence, mut end: usize) {
    while let Some(start) = sentence.starts(&TERMS, end, |term| *term == Term::Joiner) {
        let (dosing, length) = read_dosing(sentence, start, false);
        let is_dose = dosing.dose.as_ref().is_some_and(|it| it.bytes.start == sentence.tokens[start].start)
            && (dosing.frequency.is_some() || dosing.route.is_some());
        if !is_dose || sentence.roles.get(start + length) == Some(&Role::Claimed(Kind::Drug)) {
            return;
        }
        let is_later = sentence.is(end, "then");
        sentence.claim(end..start, Kind::Drug);
        end = start + length;
        add_further(sentence, sentence.found.len() - 1, start..end, dosing, is_later.then_some(When::Future));
    }
}

/// "Reduced from 100 mg to 50 mg", "(home dose 20 mg)" and "dose is 25 BID".
pub fn find_further_doses(sentence: &mut Sentence) {
    for first in 0..sentence.found.len() {
        let is_drug =
            matches!(&sentence.found[first].claims[..], [(_, Claim::Drug(drug))] if drug.class.is_none());
        let (mut at, mut is_led) = (sentence.found[first].tokens.end, false);
        while is_drug
            && at < sentence.len()
            && matches!(sentence.roles[at], Role::Free | Role::Soft | Role::Comma | Role::Pause)
        {
            let token = &sentence.tokens[at];
            let (dosing, length) = read_dosing(sentence, at, false);
            let has_unit = dosing.dose.as_ref().is_some_and(|it| it.meaning.unit.is_some());
            let has_dose = token.number().is_some() && dosing.dose.is_some() && (has_unit || is_led);
            let is_aside = sentence.depths[at] > sentence.depths[sentence.found[first].tokens.start];
            let has_schedule =
                sentence.roles[at] == Role::Free && dosing.frequency.is_some() && (is_aside || is_led);
            if (has_dose || has_schedule)
                && sentence.roles.get(at + length) != Some(&Role::Claimed(Kind::Drug))
            {
                let is_former = sentence.follows(at, "from")
                    || sentence.follows(at, "was")
                    || sentence.is(at + length, "→");
                let is_amount =
                    sentence.has_cue_ending(at, |it| matches!(it, Effect::Edge(_) | Effect::Mood(_)));
                let time = if is_amount { Some(When::Remote) } else { is_former.then_some(When::Earlier) };
                add_further(sentence, first, at..at + length, dosing, time);
                (at, is_led) = (at + length, false);
            } else if matches!(sentence.roles[at], Role::Free | Role::Pause)
                && sentence.starts(&TERMS, at, |it| *it == Term::Link).is_none()
            {
                break;
            } else {
                is_led = sentence.starts(&TERMS, at, |it| *it == Term::Lead).is_some();
                at += 1;
            }
        }
    }
}

fn add_further(
    sentence: &mut Sentence,
    first: usize,
    tokens: Range<usize>,
    dosing: Dosing,
    time: Option<When>,
) {
    let (span, Claim::Drug(drug)) = sentence.found[first].claims[0].clone() else { return };
    let claim = Claim::Drug(Drug { dosing, is_further_dose: true, reactions: Vec::new(), ..drug });
    let found = sentence.add(tokens, Kind::Drug, claim);
    found.statement.start = span.start;
    found.follows = Some(first);
    found.effects.extend(time.map(Effect::Time));
}

fn find_denials(sentence: &mut Sentence, headings: &[&Cue]) {
    let is_listed = headings.iter().any(|cue| cue.effects.contains(&Effect::Action(Action::Allergen)));
    for (tokens, terms) in sentence.scan(&TERMS) {
        let of_drugs_only = terms.iter().find_map(|term| match term {
            Term::NoAllergy { of_drugs_only } => Some(*of_drugs_only),
            Term::Begun if sentence.is_unfinished(tokens.end) => Some(false),
            Term::None if is_listed && tokens.start == sentence.body && sentence.ends_clause(tokens.end) => {
                Some(false)
            }
            _ => None,
        });
        let is_narrowed = [tokens.end, sentence.body]
            .into_iter()
            .any(|at| sentence.starts(&TERMS, at, |term| *term == Term::Narrowed).is_some());
        if let Some(of_drugs_only) = of_drugs_only.filter(|_| !is_narrowed) {
            sentence.add(tokens, Kind::Person, Claim::NoAllergy { of_drugs_only });
        }
    }
}

/// In the brackets, or after the dash, that follow a drug.
fn reactions_after(sentence: &Sentence, at: usize) -> Vec<(&'static str, Range<usize>)> {
    if !["(", "-", "→", ":"].iter().any(|sign| sentence.is(at, sign)) {
        return Vec::new();
    }
    let tokens = sentence.unclaimed(at + 1);
    let is_end = |token: &Token| token.is(")") || token.is(";") || (token.is(",") && !sentence.is(at, "("));
    reactions_among(&tokens[..tokens.iter().position(is_end).unwrap_or(tokens.len())])
}

/// The kinds of reaction that an allergy on the chart names.
pub fn reactions_in(text: &str) -> Vec<&'static str> {
    reactions_among(&lex(text)).into_iter().map(|(kind, _)| kind).collect()
}

fn reactions_among(tokens: &[Token]) -> Vec<(&'static str, Range<usize>)> {
    let reaction = |(term, at): (&Term, Range<usize>)| match term {
        Term::Reaction(kind) => Some((*kind, tokens[at.start].start..tokens[at.end - 1].end())),
        _ => None,
    };
    TERMS.read_all(tokens).into_iter().filter_map(reaction).collect()
}

pub fn variant_in(order: &str) -> Option<&'static str> {
    variant_among(&lex(order))
}

fn variant_among(tokens: &[Token]) -> Option<&'static str> {
    TERMS.read_all(tokens).into_iter().find_map(|(term, _)| match term {
        Term::Variant(variant) => Some(*variant),
        _ => None,
    })
}
