//! The patient's age and sex, and the other people whom a pronoun may mean.

use std::ops::{Range, RangeInclusive};
use std::sync::LazyLock;

use notewright_chart::lexicon::{Lexicon, entries};
use notewright_chart::{Sex, is_personal_name};

use super::measures;
use crate::context::Effect;
use crate::cues::Kind;
use crate::sentence::Sentence;
use crate::words::is_listed;
use crate::{Age, Claim, When};

#[derive(Clone, PartialEq)]
enum Term {
    /// The days in its unit.
    Age(f64),
    AgeWithSex,
    AgeBeforeNoun,
    AgeAlone,
    AgeLabelled,
    Decade,
    Elsewhere,
    Thing,
    Tube,
    Story,
    Introduction,
    Label,
    Noun(Sex),
    Letter(Sex),
    Role(Sex),
    Title(Sex),
    Pronoun(Sex),
    Other(Option<Sex>),
    Stage(RangeInclusive<u32>),
    Nothing,
}

const TABLE: &str = include_str!("../../data/people.txt");
static TERMS: LazyLock<Lexicon<Term>> = LazyLock::new(|| {
    Lexicon::from_table(TABLE.split("\ncounterparts:").next().unwrap_or(TABLE), Term::named)
});

pub const YEAR: f64 = 365.25;
/// A number outside these that stands without a unit is more likely a count or a score.
const BARE_AGES: RangeInclusive<f64> = 11.0..=110.0;
/// So many words may part an age from the word for the person.
const MOST_ADJECTIVES: usize = 9;

/// For how many more sentences a pronoun may mean another woman, or another man.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Others([u8; 2]);

impl Others {
    const SENTENCES: u8 = 3;

    pub fn start_line(&mut self, is_blank: bool) {
        self.0 = self.0.map(|left| left.saturating_sub(if is_blank { Self::SENTENCES } else { 1 }));
    }

    fn meet(&mut self, sex: Option<Sex>) {
        for of in [Sex::Female, Sex::Male].into_iter().filter(|of| sex.is_none_or(|sex| sex == *of)) {
            // Staff are in mind for a shorter time than family.
            self.0[of as usize] = self.0[of as usize].max(Self::SENTENCES - u8::from(sex.is_none()));
        }
    }
}

pub fn find_ages(sentence: &mut Sentence) {
    let mut at = 0;
    while at < sentence.len() {
        let found = sentence.look_up(&TERMS, at);
        let tokens = at..at + found.as_ref().map_or(1, |found| found.length);
        at = found
            .iter()
            .flat_map(|found| found.meanings)
            .find_map(|term| add_age(sentence, tokens.clone(), term))
            .unwrap_or(at + 1);
    }
}

/// Returns the end of what it took.
fn add_age(sentence: &mut Sentence, tokens: Range<usize>, term: &Term) -> Option<usize> {
    let number = tokens.clone().find(|&at| sentence.tokens[at].number().is_some());
    if *term == Term::Decade {
        let start = match number {
            Some(at) => sentence.tokens[at].number()? as u32,
            None => *sentence.look_up(&TERMS, tokens.end - 1)?.meanings.iter().find_map(Term::stage)?.start(),
        };
        let words = number.unwrap_or(tokens.end - 1)..tokens.end;
        sentence.add(words, Kind::Person, Claim::Age(Age::Decade(start..=start.saturating_add(9))));
        return Some(tokens.end);
    }
    let at = number?;
    let count = sentence.tokens[at].number().filter(|count| count.fract() == 0.0 && *count < 1000.0)?;
    let is = |at: usize, wanted: fn(&Term) -> bool| sentence.starts(&TERMS, at, wanted).is_some();
    let follows = |at: usize, wanted: fn(&Term) -> bool| sentence.ends(&TERMS, at, wanted).is_some();
    let is_inside = at > 0
        && sentence.tokens[at].is_joined
        && at == tokens.start
        && !["(", "#", ":", "-"].iter().any(|it| sentence.follows(at, it));
    let stands_alone = sentence.ends_clause(tokens.end)
        || sentence.tokens.get(tokens.end).is_some_and(|it| is_listed("after-age", &it.plain))
            && sentence.tokens.get(tokens.end + 1).is_none_or(|it| it.number().is_none());
    let article = tokens.start
        - usize::from(sentence.follows(tokens.start, "a") || sentence.follows(tokens.start, "an"));
    let is_introduced = follows(article, |it| *it == Term::Introduction)
        || (sentence.follows(article, "is") && is(sentence.body, |it| matches!(it, Term::Title(_))));
    let is_meant = match term {
        Term::AgeBeforeNoun
            if sentence.is_unfinished(tokens.end) && is_introduced && article < tokens.start =>
        {
            true
        }
        Term::Age(days) if *days < YEAR => {
            (tokens.end..tokens.end + 3)
                .any(|at| is(at, |it| matches!(it, Term::Noun(_) | Term::Letter(_) | Term::Stage(_))))
                || sentence.follows(at, "is")
                || is_introduced
        }
        Term::Age(_) | Term::AgeWithSex => true,
        Term::AgeLabelled => {
            tokens.start <= sentence.body
                || sentence.tokens[tokens.start - 1].is_sign()
                || sentence.tokens[tokens.start].is_capitalized()
                || follows(tokens.start, |it| matches!(it, Term::Noun(_)))
                || sentence.follows(tokens.start, "patient")
        }
        Term::AgeAlone => stands_alone && (BARE_AGES.contains(&count) || sentence.is_unfinished(tokens.end)),
        Term::AgeBeforeNoun if is(tokens.end, |it| matches!(it, Term::Letter(_) | Term::Noun(_))) => {
            // "46F with", but not "T 99 F", "a 16F Foley" or "walked 50 m".
            let is_bare = tokens.len() == 1;
            let opens = at <= sentence.body
                || is_introduced
                || at > 0 && is_listed("before-age", &sentence.tokens[at - 1].plain)
                || [":", ",", "-"].iter().any(|it| sentence.follows(at, it))
                || sentence.tokens[tokens.end].is_joined
                    && (sentence.tokens[tokens.end].is_all_capitals()
                        || is(tokens.end + 1, |it| *it == Term::Story));
            let is_measured = at > 0
                && !is_introduced
                && (at.saturating_sub(3)..at)
                    .any(|start| measures::is_named_at(sentence, &(start..start + 1)));
            !is_bare
                || (opens
                    && !is_measured
                    && BARE_AGES.contains(&count)
                    && !sentence.is(tokens.end, "cm")
                    && !is(tokens.end + 1, |it| *it == Term::Tube)
                    && !sentence.follows(at, "to"))
        }
        // "The patient, 64," and "Ms. Lee (64)".
        Term::AgeBeforeNoun => {
            let is_person = |at: usize| {
                is(at, |it| matches!(it, Term::Noun(_)))
                    || sentence.is(at, "patient")
                    || follows(at - usize::from(sentence.follows(at, ".")), |it| matches!(it, Term::Title(_)))
            };
            tokens.len() == 1
                && at >= 2
                && (sentence.follows(at, ",") || sentence.follows(at, "("))
                && is_person(at - 2)
                && stands_alone
                && BARE_AGES.contains(&count)
        }
        _ => false,
    };
    if !is_meant || is_inside {
        return None;
    }
    let days_each = if let Term::Age(days) = term { *days } else { YEAR };
    let unit = (at + 1..tokens.end)
        .find(|&at| sentence.tokens[at].is_word())
        .filter(|_| matches!(term, Term::Age(_)));
    let unit = unit.map(|at| sentence.tokens[at].bytes());
    let age = Age::Exact { count: count as u32, days_each, unit, is_introduced };
    let noun = (tokens.end..sentence.len().min(tokens.end + 3)).take_while(|&at| {
        sentence.tokens[at].is_word() && !is_listed("description", &sentence.tokens[at].plain)
    });
    let describes_another = noun.into_iter().any(|at| {
        (is(at, |it| matches!(it, Term::Other(Some(_))))
            && !sentence.is(at + 1, "of")
            && !is(at, |it| matches!(it, Term::Stage(_)))
            && !is_introduced)
            || (at == tokens.end && is(at, |it| *it == Term::Thing))
    });
    let is_apposed = [",", "("].iter().any(|it| sentence.follows(article, it))
        && follows(article - 1, |it| matches!(it, Term::Other(_)));
    let has_other_subject = is_apposed
        || (sentence.follows(tokens.start, "is") && follows(tokens.start - 1, |it| *it == Term::Thing));
    let is_elsewhere = !is_introduced && follows(tokens.start, |it| *it == Term::Elsewhere);
    let (span, end) = (sentence.tokens[at].bytes(), tokens.end);
    let fused = (*term == Term::AgeWithSex).then(|| &sentence.tokens[end - 1]);
    let fused = fused.map(|word| {
        (word.end() - 1..word.end(), if word.plain.ends_with('f') { Sex::Female } else { Sex::Male })
    });
    let found = sentence.add(at..end, Kind::Person, Claim::Age(age));
    found.claims[0].0 = span;
    found.claims.extend(fused.map(|(span, sex)| (span, Claim::Sex { sex, is_pronoun: false })));
    found.effects.push(Effect::Time(if is_elsewhere { When::Remote } else { When::Now }));
    found.effects.extend((describes_another || has_other_subject).then_some(Effect::Anothers(true)));
    Some(end)
}

pub fn find_sexes(sentence: &mut Sentence, others: &mut Others) {
    let ages: Vec<_> = sentence
        .found
        .iter()
        .filter(|it| it.kind == Kind::Person && matches!(it.claims[0].1, Claim::Age(_)))
        .map(|it| (it.tokens.clone(), it.effects.clone()))
        .collect();
    let mut described = Vec::new();
    let mut terms = sentence.scan(&TERMS);
    // "She is" and "her age is" begin with a pronoun.
    let pronouns = terms
        .iter()
        .filter(|(tokens, meanings)| tokens.len() > 1 && meanings[0] != Term::Nothing)
        .map(|(tokens, _)| tokens.start);
    let pronouns =
        pronouns.filter_map(|at| Some((at..at + 1, TERMS.longest(&sentence.tokens[at..=at])?.meanings)));
    terms.extend(
        pronouns
            .filter(|(_, meanings)| meanings.iter().any(|it| matches!(it, Term::Pronoun(_))))
            .collect::<Vec<_>>(),
    );
    terms.sort_by_key(|(tokens, _)| tokens.start);
    for (index, (tokens, meanings)) in terms.iter().enumerate() {
        let is_phrase = |mut gap: Range<usize>| {
            gap.len() <= MOST_ADJECTIVES
                && gap.all(|at| {
                    !is_listed("phrase-end", &sentence.tokens[at].plain)
                        && !sentence.is(at, "(")
                        && !sentence.is(at, ":")
                })
        };
        let age = ages.iter().find(|(age, _)| {
            !described.contains(&age.start)
                && (age.end <= tokens.start && is_phrase(age.end..tokens.start)
                    || (tokens.end..tokens.end + 4).contains(&age.start))
        });
        let introduction = terms[..index]
            .iter()
            .rev()
            .find(|(it, terms)| terms.contains(&Term::Introduction) && is_phrase(it.end..tokens.start));
        let is_labelled = sentence.ends(&TERMS, tokens.start, |it| *it == Term::Label).is_some();
        let is_described = age.is_some() || introduction.is_some() || is_labelled;
        let is_beside_age = age.is_some_and(|(age, _)| {
            tokens.start <= age.end + 1 || sentence.tokens[tokens.start].is_all_capitals()
        });
        for term in *meanings {
            let (claim, mut effects) = match term {
                Term::Letter(_) if !is_beside_age && !is_labelled => continue,
                Term::Role(_)
                    if introduction.is_none() && age.is_none_or(|(age, _)| age.end != tokens.start) =>
                {
                    continue;
                }
                Term::Stage(_)
                    if introduction.is_none()
                        && !sentence.is(tokens.start, "elderly")
                        && !(tokens.start == sentence.body
                            && sentence
                                .starts(&TERMS, tokens.end, |it| matches!(it, Term::Noun(_)))
                                .is_some()) =>
                {
                    continue;
                }
                Term::Stage(years) => (Claim::Age(Age::Stage(years.clone())), Vec::new()),
                Term::Pronoun(sex) => {
                    let is_anothers = others.0[*sex as usize] > 0;
                    others.0[*sex as usize] = if is_anothers { Others::SENTENCES } else { 0 };
                    (
                        Claim::Sex { sex: *sex, is_pronoun: true },
                        vec![Effect::Anothers(is_anothers), Effect::Time(When::Now)],
                    )
                }
                Term::Noun(sex) | Term::Letter(sex) | Term::Role(sex) | Term::Title(sex) => {
                    let is_title = matches!(term, Term::Title(_));
                    described.extend(age.filter(|_| !is_title).map(|(age, _)| age.start));
                    // A title is the patient's where it opens the sentence.
                    let is_patient = if is_title { tokens.start <= sentence.body } else { is_described };
                    let effects = age
                        .filter(|_| !is_title)
                        .map_or(vec![Effect::Time(When::Now)], |(_, effects)| effects.clone());
                    if !is_patient {
                        others.meet(Some(*sex));
                    }
                    (
                        Claim::Sex { sex: *sex, is_pronoun: false },
                        if is_patient { effects } else { vec![Effect::Time(When::Sometime)] },
                    )
                }
                Term::Other(sex)
                    if age.is_none_or(|(_, effects)| effects.contains(&Effect::Anothers(true))) =>
                {
                    others.meet(*sex);
                    continue;
                }
                _ => continue,
            };
            effects.retain(|effect| *effect != Effect::Anothers(false) || matches!(term, Term::Pronoun(_)));
            let word = &sentence.tokens[tokens.start];
            let span =
                if matches!(term, Term::Letter(_)) { word.end() - 1..word.end() } else { word.bytes() };
            let found = sentence.note(tokens.clone(), Kind::Person, claim);
            (found.claims[0].0, found.effects) = (span, effects);
            break;
        }
    }
    // "She is 85" after a word on her mother.
    for index in 0..sentence.found.len() {
        let start = sentence.found[index].tokens.start;
        let subject = sentence.found.iter().find(|it| {
            it.kind == Kind::Person && it.tokens.end + 1 == start && sentence.follows(start, "is")
        });
        if subject.is_some_and(|it| it.effects.contains(&Effect::Anothers(true))) {
            sentence.found[index].effects.push(Effect::Anothers(true));
        }
    }
    others.0 = others.0.map(|left| left.saturating_sub(1));
    let is_named = |at: usize| {
        sentence.tokens[at].is_capitalized()
            && is_personal_name(sentence.tokens[at].text)
            && !(at.saturating_sub(3)..at)
                .any(|at| sentence.starts(&TERMS, at, |it| matches!(it, Term::Title(_))).is_some())
    };
    if (1..sentence.len()).any(is_named) {
        others.meet(None);
    }
}

/// The words for the other sex that could stand for `word`, which is in lower case.
pub fn counterparts(word: &str, sex: Sex) -> Vec<&'static str> {
    static PAIRS: LazyLock<Vec<String>> = LazyLock::new(|| {
        entries(TABLE)
            .into_iter()
            .filter(|(head, _)| *head == "counterparts")
            .flat_map(|(_, pairs)| pairs)
            .collect()
    });
    let pairs = PAIRS.iter().filter_map(|pair| pair.split_once(' '));
    let pairs = pairs.map(|(female, male)| if sex == Sex::Female { (female, male) } else { (male, female) });
    pairs.filter(|(own, _)| *own == word).map(|(_, other)| other).collect()
}

impl Term {
    fn stage(&self) -> Option<&RangeInclusive<u32>> {
        match self {
            Self::Stage(years) => Some(years),
            _ => None,
        }
    }

    fn named(head: &str) -> Option<Self> {
        let sex = |word| if word == "female" { Sex::Female } else { Sex::Male };
        Some(match head.split(' ').collect::<Vec<_>>()[..] {
            ["age", "years"] => Self::Age(YEAR),
            ["age", "months"] => Self::Age(YEAR / 12.0),
            ["age", "weeks"] => Self::Age(7.0),
            ["age", "days"] => Self::Age(1.0),
            ["age-with-sex", _] => Self::AgeWithSex,
            ["age-before-noun"] => Self::AgeBeforeNoun,
            ["age-alone"] => Self::AgeAlone,
            ["age-labelled"] => Self::AgeLabelled,
            ["decade"] => Self::Decade,
            ["elsewhere"] => Self::Elsewhere,
            ["thing"] => Self::Thing,
            ["story"] => Self::Story,
            ["tube"] => Self::Tube,
            ["introduction"] => Self::Introduction,
            ["label"] => Self::Label,
            ["noun", of] => Self::Noun(sex(of)),
            ["letter", of] => Self::Letter(sex(of)),
            ["role", of] => Self::Role(sex(of)),
            ["title", of] => Self::Title(sex(of)),
            ["pronoun", of] => Self::Pronoun(sex(of)),
            ["other", of] => Self::Other(Some(sex(of))),
            ["other"] => Self::Other(None),
            ["stage", from, to] => Self::Stage(from.parse().ok()?..=to.parse().ok()?),
            ["nothing"] => Self::Nothing,
            _ => return None,
        })
    }
}
