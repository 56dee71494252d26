//! Counts of days: of the stay, since an operation, and of a drug's course.

use std::ops::Range;
use std::sync::LazyLock;

use notewright_chart::lexer::lex;
use notewright_chart::lexicon::Lexicon;

use crate::context::Effect;
use crate::cues::Kind;
use crate::sentence::{Role, Sentence};
use crate::{Claim, Day, Since, When};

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
    Admitted,
}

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
            "admitted" => Term::Admitted,
            _ => Term::Month(head.strip_prefix("month ")?.parse().ok()?),
        })
    })
});

/// Returns the counts that belong to a drug, which is not known yet.
pub fn find(sentence: &mut Sentence) -> Vec<usize> {
    let mut courses = Vec::new();
    for (mut tokens, terms) in sentence.scan(&TERMS) {
        let since = match terms[0] {
            Term::Stay => Since::Admission,
            Term::Operation => Since::Operation,
            Term::Unit => Since::IntensiveCare,
            Term::Course => Since::Course(Vec::new()),
            Term::Weekday => {
                sentence.note(tokens, Kind::Other, Claim::Date { date: None, is_admission: false });
                continue;
            }
            _ => continue,
        };
        let Some((at, count)) = tokens.clone().find_map(|at| Some((at, sentence.tokens[at].number()?))) else { continue };
        let is_course = terms[0] == Term::Course;
        let has_length = is_course && (sentence.is(tokens.end, "/") || sentence.is(tokens.end, "of"))
            && sentence.tokens.get(tokens.end + 1).is_some_and(|it| it.number().is_some());
        tokens.end += 2 * usize::from(has_length);
        // "On day 5 of cefepime" is today; "out on POD 3" and "POD 4-5" are not.
        let is_of_a_drug = is_course && (has_length || sentence.is(tokens.end, "of")) && sentence.follows(tokens.start, "on");
        let is_elsewhere = (sentence.ends(&TERMS, tokens.start, |term| *term == Term::Elsewhere).is_some() && !is_of_a_drug)
            || (sentence.is(tokens.end, "-") && sentence.tokens.get(tokens.end + 1).is_some_and(|it| it.is_joined && it.figures().is_some()));
        if count.fract() != 0.0 || count > 400.0 {
            continue;
        }
        let span = sentence.tokens[at].bytes();
        if is_elsewhere {
            // It stays free, to be read as the time of its neighbours.
            sentence.note(at..at + 1, Kind::Other, Claim::Number);
            continue;
        }
        let is_led = tokens.start > 0 && sentence.tokens[tokens.start - 1].is_word();
        let found = sentence.add(tokens, Kind::Day, Claim::Day(Day { count: count as u32, since }));
        found.claims[0].0 = span;
        found.usual_time = if is_led && !is_course { When::Sometime } else { When::Unstated };
        courses.extend(is_course.then(|| sentence.found.len() - 1));
    }
    courses
}

/// A count belongs to the drugs just after "day 3 of", or else to those before it.
pub fn attach_courses(sentence: &mut Sentence, courses: Vec<usize>) {
    for index in courses {
        let tokens = sentence.found[index].tokens.clone();
        let drugs_in = |range: Range<usize>| -> Vec<_> {
            let within = sentence.found.iter().filter(|it| range.contains(&it.tokens.start));
            within.filter_map(|found| match &found.claims[..] {
                [(_, Claim::Drug(drug))] => Some(drug.ingredients.clone()),
                _ => None,
            }).collect()
        };
        let is_part = |at: &usize| matches!(sentence.roles[*at], Role::Soft | Role::Claimed(Kind::Drug));
        let after = drugs_in(tokens.end..(tokens.end..sentence.len()).take_while(is_part).last().map_or(tokens.end, |last| last + 1));
        let last = (0..tokens.start).rev().take_while(|&at| sentence.roles[at] != Role::Claimed(Kind::Day)).find(|&at| sentence.roles[at] == Role::Claimed(Kind::Drug));
        let before = last.map(|last| drugs_in((0..=last).rev().take_while(is_part).last().unwrap_or(last)..last + 1)).unwrap_or_default();
        let is_named_itself = sentence.tokens[tokens.start].text.len() > 3 || sentence.is(tokens.start, "abx");
        let is_adjacent = last.is_some_and(|last| (last + 1..tokens.start).all(|at| sentence.roles[at] == Role::Soft));
        let mut drugs = if after.is_empty() || (is_adjacent && !sentence.is(tokens.end, "of")) { before } else { after };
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
