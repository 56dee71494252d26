//! Day counts advance, and so does the note's own date.

use jiff::civil::DateTime;
use notewright_chart::lexer::lex;
use notewright_text::{
    Claim, Day, Line, Mention, Passing, Section, Since, Verdict, When, cased_like, is_participle,
    ordinal_ending,
};

use super::calendar::dateline;
use super::{Changes, Then, shifted};

/// A first line of so few words is a title.
const TITLE_WORDS: usize = 5;

pub fn revise(then: &Then, changes: &mut Changes) {
    let mut is_dated = false;
    for (number, (start, line)) in then.document.lines.iter().enumerate() {
        if let Some((written, now)) = then.calendar.written.zip(then.calendar.now) {
            is_dated |= renew_date(*start, line, !is_dated && number < 6, (written, now), changes);
        }
        follow_results(then, number, changes);
        advance_cycles(then, *start, line, changes);
        for mention in &line.mentions {
            if let Claim::Day(day) = &mention.claim {
                advance(then, *start, &line.text, mention, day, changes);
            }
        }
    }
}

/// That of the note, or of a heading such as "Labs 8/9:".
fn renew_date(
    start: usize,
    line: &Line,
    is_head: bool,
    (written, now): (DateTime, DateTime),
    changes: &mut Changes,
) -> bool {
    let text = &line.text;
    let stamp =
        dateline(text, written.date()).filter(|it| it.date.as_ref().is_some_and(|it| it.1 == written.date()));
    let Some(stamp) = stamp else {
        // "Tuesday rounds".
        let is_title = text.split_whitespace().count() <= TITLE_WORDS && !text.contains(char::is_numeric);
        if is_head && is_title && start == 0 {
            renew_weekday(start, text, (written, now), changes);
        }
        return false;
    };
    let has_label = text[..stamp.bytes.start].contains(char::is_alphabetic);
    let is_heading = has_label && !text[stamp.bytes.end..].contains(char::is_alphanumeric);
    let has_values = line.mentions.iter().any(|it| matches!(it.claim, Claim::Value { .. }));
    // "8/9: extubated" is an entry of a timeline.
    let is_entry = !has_label && text[stamp.bytes.end..].starts_with(':');
    if has_values || is_entry || !(is_head || is_heading) {
        return false;
    }
    changes.put(shifted(start, &stamp.bytes), &stamp.rewritten(text, now), "Today's date.", None);
    renew_weekday(start, text, (written, now), changes);
    true
}

fn renew_weekday(start: usize, text: &str, (written, now): (DateTime, DateTime), changes: &mut Changes) {
    for token in lex(text) {
        let is_it = |format: &&str| token.text.eq_ignore_ascii_case(&written.strftime(*format).to_string());
        if let Some(format) = ["%A", "%a"].into_iter().find(is_it) {
            let weekday = cased_like(token.text, &now.strftime(format).to_string());
            changes.put(shifted(start, &token.bytes()), &weekday, "Today's date.", None);
        }
    }
}

/// A heading such as "Labs (8/7):" takes the date of the results that have moved on under it.
fn follow_results(then: &Then, number: usize, changes: &mut Changes) -> Option<()> {
    let ((start, line), below) = then.document.lines[number..].split_first()?;
    let stamp = dateline(&line.text, then.calendar.written?.date())?;
    // "Azithromycin day 2/3" is no heading.
    let has_claim = line
        .mentions
        .iter()
        .any(|it| matches!(it.claim, Claim::Day(_) | Claim::Drug(_) | Claim::Value { .. }));
    if has_claim || line.text[stamp.bytes.end..].contains(char::is_alphanumeric) {
        return None;
    }
    let has_value = |line: &Line| line.mentions.iter().any(|it| matches!(it.claim, Claim::Value { .. }));
    let (last, text) = below.iter().take_while(|(_, line)| has_value(line)).last()?;
    let within = changes.list.iter().filter(|it| (*start..last + text.text.len()).contains(&it.bytes.start));
    let rows = within.filter_map(|it| it.why.row).filter(|row| row.0 == Section::Labs);
    let (time, row) =
        rows.filter_map(|row| Some((then.facts.chart.labs[row.1].time?, row))).max_by_key(|it| it.0)?;
    let text = stamp.rewritten(&line.text, time);
    changes.put(shifted(*start, &stamp.bytes), &text, "The time of the latest result.", Some(row));
    Some(())
}

/// On a ward, "day 11 of her third cycle" is a running count.
fn advance_cycles(then: &Then, start: usize, line: &Line, changes: &mut Changes) {
    let Some(days) = then.calendar.days_passed().filter(|_| then.facts.chart.admitted.is_some()) else {
        return;
    };
    for (_, bytes) in Passing::all_in(&line.text).into_iter().filter(|it| it.0 == Passing::Cycle) {
        let context = then.facts.reader.context_of(line, bytes.clone());
        let tokens = lex(&line.text[bytes.clone()]);
        let count = tokens.windows(2).find(|it| it[0].plain.starts_with('d')).map(|it| &it[1]);
        let is_running = context.is_fact() && !context.is_past_tense && context.time != When::Remote;
        if let Some((token, count)) = count.filter(|_| is_running).and_then(|it| Some((it, it.figures()?))) {
            let reason = format!("It was day {count} {}.", then.calendar.when_written());
            let text = (count + f64::from(days)).to_string();
            changes.put(shifted(start + bytes.start, &token.bytes()), &text, reason, None);
        }
    }
}

fn advance(then: &Then, start: usize, line: &str, mention: &Mention, day: &Day, changes: &mut Changes) {
    let context = &mention.context;
    let is_visit = day.since == Since::Admission
        && context.time == When::Sometime
        && Passing::Visit.is_in(line.get(mention.sentence.start..mention.span.start).unwrap_or_default());
    if !context.is_fact()
        || !(is_visit || matches!(context.time, When::Unstated | When::Now | When::Today))
        || then.calendar.is_same_day()
    {
        return;
    }
    let bytes = shifted(start, &mention.span);
    if lex(&line[..mention.statement.start]).last().is_some_and(is_participle)
        && !matches!(day.since, Since::Course(_))
    {
        // "Extubated POD0" is of that day for good.
        let at = start + mention.statement.start;
        return changes.put(at..at, "on ", "This is not today's count.", None);
    }
    let compare = |count: i32| {
        let claim = Claim::Day(Day { count: count.unsigned_abs(), since: day.since.clone() });
        then.facts.compare(line, &Mention { claim, ..mention.clone() }).into_iter().next()
    };
    let counted = then.calendar.days_passed().map(|days| day.count.cast_signed() + days);
    let charted = compare(counted.unwrap_or(day.count.cast_signed()));
    let row = charted.as_ref().and_then(|it| it.rows.first().copied());
    let truth = charted.filter(|it| counted.is_none() || it.verdict == Verdict::Contradicted);
    let Some(count) = truth.and_then(|it| it.truths.first()?.parse().ok()).or(counted) else {
        // A cycle's or a schedule's day in a clinic note is no running count.
        if then.calendar.now.is_some() {
            changes.blank(bytes, "The chart cannot tell which day this is now.", None);
        }
        return;
    };
    let rest = lex(line.get(mention.span.end..mention.statement.end).unwrap_or_default());
    let is_over = matches!(&day.since, Since::Course(drugs) if {
        let orders = || then.facts.orders.iter().filter(|it| drugs.contains(&it.ingredients));
        let is_stopped = orders().any(|it| it.end.is_some()) && !orders().any(|it| it.is_active()) && !then.facts.lacks_drugs();
        is_stopped || rest.last().and_then(|it| it.number()).is_some_and(|length| f64::from(count) > length)
    });
    if is_over {
        return changes.blank(
            bytes,
            format!(
                "This was day {} {}, and the course may be over.",
                day.count,
                then.calendar.when_written()
            ),
            row,
        );
    }
    let was = &line[mention.span.clone()];
    let ending = rest.first().filter(|it| it.start == 0 && it.is_word());
    let is_ordinal = ending.is_some() || ["th", "nd", "rd"].iter().any(|it| was.ends_with(it));
    let text = format!("{count}{}", if is_ordinal { ordinal_ending(count) } else { "" });
    let bytes = bytes.start..bytes.end + ending.map_or(0, |it| it.end());
    changes.put(bytes, &text, format!("It was day {} {}.", day.count, then.calendar.when_written()), row);
    // "LOS: 1 day".
    let end = start + mention.span.end + " day".len();
    if day.count == 1
        && !is_ordinal
        && lex(&line[mention.span.end..]).first().is_some_and(|it| it.text == "day" && it.start == 1)
    {
        changes.put(end..end, "s", "It is more than one day now.", None);
    }
    changes.settled.extend(context.time_cue.iter().map(|cue| shifted(start, cue)));
}
