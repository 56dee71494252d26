//! What is read at the bedside and the chart cannot renew becomes a blank: intake, scores, settings and drips.

use std::ops::Range;

use notewright_chart::lexer::lex;
use notewright_text::{Claim, Context, Mood, Passing, When};

use super::{Changes, Then, shifted};

pub fn revise(then: &Then, changes: &mut Changes) {
    if then.calendar.is_same_day() {
        return;
    }
    let reason =
        format!("This was written {}, and the chart does not have today's.", then.calendar.when_written());
    for (start, line) in &then.document.lines {
        let text = &line.text;
        for (term, bytes) in Passing::all_in(text) {
            let figures = match term {
                Passing::Gauge => figures_after(text, bytes.end),
                Passing::Reading => first_number(text, &bytes).map(|it| with_device(text, it)),
                Passing::Device
                    if lex(&text[..bytes.start]).last().is_some_and(|it| Passing::Breathing.is(it)) =>
                {
                    Some(bytes.start..figures_after(text, bytes.end).map_or(bytes.end, |it| it.end))
                }
                Passing::Score
                    if Passing::Pain.is_in(text[..bytes.start].rsplit(". ").next().unwrap_or_default())
                        || Passing::Pain
                            .is_in(text[bytes.end..].split([',', '.']).next().unwrap_or_default()) =>
                {
                    first_number(text, &bytes)
                }
                _ => None,
            };
            let Some(figures) = figures else { continue };
            // An order's dose follows the order, and a date is no reading.
            let is_known = line.mentions.iter().any(|it| match &it.claim {
                Claim::Drug(drug) => {
                    it.statement.contains(&figures.start)
                        && then.facts.orders_of(drug).any(|order| {
                            order.is_active()
                                && order
                                    .medication
                                    .dose
                                    .as_ref()
                                    .is_some_and(|dose| dose.contains(&text[figures.clone()]))
                        })
                }
                Claim::Date => {
                    term != Passing::Score
                        && it.span.start == figures.start
                        && text[..figures.start].ends_with("on ")
                }
                _ => false,
            });
            // The reader knows no fluid by name, so its rate is matched with those that are running.
            let rate = format!("{} ml/h", &text[figures.clone()]);
            let is_rate = lex(&text[..figures.start]).last().is_some_and(|it| it.is("@") || it.is("at"));
            let is_running = is_rate
                && then.facts.orders.iter().any(|it| {
                    it.is_active()
                        && it
                            .medication
                            .dose
                            .as_ref()
                            .is_some_and(|dose| dose.to_lowercase().starts_with(&rate))
                });
            let context = then.facts.reader.context_of(line, bytes.start..figures.end.max(bytes.end));
            // "Fell to 85% on room air" is a story, which stays whole.
            let is_current = match term {
                Passing::Device => context.is_present() && !context.is_past_tense,
                _ => context.is_present() || matches!(context.time, When::Within(_) | When::Overnight),
            };
            // The "no" of "no tremor, CIWA 3" denies no figure.
            let is_stated =
                Context { mood: Mood::Affirmed, ..context.clone() }.is_fact() && context.mood != Mood::Limit;
            let reach = if term == Passing::Device { 6 } else { 2 };
            let before = lex(text[..bytes.start].rsplit(". ").next().unwrap_or_default());
            let is_aim = before.iter().rev().take(reach).any(|it| Passing::Aim.is(it));
            if is_stated && !is_aim && is_current && !is_known && !is_running && !context.is_home {
                changes.blank(shifted(*start, &figures), &reason, None);
            }
        }
    }
}

fn first_number(line: &str, bytes: &Range<usize>) -> Option<Range<usize>> {
    lex(&line[bytes.clone()])
        .iter()
        .find(|it| it.figures().is_some())
        .map(|it| shifted(bytes.start, &it.bytes()))
}

/// A flow with its unit and device, which are as much that day's as the figure is.
fn with_device(line: &str, figures: Range<usize>) -> Range<usize> {
    let rest = &line[figures.end..];
    let tokens = lex(rest);
    let between = tokens.iter().take_while(|it| Passing::Flow.is(it)).count();
    if between == 0 {
        return figures;
    }
    let next = tokens.get(between).map(|it| it.start);
    let device =
        Passing::all_in(rest).into_iter().find(|it| it.0 == Passing::Device && Some(it.1.start) == next);
    figures.start..figures.end + device.map_or(tokens[0].end(), |it| it.1.end)
}

/// From the first figure to the last: "1450/2300", "-1.3", "8 to 12", "40L/60".
fn figures_after(line: &str, end: usize) -> Option<Range<usize>> {
    let tokens = lex(&line[end..]);
    let links = tokens.iter().take_while(|it| Passing::Link.is(it)).count();
    let tokens = &tokens[links..];
    let sign = usize::from(tokens.first().is_some_and(|it| it.is("-") || it.is("+")));
    tokens.get(sign)?.figures()?;
    let period = tokens.windows(3).position(|it| it[0].is("/") && Passing::Hours.is(&it[2]));
    let run = tokens[..period.unwrap_or(tokens.len())]
        .iter()
        .take_while(|it| it.figures().is_some() || Passing::Among.is(it));
    let last = run.filter(|it| it.figures().is_some()).last()?;
    Some(end + tokens[0].start..end + last.end())
}
