//! The values that follow a measure's name: one, a range, or a trend.

use std::ops::Range;

use notewright_chart::MeasureKey;
use notewright_chart::dosing::Dose;
use notewright_chart::quantity::{Quantity, Unit};

use super::dates;
use super::measures::{self, Name, TERMS, Term};
use crate::context::Effect;
use crate::cues::Kind;
use crate::sentence::{Role, Sentence};
use crate::{Claim, Mood, When};

/// One value, or the ends of a range.
pub struct Figure {
    pub end: usize,
    pub values: Vec<(Range<usize>, MeasureKey, Quantity)>,
    pub is_range: bool,
    /// It has the unit of a dose.
    is_dose: bool,
}

pub fn find(sentence: &mut Sentence, names: &[Name]) {
    for name in names {
        if let Some(measure) = &name.measure {
            find_series(sentence, name, measure);
        }
    }
    find_unnamed_saturations(sentence);
}

fn find_series(sentence: &mut Sentence, name: &Name, measure: &MeasureKey) {
    let (mut at, mut gap_start, mut is_astray) = (name.tokens.end, name.tokens.end, false);
    let mut previous: Option<(usize, Quantity)> = None;
    while at < sentence.len()
        && !matches!(sentence.roles[at], Role::Claimed(Kind::Word | Kind::Drug | Kind::Value | Kind::Culture))
    {
        // Straight after a name, "1:16" is a titer and no time of day. The "52" of "8/52" is no value.
        let is_titer = at == name.tokens.end && sentence.is(at, "1") && sentence.is(at + 1, ":");
        let is_divisor = sentence.follows(at, "/")
            && sentence.tokens[at - 2].figures().is_some()
            && !sentence.is_claimed(at - 2);
        let is_free = (sentence.roles[at] == Role::Free && !is_divisor)
            || is_titer
            || ["[", "(", "<", ">"].iter().any(|sign| sentence.is(at, sign));
        let Some(figure) = read_figure(sentence, at, measure).filter(|_| is_free) else {
            let is_flag = sentence.tokens[at].is_all_capitals() && sentence.tokens[at].text.len() == 1;
            is_astray |= (sentence.roles[at] == Role::Free && !is_flag) || sentence.is_claimed(at);
            at += 1;
            continue;
        };
        let gap = gap_start..at;
        let quantity = figure.values[0].2;
        let is_direct = sentence.tokens[gap.clone()].iter().all(|token| token.is_sign() && !token.is(","));
        let is_possible = measure.ranges().is_none_or(|ranges| ranges.scale_of(&quantity).is_some());
        let is_led = is_led_to(sentence, at);
        let fits = match previous {
            None if is_direct && !name.is_condition => is_possible || !sentence.tokens[at].is_joined,
            None => {
                let has_comma = gap.clone().any(|at| sentence.roles[at] == Role::Comma);
                let is_inverted = has_comma
                    && gap.len() == 1
                    && (sentence.ends_clause(figure.end) || quantity.unit.is_some());
                (is_possible || sentence.is_unfinished(figure.end) || has_mood(sentence, at))
                    && (!is_astray || (is_led && !name.is_condition))
                    && (!has_comma
                        || is_inverted
                        || (gap.len() > 1 && !sentence.follows(at, ","))
                        || (!is_astray && has_mood(sentence, at - 1)))
                    && !sentence.follows(at, "for")
                    && !(name.is_condition && has_mood(sentence, at))
            }
            Some((index, last)) => {
                // "(150-165)/(84-92) 165/92".
                let follows_range = gap.is_empty() && sentence.found[index].usual_time == When::Within(24);
                let is_alike = (0.5..2.0).contains(&(quantity.number / last.number))
                    && (quantity.lower.is_some() == last.lower.is_some() || follows_range);
                let is_linked = is_led
                    || (gap.clone().any(|at| sentence.tokens[at].is_sign() && !sentence.is(at, ","))
                        && !is_astray);
                let is_usable = is_possible || sentence.is_unfinished(figure.end) || has_mood(sentence, at);
                is_usable && (is_linked || (is_alike && !is_astray))
            }
        };
        if !fits {
            // What follows is about that other number.
            if is_astray && previous.is_some() {
                return;
            }
            (at, is_astray) = (figure.end, true);
            continue;
        }
        let is_change = sentence.ends(&TERMS, at, |term| matches!(term, Term::Change)).is_some()
            && !sentence.follows(at, "to")
            || (sentence.follows(at, "+") || sentence.follows(at, "-"))
                && sentence.tokens[at].is_joined
                && !sentence.tokens[at - 1].is_joined;
        // After "recheck K at" comes a time of day.
        let is_clock =
            sentence.follows(at, "at") || (!is_possible && dates::is_military_time(&sentence.tokens[at]));
        let is_planned =
            is_clock && sentence.has_cue_ending(name.tokens.start, |it| *it == Effect::Time(When::Latest));
        let (is_dose, end) = (figure.is_dose, figure.end);
        let index = add(sentence, name.tokens.start, at, figure);
        let usual_time = time_by_layout(sentence, &gap, previous, quantity, end);
        let found = &mut sentence.found[index];
        found.follows = previous.map(|(index, _)| index);
        found.effects.extend((is_dose || is_change).then_some(Effect::Mood(Mood::Amount)));
        found.effects.extend(is_planned.then_some(Effect::Time(When::Future)));
        found.effects.extend(name.edge.filter(|_| previous.is_none()).map(Effect::Edge));
        if found.usual_time == When::Unstated {
            found.usual_time =
                if name.is_condition && previous.is_none() { When::Sometime } else { usual_time };
        }
        (previous, at, gap_start, is_astray) = (Some((index, quantity)), end, end, false);
    }
}

/// Whether the word before a number leads up to a value of the measure in hand.
fn is_led_to(sentence: &Sentence, at: usize) -> bool {
    let is_of_a_value = |it: &Effect| {
        matches!(it, Effect::Time(_) | Effect::Edge(_) | Effect::PastTense(_) | Effect::Mood(Mood::Limit))
    };
    let end = at
        - usize::from(sentence.follows(at, "of") || sentence.follows(at, "at") || sentence.follows(at, "~"));
    sentence.follows(at, "vs")
        || sentence.follows(at, "to") && sentence.roles[at - 2] != Role::Free
        || sentence.has_cue_ending(end, is_of_a_value)
        || sentence.has_cue_ending(at, is_of_a_value)
}

fn has_mood(sentence: &Sentence, at: usize) -> bool {
    sentence.has_cue_ending(at, |it| matches!(it, Effect::Mood(_) | Effect::Says(_)))
}

/// Brackets and arrows say which of two values is the earlier.
fn time_by_layout(
    sentence: &Sentence,
    gap: &Range<usize>,
    previous: Option<(usize, Quantity)>,
    quantity: Quantity,
    end: usize,
) -> When {
    let has = |sign| gap.clone().any(|at| sentence.is(at, sign));
    let next = (end..sentence.len()).find(|&at| !sentence.is(at, "*"));
    let leads_on = next.is_some_and(|next| {
        let is_arrow = sentence.is(next, "→") || sentence.is(next, "to") || sentence.is(next, ">");
        is_arrow && sentence.tokens.get(next + 1).is_none_or(|it| it.figures().is_some())
    });
    match previous {
        _ if leads_on => When::Earlier,
        None => When::Unstated,
        Some((index, last)) if has("(") && quantity.unit.is_some() && quantity.unit != last.unit => {
            sentence.found[index].usual_time
        }
        Some((index, _)) if sentence.found[index].usual_time == When::Within(24) && !has("(") => {
            When::Unstated
        }
        Some(_) if has("→") || has(">") => When::Unstated,
        Some(_) if has("←") || has("(") || has("vs") => When::Earlier,
        Some(_) if sentence.has_cue_ending(gap.end, |it| *it == Effect::PastTense(false)) => When::Unstated,
        Some((index, _)) if has("to") && sentence.follows(sentence.found[index].tokens.start, "from") => {
            When::Unstated
        }
        Some(_) => When::Sometime,
    }
}

/// Returns its place among what was found.
pub fn add(sentence: &mut Sentence, name: usize, start: usize, figure: Figure) -> usize {
    let statement = sentence.bytes(&(name..figure.end));
    let found = sentence.add(start..figure.end, Kind::Value, Claim::Number);
    found.claims = figure
        .values
        .into_iter()
        .map(|(span, measure, quantity)| (span, Claim::Value { measure, quantity }))
        .collect();
    found.statement = statement;
    found.usual_time = if figure.is_range { When::Within(24) } else { When::Unstated };
    sentence.found.len() - 1
}

/// "4.1 mEq/L", "120/80", "<5", "108-118", "[98.5 °F-98.7 °F]" and "(150-165)/(84-92)".
pub fn read_figure(sentence: &Sentence, start: usize, measure: &MeasureKey) -> Option<Figure> {
    let is_pressure = measure.as_str() == "blood pressure";
    let upper = read_span(sentence, start, measure)?;
    let has_slash = sentence.is(upper.end, "/") || (is_pressure && sentence.is(upper.end, "over"));
    let lower = read_span(sentence, upper.end + 1, measure).filter(|_| has_slash);
    match lower {
        Some(lower) if is_pressure && !upper.is_range && !lower.is_range => {
            let ((span, _, quantity), (other, _, diastolic)) = (&upper.values[0], &lower.values[0]);
            let pair = Quantity { lower: Some(diastolic.number), ..*quantity };
            let mut figure = Figure { values: vec![(span.start..other.end, measure.clone(), pair)], ..lower };
            // "110/60-130/80".
            if let Some(other) =
                read_figure(sentence, figure.end + 1, measure).filter(|_| sentence.is(figure.end, "-"))
            {
                figure = Figure { values: [figure.values, other.values].concat(), is_range: true, ..other };
            }
            Some(figure)
        }
        Some(lower) if is_pressure => {
            let named = |figure: Figure, name| {
                figure
                    .values
                    .into_iter()
                    .map(move |(span, _, it)| (span, MeasureKey::of_chart_name(name), it))
            };
            let end = lower.end;
            Some(Figure {
                values: named(upper, "sbp").chain(named(lower, "dbp")).collect(),
                end,
                is_range: true,
                is_dose: false,
            })
        }
        Some(_) if upper.values[0].2.unit.is_none() => None,
        _ if is_pressure && !sentence.is_unfinished(upper.end + usize::from(has_slash)) => {
            let values = upper
                .values
                .into_iter()
                .map(|(span, _, it)| (span, MeasureKey::of_chart_name("sbp"), it))
                .collect();
            Some(Figure { values, ..upper })
        }
        _ => Some(upper),
    }
}

/// A value or a range, perhaps in brackets of its own.
fn read_span(sentence: &Sentence, start: usize, measure: &MeasureKey) -> Option<Figure> {
    let is_bracketed = sentence.is(start, "[") || sentence.is(start, "(");
    let mut figure = read_one(sentence, start + usize::from(is_bracketed), measure)?;
    // "[98.1 °F (36.7 °C)-98.8 °F (37.1 °C)]".
    let in_other_unit = |figure: &Figure| {
        let other = read_one(sentence, figure.end + 1, measure)
            .filter(|_| sentence.is(start, "[") && sentence.is(figure.end, "("));
        other.map_or(figure.end, |other| other.end + 1)
    };
    let dash = in_other_unit(&figure);
    if let Some(high) = read_one(sentence, dash + 1, measure).filter(|_| {
        sentence.is(dash, "-") && !sentence.is(dash + 2, "/")
            || sentence.is(dash, "-") && measure.as_str() == "blood pressure"
    }) {
        let unit = high.values[0].2.unit;
        figure.values[0].2.unit = figure.values[0].2.unit.or(unit);
        figure = Figure {
            end: in_other_unit(&high),
            values: [figure.values, high.values].concat(),
            is_range: true,
            ..high
        };
    }
    if !is_bracketed {
        return Some(figure);
    }
    let closes = sentence.is(figure.end, "]")
        || (sentence.is(figure.end, ")") && figure.is_range && measure.as_str() == "blood pressure");
    closes.then(|| Figure { end: figure.end + 1, is_range: true, ..figure })
}

pub fn read_one(sentence: &Sentence, start: usize, measure: &MeasureKey) -> Option<Figure> {
    let tokens = sentence.unclaimed(start);
    let (mut quantity, length) = Quantity::read(tokens)?;
    let (figures, mut end) = (start..start + length, start + length);
    // After another value, ">" is an arrow.
    if quantity.bound.is_some() && start > 0 && sentence.roles[start - 1] == Role::Claimed(Kind::Value) {
        return None;
    }
    let unit = Unit::read(&tokens[length..]);
    let is_dose = unit.is_none()
        && Dose::read(&tokens[length - 1..]).is_some_and(|(dose, length)| {
            end += if dose.unit.is_some() && dose.least == dose.most { length - 1 } else { 0 };
            end > figures.end
        });
    if let Some((unit, length)) = unit {
        let is_foreign = ["%", "kg", "lb", "C", "F", "cm"].contains(&unit.name())
            && measure.ranges().is_some_and(|it| !it.has_unit(unit));
        if is_foreign {
            return None;
        }
        (quantity.unit, end) = (Some(unit), end + length);
    } else if !is_dose {
        let next = sentence.tokens.get(end);
        let is_flag = next.is_some_and(|it| {
            (it.text == "H" || it.text == "L")
                && (quantity.decimals > 0 || quantity.number > 15.0 && measure.as_str() != "heart rate")
        });
        let is_decade = next.is_some_and(|it| it.is_joined && (it.is("s") || it.is("'")));
        let is_name = next.is_some_and(|it| it.is_joined && it.is_word()) && sentence.tokens[start].is_joined;
        let is_clock = sentence.is(end, ":")
            && sentence.tokens.get(end + 1).is_some_and(|it| it.is_joined && it.figures().is_some());
        if !is_flag && (is_decade || is_name || is_clock || measures::is_counted(sentence, end)) {
            return None;
        }
    }
    // "90s" is a range of its own, and no value.
    if quantity.unit.is_some_and(|unit| unit.name() == "s")
        && measure.ranges().is_some_and(|it| !it.scales.iter().any(|it| it.unit.name() == "s"))
    {
        return None;
    }
    Some(Figure {
        end,
        values: vec![(sentence.bytes(&figures), measure.clone(), quantity)],
        is_range: false,
        is_dose,
    })
}

/// "94% RA".
fn find_unnamed_saturations(sentence: &mut Sentence) {
    for at in 0..sentence.len() {
        if sentence.roles[at] != Role::Free
            || sentence.tokens[at].figures().is_none_or(|number| number < 60.0)
        {
            continue;
        }
        let saturation = read_figure(sentence, at, &MeasureKey::of_chart_name("spo2")).filter(|figure| {
            sentence.is(figure.end - 1, "%")
                && sentence.starts(&TERMS, figure.end, |term| matches!(term, Term::Oxygen)).is_some()
        });
        if let Some(figure) = saturation {
            add(sentence, at, at, figure);
        }
    }
}

/// What the values of one series say of each other, once each has its cues.
pub fn settle_series(sentence: &mut Sentence) {
    let values: Vec<_> =
        (0..sentence.found.len()).filter(|&index| sentence.found[index].kind == Kind::Value).collect();
    for &index in &values {
        let Some(previous) = sentence.found[index].follows else { continue };
        let (earlier, later) =
            (sentence.found[previous].context.clone(), sentence.found[index].context.clone());
        let is_span = sentence.follows(sentence.found[index].tokens.start, "to")
            || sentence.follows(sentence.found[index].tokens.start, "and");
        if is_span
            && !sentence.follows(sentence.found[previous].tokens.start, "from")
            && sentence.found[previous].tokens.end + 1 == sentence.found[index].tokens.start
        {
            // "Baseline of 1.1 to 1.2" and "ran 160 to 280 overnight" share what is said of either end.
            let time = if [When::Earlier, When::Unstated].contains(&earlier.time) {
                later.time
            } else {
                earlier.time
            };
            (sentence.found[index].context.time, sentence.found[index].context.mood) = (time, earlier.mood);
        } else if earlier.time == When::Unstated
            && later.mood == Mood::Affirmed
            && later.edge.is_none()
            && matches!(later.time, When::Now | When::Today | When::Latest | When::Sometime)
        {
            sentence.found[previous].context.time = When::Sometime;
        }
    }
    // In "Na 128, K 3.1 on admission" the time may be that of both.
    let firsts: Vec<_> =
        values.iter().copied().filter(|&index| sentence.found[index].follows.is_none()).collect();
    for pair in firsts.windows(2).rev() {
        let is_alone = !values.iter().any(|&index| sentence.found[index].follows == Some(pair[0]));
        let (next, is_last) = (&sentence.found[pair[1]], pair[1] == values[values.len() - 1]);
        let is_shared = (is_last
            && matches!(next.context.time, When::Admission | When::DaysAgo(_))
            && next.context.edge.is_none())
            || next.effects.contains(&Effect::Time(When::Sometime));
        if is_alone && is_shared && sentence.found[pair[0]].context.time == When::Unstated {
            sentence.found[pair[0]].context.time = When::Sometime;
            sentence.found[pair[0]].effects.push(Effect::Time(When::Sometime));
        }
    }
    // After a measure that has only past values, as in "Cr 1.4 on arrival, peaked 6.4, bicarb 17", the story goes on.
    for pair in firsts.windows(2) {
        let mut series = values
            .iter()
            .filter(|&&it| (pair[0]..pair[1]).contains(&it))
            .map(|&it| &sentence.found[it].context);
        let is_story = series.all(|it| {
            it.edge.is_some() && it.time != When::Unstated
                || matches!(it.time, When::Admission | When::DaysAgo(2..) | When::Sometime | When::Earlier)
                || (it.edge.is_some() && it.is_past_tense)
        });
        if is_story && pair[0] < pair[1] && sentence.found[pair[1]].context.time == When::Unstated {
            sentence.found[pair[1]].context.time = When::Sometime;
        }
    }
    for index in 0..sentence.found.len() {
        let start = sentence.found[index].statement.start;
        let own = values
            .iter()
            .map(|&value| &sentence.found[value])
            .filter(|it| it.statement.start == start && it.context.mood == Mood::Affirmed);
        let own: Vec<_> = own.collect();
        let time = own.first().map(|it| it.context.time).filter(|_| own.len() == 1);
        let stated = own.iter().filter_map(|it| match &it.claims[..] {
            [(_, Claim::Value { quantity, .. })] if it.context.time != When::Remote => Some((
                *quantity,
                it.context.edge.is_some()
                    || (!it.context.is_present()
                        && !matches!(it.context.time, When::Sometime | When::Unstated)),
            )),
            _ => None,
        });
        let stated: Vec<_> = stated.collect();
        let found = &mut sentence.found[index];
        if let [(_, Claim::Judgement(judgement))] = &mut found.claims[..] {
            judgement.values = stated;
            // "Fever of 101.2 yesterday" dates the fever.
            if let Some(time) = time.filter(|time| {
                found.context.time == When::Unstated && judgement.level.is_some() && *time != When::Sometime
            }) {
                found.context.time = time;
            }
        }
    }
}
