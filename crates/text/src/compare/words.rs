//! Words against numbers: "afebrile", "normal", "stable", "rising". Only what is plainly wrong is contradicted.

use notewright_chart::MeasureKey;
use notewright_chart::lexer::lex;
use notewright_chart::quantity::{Quantity, Ranges};

use super::results::{Result, TREND_HOURS, is_sharply_worse, run};
use super::{Aspect, Comparison, Facts, Verdict};
use crate::{Context, Judgement, Level, Mention, Mood, Row, Says, Section, When, Wording};

/// A bare "afebrile" speaks of so many hours: the night and the evening before it.
const UNSTATED_HOURS: f64 = 16.0;

type Judged = (Verdict, Vec<Row>);
const UNKNOWN: Judged = (Verdict::Unknown, Vec::new());

impl Facts {
    /// None where a measure is only named.
    pub(super) fn compare_words(
        &self,
        line: &str,
        mention: &Mention,
        judgement: &Judgement,
    ) -> Option<Comparison> {
        let context = &mention.context;
        if judgement.level.is_none() && context.says.is_none_or(|says| says == Says::Persisting) {
            return None;
        }
        let is_stated = Context { mood: Mood::Affirmed, ..context.clone() }.is_fact()
            && context.time != When::Remote
            && !(judgement.is_adjective && self.is_in_a_problems_name(line, mention));
        let each: Vec<_> = judgement
            .measures
            .iter()
            .filter_map(|it| Some(self.judge(judgement, context, it, it.ranges()?)))
            .collect();
        // "LFTs normal" needs all of them, and "LFTs rising" one.
        let needs_all = matches!(context.says, Some(Says::Normal | Says::Stable | Says::Resolved))
            || context.mood == Mood::Negated;
        let (verdict, rows) = if needs_all {
            each.into_iter().max_by_key(|it| it.0)
        } else {
            each.into_iter().min_by_key(|it| it.0)
        }
        .unwrap_or(UNKNOWN);
        let cue = context.cue.as_ref().filter(|_| !judgement.is_adjective);
        let span = cue.map_or(mention.span.clone(), |cue| {
            let both = cue.start.min(mention.span.start)..cue.end.max(mention.span.end);
            if judgement.level.is_some() && both.len() <= 60 { both } else { cue.clone() }
        });
        Some(Comparison::new(mention, Aspect::Words, verdict.if_stated(is_stated)).at(&span).resting_on(rows))
    }

    /// As "hypertensive" is in "hypertensive chronic kidney disease".
    fn is_in_a_problems_name(&self, line: &str, mention: &Mention) -> bool {
        let Mention { span, sentence, .. } = mention;
        let (before, after) = (line.get(sentence.start..span.start), line.get(span.end..sentence.end));
        let (before, after) = (lex(before.unwrap_or_default()), lex(after.unwrap_or_default()));
        let word = line.get(span.clone()).unwrap_or_default();
        let pairs = [
            before.last().filter(|it| it.is_word()).map(|it| format!("{} {word}", it.text)),
            after.first().filter(|it| it.is_word()).map(|it| format!("{word} {}", it.text)),
        ];
        pairs.iter().flatten().any(|pair| self.chart.problems.iter().any(|it| Wording::of(it).has(pair)))
    }

    fn judge(
        &self,
        judgement: &Judgement,
        context: &Context,
        measure: &MeasureKey,
        ranges: &Ranges,
    ) -> Judged {
        let says = context.says.filter(|_| !judgement.is_adjective).map(|says| match says {
            Says::Rising | Says::High if judgement.is_function => Says::Better,
            Says::Falling | Says::Low if judgement.is_function => Says::Worse,
            // An anemia that is rising is a matter of taste.
            Says::Rising | Says::Falling | Says::High | Says::Low | Says::Normal
                if judgement.level.is_some() =>
            {
                Says::Persisting
            }
            says => says,
        });
        let named = judgement.level.map(|level| self.judge_name(level, judgement, context, measure, ranges));
        let is_affirmed = context.mood == Mood::Affirmed;
        let said = match says {
            _ if named.as_ref().is_some_and(|it| it.0 == Verdict::Contradicted) => None,
            None | Some(Says::Persisting) => None,
            Some(_) if !is_affirmed => Some(UNKNOWN),
            Some(Says::Normal) => Some(self.judge_level(Level::Normal, true, context, measure, ranges)),
            Some(Says::High) => Some(self.judge_level(Level::High, true, context, measure, ranges)),
            Some(Says::Low) => Some(self.judge_level(Level::Low, true, context, measure, ranges)),
            Some(says) => Some(self.judge_course(says, judgement, context, measure, ranges)),
        };
        said.or(named).unwrap_or(UNKNOWN)
    }

    /// "Hypokalemic", "no fever", "# Hyponatremia".
    fn judge_name(
        &self,
        level: Level,
        judgement: &Judgement,
        context: &Context,
        measure: &MeasureKey,
        ranges: &Ranges,
    ) -> Judged {
        let is_so = context.mood != Mood::Negated;
        let is_dated = matches!(context.time, When::Now | When::Today | When::Overnight | When::Within(_));
        let is_vital = self.results_of(measure).last().is_some_and(|it| it.row.0 == Section::Vitals);
        let speaks_of_now = judgement.is_adjective
            || (context.says.is_none_or(|it| it == Says::Persisting) && (is_dated || context.says.is_some()))
            || (!is_so && !is_vital);
        match level {
            Level::NotHigh if is_so => self.judge_level(Level::High, false, context, measure, ranges),
            Level::NotHigh | Level::Normal if !is_so => UNKNOWN,
            _ if speaks_of_now => self.judge_level(level, is_so, context, measure, ranges),
            _ if !is_so => UNKNOWN,
            _ => {
                // A problem's name is wrong only if the chart has its opposite instead, or the whole stay without it.
                let is_whole_stay = self.chart.admitted.is_some()
                    && context.is_present()
                    && context.says.is_none()
                    && measure.as_str() != "creatinine"
                    && self.pool(measure, &Context { time: When::Sometime, ..context.clone() }).is_complete;
                let all = self.results_of(measure);
                let opposite = if level == Level::High { Level::Low } else { Level::High };
                let rival = all.iter().rev().find(|it| is_at(opposite, it, ranges) == Some(true));
                match all.iter().rev().find(|it| is_at(level, it, ranges) != Some(false)) {
                    Some(result) => (
                        Verdict::Supported.if_stated(is_at(level, result, ranges) == Some(true)),
                        vec![result.row],
                    ),
                    None => rival
                        .or(all.last().filter(|_| is_whole_stay))
                        .filter(|_| !is_vital && measure.as_str() != "glucose")
                        .map_or(UNKNOWN, |it| (Verdict::Contradicted, vec![it.row])),
                }
            }
        }
    }

    fn judge_level(
        &self,
        level: Level,
        is_so: bool,
        context: &Context,
        measure: &MeasureKey,
        ranges: &Ranges,
    ) -> Judged {
        let mut pool = self.pool(measure, context);
        let Some(latest) = pool.results.last().copied() else { return UNKNOWN };
        let is_vital = latest.row.0 == Section::Vitals;
        // That something never happened is a claim about every result of the span.
        let is_of_a_span = match context.time {
            When::Within(hours) => {
                pool.results.retain(|it| is_so || it.hours_ago <= f64::from(hours));
                true
            }
            When::Unstated
                if is_vital && !context.is_past_tense && (is_so || measure.as_str() == "temperature") =>
            {
                pool.results = self
                    .results_of(measure)
                    .iter()
                    .filter(|it| it.hours_ago <= UNSTATED_HOURS.max(latest.hours_ago))
                    .collect();
                true
            }
            time => time == When::Overnight,
        };
        let agrees = |result: &Result| is_at(level, result, ranges).map(|is| is == is_so);
        let is_of_each =
            is_of_a_span && (!is_so || level == Level::Normal) && (level != Level::Normal || !is_vital);
        let wrong = if is_of_each {
            pool.results.iter().rev().find(|it| agrees(it) == Some(false))
        } else {
            pool.results.last().filter(|_| pool.results.iter().all(|it| agrees(it) == Some(false)))
        };
        // Most sugars are fingersticks, which a chart seldom has.
        let can_tell = pool.is_complete
            && !(measure.as_str() == "glucose" && is_so)
            && (context.is_present()
                || is_of_a_span
                || matches!(context.time, When::Unstated | When::Admission | When::DaysAgo(_)));
        match wrong {
            Some(result) => (Verdict::Contradicted.wrong_only_if(can_tell), vec![result.row]),
            None => {
                let is_borne_out = if is_of_each {
                    pool.results.iter().all(|it| agrees(it) == Some(true))
                } else {
                    agrees(latest) == Some(true)
                };
                let is_timely = context.is_present() || is_of_a_span || context.time == When::Unstated;
                // "She was afebrile" may mean the night, so a fever within it takes the support away.
                let is_doubted = !is_so
                    && is_vital
                    && context.time == When::Unstated
                    && self
                        .results_of(measure)
                        .iter()
                        .any(|it| it.hours_ago <= 24.0 && agrees(it) != Some(true));
                (
                    Verdict::Supported
                        .if_stated(is_borne_out && pool.is_complete && is_timely && !is_doubted),
                    vec![latest.row],
                )
            }
        }
    }

    fn judge_course(
        &self,
        says: Says,
        judgement: &Judgement,
        context: &Context,
        measure: &MeasureKey,
        ranges: &Ranges,
    ) -> Judged {
        let all = self.results_of(measure);
        let Some((latest, before)) = all.split_last() else { return UNKNOWN };
        let recent: Vec<_> =
            before.iter().filter(|it| it.hours_ago <= latest.hours_ago + TREND_HOURS).collect();
        let previous =
            recent.iter().rev().find(|it| it.hours_ago >= latest.hours_ago + 10.0).or(recent.last()).copied();
        let rows = || [Some(latest), previous].into_iter().flatten().map(|it| it.row).collect();
        let ill_side = judgement.level.or_else(|| ill_side(all, ranges));
        let must_rise = match (says, ill_side) {
            (Says::Rising, _) | (Says::Better, Some(Level::Low)) | (Says::Worse, Some(Level::High)) => {
                Some(true)
            }
            (Says::Falling, _) | (Says::Better, Some(Level::High)) | (Says::Worse, Some(Level::Low)) => {
                Some(false)
            }
            _ => None,
        };
        let sign = |must_rise: bool| if must_rise { 1.0 } else { -1.0 };
        let of = |is_earlier: bool| judgement.values.iter().find(|it| it.1 == is_earlier).map(|it| it.0);
        if let (Some(must_rise), Some(from), Some(to)) = (must_rise, of(true), of(false))
            && from.unit.zip(to.unit).is_none_or(|(one, other)| one == other)
            && judgement.values.len() == 2
        {
            let is_reversed = sign(must_rise) * (to.number - from.number) < 0.0;
            return (
                Verdict::of(!is_reversed)
                    .wrong_only_if(matches!(says, Says::Rising | Says::Falling) || context.is_present()),
                rows(),
            );
        }
        let is_anchored = |value: &(Quantity, bool)| value.1 || latest.is(&value.0, Some(ranges));
        let is_noisy = (latest.row.0 == Section::Vitals && measure.as_str() != "weight")
            || measure.as_str().ends_with("glucose");
        let is_of_now = matches!(
            context.time,
            When::Unstated | When::Now | When::Today | When::Latest | When::Overnight | When::Within(_)
        ) && (!context.is_past_tense || !judgement.values.is_empty() || !self.is_discharge)
            && judgement.values.iter().all(is_anchored)
            && latest.hours_ago <= 48.0;
        if !is_of_now || (is_noisy && says != Says::Resolved) {
            return UNKNOWN;
        }
        let step = ranges.step_at(latest.value.min(previous.map_or(f64::MAX, |it| it.value)));
        let run = run(all);
        let verdict = match (says, must_rise, previous) {
            (Says::Resolved, ..) => {
                ill_side.map_or(Verdict::Unknown, |side| judge_resolved(side, latest, all, measure, ranges))
            }
            (Says::Stable, _, Some(previous)) => {
                let change = (latest.value - previous.value).abs();
                let are_normal = [latest, previous].iter().all(|it| ranges.normal.contains(&it.value));
                if is_sharply_worse(latest, &run[0], ranges) && change < 1.4 * step {
                    let verdict = Verdict::Contradicted.wrong_only_if(change >= step / 4.0);
                    return (verdict, vec![latest.row, run[0].row]);
                } else if change < step {
                    Verdict::Supported
                } else {
                    Verdict::Contradicted.wrong_only_if(change >= 1.4 * step && !are_normal)
                }
            }
            (_, Some(must_rise), Some(previous)) => {
                let gain = |from: &Result| sign(must_rise) * (latest.value - from.value);
                let is_against_all = recent.iter().all(|it| gain(it) <= 0.0)
                    && (recent.iter().any(|it| gain(it) <= -step / 2.0)
                        || (recent.len() > 1 && says != Says::Better));
                let runs_against = run.len() > 2 && gain(previous) < 0.0 && gain(&run[0]) <= -step;
                let has_turned = recent.last().is_some_and(|last| gain(last) >= step / 2.0);
                if gain(previous) > 0.0 {
                    Verdict::Supported
                } else {
                    Verdict::Contradicted.wrong_only_if(
                        (gain(previous) <= -step || is_against_all || runs_against) && !has_turned,
                    )
                }
            }
            _ => Verdict::Unknown,
        };
        (verdict, rows())
    }
}

/// A kidney's baseline is the patient's own, so there only little recovery counts against the word.
fn judge_resolved(
    side: Level,
    latest: &Result,
    all: &[Result],
    measure: &MeasureKey,
    ranges: &Ranges,
) -> Verdict {
    let limit = *if side == Level::High { ranges.normal.end() } else { ranges.normal.start() };
    let excess = |value: f64| if side == Level::High { value - limit } else { limit - value };
    let worst =
        all.iter().filter(|it| it.hours_ago <= 14.0 * 24.0).map(|it| excess(it.value)).fold(0.0, f64::max);
    let least = all.iter().map(|it| excess(it.value)).fold(f64::MAX, f64::min);
    let has_baseline = measure.as_str() == "creatinine";
    let is_far = excess(latest.value)
        > ranges.step_at(limit) * if latest.row.0 == Section::Vitals { 0.5 } else { 0.9 };
    match excess(latest.value) {
        ..=0.0 => Verdict::Supported,
        left => Verdict::Contradicted
            .wrong_only_if(is_far && (!has_baseline || (left > 0.7 * worst && left > least + 0.25))),
    }
}

/// The side on which the measure has lately been abnormal, or the only one that it has.
fn ill_side(results: &[Result], ranges: &Ranges) -> Option<Level> {
    match (*ranges.normal.start() == f64::MIN, *ranges.normal.end() == f64::MAX) {
        (true, true) => None,
        (true, _) => Some(Level::High),
        (_, true) => Some(Level::Low),
        _ => {
            let has = |level| results.iter().rev().take(4).any(|it| is_at(level, it, ranges) == Some(true));
            [Level::High, Level::Low]
                .into_iter()
                .find(|level| has(*level))
                .filter(|_| has(Level::High) != has(Level::Low))
        }
    }
}

/// None where it is too close to say, or the measure has no such limit.
fn is_at(level: Level, result: &Result, ranges: &Ranges) -> Option<bool> {
    let beyond = |limit: f64, excess: f64| {
        let step = ranges.step_at(limit);
        match excess {
            _ if limit.abs() == f64::MAX || result.quantity.bound.is_some() && excess > 0.0 => None,
            _ if excess > step / 4.0 => Some(true),
            _ if excess <= -step && !(result.is_abnormal && excess > -2.0 * step) => Some(false),
            _ => None,
        }
    };
    let (low, high) = (*ranges.normal.start(), *ranges.normal.end());
    match level {
        Level::High | Level::NotHigh => beyond(high, result.value - high),
        Level::Low => beyond(low, low - result.value),
        Level::Normal if low == f64::MIN && high == f64::MAX => None,
        Level::Normal if ranges.normal.contains(&result.value) => (!result.is_abnormal).then_some(true),
        Level::Normal => {
            let limit = if result.value > high { high } else { low };
            ((result.value - limit).abs() > ranges.step_at(limit) * 0.75 && result.quantity.bound.is_none())
                .then_some(false)
        }
    }
}
