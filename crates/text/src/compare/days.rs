//! Day counts and dates. The first day may be counted as day 0 or as day 1.

use notewright_chart::DrugClass;

use super::{Aspect, Comparison, Facts, Order, Standing, Verdict};
use crate::claims::{ADMISSION, events_in, is_minor_procedure};
use crate::{Claim, Day, Mention, Row, Section, Since, When};

/// A course that pauses for longer has begun anew.
const LONGEST_PAUSE_HOURS: f64 = 36.0;

/// Today's count as the chart has it: the usual way of counting first.
type Counts = Vec<(i32, Row)>;

impl Facts {
    pub(super) fn compare_day(&self, mention: &Mention, day: &Day) -> Comparison {
        let context = &mention.context;
        let shift = if let When::DaysAgo(days) = context.time { days.cast_signed() } else { 0 };
        let (charted, noted) = (self.counts(&day.since), self.counts_from_notes(&day.since));
        let is_it = |(count, _): &&(i32, Row)| *count - shift == day.count.cast_signed();
        let is_today = context.is_present() || context.time == When::Unstated && !self.is_discharge;
        let is_stated = context.is_fact() && (is_today || shift > 0);
        let all: Counts = noted
            .iter()
            .filter(|it| charted.is_empty() || charted.iter().any(|other| other.0 == it.0))
            .chain(&charted)
            .copied()
            .collect();
        let (verdict, rows) = match (all.iter().find(is_it), all.first()) {
            (Some(found), _) => {
                (Verdict::Supported.if_stated(is_stated && found.0 == all[0].0), vec![found.1])
            }
            // A team may count a course from another day than its first order's.
            (_, Some(_)) if matches!(day.since, Since::Course(_)) && noted.iter().any(|it| is_it(&it)) => {
                (Verdict::Unknown, Vec::new())
            }
            (_, Some(first)) => {
                // No day of the past has a higher count than today.
                let is_beyond = context.is_past_tense
                    && context.is_fact()
                    && all.iter().all(|it| it.0 < day.count.cast_signed());
                (Verdict::Contradicted.if_stated(is_stated || is_beyond), vec![first.1])
            }
            _ if day.since == Since::IntensiveCare => {
                let stay = self
                    .counts(&Since::Admission)
                    .first()
                    .copied()
                    .filter(|it| it.0 < day.count.cast_signed());
                (
                    Verdict::Contradicted.if_stated(stay.is_some() && is_stated),
                    stay.map(|it| it.1).into_iter().collect(),
                )
            }
            _ => (Verdict::Unknown, Vec::new()),
        };
        Comparison::new(mention, Aspect::Day, verdict)
            .resting_on(rows)
            .offering(all.first().filter(|_| is_stated).map(|(count, _)| (count - shift).to_string()))
    }

    pub(super) fn answer_day(&self, mention: &Mention, day: &Day) -> Option<(String, Row)> {
        let comparison = self.compare_day(mention, day);
        let is_one = day.since != Since::Operation
            || self.counts(&day.since).len() <= 2
            || !self.counts_from_notes(&day.since).is_empty();
        (mention.context.is_fact() && mention.context.is_present() && is_one)
            .then(|| Some((comparison.truths.first()?.clone(), *comparison.rows.first()?)))?
    }

    fn counts(&self, since: &Since) -> Counts {
        let both_ways =
            |days: i32, row: Row, first_day: i32| [(days + first_day, row), (days + 1 - first_day, row)];
        match since {
            Since::Admission => self
                .days_since(self.chart.admitted)
                .into_iter()
                .flat_map(|days| both_ways(days, (Section::Patient, 0), 1))
                .collect(),
            Since::IntensiveCare => Vec::new(),
            Since::Event(event) => match self.days_since_event(event) {
                named if named.is_empty() && *event != "intubation" => self.counts(&Since::Operation),
                named => named.into_iter().flat_map(|(days, row)| both_ways(days, row, 0)).collect(),
            },
            Since::Operation => {
                let has_major = self.chart.procedures.iter().any(|it| !is_minor_procedure(&it.name));
                let operations = self
                    .chart
                    .procedures
                    .iter()
                    .enumerate()
                    .rev()
                    .filter(|(_, it)| !has_major || !is_minor_procedure(&it.name));
                let days = operations.filter_map(|(index, it)| {
                    Some((self.days_since(it.time).filter(|days| *days <= 90)?, index))
                });
                days.flat_map(|(days, index)| both_ways(days, (Section::Procedures, index), 0)).collect()
            }
            Since::Course(drugs) => {
                let antibiotics = DrugClass::named("antibiotics");
                let is_antibiotic = |order: &Order| {
                    antibiotics.is_some_and(|class| order.ingredients.iter().any(|it| class.has(it)))
                };
                let own: Vec<_> = drugs
                    .iter()
                    .filter_map(|drug| self.course_start(&|order| order.ingredients == *drug))
                    .collect();
                // The days of an antibiotic may count those of the one before it.
                let counts_all = drugs.is_empty() || own.iter().any(|(_, order)| is_antibiotic(order));
                let each =
                    self.orders.iter().filter(|it| drugs.is_empty() && it.is_active() && is_antibiotic(it));
                let each =
                    each.filter_map(|order| self.course_start(&|it| it.ingredients == order.ingredients));
                let starts = own
                    .iter()
                    .copied()
                    .chain(self.course_start(&is_antibiotic).filter(|_| counts_all))
                    .chain(each);
                starts.flat_map(|(days, order)| both_ways(days, order.row, 1)).collect()
            }
        }
    }

    /// How many days ago the unbroken run of such orders began that is still going on.
    fn course_start(&self, is_part: &dyn Fn(&Order) -> bool) -> Option<(i32, &Order)> {
        let orders: Vec<_> =
            self.orders.iter().filter(|it| it.standing != Standing::Home && is_part(it)).collect();
        let age = |order: &Order| self.hours_since(order.medication.start);
        let mut first = orders
            .iter()
            .copied()
            .filter(|it| it.is_active() && age(it).is_some())
            .min_by_key(|it| it.medication.start)?;
        while let Some(earlier) = orders.iter().find(|it| {
            age(it) > age(first)
                && self
                    .hours_since(it.end)
                    .zip(age(first))
                    .is_some_and(|(end, start)| end <= start + LONGEST_PAUSE_HOURS)
        }) {
            first = earlier;
        }
        Some((self.days_since(first.medication.start)?, first))
    }

    /// What the newest note that has such a count would make it today.
    fn counts_from_notes(&self, since: &Since) -> Counts {
        let count = |(note, mention): (usize, &Mention)| match &mention.claim {
            Claim::Day(day) if mention.context.is_fact() && mention.context.is_present() => {
                let is_same = match (since, &day.since) {
                    (Since::Course(one), Since::Course(other)) => {
                        one.is_empty() && other.is_empty() || one.iter().any(|it| other.contains(it))
                    }
                    (one, other) => one == other,
                };
                let days =
                    self.days_since(self.chart.notes[note].time).filter(|days| is_same && *days <= 7)?;
                Some((day.count.cast_signed() + days, (Section::Notes, note)))
            }
            _ => None,
        };
        let mut counts: Counts = self.earlier_mentions().filter_map(count).collect();
        let newest = counts.first().map(|(_, row)| *row);
        counts.retain(|(_, row)| Some(*row) == newest);
        counts
    }

    /// None where the chart has no such event. What happens at night may be given either day.
    pub(super) fn compare_event(&self, mention: &Mention, event: &str) -> Option<Comparison> {
        let stated = if let When::DaysAgo(days) = mention.context.time { days.cast_signed() } else { 0 };
        let charted = self.days_since_event(event);
        let (days, row) = charted.iter().min_by_key(|(days, _)| days.abs_diff(stated))?;
        // One long before is another stay's, and one of today may not be charted yet.
        let can_tell = (2..=14).contains(&days.abs_diff(stated)) && (stated > 0 || event == ADMISSION);
        let verdict =
            Verdict::of(*days == stated).wrong_only_if(can_tell).if_stated(mention.context.is_fact());
        Some(Comparison::new(mention, Aspect::Date, verdict).resting_on([*row]))
    }

    /// The latest first.
    fn days_since_event(&self, event: &str) -> Counts {
        if event == ADMISSION {
            return self
                .days_since(self.chart.admitted)
                .map(|days| (days, (Section::Patient, 0)))
                .into_iter()
                .collect();
        }
        let procedures = self
            .chart
            .procedures
            .iter()
            .enumerate()
            .rev()
            .filter(|(_, it)| events_in(&it.name).contains(&event));
        procedures
            .filter_map(|(index, it)| Some((self.days_since(it.time)?, (Section::Procedures, index))))
            .collect()
    }
}
