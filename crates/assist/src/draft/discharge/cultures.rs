//! The stay's cultures as they now stand. A laboratory reports one culture several times.

use notewright_chart::{Culture, Sensitivity};
use notewright_text::{Claim, Growth, Organism, Section, Tell};

use super::stay::Stay;
use crate::draft::Piece;

pub fn is_open(result: &str) -> bool {
    result.contains(char::is_alphabetic)
        && (Tell::Unfinished.is_in(result) || Tell::Provisional.is_in(result))
}

/// Those that no later report has replaced, with their places on the chart.
pub fn current<'a>(stay: &Stay<'a>) -> Vec<(usize, &'a Culture)> {
    let all = &stay.chart.microbiology;
    let is_replaced = |old: &Culture| {
        let (grown, is_unfinished) = (organisms(stay, &old.result), Tell::Unfinished.is_in(&old.result));
        let mut later =
            all.iter().filter(|it| it.time > old.time && it.specimen.eq_ignore_ascii_case(&old.specimen));
        later.any(|new| {
            let found = organisms(stay, &new.result);
            if grown.is_empty() {
                // The same words on another day are another draw, and so may growth after none be.
                let is_sequel = found.is_empty() || is_unfinished || names_its_day(old);
                is_open(&old.result)
                    && new.result != old.result
                    && is_sequel
                    && (!is_open(&new.result) || !is_unfinished || !found.is_empty())
            } else {
                old.susceptibilities.is_empty()
                    && (!new.susceptibilities.is_empty() || is_unfinished && new.result != old.result)
                    && grown.iter().all(|one| found.iter().any(|other| one.may_be(*other)))
            }
        })
    };
    all.iter()
        .enumerate()
        .filter(|(_, it)| it.time.is_none_or(|time| stay.has(time)) && !is_replaced(it))
        .collect()
}

/// "Blood (9/17)": the row's own time is then that of the report.
pub fn names_its_day(culture: &Culture) -> bool {
    culture
        .specimen
        .as_bytes()
        .windows(3)
        .any(|it| it[0].is_ascii_digit() && it[1] == b'/' && it[2].is_ascii_digit())
}

/// Whether `text` tells only of a stain or a genus that the laboratory has since named more closely.
pub fn is_outdated(stay: &Stay, text: &str) -> bool {
    let told = organisms(stay, text);
    let grown = || current(stay).into_iter().flat_map(|it| organisms(stay, &it.1.result)).collect::<Vec<_>>();
    !told.is_empty() && {
        let grown = grown();
        told.iter().all(|one| !grown.contains(one) && grown.iter().any(|it| it.is_a(one.name)))
    }
}

fn organisms(stay: &Stay, text: &str) -> Vec<Organism> {
    let document = stay.known.facts.reader.read(text);
    let grown = document.mentions().filter(|it| it.2.context.is_fact()).filter_map(|it| match &it.2.claim {
        Claim::Culture(culture) if culture.growth != Growth::Negative => culture.organism,
        _ => None,
    });
    grown.collect()
}

/// What grew and is not in `told`, and what has become final since the last note.
pub fn untold(stay: &Stay, told: &str) -> Vec<Vec<Piece>> {
    let mut named = organisms(stay, told);
    let mut items = Vec::new();
    let written = stay.notes.last().and_then(|it| stay.chart.notes[it.index].time);
    let mut all = current(stay);
    all.sort_by_key(|it| it.1.susceptibilities.is_empty());
    for (index, culture) in all {
        let Some(time) = culture.time else { continue };
        let grown = organisms(stay, &culture.result);
        let is_news = written.is_some_and(|it| time > it) && !is_open(&culture.result);
        let was_open =
            stay.chart.microbiology.iter().any(|it| it.specimen == culture.specimen && is_open(&it.result));
        if is_news && was_open
            || grown.iter().any(|one| {
                !one.is_target
                    && !named.iter().any(|other| other.is_a(one.name) || one.may_be(*other) && !is_news)
            })
        {
            named.extend(grown);
            let day =
                if names_its_day(culture) { String::new() } else { format!(" {}", stay.date(time.date())) };
            let result = culture.result.trim_end_matches('.');
            let text = format!("{}{day}: {result}{}.", culture.specimen.trim(), susceptibilities(culture));
            items.push(vec![stay.charted(text, (Section::Microbiology, index))]);
        }
    }
    items
}

fn susceptibilities(culture: &Culture) -> String {
    let with = |result: Sensitivity| {
        let all = culture.susceptibilities.iter().filter(|it| it.result == result);
        let drugs: Vec<_> = all.map(|it| it.drug.to_lowercase()).collect();
        (!drugs.is_empty()).then(|| format!("{} to {}", result.letter(), drugs.join(", ")))
    };
    let all = [Sensitivity::Resistant, Sensitivity::Intermediate, Sensitivity::Susceptible];
    let all: Vec<_> = all.into_iter().filter_map(with).collect();
    if all.is_empty() { String::new() } else { format!(" ({})", all.join("; ")) }
}
