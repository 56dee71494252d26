//! Counts of days: of the stay, since an operation, and of a drug's course.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use notewright_chart::lexer::lex;
use notewright_chart::lexicon::Lexicon;

use crate::context::Effect;
use crate::cues::{Cue, Direction, Kind, Reach};
use crate::sentence::{PlacedCue, Role, Sentence};
use crate::{Action, Claim, Day, Since, When};

#[derive(Clone, Copy, PartialEq)]
pub enum Term {
    Stay,
    Operation,
    Unit,
    Course,
    Nothing,
    Elsewhere,
    Minor,
    Month(i8),
    Weekday,
    Ordinal,
    On,
    Bound,
    Event(&'static str),
    Undone,
    Placed,
}

pub const ADMISSION: &str = "admission";

pub static TERMS: LazyLock<Lexicon<Term>> = LazyLock::new(|| {
    Lexicon::from_table(include_str!("../../data/days.txt"), |head| {
        Some(match head {
            "stay" => Term::Stay,
            "operation" => Term::Operation,
            "unit" => Term::Unit,
            "course" => Term::Course,
            "nothing" => Term::Nothing,
            "elsewhere" => Term::Elsewhere,
            "minor" => Term::Minor,
            "weekday" => Term::Weekday,
            "ordinal" => Term::Ordinal,
            "on" => Term::On,
            "bound" => Term::Bound,
            "undone" => Term::Undone,
            "placed" => Term::Placed,
            _ if let Some(event) = head.strip_prefix("event ") => Term::Event(event),
            _ => Term::Month(head.strip_prefix("month ")?.parse().ok()?),
        })
    })
});

/// Returns the counts that belong to a drug, which is not known yet.
pub fn find(sentence: &mut Sentence) -> Vec<usize> {
    let mut courses = Vec::new();
    let terms = sentence.scan(&TERMS);
    let event_among = |tokens: Range<usize>| {
        terms
            .iter()
            .filter(|(it, _)| tokens.contains(&it.start) || tokens.contains(&(it.end - 1)))
            .find_map(|(_, terms)| terms[0].event())
    };
    for (mut tokens, meanings) in terms.iter().cloned() {
        let clause_end = (tokens.end..sentence.len())
            .take(5)
            .take_while(|&at| !sentence.ends_clause(at))
            .last()
            .map_or(tokens.end, |last| last + 1);
        let since = match (
            meanings[0],
            event_among(tokens.start.saturating_sub(1)..tokens.start),
            event_among(tokens.end..clause_end),
        ) {
            (Term::Stay, ..) => Since::Admission,
            (Term::Unit, ..) => Since::IntensiveCare,
            (Term::Course, Some(event), _) | (Term::Operation, _, Some(event)) if event != ADMISSION => {
                Since::Event(event)
            }
            (Term::Operation, ..) => Since::Operation,
            (Term::Course, ..) => Since::Course(Vec::new()),
            (Term::Weekday, ..) => {
                sentence.note(tokens, Kind::Other, Claim::Date);
                continue;
            }
            _ => continue,
        };
        let Some((at, count)) = tokens.clone().find_map(|at| Some((at, sentence.tokens[at].number()?)))
        else {
            continue;
        };
        let is_course = matches!(since, Since::Course(_));
        let has_length = is_course
            && (sentence.is(tokens.end, "/") || sentence.is(tokens.end, "of"))
            && sentence.tokens.get(tokens.end + 1).is_some_and(|it| it.number().is_some());
        tokens.end += 2 * usize::from(has_length);
        let is_span = sentence.is(tokens.end, "-")
            && sentence.tokens.get(tokens.end + 1).is_some_and(|it| it.is_joined && it.figures().is_some());
        if count.fract() != 0.0 || count > 400.0 || is_span {
            continue;
        }
        // "On day 5 of cefepime" is today; "out on POD 3" is not, and says when its neighbours held.
        let is_of_a_drug = is_course
            && (has_length || sentence.is(tokens.end, "of") || sentence.follows(tokens.end, "of"))
            && sentence.follows(tokens.start, "on");
        let is_elsewhere =
            sentence.ends(&TERMS, tokens.start, |term| *term == Term::Elsewhere).is_some() && !is_of_a_drug;
        if is_elsewhere {
            let kinds = vec![Kind::Drug, Kind::Value, Kind::Word, Kind::State, Kind::Culture];
            let cue = Cue {
                effects: vec![Effect::Time(When::Sometime)],
                direction: Direction::Either,
                reach: Reach::Sentence,
                kinds,
            };
            sentence.cues.push(PlacedCue { cue: Cow::Owned(cue), tokens: tokens.clone(), number: None });
        }
        let span = sentence.tokens[at].bytes();
        let found = sentence.add(tokens, Kind::Day, Claim::Day(Day { count: count as u32, since }));
        found.claims[0].0 = span;
        found.usual_time = if is_elsewhere { When::Sometime } else { When::Unstated };
        courses.extend(is_course.then(|| sentence.found.len() - 1));
    }
    courses
}

/// An event is dated only by a time that follows it directly, as in "extubated yesterday" and "EGD 4/6".
pub fn find_events(sentence: &mut Sentence) {
    let terms = TERMS.read_all(sentence.tokens);
    for (term, tokens) in &terms {
        let Some(event) = term.event() else { continue };
        let dated = sentence
            .cues
            .iter()
            .filter(|it| it.tokens.start >= tokens.end)
            .min_by_key(|it| (!it.cue.is_of_time(), it.tokens.start));
        let Some((dated, Effect::Time(time @ (When::DaysAgo(_) | When::Today)))) =
            dated.map(|it| (it.tokens.clone(), it.cue.effects[0].counted(it.number)))
        else {
            continue;
        };
        let gap = tokens.end..dated.start;
        let is_undone = gap.clone().any(|at| sentence.starts(&TERMS, at, |it| *it == Term::Undone).is_some());
        let is_direct = gap
            .clone()
            .filter(|&at| sentence.roles[at] != Role::Soft)
            .all(|at| sentence.starts(&TERMS, at, |it| *it == Term::Placed).is_some());
        if is_direct && !is_undone {
            let span = sentence.bytes(&dated);
            let found = sentence.note(tokens.clone(), Kind::Other, Claim::Event(event));
            (found.statement.end, found.claims[0].0) = (span.end, span);
            found.effects.push(Effect::Time(time));
        }
    }
}

/// A count belongs to the drugs just after "day 3 of", or else to those before it.
pub fn attach_courses(sentence: &mut Sentence, courses: Vec<usize>) {
    for index in courses {
        let tokens = sentence.found[index].tokens.clone();
        let drugs_in = |range: Range<usize>| -> Vec<_> {
            let within = sentence.found.iter().filter(|it| range.contains(&it.tokens.start));
            within
                .filter_map(|found| match &found.claims[..] {
                    [(_, Claim::Drug(drug))] => Some(drug.ingredients.clone()),
                    _ => None,
                })
                .collect()
        };
        let is_part = |at: &usize| matches!(sentence.roles[*at], Role::Soft | Role::Claimed(Kind::Drug));
        let after = drugs_in(
            tokens.end
                ..(tokens.end..sentence.len()).take_while(is_part).last().map_or(tokens.end, |last| last + 1),
        );
        let last = (0..tokens.start)
            .rev()
            .take_while(|&at| sentence.roles[at] != Role::Claimed(Kind::Day))
            .find(|&at| sentence.roles[at] == Role::Claimed(Kind::Drug));
        let before = last
            .map(|last| drugs_in((0..=last).rev().take_while(is_part).last().unwrap_or(last)..last + 1))
            .unwrap_or_default();
        let is_named_itself = sentence.tokens[tokens.start].text.len() > 3
            || sentence.is(tokens.start, "abx")
            || sentence.is(tokens.start, "dot");
        let is_adjacent =
            last.is_some_and(|last| (last + 1..tokens.start).all(|at| sentence.roles[at] == Role::Soft));
        let mut drugs =
            if after.is_empty() || (is_adjacent && !sentence.is(tokens.end, "of")) { before } else { after };
        // Of "ceftriaxone changed to linezolid, day 6", the count is the later one's.
        if sentence.has_cue_among(0..tokens.start, |it| *it == Effect::Action(Action::Started)) {
            drugs.drain(..drugs.len().saturating_sub(1));
        }
        let found = &mut sentence.found[index];
        if drugs.is_empty() && !is_named_itself {
            found.effects.push(Effect::Time(When::Remote));
        }
        drugs.retain(|ingredients| !ingredients.is_empty());
        if let [(_, Claim::Day(day))] = &mut found.claims[..] {
            day.since = Since::Course(drugs);
        }
    }
}

/// Whether a procedure on the chart starts no count of post-operative days.
pub fn is_minor_procedure(name: &str) -> bool {
    TERMS.read_all(&lex(name)).iter().any(|(term, _)| **term == Term::Minor)
}

/// The kinds of event that a procedure on the chart is.
pub fn events_in(name: &str) -> Vec<&'static str> {
    TERMS.read_all(&lex(name)).iter().filter_map(|(term, _)| term.event()).collect()
}

impl Term {
    fn event(self) -> Option<&'static str> {
        match self {
            Self::Event(event) => Some(event),
            _ => None,
        }
    }
}
