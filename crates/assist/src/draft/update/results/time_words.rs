//! "Today", "overnight" and "tomorrow" of another day are reworded, or become blanks where they were a plan.

use std::ops::Range;

use jiff::ToSpan;
use notewright_chart::dosing::Dose;
use notewright_chart::lexer::lex;
use notewright_text::{Action, Claim, Line, Passing, clock_at, dates_in, is_participle};

use super::{Changes, Then, shifted};

pub fn revise(then: &Then, changes: &mut Changes) {
    if then.calendar.is_same_day() {
        return;
    }
    let written = then.calendar.when_written();
    for (start, line) in &then.document.lines {
        for bytes in planned_clocks(then, line) {
            changes.blank(shifted(*start, &bytes), format!("This time was planned {written}."), None);
        }
        for (term, mut bytes) in Passing::all_in(&line.text) {
            if !matches!(term, Passing::Day(..) | Passing::Night | Passing::Ago | Passing::Ahead)
                || is_label(&line.text, &bytes)
            {
                continue;
            }
            if matches!(term, Passing::Ago | Passing::Ahead) {
                let tokens = lex(&line.text[bytes.clone()]);
                let mut numbers = tokens.iter().filter(|it| it.number().is_some());
                let Some(first) = numbers.next() else { continue };
                let count = first.number().zip(then.calendar.days_passed()).filter(|_| term == Passing::Ago);
                bytes =
                    shifted(start + bytes.start, &(first.start..numbers.next_back().unwrap_or(first).end()));
                let reason = format!("This was counted {written}.");
                match count {
                    Some((count, days)) => {
                        changes.put(bytes, &(count + f64::from(days)).to_string(), reason, None)
                    }
                    None => changes.blank(bytes, reason, None),
                }
                continue;
            }
            let was = &line.text[bytes.clone()];
            let reason = format!("\"{was}\" was written {written}.");
            match reworded(then, line, term, &bytes) {
                Some(mut text) => {
                    let before = line.text[..bytes.start].trim_end();
                    let is_led = lex(before).last().is_some_and(|it| Passing::Preposition.is(it));
                    let is_possessive = was.ends_with('s');
                    if is_led || is_possessive {
                        text = text.trim_start_matches("on ").to_owned();
                    }
                    if was.starts_with(char::is_uppercase) {
                        text[..1].make_ascii_uppercase();
                    }
                    text += if is_possessive { "'s" } else { "" };
                    changes.put(shifted(*start, &bytes), &text, reason, None);
                }
                None => changes.blank(shifted(*start, &bytes), reason, None),
            }
        }
    }
}

/// "Recheck 1400" and "again at noon" name no day, so they meant the note's own.
fn planned_clocks(then: &Then, line: &Line) -> Vec<Range<usize>> {
    let (text, tokens) = (&line.text, lex(&line.text));
    let clocks = tokens.windows(2).filter_map(|pair| {
        let (lead, token) = (&pair[0], &pair[1]);
        if !(lead.is("at") || lead.is("@") || lead.is("by") || Passing::Errand.is(lead)) {
            return None;
        }
        let rest = &text[token.start..];
        let length = if Passing::Noon.is(token) { token.text.len() } else { clock_at(rest)?.0 };
        let is_dose = Dose::read(&lex(rest)).is_some_and(|(dose, _)| dose.unit.is_some());
        (!is_dose).then_some(token.start..token.start + length)
    });
    let is_planned_for_that_day = |bytes: &Range<usize>| {
        let clause = &text[clause(text, bytes)];
        let has_day = Passing::all_in(clause)
            .iter()
            .any(|it| matches!(it.0, Passing::Day(..) | Passing::Night | Passing::Recurring))
            || then.calendar.now.is_some_and(|now| !dates_in(clause, now.date()).is_empty());
        let is_figure = line.mentions.iter().any(|it| {
            it.span.start == bytes.start && matches!(it.claim, Claim::Value { .. }) && it.context.is_fact()
        });
        let is_errand = Passing::Errand.is_in(clause) || is_planned(line, bytes);
        is_errand && !has_day && !is_figure && !has_happened(then, line, bytes)
    };
    clocks.filter(is_planned_for_that_day).collect()
}

/// "Overnight:" and "Labs today:" head what is now today's.
fn is_label(line: &str, bytes: &Range<usize>) -> bool {
    let before = line[..bytes.start].rsplit(['.', ':']).next().unwrap_or_default();
    let label = line[bytes.end..].split_once(':').map(|(rest, _)| rest);
    let is_short = |text: &str| {
        text.split_whitespace().count() <= 2
            && !text.contains(|it: char| it.is_numeric() || it == '.' || it == ',')
    };
    let is_current = Passing::all_in(&line[bytes.clone()])
        .iter()
        .all(|it| !matches!(it.0, Passing::Day(days, _) if days != 0));
    is_current && is_short(before) && label.map_or(line.trim() == &line[bytes.clone()], is_short)
}

/// None where its day is not known, or nothing says that what was planned for it happened.
fn reworded(then: &Then, line: &Line, term: Passing, bytes: &Range<usize>) -> Option<String> {
    let (calendar, passed) = (&then.calendar, then.calendar.days_passed()?);
    let date = |days: i32| Some(calendar.write(calendar.written?.date().checked_add(days.days()).ok()?));
    let Passing::Day(days, part) = term else {
        return if is_planned(line, bytes) { None } else { Some(format!("on the night of {}", date(-1)?)) };
    };
    let is_over = days < 0 || (days == 0 && part != Some("evening") && has_happened(then, line, bytes));
    Some(match (days - passed, part) {
        (1, _) => "tomorrow".to_owned(),
        (0, None) => "today".to_owned(),
        (0, Some(part)) => format!("this {part}"),
        _ if !is_over => return None,
        (-1, None) => "yesterday".to_owned(),
        (-1, Some(part)) => format!("yesterday {part}"),
        _ => format!("on {}", date(days)?),
    })
}

fn clause(line: &str, bytes: &Range<usize>) -> Range<usize> {
    let ends = [". ", ", ", "; "];
    let start = ends.iter().filter_map(|end| line[..bytes.start].rfind(end)).max().unwrap_or(0);
    let end = ends.iter().filter_map(|end| line[bytes.end..].find(end)).min();
    start..end.map_or(line.len(), |end| bytes.end + end)
}

fn is_planned(line: &Line, bytes: &Range<usize>) -> bool {
    Passing::Plan.is_in(&line.text[clause(&line.text, bytes)])
}

fn has_happened(then: &Then, line: &Line, bytes: &Range<usize>) -> bool {
    let clause = clause(&line.text, bytes);
    let has_fact = line.mentions.iter().filter(|it| clause.contains(&it.span.start)).any(|it| {
        matches!(it.claim, Claim::Value { .. }) && it.context.is_fact()
            || matches!(it.context.action, Some(Action::Given | Action::Started | Action::Changed))
    });
    // "Peaked at 1.9, today 1.3".
    let next = lex(&line.text[bytes.end..]);
    let has_fact = has_fact || next.first().is_some_and(|it| it.figures().is_some() && it.text.contains('.'));
    let has_participle = lex(&line.text[clause]).iter().any(is_participle);
    !is_planned(line, bytes)
        && (has_fact || has_participle || then.facts.reader.context_of(line, bytes.clone()).is_past_tense)
}
