//! A drug's dose, route and frequency against its orders.

use notewright_chart::dosing::{Dimension, Dose, Frequency, Per, Route, Written};
use notewright_chart::{Ending, Medication};

use super::{Aspect, Comparison, Facts, Order, Standing, Verdict};
use crate::{Action, Context, Drug, Mention, Row, When};

/// An order so many hours old is the one that "started" or "increased" speaks of.
const NEW_ORDER_HOURS: f64 = 48.0;
const SHIFT_HOURS: f64 = 12.0;

/// The orders that a mention may mean.
struct Meant<'a> {
    orders: Vec<&'a Order>,
    /// Whether it is wrong if it fits none of them.
    must_fit: bool,
    /// Whether it is a fact if it fits one.
    is_borne_out: bool,
}

impl Facts {
    pub(super) fn compare_dosing(&self, mention: &Mention, drug: &Drug) -> Vec<Comparison> {
        let (dosing, context) = (&drug.dosing, &mention.context);
        let Meant { mut orders, mut must_fit, is_borne_out } = self.meant_orders(drug, context);
        let mut comparisons = Vec::new();
        let mut add =
            |span: &_, aspect, fitting: &[&Order], all: &[&Order], can_tell: bool, truths: Vec<String>| {
                let verdict = if fitting.is_empty() {
                    Verdict::Contradicted.wrong_only_if(can_tell)
                } else {
                    Verdict::Supported.if_stated(is_borne_out)
                };
                let rows = if fitting.is_empty() { all } else { fitting }.iter().map(|order| order.row);
                comparisons.push(
                    Comparison::new(mention, aspect, verdict).at(span).resting_on(rows).offering(truths),
                );
            };
        let fits_dose = |order: &Order| {
            dosing.dose.as_ref().is_none_or(|dose| dose_fits(&dose.meaning, order) != Some(false))
        };

        if let Some(route) = &dosing.route {
            let fitting: Vec<_> =
                orders.iter().copied().filter(|it| route_of(it) == Some(route.meaning)).collect();
            let is_systemic =
                |route: Route| !matches!(route, Route::Inhaled | Route::Skin | Route::Sublingual);
            // Another route with another dose is another order, unless the note says that it goes on.
            let is_same_order = orders.iter().any(|it| fits_dose(it))
                || context.action == Some(Action::Continuing)
                || self.was_once_so(drug);
            let is_ongoing =
                matches!(context.action, None | Some(Action::Continuing | Action::Given | Action::Changed))
                    && !self.is_after_discharge(context)
                    && !dosing.is_once();
            let are_all_routed =
                orders.iter().all(|it| route_of(it).is_some_and(is_systemic)) && is_systemic(route.meaning);
            let truths = orders.iter().filter_map(|it| route_text(it)).collect();
            let can_tell = must_fit && is_same_order && is_ongoing && are_all_routed;
            add(&route.bytes, Aspect::Route, &fitting, &orders, can_tell, truths);
            // Where the route is the slip, the rest is still judged against that order.
            if !(can_tell && fitting.is_empty() && orders.iter().any(|it| fits_dose(it))) {
                must_fit &= !fitting.is_empty() || orders.iter().any(|it| route_of(it).is_none());
                orders.retain(|it| route_of(it).is_none_or(|other| other == route.meaning));
            }
        }
        let is_daily_total = is_daily_total(drug, &orders);
        if let Some(Written { meaning: dose, bytes }) = &dosing.dose {
            let fitting: Vec<_> =
                orders.iter().copied().filter(|it| dose_fits(dose, it) == Some(true)).collect();
            let is_exact = |order: &&Order| {
                order
                    .dosing
                    .dose
                    .as_ref()
                    .is_some_and(|it| it.meaning.most == it.meaning.least || dose.least != dose.most)
            };
            let can_tell =
                must_fit && !is_daily_total && orders.iter().all(|it| dose_fits(dose, it) == Some(false));
            let is_unit_wrong = dose.unit.is_some()
                && orders.iter().any(|it| {
                    it.dosing.dose.as_ref().is_some_and(|it| {
                        it.meaning.most == dose.most
                            || it.meaning.unit.map(|it| it.dimension) != dose.unit.map(|it| it.dimension)
                    })
                });
            let span = if can_tell && !is_unit_wrong {
                bytes.start..bytes.start + dose.figures
            } else {
                bytes.clone()
            };
            let truths = orders
                .iter()
                .filter_map(|it| if is_unit_wrong { dose_text(it) } else { figures_like(dose, it) })
                .collect();
            add(
                &span,
                Aspect::Dose,
                &fitting.iter().copied().filter(is_exact).collect::<Vec<_>>(),
                &orders,
                can_tell,
                truths,
            );
            if !fitting.is_empty() {
                orders = fitting;
            }
        }
        if let Some(frequency) = &dosing.frequency {
            let of = |order: &Order| order.dosing.frequency.as_ref().map(|it| it.meaning);
            let fitting: Vec<_> = orders
                .iter()
                .copied()
                .filter(|it| of(it).is_some_and(|it| it.agrees_with(frequency.meaning)))
                .collect();
            let are_regular = orders
                .iter()
                .map(|it| of(it))
                .chain([Some(frequency.meaning)])
                .all(|it| matches!(it, Some(Frequency::Regular { .. })));
            // An order as needed gives only the most often that it may be taken.
            let is_within = |it: &&Order| {
                it.dosing.as_needed
                    && of(it).and_then(|it| it.times_a_day()) > frequency.meaning.times_a_day()
            };
            let is_free = if dosing.as_needed {
                self.is_after_discharge(context)
            } else {
                context.time == When::Today && orders.iter().any(is_within)
            };
            let is_total = is_daily_total || dosing.dose.as_ref().is_some_and(|it| it.meaning.per.is_some());
            let truths = orders.iter().filter_map(|it| frequency_text(it)).collect();
            add(
                &frequency.bytes,
                Aspect::Frequency,
                &fitting,
                &orders,
                must_fit && are_regular && !is_free && !is_total,
                truths,
            );
        }
        comparisons
    }

    fn meant_orders<'a>(&'a self, drug: &Drug, context: &Context) -> Meant<'a> {
        let all: Vec<_> = self
            .orders
            .iter()
            .filter(|it| it.ingredients == drug.ingredients && !it.ingredients.is_empty())
            .collect();
        let those = |is_meant: &dyn Fn(&Order) -> bool| {
            all.iter().copied().filter(|it| is_meant(it)).collect::<Vec<_>>()
        };
        let is_same_kind =
            |it: &Order| drug.variant.is_none() || it.variant.is_none() || it.variant == drug.variant;
        let (active, home) = (
            those(&|it| it.is_active() && is_same_kind(it)),
            those(&|it| it.standing == Standing::Home && is_same_kind(it)),
        );
        let lasting = || those(&|it| it.standing != Standing::Ended(Ending::Stopped));
        let is_new = |hours: f64| {
            active.iter().all(|it| self.hours_since(it.medication.start).is_none_or(|age| age <= hours))
        };
        let was_replaced =
            |hours: f64| all.iter().any(|it| self.hours_since(it.end).is_some_and(|age| age <= hours));
        let is_scheduled =
            matches!(drug.dosing.frequency, Some(Written { meaning: Frequency::Regular { .. }, .. }));
        let is_now = context.is_present()
            || (context.time == When::Future
                && (context.is_discharge || context.action == Some(Action::Continuing)));
        let meant = |orders: Vec<&'a Order>, must_fit: bool| {
            // Electrolytes are given again and again, in whatever dose the day asks for.
            let is_occasional = orders.iter().any(|it| {
                it.is_routine()
                    && it.dosing.frequency.as_ref().is_none_or(|it| it.meaning.times_a_day().is_none())
                    && it.ingredients[0] != "acetaminophen"
            });
            let is_fact = Context { time: When::Unstated, ..context.clone() }.is_fact();
            Meant {
                must_fit: must_fit
                    && is_fact
                    && !orders.is_empty()
                    && !is_occasional
                    && !drug.dosing.is_once(),
                is_borne_out: is_fact,
                orders,
            }
        };
        // In "increased to 10 mg (home dose 20 mg)", the verb is not the second dose's.
        let is_aside = context.is_home
            && drug.is_further_dose
            && matches!(context.action, Some(Action::Changed | Action::Changing));
        match context.action.filter(|_| !is_aside) {
            _ if context.time == When::Remote => meant(Vec::new(), false),
            // A bare number after a drug that is only spoken of is its level.
            Some(Action::Discussed)
                if drug.dosing.dose.as_ref().is_some_and(|it| it.meaning.unit.is_none()) =>
            {
                meant(Vec::new(), false)
            }
            Some(Action::Continuing)
                if is_now
                    && context.cue.is_some()
                    && !active.is_empty()
                    && !self.is_after_discharge(context) =>
            {
                meant(active, true)
            }
            None | Some(Action::Continuing | Action::Holding | Action::Stopping | Action::Given)
                if context.is_home =>
            {
                let must_fit = !home.is_empty() && context.time != When::Future;
                let is_in_use =
                    matches!(context.action, None | Some(Action::Continuing)) && context.is_present();
                // In completion, only the home list bears out a home dose.
                let fits_home = drug
                    .dosing
                    .dose
                    .as_ref()
                    .is_none_or(|dose| home.iter().any(|it| dose_fits(&dose.meaning, it) == Some(true)));
                let fits_order =
                    drug.dosing.dose.as_ref().is_some_and(|dose| {
                        active.iter().any(|it| dose_fits(&dose.meaning, it) == Some(true))
                    });
                let meant =
                    meant(if is_in_use && !fits_home && fits_order { lasting() } else { home }, must_fit);
                Meant { is_borne_out: meant.is_borne_out && fits_home, ..meant }
            }
            None | Some(Action::Continuing) if is_now && self.is_after_discharge(context) => {
                let stays_behind = active.iter().any(|it| route_of(it) == Some(Route::Intravenous));
                let meant = meant(lasting(), !active.is_empty() || context.is_discharge && !home.is_empty());
                Meant { is_borne_out: meant.is_borne_out && !stays_behind, ..meant }
            }
            None | Some(Action::Continuing) if is_now => meant(active, true),
            Some(Action::Started) if is_now => {
                let must_fit = context.is_discharge
                    || (is_new(NEW_ORDER_HOURS) && !self.is_discharge)
                    || context.time == When::Today;
                if must_fit { meant(active, true) } else { meant(all.clone(), false) }
            }
            Some(Action::Starting) => {
                let must_fit = is_now
                    && is_scheduled
                    && (is_new(NEW_ORDER_HOURS) || context.is_discharge || self.is_discharge);
                // What is started is an order of this shift, if it is on the chart yet at all.
                let is_that_order = is_new(SHIFT_HOURS) && !context.is_discharge;
                let meant = meant(active, must_fit);
                Meant { is_borne_out: meant.is_borne_out && is_that_order, ..meant }
            }
            Some(Action::Changed) if is_now || (context.time == When::DaysAgo(1) && !self.is_discharge) => {
                meant(
                    active,
                    self.chart.past_orders.is_empty()
                        || (was_replaced(1.5 * NEW_ORDER_HOURS) && !self.is_discharge),
                )
            }
            Some(Action::Changing) if context.time != When::Earlier => {
                let must_fit = is_now && was_replaced(SHIFT_HOURS) && drug.dosing.route.is_none();
                Meant { is_borne_out: false, ..meant(active, must_fit) }
            }
            Some(Action::Resuming) => meant(lasting(), is_now && !active.is_empty() && is_scheduled),
            Some(Action::Given) => {
                let is_recent =
                    matches!(context.time, When::Unstated | When::Today | When::Overnight | When::Within(_))
                        && !self.is_discharge;
                let is_ordered_dose = self.lists_every_drug()
                    && !active.is_empty()
                    && active.iter().all(|it| !it.dosing.is_continuous());
                meant(those(&|it| it.standing != Standing::Home), is_recent && is_ordered_dose)
            }
            _ => meant(all.clone(), false),
        }
    }

    /// Whether a past order had just this route and dose.
    fn was_once_so(&self, drug: &Drug) -> bool {
        self.orders_of(drug).any(|order| {
            matches!(order.standing, Standing::Ended(_))
                && route_of(order) == drug.dosing.route.as_ref().map(|it| it.meaning)
                && drug.dosing.dose.as_ref().is_some_and(|dose| dose_fits(&dose.meaning, order) == Some(true))
        })
    }

    /// The order's dose and schedule, or its schedule alone, where one order is meant.
    pub(super) fn answer_dosing(
        &self,
        mention: &Mention,
        drug: &Drug,
        aspect: Aspect,
    ) -> Option<(String, Row)> {
        let (context, mut given) = (&mention.context, drug.clone());
        if aspect == Aspect::Dose {
            given.dosing.dose = None;
        } else {
            given.dosing.frequency = None;
        }
        let Meant { orders, must_fit, is_borne_out } = self.meant_orders(&given, context);
        let route = given.dosing.route.as_ref().map(|it| it.meaning);
        let mut orders = orders.into_iter().filter(|it| {
            route.is_none_or(|route| route_of(it) == Some(route))
                && (aspect == Aspect::Dose || it.has_dosing_of(&given))
        });
        // In running prose, a drug's name is seldom followed by its dose.
        let is_asked = matches!(context.action, Some(Action::Continuing))
            || (context.action.is_none() && (drug.is_item || aspect != Aspect::Dose))
            || context.is_home;
        let order = orders.next().filter(|it| {
            must_fit && is_borne_out && is_asked && orders.next().is_none() && !it.dosing.is_continuous()
        })?;
        let as_needed = (order.dosing.as_needed && !given.dosing.as_needed).then(|| "PRN".to_owned());
        let frequency = frequency_text(order).filter(|_| given.dosing.frequency.is_none());
        let parts = match aspect {
            Aspect::Dose => {
                [Some(dose_text(order)?), route_text(order).filter(|_| route.is_none()), frequency, as_needed]
            }
            _ => [None, None, Some(frequency.filter(|_| route.is_some())?), as_needed],
        };
        Some((parts.into_iter().flatten().collect::<Vec<_>>().join(" "), order.row))
    }
}

impl Order {
    /// Its dose, route and frequency as a note would write them.
    pub fn details(&self) -> [Option<String>; 3] {
        let Medication { dose, route, frequency, .. } = &self.medication;
        [
            dose_text(self).or_else(|| dose.clone()),
            route_text(self).or_else(|| route.clone()),
            frequency_text(self).or_else(|| frequency.clone()),
        ]
    }

    /// Whether the note's dose is this order's, and its frequency too if it gives one.
    pub fn has_dosing_of(&self, drug: &Drug) -> bool {
        let frequencies = drug.dosing.frequency.as_ref().zip(self.dosing.frequency.as_ref());
        drug.dosing.dose.as_ref().is_some_and(|dose| dose_fits(&dose.meaning, self) == Some(true))
            && frequencies.is_none_or(|(one, other)| one.meaning.agrees_with(other.meaning))
    }
}

fn route_of(order: &Order) -> Option<Route> {
    order.dosing.route.as_ref().map(|it| it.meaning)
}

/// None where the two cannot be compared, as a rate and a bag cannot, or tablets and milligrams.
fn dose_fits(stated: &Dose, order: &Order) -> Option<bool> {
    let ordered = order.dosing.dose.as_ref()?.meaning;
    let is_rate = |dose: &Dose| dose.per == Some(Per::Rate);
    if (is_rate(stated) != is_rate(&ordered) && stated.unit.is_some())
        || (is_rate(stated) && !is_rate(&ordered))
        || (order.dosing.is_continuous() && !is_rate(&ordered))
    {
        return None;
    }
    let times = match stated.per.filter(|_| ordered.per != stated.per) {
        Some(_) if order.dosing.as_needed => return None,
        Some(per) => {
            order.dosing.frequency.as_ref()?.meaning.times_a_day()? * if per == Per::Week { 7.0 } else { 1.0 }
        }
        None => 1.0,
    };
    let is_within = |scale: f64| {
        stated.least * scale >= ordered.least * times * 0.999
            && stated.most * scale <= ordered.most * times * 1.001
    };
    match (stated.unit, ordered.unit) {
        (Some(own), Some(other)) if own.dimension == other.dimension => {
            Some(is_within(own.size / other.size))
        }
        (Some(own), Some(other)) => {
            let is_measured =
                |dimension| matches!(dimension, Dimension::Mass | Dimension::Units | Dimension::Equivalents);
            (is_measured(own.dimension) && is_measured(other.dimension) && is_within(1.0)).then_some(false)
        }
        // A bare range beside a single dose is more likely a level to aim for.
        (None, Some(other))
            if matches!(other.dimension, Dimension::Volume | Dimension::Count)
                || (stated.least != stated.most && ordered.least == ordered.most) =>
        {
            is_within(1.0).then_some(true)
        }
        // A small bare number may count tablets.
        (None, _) => Some([1.0, 1000.0, 0.001].into_iter().any(is_within))
            .filter(|fits| *fits || stated.most > 2.0 || ordered.most <= 2.0),
        (Some(_), None) => is_within(1.0).then_some(true),
    }
}

/// "40 mg twice daily" for an order in the morning and another at night.
fn is_daily_total(drug: &Drug, orders: &[&Order]) -> bool {
    let total = |dose: &Dose, frequency: Option<&Written<Frequency>>, size: f64| {
        let times = if dose.per == Some(Per::Day) { 1.0 } else { frequency?.meaning.times_a_day()? };
        Some(dose.most * dose.unit.map_or(size, |unit| unit.size) * times)
    };
    let scheduled: Vec<_> = orders
        .iter()
        .filter(|it| !it.dosing.as_needed)
        .filter_map(|it| Some((it.dosing.dose.as_ref()?.meaning, it)))
        .collect();
    let size = scheduled.first().and_then(|(dose, _)| dose.unit).map_or(1.0, |unit| unit.size);
    let ordered: Option<f64> =
        scheduled.iter().map(|(dose, it)| total(dose, it.dosing.frequency.as_ref(), size)).sum();
    let stated =
        drug.dosing.dose.as_ref().and_then(|dose| total(&dose.meaning, drug.dosing.frequency.as_ref(), size));
    scheduled.len() > 1
        && ordered.zip(stated).is_some_and(|(ordered, stated)| (ordered / stated - 1.0).abs() < 1e-3)
}

/// The order's amount in the note's unit.
fn figures_like(stated: &Dose, order: &Order) -> Option<String> {
    let ordered = order.dosing.dose.as_ref()?.meaning;
    let per = match stated.per.filter(|_| ordered.per != stated.per) {
        Some(per) => {
            order.dosing.frequency.as_ref()?.meaning.times_a_day()? * if per == Per::Week { 7.0 } else { 1.0 }
        }
        None => 1.0,
    };
    let scale = per * stated.unit.zip(ordered.unit).map_or(1.0, |(own, other)| other.size / own.size);
    let [least, most] = [ordered.least, ordered.most].map(|it| (it * scale * 1e6).round() / 1e6);
    Some(if least == most { least.to_string() } else { format!("{least}-{most}") })
}

fn dose_text(order: &Order) -> Option<String> {
    let text = &order.medication.dose.as_ref()?[order.dosing.dose.as_ref()?.bytes.clone()];
    Some(text.replace("UNITS", "units").replace("UNIT", "units").replace(" gm", " g"))
}

fn route_text(order: &Order) -> Option<String> {
    let text = &order.medication.route.as_ref()?[order.dosing.route.as_ref()?.bytes.clone()];
    Some(text.split('/').next().filter(|it| it.len() > 1).unwrap_or(text).to_owned())
}

fn frequency_text(order: &Order) -> Option<String> {
    let bytes =
        order.dosing.frequency.as_ref().filter(|it| it.meaning.times_a_day().is_some())?.bytes.clone();
    Some(order.medication.frequency.as_ref()?[bytes].to_owned())
}
