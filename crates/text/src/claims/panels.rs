//! Values that are known by their place: "BUN/Cr 18/1.2", fishbone diagrams and pasted tables.

use std::ops::Range;

use jiff::civil::Date;
use notewright_chart::MeasureKey;
use notewright_chart::quantity::Quantity;

use super::dates;
use super::measures::{Name, TERMS, Term};
use super::passing::Passing;
use super::values::{self, Figure};
use crate::When;
use crate::context::Effect;
use crate::cues::{CUES, Entry, Kind};
use crate::sentence::Sentence;

/// The header of the table that a line is in.
#[derive(Clone, Default, PartialEq)]
pub enum Table {
    #[default]
    None,
    Times(Vec<When>),
    Measures(Vec<MeasureKey>),
}

pub fn find(sentence: &mut Sentence, names: &[Name], table: &mut Table, today: Option<Date>) {
    if read_row(sentence, names, table, today) {
        return;
    }
    if let Some(header) = header(sentence, names, today) {
        *table = header;
    }
    let mut first = 0;
    while first < names.len() {
        let joined =
            names[first..].windows(2).take_while(|pair| are_listed(sentence, &pair[0], &pair[1])).count();
        let list = &names[first..=first + joined];
        let measures: Option<Vec<_>> = list.iter().map(|name| name.measure.clone()).collect();
        let start = skip_links(sentence, list[joined].tokens.end);
        // A pressure has a slash of its own.
        let orders = measures
            .iter()
            .filter(|it| joined > 0 && it.iter().all(|it| it.as_str() != "blood pressure"))
            .map(Vec::as_slice)
            .chain(list[joined].panels.iter().copied());
        let least =
            |order: &[MeasureKey]| if joined > 0 || order.len() < 4 { order.len() } else { order.len() - 1 };
        let orders: Vec<_> = orders.collect();
        let is_read = orders.into_iter().any(|order| {
            read_list(
                sentence,
                list[0].tokens.start,
                start,
                order,
                least(order),
                &["/", ",", "and", "|", "&"],
            )
        });
        first += if is_read { joined + 1 } else { 1 };
    }
    read_vital_signs(sentence, names);
    read_fishbones(sentence);
}

fn are_listed(sentence: &Sentence, one: &Name, other: &Name) -> bool {
    let gap = &sentence.tokens[one.tokens.end..other.tokens.start];
    !one.is_condition
        && !other.is_condition
        && !gap.is_empty()
        && gap.iter().all(|it| ["/", ",", "and", "&"].contains(&&*it.plain))
}

/// Past the ":" or "were" between the names and their values.
fn skip_links(sentence: &Sentence, mut at: usize) -> usize {
    let is_link = |entry: &Entry| !matches!(entry, Entry::Nothing | Entry::Turn | Entry::Pause);
    while let Some(end) = sentence
        .starts(&CUES, at, is_link)
        .filter(|&end| sentence.tokens[at..end].iter().all(|it| it.figures().is_none()))
    {
        at = end;
    }
    at
}

/// Adds the values if at least `least` follow each other, and each can be its measure's.
fn read_list(
    sentence: &mut Sentence,
    name: usize,
    start: usize,
    order: &[MeasureKey],
    least: usize,
    separators: &[&str],
) -> bool {
    let Some(mut figure) = list_at(sentence, start, order, least, separators) else { return false };
    let mut previous = None;
    let mut start = start;
    // "AST/ALT 45/39 (59/49)" and "... from 59/49".
    loop {
        let end = figure.end;
        let index = values::add(sentence, name, start, figure);
        sentence.found[index].follows = previous;
        let is_earlier = sentence.is(end, "→") || (previous.is_some() && !sentence.follows(start, "→"));
        sentence.found[index].usual_time = if is_earlier { When::Earlier } else { When::Unstated };
        start = (end..end + 4)
            .find(|&at| ["(", "from", "→", "←"].iter().any(|it| sentence.is(at, it)))
            .map_or(sentence.len(), |at| at + 1);
        let Some(next) = list_at(sentence, start, order, least, separators) else { return true };
        (figure, previous) = (next, Some(index));
    }
}

fn list_at(
    sentence: &Sentence,
    start: usize,
    order: &[MeasureKey],
    least: usize,
    separators: &[&str],
) -> Option<Figure> {
    let (mut all, mut at): (Option<Figure>, _) = (None, start);
    for (count, measure) in order.iter().enumerate() {
        let read = values::read_one(sentence, at, measure);
        let is_usable = |it: &Figure| {
            let is_possible =
                measure.ranges().is_none_or(|ranges| ranges.scale_of(&it.values[0].2).is_some());
            it.values[0].2.bound.is_none() && (is_possible || sentence.is_unfinished(it.end))
        };
        let Some(mut figure) = read.filter(is_usable) else {
            return all.filter(|_| {
                count >= least && sentence.tokens.get(at).is_none_or(|it| it.figures().is_none())
            });
        };
        at = (figure.end..).find(|&at| !separators.iter().chain(&["*"]).any(|it| sentence.is(at, it)))?;
        if sentence.is_unfinished(figure.end)
            && (count > 0 || sentence.follows(start, ":") || order.len() == 2)
        {
            figure.values.splice(0..0, all.into_iter().flat_map(|it| it.values));
            return Some(figure);
        }
        figure.values.splice(0..0, all.into_iter().flat_map(|it| it.values));
        all = Some(figure);
    }
    all.filter(|figure| {
        !(sentence.is(figure.end, "/")
            && sentence.tokens.get(figure.end + 1).is_some_and(|it| it.figures().is_some())
            && order.len() < 4)
    })
}

/// "97.9, 72, 128/68, 16, 97%": the pressure is known by its shape, and the others by their place beside it.
fn read_vital_signs(sentence: &mut Sentence, names: &[Name]) {
    let is_named = |at: usize| {
        names.iter().any(|it| {
            it.measure.is_some()
                && (it.tokens.end..it.tokens.end + 3).contains(&at)
                && !(it.tokens.end..at).any(|at| sentence.tokens[at].figures().is_some())
        })
    };
    let read = |at: usize, name: &str, fits: &dyn Fn(&Quantity) -> bool| {
        let is_apart = at == 0
            || !sentence.tokens.get(at)?.is_joined
            || [",", "|", ":"].iter().any(|it| sentence.follows(at, it));
        values::read_figure(sentence, at, &MeasureKey::of_chart_name(name))
            .filter(|it| is_apart && !it.is_range && fits(&it.values[0].2))
            .map(|it| (at, it))
    };
    let is_pressure = |it: &Quantity| {
        it.lower.is_some_and(|lower| {
            (30.0..=140.0).contains(&lower) && (lower + 15.0..=260.0).contains(&it.number)
        })
    };
    let is_temperature = |it: &Quantity| {
        it.decimals == 1 && ((34.0..42.0).contains(&it.number) || (94.0..107.0).contains(&it.number))
    };
    let Some((start, pressure)) = (0..sentence.len())
        .filter(|&at| sentence.tokens[at].figures().is_some())
        .find_map(|at| read(at, "bp", &is_pressure))
    else {
        return;
    };
    let is_separator = |at: usize| sentence.is(at, ",") || sentence.is(at, "|");
    let before = |at: usize| at.checked_sub(1 + usize::from(at > 0 && is_separator(at - 1)));
    let pulse = before(start)
        .and_then(|at| read(at, "pulse", &|it| it.decimals == 0 && (30.0..220.0).contains(&it.number)));
    let temperature = (0..start)
        .find_map(|at| read(at, "temp", &is_temperature))
        .filter(|(at, _)| start - at <= 7 && (*at <= sentence.body + 2 || pulse.is_some()));
    let next = pressure.end + usize::from(is_separator(pressure.end));
    let breathing =
        read(next, "rr", &|it| it.decimals == 0 && (8.0..50.0).contains(&it.number) && it.unit.is_none());
    let next = breathing.as_ref().map_or(next, |(_, it)| it.end + usize::from(is_separator(it.end)));
    let saturation = read(next, "spo2", &|it| it.number >= 60.0 && it.unit.is_some());
    let has_name = names
        .iter()
        .filter_map(|it| it.measure.as_ref())
        .any(|it| ["heart rate", "temperature"].contains(&it.as_str()));
    if has_name || temperature.is_some() || saturation.is_some() {
        let is_weight = |it: &Quantity| it.unit.is_some_and(|unit| unit.name() == "kg") && it.number > 25.0;
        let weight = (next..sentence.len())
            .filter(|&at| is_separator(at - 1))
            .find_map(|at| read(at, "weight", &is_weight))
            .filter(|(_, it)| sentence.ends_clause(it.end));
        let all = [temperature, pulse, Some((start, pressure)), breathing, saturation, weight]
            .into_iter()
            .flatten();
        for (at, figure) in all.filter(|(at, _)| !is_named(*at)).collect::<Vec<_>>() {
            values::add(sentence, at, at, figure);
        }
    }
}

/// "10.3 > 11.6/34.6 < 217" and "133 | 98 | 9".
fn read_fishbones(sentence: &mut Sentence) {
    const BONES: [&str; 7] = ["|", ">", "<", "/", "\\", "-", "_"];
    for start in 0..sentence.len() {
        let is_number = |at: usize| {
            sentence.tokens.get(at).is_some_and(|it| it.figures().is_some()) && !sentence.is_claimed(at)
        };
        let follows_bone =
            start > 0 && BONES.iter().any(|bone| sentence.is(start - 1, bone)) && start > sentence.body;
        if !is_number(start)
            || follows_bone
            || (start > 0 && sentence.roles[start - 1] == crate::sentence::Role::Claimed(Kind::Word))
        {
            continue;
        }
        let rows = sentence.look_up(&TERMS, start + 1).map_or(&[][..], |found| found.meanings);
        for row in rows {
            // "1.2 > 1.6 > 1.8" is a trend.
            let is_closed = || {
                (start..sentence.len())
                    .take(9)
                    .any(|at| ["<", "|", "\\"].iter().any(|it| sentence.is(at, it)))
            };
            if let Term::Row(order) = row
                && is_closed()
                && read_list(
                    sentence,
                    start,
                    start,
                    order,
                    order.len().min(3) + usize::from(order[0].as_str() == "wbc" && order.len() > 3),
                    &BONES,
                )
            {
                break;
            }
        }
    }
}

/// A line of dates, or of measures without values.
fn header(sentence: &Sentence, names: &[Name], today: Option<Date>) -> Option<Table> {
    let (mut times, mut at, mut words) = (Vec::new(), 0, 0);
    while at < sentence.len() {
        match dates::read(sentence, at, today, true) {
            Some((end, date)) => {
                times.push(dates::time_of(date, today));
                at = end;
            }
            None => {
                words += usize::from(sentence.tokens[at].is_word());
                at += 1;
            }
        }
    }
    let has_figures =
        sentence.tokens.iter().enumerate().any(|(at, it)| it.figures().is_some() && !sentence.is_claimed(at));
    // "Famotidine 9/12 to 9/18" and "Held 9/15, started 9/17." head no columns.
    let is_prose = || {
        sentence.tokens.last().is_some_and(|it| it.is("."))
            || sentence.found.iter().any(|it| it.kind == Kind::Drug)
            || sentence.tokens.iter().any(|it| Passing::Preposition.is(it) && it.is_word())
    };
    if times.len() >= 2 && names.is_empty() && words <= 6 && !is_prose() {
        return Some(Table::Times(times));
    }
    let is_bare =
        !has_figures && !sentence.tokens.iter().any(|it| it.is(",")) && words <= 2 * names.len() + 1;
    let measures: Option<Vec<_>> = names.iter().map(|name| name.measure.clone()).collect();
    measures.filter(|measures| measures.len() >= 3 && is_bare).map(Table::Measures)
}

/// False if the sentence is no row of the table.
fn read_row(sentence: &mut Sentence, names: &[Name], table: &Table, today: Option<Date>) -> bool {
    let columns: Vec<(MeasureKey, When)>;
    let label: Range<usize>;
    match (table, names) {
        (Table::Times(times), [Name { tokens, measure: Some(measure), is_condition: false, .. }])
            if tokens.start <= sentence.body + 1 =>
        {
            columns = times.iter().map(|time| (measure.clone(), *time)).collect();
            label = tokens.clone();
        }
        (Table::Measures(measures), []) => {
            let start = usize::from(sentence.is(0, "|"));
            let Some((end, date)) = dates::read(sentence, start, today, true) else { return false };
            columns = measures.iter().map(|measure| (measure.clone(), dates::time_of(date, today))).collect();
            label = start..end;
        }
        _ => return false,
    }
    // None for a cell that is empty.
    let mut cells: Vec<Option<(usize, Figure)>> = Vec::new();
    let mut at = label.end;
    while at < sentence.len() {
        let measure = &columns[cells.len().min(columns.len() - 1)].0;
        let is_dash = sentence.is(at, "-")
            && !sentence.tokens[at].is_joined
            && sentence.tokens.get(at + 1).is_none_or(|it| it.figures().is_none() || !it.is_joined);
        match values::read_figure(sentence, at, measure)
            .filter(|_| !sentence.is(at, "(") && sentence.depths[at] == 0)
        {
            Some(figure) => {
                let end = figure.end;
                cells.extend((!figure.is_range).then_some(Some((at, figure))));
                at = end;
            }
            None if sentence.tokens[at].is_word()
                && sentence.tokens[at].text.len() > 3
                && sentence.depths[at] == 0 =>
            {
                return false;
            }
            None => {
                cells.extend(is_dash.then_some(None));
                at += 1;
            }
        }
    }
    let is_aligned = cells.len() == columns.len();
    if !is_aligned && matches!(table, Table::Measures(_)) {
        return false;
    }
    for (cell, (_, time)) in cells.into_iter().zip(columns) {
        if let Some((start, figure)) = cell {
            let index = values::add(sentence, label.start, start, figure);
            sentence.found[index].effects.push(Effect::Time(if is_aligned { time } else { When::Sometime }));
        }
    }
    true
}
