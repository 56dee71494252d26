//! A lab or vital value, judged at the time that the note gives it.

use notewright_chart::MeasureKey;
use notewright_chart::quantity::{Bound, Quantity, Ranges};

use super::results::{Pool, Result};
use super::{Aspect, Comparison, Facts, Verdict};
use crate::{Claim, Context, Edge, Mention, Row, When};

impl Facts {
    pub(super) fn compare_value(
        &self,
        line: &str,
        mention: &Mention,
        measure: &MeasureKey,
        stated: &Quantity,
    ) -> Vec<Comparison> {
        let value = self.compare_number(mention, measure, stated);
        let rest = mention.span.end..mention.statement.end;
        // In a list or a range, the statement's end belongs to its last number.
        let has_unit = line[rest.clone()].contains(|it: char| it.is_alphabetic() || it == '%')
            && !line[rest.clone()].trim_start().starts_with(['/', '-']);
        let unit = has_unit.then(|| {
            let result = self
                .results_of(measure)
                .iter()
                .find(|it| value.rows.first() == Some(&it.row))
                .zip(stated.unit);
            let is_charted = result.is_some_and(|(it, unit)| {
                it.quantity.unit == Some(unit) || measure.ranges().is_some_and(|ranges| ranges.has_unit(unit))
            });
            Comparison::new(mention, Aspect::Unit, Verdict::Supported.if_stated(is_charted)).at(&rest)
        });
        [value].into_iter().chain(unit).collect()
    }

    fn compare_number(&self, mention: &Mention, measure: &MeasureKey, stated: &Quantity) -> Comparison {
        let verdict = |verdict| Comparison::new(mention, Aspect::Value, verdict);
        let (context, ranges, all) = (&mention.context, measure.ranges(), self.results_of(measure));
        let Some(latest) = all.last().filter(|_| context.is_fact()) else { return verdict(Verdict::Unknown) };
        let is_stated = |result: &&&Result| result.is(stated, ranges);
        let (pool, meant) = self.meant(measure, context);
        // A bare "K >4" is a goal. Only a test that is reported as a bound can be misquoted as one.
        let is_loose_bound = stated.bound.is_some_and(|bound| {
            bound == Bound::Above
                || !(measure.as_str() == "troponin" || all.iter().any(|it| it.quantity.bound.is_some()))
        });
        if let Some(result) = meant.iter().rev().find(is_stated) {
            let is_exact = result.quantity.bound == stated.bound
                && result.quantity.lower.is_some() == stated.lower.is_some()
                && (stated.decimals == result.quantity.decimals
                    || result.like(stated, ranges) != result.text);
            return verdict(
                Verdict::Supported
                    .if_stated(is_exact && (context.time != When::Sometime || context.edge.is_some())),
            )
            .resting_on([result.row]);
        }
        let is_plausible = match context.edge {
            Some(edge) => self.may_be_edge(&pool, edge, stated, measure, context),
            None => pool.results.iter().any(|it| is_stated(&it) || is_rounded_end(it, stated, context)),
        };
        let former = all.iter().rev().find(|it| it.is(stated, ranges));
        let is_today = context.time == When::Today && former.is_some() && latest.is_timed;
        let is_outdone = context
            .edge
            .zip(meant.last())
            .is_some_and(|(edge, worst)| is_beyond(worst, edge, stated, ranges));
        let can_tell = (pool.is_complete || is_today || is_outdone)
            && (context.is_present() || !self.is_in_earlier_notes(measure, stated, former));
        let has_other_shape = stated.lower.is_some() != latest.quantity.lower.is_some();
        if is_plausible || is_loose_bound || has_other_shape || !can_tell {
            return verdict(Verdict::Unknown);
        }
        let is_stale = former.is_some_and(|former| {
            pool.results.first().is_none_or(|first| former.hours_ago >= first.hours_ago)
        }) && context.edge.is_none();
        let others = pool.results.iter().rev().filter(|_| context.edge.is_none() && context.is_present());
        let truths: Vec<_> = meant.iter().rev().chain(others).collect();
        verdict(if is_stale { Verdict::Stale } else { Verdict::Contradicted })
            .resting_on(
                truths
                    .iter()
                    .map(|it| it.row)
                    .take(1)
                    .chain(former.or(truths.is_empty().then_some(latest)).map(|it| it.row)),
            )
            .offering(truths.iter().map(|it| it.like(stated, ranges)))
    }

    /// The results of the context's time, and those of them that it means exactly, the likeliest last.
    fn meant(&self, measure: &MeasureKey, context: &Context) -> (Pool<'_>, Vec<&Result>) {
        let is_daily = measure.as_str() == "temperature" && !self.is_discharge;
        let time = match (context.edge, context.time) {
            (Some(_), When::Unstated | When::Today | When::Now) if is_daily => When::Within(24),
            (Some(_), When::Unstated | When::Now | When::Latest | When::Earlier) => When::Sometime,
            (_, time) => time,
        };
        let mut pool = self.pool(measure, &Context { time, ..context.clone() });
        let stay = self.hours_since(self.chart.admitted).filter(|_| context.edge.is_some());
        pool.results.retain(|it| stay.is_none_or(|stay| it.hours_ago <= stay + 24.0));
        let results = pool.results.iter().copied();
        let meant = match (context.edge, time) {
            (Some(edge), _) => {
                let results = results.filter(|it| time != When::Within(24) || it.hours_ago <= 24.0);
                results
                    .max_by(|one, other| worse(edge, one.value).total_cmp(&worse(edge, other.value)))
                    .into_iter()
                    .collect()
            }
            (_, When::Admission) => {
                let stay = self.hours_since(self.chart.admitted).filter(|_| pool.is_complete);
                stay.and_then(|stay| {
                    results.min_by(|one, other| {
                        (one.hours_ago - stay).abs().total_cmp(&(other.hours_ago - stay).abs())
                    })
                })
                .into_iter()
                .collect()
            }
            (_, When::Earlier) => {
                let mut earlier: Vec<_> = results.collect();
                earlier.pop();
                earlier
            }
            (_, When::DaysAgo(days)) => results.filter(|it| it.days_ago == days.cast_signed()).collect(),
            (_, When::Overnight | When::Within(_) | When::Sometime) => results.collect(),
            _ => results.last().filter(|_| pool.is_complete).into_iter().collect(),
        };
        (pool, meant)
    }

    /// The worst of some span that ends now, or all but the worst, as a blood gas and the laboratory differ.
    fn may_be_edge(
        &self,
        pool: &Pool,
        edge: Edge,
        stated: &Quantity,
        measure: &MeasureKey,
        context: &Context,
    ) -> bool {
        let is_daily =
            measure.as_str() == "temperature" && !matches!(context.time, When::Overnight | When::Latest);
        pool.results.iter().filter(|it| it.is(stated, measure.ranges())).any(|candidate| {
            let rivals = pool.results.iter().filter(|it| {
                !is_daily
                    || it.hours_ago
                        <= candidate.hours_ago.max(if context.time == When::Today { 0.0 } else { 16.0 })
            });
            let step = measure.ranges().map_or(0.0, |ranges| ranges.step_at(candidate.value))
                / if is_daily { 10.0 } else { 2.0 };
            rivals.into_iter().all(|rival| worse(edge, rival.value) <= worse(edge, candidate.value) + step)
        })
    }

    /// An earlier note may know a value that the chart does not reach back to.
    fn is_in_earlier_notes(&self, measure: &MeasureKey, stated: &Quantity, charted: Option<&Result>) -> bool {
        charted.is_none() && self.earlier_mentions().any(|(_, mention)| states(mention, measure, stated))
    }

    pub(super) fn answer_value(
        &self,
        mention: &Mention,
        measure: &MeasureKey,
        stated: &Quantity,
    ) -> Option<(String, Row)> {
        let context = &mention.context;
        let (pool, meant) = self.meant(measure, context);
        let is_single = match context.time {
            When::Overnight | When::Within(_) | When::Sometime => context.edge.is_some() && pool.is_complete,
            _ => context.edge.is_none() || pool.is_complete,
        };
        // "From" means the day before, where a test is repeated within the day.
        let today = self.results_of(measure).last()?.days_ago;
        let result = meant.iter().rev().find(|it| {
            context.time != When::Earlier || context.edge.is_some() || it.days_ago > today || !it.is_timed
        })?;
        (context.is_fact() && stated.bound.is_none() && is_single).then(|| (result.text.clone(), result.row))
    }
}

fn states(mention: &Mention, measure: &MeasureKey, stated: &Quantity) -> bool {
    matches!(&mention.claim, Claim::Value { measure: other, quantity } if other == measure && quantity.number == stated.number)
}

fn worse(edge: Edge, value: f64) -> f64 {
    if edge == Edge::Highest { value } else { -value }
}

/// Whether the chart has a worse value than the one that the note gives as the worst.
fn is_beyond(worst: &Result, edge: Edge, stated: &Quantity, ranges: Option<&Ranges>) -> bool {
    worst.like(stated, ranges).parse().is_ok_and(|worst| worse(edge, worst) > worse(edge, stated.number))
}

/// "HR 90-110" for 92 to 108.
fn is_rounded_end(result: &Result, stated: &Quantity, context: &Context) -> bool {
    matches!(context.time, When::Within(_) | When::Overnight)
        && stated.number >= 50.0
        && stated.number % 10.0 == 0.0
        && (result.quantity.number - stated.number).abs() <= 5.0
}
