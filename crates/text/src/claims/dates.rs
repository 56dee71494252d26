//! Dates, which are claims themselves and say when their neighbours held.

use std::borrow::Cow;

use jiff::civil::Date;
use notewright_chart::lexer::Token;

use super::days::{TERMS, Term};
use crate::context::Effect;
use crate::cues::{Cue, Direction, Kind, Reach};
use crate::sentence::{PlacedCue, Role, Sentence};
use crate::{Claim, When};

/// Without a year, "3/4" is a date only up to so many days before today: it may as well be a score or a fraction.
const NEAR_DAYS: i32 = 45;

pub fn find(sentence: &mut Sentence, today: Option<Date>) {
    let mut at = 0;
    while at < sentence.len() {
        let is_led = |wanted: Term| sentence.ends(&TERMS, at, |term| *term == wanted).is_some();
        let is_bound = is_led(Term::Bound);
        let is_clock = (sentence.follows(at, "at") || sentence.follows(at, "@"))
            && is_military_time(&sentence.tokens[at])
            && !sentence.is_claimed(at)
            && (sentence.tokens[at].text.starts_with('0')
                || sentence.found.iter().any(|it| it.kind != Kind::Word || it.tokens.end + 1 < at));
        let (end, time) = match read(sentence, at, today, is_bound || is_led(Term::On)) {
            Some((end, date)) => {
                sentence.note(at..end, Kind::Other, Claim::Date);
                (end, time_of(date, today))
            }
            None if is_clock => {
                sentence.note(at..at + 1, Kind::Other, Claim::Number);
                (at + 1, When::Within(1))
            }
            None => {
                at += 1;
                continue;
            }
        };
        at -= usize::from(sentence.follows(at, "last") && sentence.tokens[at].is_word());
        sentence.roles[at..end].fill(Role::Soft);
        // The ends of "3/2-3/4" say only that it is over.
        let is_span = sentence.is(end, "-") && sentence.tokens[end].is_joined
            || sentence.follows(at, "-") && sentence.tokens[at].is_joined;
        let time = if is_span && time != When::Future { When::Earlier } else { time };
        let is_open_span =
            sentence.is(end, "-") && sentence.tokens.get(end + 1).is_none_or(|it| it.figures().is_none());
        if !(is_bound || (is_span && is_open_span)) {
            let (reach, kinds) = if is_clock {
                (Reach::One, vec![Kind::Value, Kind::Word])
            } else {
                (Reach::Sentence, Vec::new())
            };
            let number = match time {
                When::DaysAgo(days) => Some(days),
                _ => None,
            };
            let cue = Cue { effects: vec![Effect::Time(time)], direction: Direction::Either, reach, kinds };
            sentence.cues.push(PlacedCue { cue: Cow::Owned(cue), tokens: at..end, number });
        }
        at = end;
    }
}

/// A quick test, which every date with a figure in it passes.
pub fn may_hold_a_date(tokens: &[Token]) -> bool {
    let is_month = |at: usize| matches!(TERMS.read(&tokens[at..]), Some((Term::Month(_), _)));
    let starts_one = |at: usize| match &tokens[at..] {
        [year, ..] if year.text.len() == 4 && year.figures().is_some_and(|it| it >= 1900.0) => true,
        [first, sign, second, ..] => {
            (sign.is("/") || sign.is("-"))
                && first.figures().is_some_and(|it| it <= 31.0)
                && second.figures().is_some()
        }
        _ => false,
    };
    tokens.iter().any(|token| token.figures().is_some())
        && (0..tokens.len()).any(|at| starts_one(at) || is_month(at))
}

pub fn time_of(date: Option<Date>, today: Option<Date>) -> When {
    match date.zip(today).map(|(date, today)| (today - date).get_days()) {
        Some(0) => When::Today,
        Some(..0) => When::Future,
        Some(days) => When::DaysAgo(days.unsigned_abs()),
        None => When::Remote,
    }
}

/// The end of the date that starts at `at`, and the date if it can be told. `is_expected` where the words
/// before it lead up to one.
pub fn read(
    sentence: &Sentence,
    at: usize,
    today: Option<Date>,
    is_expected: bool,
) -> Option<(usize, Option<Date>)> {
    let tokens = sentence.unclaimed(at);
    let is_inside = at > 0
        && tokens.first()?.is_joined
        && (sentence.is(at - 1, "/") || !sentence.tokens[at - 1].is_sign());
    if is_inside {
        return None;
    }
    let whole = |at: usize| {
        tokens
            .get(at)?
            .figures()
            .filter(|it| it.fract() == 0.0 && *it < 2300.0 && !tokens[at].text.contains('.'))
            .map(|it| it as i16)
    };
    let is_sign = |at: usize, signs: &[&str]| {
        tokens.get(at).is_some_and(|it| signs.contains(&&*it.plain) && it.is_joined)
    };
    let month = |from: usize| match TERMS.read(tokens.get(from..)?)? {
        (Term::Month(month), _) => Some(*month),
        _ => None,
    };
    let past_ordinal = |from: usize| {
        from + usize::from(sentence.starts(&TERMS, at + from, |term| *term == Term::Ordinal).is_some())
    };
    let year_at = |from: usize| {
        let from = from + usize::from(is_sign(from, &[",", "-"]));
        whole(from).filter(|year| (1900..2250).contains(year)).map(|year| (year, from + 1))
    };
    let in_words = |month: i8, day: i16, end: usize| {
        let year = year_at(end);
        (
            at + year.map_or(end, |(_, end)| end),
            nearest(today, year.map(|(year, _)| year), &[(month.into(), day)]),
        )
    };
    let is_day = |day: &i16| (1..=31).contains(day);
    if let Some(month) = month(0) {
        let next = 1 + usize::from(is_sign(1, &["."]));
        return match (whole(next).filter(is_day), year_at(next)) {
            (Some(day), _) => Some(in_words(month, day, past_ordinal(next + 1))),
            (_, Some((_, end))) => Some((at + end, None)),
            // "May" opens a sentence far more often as a verb.
            _ => (tokens[0].text.len() > 3 || is_expected).then_some((at + 1, None)),
        };
    }
    if sentence.starts(&TERMS, at, |term| *term == Term::Weekday).is_some() && !tokens.is_empty() {
        return None;
    }
    let first = whole(0)?;
    let next = past_ordinal(1)
        + usize::from(is_sign(1, &["-"]) || tokens.get(past_ordinal(1)).is_some_and(|it| it.is("of")));
    if let Some(month) = month(next).filter(|_| is_day(&first)) {
        return Some(in_words(month, first, next + 1));
    }
    let Some(second) = whole(2).filter(|_| is_sign(1, &["/", "-"]) && tokens[2].is_joined) else {
        return (is_year(&tokens[0]) && sentence.follows(at, "in")).then_some((at + 1, None));
    };
    let third =
        whole(4).filter(|_| is_sign(3, &[&tokens[1].plain]) && [2, 4].contains(&tokens[4].text.len()));
    let either_way = [(first, second), (second, first)];
    let is_valid = either_way.iter().any(|(month, day)| (1..=12).contains(month) && is_day(day));
    match third {
        Some(day) if tokens[0].text.len() == 4 && first >= 1900 => {
            Some((at + 5, nearest(today, Some(first), &[(second, day)])))
        }
        Some(year) if is_valid && !is_sign(5, &["/"]) => {
            Some((at + 5, nearest(today, Some(year), &either_way)))
        }
        None if is_year(&tokens[2]) && (1..=12).contains(&first) => Some((at + 3, None)),
        None if is_valid && tokens[1].is("/") && !is_sign(3, &["/", "%"]) && (first, second) != (2, 2) => {
            let date = nearest(today, None, &either_way);
            let is_score = second == 10
                && (today.is_none_or(|today| first != today.month().into())
                    || sentence.tokens.iter().any(|it| it.is("pain")));
            let is_near = date
                .zip(today)
                .is_some_and(|(date, today)| (-2..=NEAR_DAYS).contains(&(today - date).get_days()))
                && !is_score;
            (is_near || is_expected).then_some((at + 3, date))
        }
        _ => None,
    }
}

/// Of the days that these months and days can be, the nearest to today. A year may have two digits.
fn nearest(today: Option<Date>, year: Option<i16>, readings: &[(i16, i16)]) -> Option<Date> {
    let today = today?;
    let years = match year {
        Some(year @ 100..) => year..=year,
        Some(year) => today.year() / 100 * 100 + year..=today.year() / 100 * 100 + year,
        None => today.year() - 1..=today.year() + 1,
    };
    let date =
        |year, (month, day): (i16, i16)| Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok();
    let dates = years.flat_map(|year| readings.iter().filter_map(move |reading| date(year, *reading)));
    dates.min_by_key(|date| (today - *date).get_days().abs())
}

/// Not "2000", which is far more often an amount.
pub fn is_year(token: &Token) -> bool {
    token.text.len() == 4
        && token
            .figures()
            .is_some_and(|it| (1901.0..2250.0).contains(&it) && it.fract() == 0.0 && it % 50.0 != 0.0)
}

pub fn is_military_time(token: &Token) -> bool {
    token.text.len() == 4
        && token.figures().is_some_and(|it| it.fract() == 0.0 && it < 2400.0 && it % 100.0 < 60.0)
        && !token.text.contains('.')
}
