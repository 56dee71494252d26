//! Whether a drug is being taken.

use jiff::civil::DateTime;
use notewright_chart::dosing::{Dosing, Frequency};
use notewright_chart::{Chart, DrugClass, Ending, Medication, is_supply};

use super::{Aspect, Comparison, Facts, Verdict};
use crate::claims::variant_in;
use crate::{Action, Context, Drug, Mention, Mood, Reader, Row, Section, When};

pub struct Order {
    pub row: Row,
    pub standing: Standing,
    /// Empty for a carrier or a supply.
    pub ingredients: Vec<String>,
    pub medication: Medication,
    pub dosing: Dosing,
    pub end: Option<DateTime>,
    pub(super) variant: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Active,
    Ended(Ending),
    Home,
}

pub fn index(chart: &Chart, reader: &Reader) -> Vec<Order> {
    let active = chart
        .medications
        .iter()
        .enumerate()
        .map(|(at, it)| ((Section::Medications, at), Standing::Active, it, None));
    let past = chart
        .past_orders
        .iter()
        .enumerate()
        .map(|(at, it)| ((Section::PastOrders, at), Standing::Ended(it.status), &it.order, it.end));
    let home = chart
        .home_medications
        .iter()
        .enumerate()
        .map(|(at, it)| ((Section::HomeMedications, at), Standing::Home, it, None));
    let order = |(row, standing, medication, end): (Row, Standing, &Medication, _)| Order {
        row,
        standing,
        ingredients: if is_supply(&medication.name) {
            Vec::new()
        } else {
            reader.drugs.ingredients_of_order(&medication.name)
        },
        dosing: medication.dosing(),
        variant: variant_in(&medication.name),
        medication: medication.clone(),
        end,
    };
    active.chain(past).chain(home).map(order).collect()
}

impl Order {
    /// "Insulin" and "insulin glargine" may well be the same order.
    pub fn has(&self, ingredient: &str) -> bool {
        let is_kind_of = |one: &str, other: &str| {
            one.strip_prefix(other).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
        };
        self.ingredients.iter().any(|own| is_kind_of(own, ingredient) || is_kind_of(ingredient, own))
    }

    pub fn is_of(&self, drug: &Drug) -> bool {
        match drug.class {
            Some(class) => self.ingredients.iter().any(|it| class.has(it)),
            None => {
                drug.ingredients.iter().any(|it| self.has(it))
                    && (drug.ingredients.len() == 1
                        || drug.ingredients.iter().filter(|it| self.has(it)).count() > 1
                        || self.ingredients.len() == 1
                            && drug.ingredients.len() == 2
                            && self.ingredients[0] != "acetaminophen")
            }
        }
    }

    /// As metoprolol tartrate is than metoprolol succinate.
    pub fn is_other_kind_than(&self, other: &Self) -> bool {
        self.variant.zip(other.variant).is_some_and(|(one, other)| one != other)
    }

    pub fn is_active(&self) -> bool {
        self.standing == Standing::Active
    }

    /// Given by protocol, as electrolytes and laxatives are.
    pub fn is_routine(&self) -> bool {
        DrugClass::named("routine orders")
            .is_some_and(|routine| self.ingredients.iter().all(|it| routine.has(it)))
    }
}

impl Facts {
    pub fn orders_of<'a>(&'a self, drug: &'a Drug) -> impl Iterator<Item = &'a Order> + Clone {
        self.orders.iter().filter(|order| order.is_of(drug))
    }

    /// Whether the list is a ward's, where a drug that is being given has an order.
    pub fn lists_every_drug(&self) -> bool {
        let routed =
            self.orders.iter().filter(|order| order.is_active() && order.medication.route.is_some()).count();
        routed > 0 && (self.chart.admitted.is_some() || routed >= 8)
    }

    /// Whether the note says that the patient is on the drug now.
    pub fn is_taken_now(&self, drug: &Drug, context: &Context) -> bool {
        let has_dosing = (drug.dosing.dose.is_some()
            || drug.dosing.frequency.is_some()
            || drug.dosing.route.is_some()
            || drug.dosing.as_needed)
            && !drug.dosing.is_once();
        let goes_on = context.action == Some(Action::Continuing)
            && context.time == When::Future
            && !context.is_discharge;
        let is_of_today = matches!(context.time, When::Today | When::Overnight | When::Within(_));
        (context.is_fact() || goes_on && Context { time: When::Now, ..context.clone() }.is_fact())
            && match context.action {
                Some(Action::Continuing) => {
                    (context.is_present() || goes_on) && !(context.is_home && context.cue.is_none())
                }
                Some(Action::Started) => {
                    context.time == When::Today || (context.is_discharge && context.cue.is_none())
                }
                Some(Action::Given) => {
                    !self.is_discharge && !context.is_home && (is_of_today || context.is_present())
                }
                // A summary tells the stay in fragments without a verb.
                None if self.is_discharge && !context.is_discharge => {
                    context.is_present() && !context.is_home && drug.dosing.dose.is_some() && has_dosing
                }
                None => context.is_present() && !context.is_home && (has_dosing || drug.is_item),
                _ => false,
            }
    }

    /// The newest earlier note that names the drug as anything but an allergy.
    pub fn note_naming(&self, drug: &Drug) -> Option<usize> {
        let names_it = |mention: &Mention| {
            mention.drug().is_some_and(|other| other.ingredients == drug.ingredients)
                && mention.context.action != Some(Action::Allergen)
        };
        self.earlier_mentions().find(|(_, mention)| names_it(mention)).map(|(note, _)| note)
    }

    /// None for a class that is only named.
    pub(super) fn compare_drug(&self, mention: &Mention, drug: &Drug) -> Option<Comparison> {
        let context = &mention.context;
        let verdict = |verdict| Comparison::new(mention, Aspect::Drug, verdict);
        // A drip that was stopped is not made current by injections of the same drug.
        let is_drip = drug.dosing.frequency.as_ref().is_some_and(|it| it.meaning == Frequency::Continuous)
            && self.orders_of(drug).any(|it| it.dosing.is_continuous());
        let (active, mut ended): (Vec<_>, Vec<_>) = self
            .orders_of(drug)
            .filter(|it| !is_drip || it.dosing.is_continuous() || it.dosing.route.is_none())
            .partition(|order| order.is_active());
        ended.sort_by_key(|order| (order.standing == Standing::Home, std::cmp::Reverse(order.end)));
        let rows = |orders: &[&Order]| orders.iter().map(|order| order.row).collect::<Vec<_>>();
        let is_taken = self.is_taken_now(drug, context);
        if drug.class.is_some() {
            let is_denied = context.mood == Mood::Negated
                && context.action == Some(Action::Continuing)
                && context.is_present()
                && !context.is_conditional
                && !context.is_home;
            let has_course = active.iter().any(|it| !it.dosing.as_needed && !it.dosing.is_once());
            let is_over = is_taken
                && context.cue.is_some()
                && active.is_empty()
                && ended.iter().any(|it| it.standing != Standing::Home)
                && self.lists_every_drug()
                && drug.class.is_some_and(|it| it.name() != "anticoagulants");
            return match () {
                () if is_denied && has_course && self.lists_every_drug() => {
                    Some(verdict(Verdict::Contradicted).resting_on(rows(&active)))
                }
                () if is_over => Some(verdict(Verdict::Stale).resting_on(rows(&ended))),
                () => None,
            };
        }
        if !active.is_empty() {
            let is_other_kind = drug.variant.is_some()
                && active.iter().all(|it| it.variant.is_some() && it.variant != drug.variant);
            let is_ended = matches!(context.action, Some(Action::Holding))
                || context.mood == Mood::Negated
                || context.is_anothers;
            let judged = if is_other_kind {
                Verdict::Contradicted
                    .if_stated(is_taken && !self.is_after_discharge(context) && !context.is_home)
            } else {
                Verdict::Supported.if_stated(!is_ended)
            };
            return Some(verdict(judged).resting_on(rows(&active)));
        }
        let has_orders = self.orders.iter().any(Order::is_active);
        let note = self.note_naming(drug);
        let evidence = rows(&ended).into_iter().chain(note.map(|note| (Section::Notes, note)));
        let is_from_home =
            ended.iter().any(|it| matches!(it.standing, Standing::Home | Standing::Ended(Ending::Held)));
        let judged = if !is_taken {
            let is_past = matches!(
                context.action,
                Some(Action::Stopping | Action::Holding | Action::Resuming | Action::Discussed)
            ) || (!context.is_present() && context.time != When::Future)
                || (context.is_home && (is_from_home || self.chart.home_medications.is_empty()));
            Verdict::Supported.if_stated(
                (note.is_some() || !ended.is_empty()) && (is_past || !has_orders) && !context.is_anothers,
            )
        } else if !has_orders {
            Verdict::Supported.if_stated(note.is_some())
        } else if self.chart.admitted.is_none()
            && !self.lists_every_drug()
            && !ended.is_empty()
            && ended.iter().all(|it| it.standing == Standing::Home)
        {
            // Out of hospital, a home drug needs no order.
            Verdict::Supported
        } else if self.is_after_discharge(context)
            && (is_from_home || self.chart.home_medications.is_empty() && self.chart.past_orders.is_empty())
        {
            Verdict::Unknown
        } else {
            // Without a verb, a drug that is given by protocol or was given once may simply be meant again.
            let is_occasional = context.action != Some(Action::Continuing)
                && !ended.is_empty()
                && ended.iter().all(|it| {
                    (it.is_routine() && it.standing != Standing::Ended(Ending::Held)) || it.dosing.is_once()
                });
            let was_given_today = context.action == Some(Action::Given)
                && (drug.dosing.is_once()
                    || ended.iter().any(|it| self.hours_since(it.end).is_some_and(|hours| hours < 18.0)));
            let was_taken = !ended.is_empty() || note.is_some_and(|_| self.was_taken_in_notes(drug));
            let is_sure = self.lists_every_drug() || context.action == Some(Action::Continuing);
            Verdict::Stale.if_stated(was_taken && is_sure && !is_occasional && !was_given_today)
        };
        Some(verdict(judged).resting_on(evidence))
    }

    /// Whether an earlier note gave it as current, held or stopped, and not as a plan.
    fn was_taken_in_notes(&self, drug: &Drug) -> bool {
        self.earlier_mentions().any(|(_, mention)| {
            mention.drug().is_some_and(|other| other.ingredients == drug.ingredients)
                && mention.context.is_fact()
                && !matches!(
                    mention.context.action,
                    Some(Action::Allergen | Action::Tested | Action::Discussed)
                )
        })
    }

    pub(super) fn is_after_discharge(&self, context: &Context) -> bool {
        context.is_discharge || self.is_discharge
    }
}
