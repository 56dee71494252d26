//! The summary's short parts: dates, diagnoses, procedures, pending results and follow-up.

use std::collections::HashSet;

use notewright_text::{Row, Section, Tell, is_system, subject_words};

use super::course::{dated, dated_as};
use super::cultures::{self, is_open};
use super::problems::{Story, shared};
use super::stay::Stay;
use crate::draft::Piece;
use crate::draft::fields::join;

pub fn dates(stay: &Stay, heading: &str) -> Vec<Piece> {
    let date = |day| stay.charted(stay.date(day), (Section::Patient, 0));
    if Tell::SummaryType.is_in(heading) {
        return vec![date(stay.today)];
    }
    vec![date(stay.admitted.date()), Piece::structure("   Discharge date: "), date(stay.today)]
}

/// A blank, since a plan is not what happened, and then the last note's plan.
pub fn disposition(stay: &Stay, story: &Story) -> Vec<Piece> {
    let planned = dated(stay, "", &story.disposition.iter().collect::<Vec<_>>());
    if planned.is_empty() {
        return Vec::new();
    }
    [vec![Piece::blank(), Piece::structure(" Planned ")], planned].concat()
}

/// The reason for the admission, the other problems of the last plan, and then those of the chart that it does not name.
pub fn diagnoses(stay: &Stay, story: &Story) -> Vec<Piece> {
    let last = story.problems.iter().map(|it| it.last.0).max();
    let current = story.problems.iter().filter(|it| Some(it.last.0) == last && it.listed.is_none());
    let named = current.flat_map(|it| it.names.iter().map(|name| (name, it.last.0)));
    let reason = story.reason.as_ref().filter(|it| stay.bears_out("Diagnoses: ", &it.text));
    let is_in_reason = |name: &str| {
        let words = subject_words(name);
        reason.is_some_and(|it| !words.is_empty() && shared(&it.words, &words) == words.len())
    };
    let named: Vec<_> = named
        .filter(|(name, _)| !is_system(name) && !is_in_reason(name) && stay.bears_out("Diagnoses: ", name))
        .collect();
    let mut items = Vec::new();
    for (index, problem) in stay.chart.problems.iter().enumerate().filter(|it| !is_in_reason(it.1)) {
        // The chart's wording is the fuller one where it has all that a heading says.
        let words = subject_words(problem);
        let is_within = |name: &str| shared(&words, &subject_words(name)) == subject_words(name).len();
        let place = named.iter().position(|(name, _)| is_within(name));
        if place.is_none()
            && named
                .iter()
                .any(|(name, _)| !words.is_empty() && shared(&subject_words(name), &words) == words.len())
        {
            continue;
        }
        items.push((place.unwrap_or(usize::MAX), stay.charted(problem, (Section::Problems, index))));
    }
    let own = named.into_iter().enumerate().map(|(place, (name, note))| (place, stay.carried(name, note)));
    let own: Vec<_> = own.filter(|(place, _)| items.iter().all(|it| it.0 != *place)).collect();
    items.extend(own);
    // A chart's list often begins with old illnesses. The admission's assessment says which one it was for.
    let is_old = |words: &[String]| {
        story.presentation.first().is_some_and(|it| shared(&it.words, words) == words.len())
    };
    items.sort_by_cached_key(|(place, piece)| {
        let words = subject_words(&piece.text);
        let is_old = is_old(&words);
        let is_reason = reason.is_none() && !is_old && 2 * shared(&story.assessed, &words) > words.len();
        (!is_reason, *place, is_old)
    });
    let mut seen = HashSet::new();
    items.retain(|(_, piece)| {
        let words = subject_words(&piece.text);
        words.is_empty() || seen.insert(words)
    });
    let reason = reason.map(|it| stay.carried(it.sentence().trim_end_matches('.'), it.note));
    join(reason.into_iter().chain(items.into_iter().map(|it| it.1)).map(|it| vec![it]), "; ")
}

pub fn procedures(stay: &Stay) -> Vec<Piece> {
    let all = stay.chart.procedures.iter().enumerate();
    let items = all
        .filter(|(_, it)| it.time.is_none_or(|time| stay.has(time) || time.date() == stay.admitted.date()))
        .map(|(index, it)| {
            let row = (Section::Procedures, index);
            match it.time {
                Some(time) => vec![stay.charted(format!("{} {}", it.name, stay.date(time.date())), row)],
                None => vec![stay.charted(&it.name, row), Piece::structure(" "), Piece::blank()],
            }
        });
    join(items, "; ")
}

/// The chart's unfinished results, one of each specimen and day, and what the last note was waiting for.
pub fn pending(stay: &Stay, story: &Story) -> Vec<Piece> {
    let cultures = cultures::current(stay).into_iter().map(|(at, it)| {
        (
            (Section::Microbiology, at),
            &it.specimen,
            &it.result,
            it.time.filter(|_| !cultures::names_its_day(it)),
        )
    });
    let labs = stay
        .chart
        .labs
        .iter()
        .enumerate()
        .map(|(at, it)| ((Section::Labs, at), &it.name, &it.value, it.time));
    let (mut items, mut names) = (Vec::<Vec<Piece>>::new(), Vec::new());
    let open = cultures.chain(labs).filter(|it| is_open(it.2) && it.3.is_none_or(|time| stay.has(time)));
    // A laboratory lists each bottle and plate of a specimen.
    let specimen = |row: Row, name: &str| match name.find(" (").into_iter().chain(name.find(" - ")).min() {
        Some(end)
            if row.0 == Section::Microbiology
                && !cultures::names_its_day(&stay.chart.microbiology[row.1]) =>
        {
            name[..end].to_owned()
        }
        _ => name.trim().to_owned(),
    };
    let open: Vec<_> = open.map(|it| (it.0, with_test(it.0, specimen(it.0, it.1), it.2), it.3)).collect();
    for (_, name, _) in &open {
        if names.contains(&name) {
            continue;
        }
        names.push(name);
        let mut all: Vec<_> =
            open.iter().filter(|it| it.1 == *name).map(|it| (it.0, it.2.map(|time| time.date()))).collect();
        all.dedup_by_key(|it| it.1);
        let days = all
            .iter()
            .filter_map(|&(row, day)| Some(vec![stay.charted(format!(" {}", stay.date(day?)), row)]));
        items.push([vec![stay.charted(name, all[0].0)], join(days, ",")].concat());
    }
    let awaited = dated(stay, "", &story.awaited.iter().collect::<Vec<_>>());
    join([join(items, "; "), awaited].into_iter().filter(|it| !it.is_empty()), ". ")
}

/// A specimen alone does not say what is pending.
fn with_test(row: Row, mut specimen: String, result: &str) -> String {
    let is_named = Tell::Culture.is_in(&specimen) || Tell::Assay.is_in(&specimen);
    if row.0 == Section::Microbiology
        && !is_named
        && (Tell::Culture.is_in(result) || !Tell::Assay.is_in(result))
    {
        let is_detail = |word: &&str| word.starts_with('(') || word.contains(|it: char| it.is_ascii_digit());
        let detail =
            specimen.split(' ').skip(1).find(is_detail).and_then(|it| specimen.find(&format!(" {it}")));
        specimen.insert_str(detail.unwrap_or(specimen.len()), " culture");
    }
    specimen
}

/// Appointments are seldom in a stay's notes, so it ends with a blank. A bare date would read as one.
pub fn follow_up(stay: &Stay, story: &Story) -> Vec<Piece> {
    let planned = dated_as(stay, "Follow-up: ", &story.follow_up.iter().collect::<Vec<_>>(), |date| {
        format!("Per {date} note: ")
    });
    join([planned, vec![Piece::blank()]].into_iter().filter(|it| !it.is_empty()), " ")
}
