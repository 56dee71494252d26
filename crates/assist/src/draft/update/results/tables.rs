//! A pasted table gains the new draws and drops its oldest, whether its times run across or down.

use std::ops::Range;

use jiff::SignedDuration;
use jiff::civil::{DateTime, Time};
use notewright_chart::MeasureKey;
use notewright_text::{ChartedValue, Line};

use super::calendar::{Stamp, stamps_in};
use super::figures::{Stated, flag_at, flag_like};
use super::{Changes, Then, shifted};
use crate::draft::BLANK;

/// Results so close together are of one draw.
const DRAW: SignedDuration = SignedDuration::from_mins(90);
const EMPTY: &str = "--";
const REASON: &str = "The table gains the newest results and drops its oldest.";

/// One line of a table. Its cells are in bytes of the line; an empty one has only its place.
struct Cells<'a> {
    start: usize,
    line: &'a str,
    cells: Vec<Range<usize>>,
}

/// One measure, at each time of the table.
struct Strip<'a> {
    example: Option<Stated<'a>>,
    cells: Vec<&'a str>,
}

type Lines<'a> = &'a [(usize, std::sync::Arc<Line>)];

pub fn revise(then: &Then, changes: &mut Changes) {
    let Some(day) = then.calendar.written.or(then.calendar.now).map(DateTime::date) else { return };
    let mut lines: Lines = &then.document.lines;
    while !lines.is_empty() {
        let length = across(then, lines, day, changes).or_else(|| down(then, lines, day, changes));
        if let Some(length) = length {
            let (last, line) = &lines[length - 1];
            changes.settled.push(lines[0].0..last + line.text.len());
        }
        lines = &lines[length.unwrap_or(1)..];
    }
}

/// A header of times, and a line for each measure. Returns the number of lines.
fn across(then: &Then, lines: Lines, day: jiff::civil::Date, changes: &mut Changes) -> Option<usize> {
    let (start, header) = &lines[0];
    let stamps = stamps_in(&header.text, day);
    let is_bare = !header.text[stamps.first()?.bytes.start..]
        .split_whitespace()
        .any(|it| it.ends_with([',', '.', ':']));
    if !is_bare || header.mentions.iter().any(|it| Stated::of(it).is_some()) {
        return None;
    }
    let heads: Vec<_> = stamps.iter().map(|it| it.bytes.clone()).collect();
    let (mut rows, mut strips, mut length) = (Vec::new(), Vec::new(), 1);
    for (start, line) in &lines[1..] {
        let is_rule = !line.text.trim().is_empty() && !line.text.contains(char::is_alphanumeric);
        if !is_rule {
            let Some(cells) = place(cells_of(&line.text), &heads) else { break };
            let example = line.mentions.iter().filter_map(Stated::of).next();
            strips.push(Strip {
                example,
                cells: cells.iter().map(|it| line.text.get(it.clone()).unwrap_or_default()).collect(),
            });
            rows.push(Cells { start: *start, line: &line.text, cells });
        }
        length += 1;
    }
    if strips.iter().filter(|it| it.example.is_some()).count() * heads.len() < 2 {
        return None;
    }
    let times: Vec<_> = stamps.iter().map(|stamp| (header.text.as_str(), stamp)).collect();
    let (new_heads, new_strips) = moved(then, &times, &strips);
    Cells { start: *start, line: &header.text, cells: heads.clone() }
        .write(&new_heads, &heads, None, changes);
    for ((row, strip), texts) in rows.iter().zip(&strips).zip(&new_strips) {
        row.write(
            texts,
            &heads,
            strip.example.map(|it| it.measure).and_then(|it| then.facts.latest(it)).map(|it| it.0),
            changes,
        );
    }
    Some(length)
}

/// A line for each time, under a header of measures that the reader has understood.
fn down(then: &Then, lines: Lines, day: jiff::civil::Date, changes: &mut Changes) -> Option<usize> {
    let (mut rows, mut stamps): (Vec<Cells>, Vec<Stamp>) = (Vec::new(), Vec::new());
    for (start, line) in lines {
        let first = stamps_in(&line.text, day).into_iter().next();
        let Some(stamp) = first.filter(|it| !line.text[..it.bytes.start].contains(char::is_alphanumeric))
        else {
            break;
        };
        let values = cells_of(&line.text).into_iter().filter(|it| it.start >= stamp.bytes.end);
        let cells: Vec<_> = [stamp.bytes.clone()].into_iter().chain(values).collect();
        if cells.len() < 3 || rows.first().is_some_and(|first| first.cells.len() != cells.len()) {
            break;
        }
        rows.push(Cells { start: *start, line: &line.text, cells });
        stamps.push(stamp);
    }
    let strip = |column: usize| Strip {
        example: rows.iter().zip(lines).find_map(|(row, (_, line))| {
            line.mentions.iter().filter(|it| row.cells[column].contains(&it.span.start)).find_map(Stated::of)
        }),
        cells: rows.iter().map(|row| &row.line[row.cells[column].clone()]).collect(),
    };
    let strips: Vec<_> = (1..rows.first()?.cells.len()).map(strip).collect();
    let measure = strips.iter().find_map(|it| it.example)?.measure;
    let times: Vec<_> = rows.iter().map(|row| row.line).zip(&stamps).collect();
    let (heads, strips) = moved(then, &times, &strips);
    for (at, row) in rows.iter().enumerate() {
        let texts: Vec<_> = [&heads].into_iter().chain(&strips).map(|strip| strip[at].clone()).collect();
        row.write(&texts, &row.cells, then.facts.latest(measure).map(|it| it.0), changes);
    }
    Some(rows.len())
}

/// The values at the end of a line, each with its flag.
fn cells_of(line: &str) -> Vec<Range<usize>> {
    let (mut cells, mut at): (Vec<Range<usize>>, _) = (Vec::new(), 0);
    for word in line.split([' ', '\t', '|', '\r', '\n']) {
        let is_value =
            word.trim_start_matches(['<', '>', '-', '.']).starts_with(|it: char| it.is_ascii_digit())
                && !word.ends_with([',', '.', ';', ':']);
        match cells.last_mut() {
            _ if word.is_empty() => {}
            Some(last) if flag_at(word) == Some(word) => last.end = at + word.len(),
            _ if is_value || (at > 0 && word.chars().all(|it| "-–—".contains(it))) => {
                cells.push(at..at + word.len())
            }
            _ => cells.clear(),
        }
        at += word.len() + 1;
    }
    cells
}

/// One cell for each head. Where some are missing, each goes under the nearest.
fn place(cells: Vec<Range<usize>>, heads: &[Range<usize>]) -> Option<Vec<Range<usize>>> {
    if cells.len() >= heads.len() {
        return Some(cells[cells.len() - heads.len()..].to_vec());
    }
    let mut placed: Vec<_> = heads.iter().map(|head| head.start..head.start).collect();
    for cell in &cells {
        let column = heads.iter().position(|head| cell.start < head.end && head.start < cell.end)?;
        placed[column] = cell.clone();
    }
    (!cells.is_empty()).then_some(placed)
}

/// The table's times and each strip's cells, as of now.
fn moved(then: &Then, times: &[(&str, &Stamp)], strips: &[Strip]) -> (Vec<String>, Vec<Vec<String>>) {
    let time_of = |stamp: &Stamp| {
        Some(stamp.date.as_ref()?.1.to_datetime(stamp.clock.as_ref().map_or(Time::MAX, |it| it.1)))
    };
    let is_newest_first = time_of(times[0].1) >= time_of(times[times.len() - 1].1);
    let (line, newest) = times[if is_newest_first { 0 } else { times.len() - 1 }];
    let is_one_draw = |one: DateTime, other: DateTime| match newest.clock {
        Some(_) => one.duration_since(other).abs() <= DRAW,
        None => one.date() == other.date(),
    };
    let timed = |measure: &MeasureKey| -> Vec<(DateTime, &ChartedValue)> {
        then.facts.results_of(measure).iter().filter_map(|it| Some((then.time_of(it)?, it))).collect()
    };
    let measures = strips.iter().filter_map(|it| it.example).map(|it| it.measure);
    let mut draws: Vec<_> = measures.flat_map(timed).map(|it| it.0).collect();
    draws.retain(|time| time_of(newest).is_some_and(|newest| *time > newest && !is_one_draw(*time, newest)));
    draws.sort_unstable();
    draws.dedup_by(|one, other| is_one_draw(*one, *other));
    let cells = || strips.iter().flat_map(|it| &it.cells);
    let flag = cells().find_map(|cell| flag_at(&cell[cell.rfind(|it: char| it.is_ascii_digit())? + 1..]));
    let empty = cells().find(|it| !it.is_empty() && !it.contains(char::is_numeric)).unwrap_or(&EMPTY);
    let shift = |old: Vec<&str>, new: &dyn Fn(DateTime) -> String| {
        let mut all: Vec<_> = old.into_iter().map(str::to_owned).collect();
        for draw in &draws {
            if is_newest_first {
                all.rotate_right(1)
            } else {
                all.rotate_left(1)
            }
            all[if is_newest_first { 0 } else { times.len() - 1 }] = new(*draw);
        }
        all
    };
    let cell = |strip: &Strip, draw: DateTime| {
        let Some(example) = strip.example.filter(|it| then.facts.latest(it.measure).is_some()) else {
            return BLANK.to_owned();
        };
        let result = timed(example.measure).into_iter().rfind(|it| is_one_draw(it.0, draw));
        result.map_or((*empty).to_owned(), |(_, result)| {
            example.write(result, example.among(then.facts.results_of(example.measure)))
                + &flag.map(|flag| flag_like(flag, result, example.measure)).unwrap_or_default()
        })
    };
    let heads = times.iter().map(|(line, stamp)| &line[stamp.bytes.clone()]).collect();
    (
        shift(heads, &|draw| newest.rewritten(line, draw)),
        strips.iter().map(|strip| shift(strip.cells.clone(), &|draw| cell(strip, draw))).collect(),
    )
}

impl Cells<'_> {
    /// Each text starts where its cell did, or ends there in a column that is aligned to the right of its head.
    fn write(
        &self,
        texts: &[String],
        heads: &[Range<usize>],
        row: Option<notewright_text::Row>,
        changes: &mut Changes,
    ) {
        let length = self.line.trim_end().len();
        let filled = || self.cells.iter().filter(|it| !it.is_empty());
        let old = |cell: &Range<usize>| self.line.get(cell.clone()).unwrap_or_default();
        if self.cells.iter().map(old).eq(texts) {
            return;
        }
        let label = self.line[..filled().next().map_or(0, |it| it.start)].trim_end().len();
        let end = filled().next_back().map_or(length, |it| it.end);
        let is_whole = filled().count() == self.cells.len();
        let (mut written, mut done) = (String::new(), label);
        for ((cell, head), text) in self.cells.iter().zip(heads).zip(texts) {
            let gap = self.line.get(done..cell.start).filter(|_| is_whole).unwrap_or("  ");
            let is_right = cell.end == head.end && cell.start != head.start;
            let column = if is_right { cell.end.saturating_sub(text.len()) } else { cell.start };
            let (before, after) = gap.find('|').map_or(("", gap), |bar| gap.split_at(bar));
            if before.len() > 1 || (!before.is_empty() && written.len() + label < done) {
                written += &" ".repeat((done + before.len()).saturating_sub(label + written.len()).max(1));
            } else {
                written += before;
            }
            if after.len() > 1 && after.trim_start_matches(' ').is_empty() {
                written += &" ".repeat(column.saturating_sub(label + written.len()).max(1));
            } else {
                written += after;
            }
            written += text;
            done = cell.end;
        }
        // A closing bar stays where it is.
        let padding = self.line[end..].len() - self.line[end..].trim_start_matches(' ').len();
        let end = if end < length { end + padding } else { end };
        if end < length && padding > 0 {
            written += &" ".repeat(end.saturating_sub(label + written.len()).max(1));
        }
        changes.put(shifted(self.start, &(label..end)), &written, REASON, row);
    }
}
