//! A drug that is not on the chart, where a charted one was likely meant.
//!
//! Being off the list is no error by itself: notes name new, past, refused and considered drugs. A ward's orders
//! show what was meant by a like name and the same dose; elsewhere the model judges, as in the paper.

mod likelihood;

use std::collections::HashSet;

use notewright_chart::{DrugClass, DrugNames};
use notewright_text::{Action, Aspect, Drug, Order, Standing, When, cased_like};

use super::{Finding, FindingKind, Review, Statement};
pub use likelihood::{Census, by_likelihood, suspects};

/// A drug that is named within so many bytes is not the one missing from the list or the plan.
const NEAR_BYTES: usize = 400;
const FIXES: usize = 3;
const NAMES_PER_ORDER: usize = 3;

/// The drugs that the note gives the patient and that the chart has nowhere. A list that is empty or was not read in full means unknown.
fn off_the_chart<'a>(review: &'a Review) -> impl Iterator<Item = (&'a Statement<'a>, &'a Drug)> {
    let facts = &review.known.facts;
    let has_orders = facts.orders.iter().any(Order::is_active) && !facts.lacks_drugs();
    review.statements.iter().filter_map(move |statement| {
        let (drug, context) = (statement.mention.drug()?, &statement.mention.context);
        let is_own = context.is_fact()
            && context.time != When::Remote
            && !matches!(context.action, Some(Action::Allergen | Action::Tested));
        let is_unknown = statement.comparisons.iter().all(|it| it.aspect != Aspect::Tolerance)
            && drug.class.is_none()
            && !drug.is_further_dose
            && facts.orders_of(drug).next().is_none();
        (has_orders && is_own && is_unknown && facts.note_naming(drug).is_none()).then_some((statement, drug))
    })
}

pub fn by_rule(review: &Review) -> Vec<Finding> {
    let facts = &review.known.facts;
    let judge = |(statement, drug): (&Statement, &Drug)| {
        let (context, written) = (&statement.mention.context, statement.written());
        let is_taken = facts.is_taken_now(drug, context);
        let may_be_meant = |order: &&Order| match order.standing {
            _ if order.ingredients.is_empty() => false,
            Standing::Active => {
                !context.is_home
                    || facts.chart.home_medications.is_empty()
                    || context.action == Some(Action::Continuing)
            }
            Standing::Home => {
                context.is_home
                    || context.is_discharge
                    || matches!(context.action, Some(Action::Holding | Action::Resuming | Action::Stopping))
            }
            Standing::Ended(_) => !is_taken && context.action != Some(Action::Starting),
        };
        let near = review.statements_near(statement, NEAR_BYTES);
        let is_among_ordered = review
            .statements_in_sentence(statement)
            .filter(|it| it.mention.context.action == context.action)
            .filter_map(|it| it.mention.drug())
            .any(|it| facts.orders_of(it).any(Order::is_active));
        let evidence_for = |order: &Order| {
            let is_alike = names_of(order).any(|name| {
                are_alike(written, &name)
                    && (written.eq_ignore_ascii_case(&drug.ingredients[0]) == (name == order.ingredients[0]))
            }) || are_alike(&drug.ingredients[0], &order.ingredients[0])
                || drug.ingredients[0].get(..3) == order.ingredients[0].get(..3);
            let is_kin = DrugClass::of_ingredient(&drug.ingredients[0])
                .is_some_and(|class| class.has(&order.ingredients[0]));
            let has_schedule = (drug.dosing.frequency.is_some() && order.dosing.frequency.is_some())
                || (drug.dosing.as_needed && order.dosing.as_needed)
                || is_among_ordered;
            let are_drips = drug.dosing.is_continuous()
                && order.dosing.is_continuous()
                && !is_named(&review.statements, order);
            let same_dosing =
                if order.has_dosing_of(drug) { 1 + u8::from(has_schedule) } else { 2 * u8::from(are_drips) };
            let has_other_dose = drug.dosing.dose.is_some()
                && order.dosing.dose.is_some()
                && same_dosing == 0
                && !order.dosing.is_continuous();
            (2 * u8::from(is_alike)
                + u8::from(is_kin && !is_alike)
                + same_dosing
                + u8::from(!is_named(near, order)))
            .saturating_sub(u8::from(has_other_dose))
        };
        let mut candidates: Vec<_> =
            facts.orders.iter().filter(may_be_meant).map(|order| (evidence_for(order), order)).collect();
        candidates.sort_by_key(|(evidence, _)| u8::MAX - evidence);
        let is_routine = is_among("routine orders", drug);
        let needed = match context.action {
            Some(Action::Continuing)
                if is_taken && !is_routine && !(context.is_home || context.is_discharge) =>
            {
                0
            }
            Some(Action::Given) if is_taken && !is_routine && !facts.chart.past_orders.is_empty() => 0,
            Some(Action::Starting | Action::Discussed | Action::Stopping) => 4,
            None if context.is_discharge => 4,
            _ if !context.is_present() && !context.is_home => 4,
            _ => 3,
        };
        if candidates.first().is_none_or(|(evidence, _)| *evidence < needed) {
            return None;
        }
        let named = candidates.iter().filter(|(evidence, _)| *evidence >= 2).map(|(_, order)| {
            let name = names_of(order)
                .max_by(|one, other| likeness(written, one).total_cmp(&likeness(written, other)));
            (
                *order,
                cased_like(
                    written,
                    &name
                        .filter(|name| are_alike(written, name))
                        .unwrap_or_else(|| order.ingredients.join("-")),
                ),
            )
        });
        Some(finding(review, statement, named.collect()))
    };
    if facts.lists_every_drug() { off_the_chart(review).filter_map(judge).collect() } else { Vec::new() }
}

fn finding(review: &Review, statement: &Statement, mut meant: Vec<(&Order, String)>) -> Finding {
    let written = statement.written();
    let mut seen = HashSet::new();
    meant.retain(|(_, name)| seen.insert(name.clone()));
    meant.truncate(FIXES);
    let ending = if meant.is_empty() { "" } else { ", and a listed drug fits better here" };
    let message = format!("This differs from the chart: {written} is not on the medication list{ending}.");
    let mut rows: Vec<_> = meant.iter().map(|(order, _)| order.row).collect();
    rows.dedup();
    Finding {
        evidence: review.rows(rows),
        needs_choice: meant.first().is_some_and(|(_, name)| !are_alike(written, name)),
        suggestions: meant.into_iter().map(|(_, name)| name).collect(),
        ..statement.finding(&statement.mention.span, FindingKind::Drug, message)
    }
}

fn is_among(group: &str, drug: &Drug) -> bool {
    DrugClass::named(group).is_some_and(|group| group.has(&drug.ingredients[0]))
}

fn is_named(statements: &[Statement], order: &Order) -> bool {
    statements.iter().filter_map(|it| it.mention.drug()).any(|drug| drug.class.is_none() && order.is_of(drug))
}

/// Its generic name first, and then its brands.
fn names_of(order: &Order) -> impl Iterator<Item = String> {
    [order.ingredients.join("-")]
        .into_iter()
        .chain(DrugNames::other_names(&order.ingredients).map(str::to_owned))
        .take(NAMES_PER_ORDER)
}

/// Whether one name is easily misread or misheard as the other.
fn are_alike(one: &str, other: &str) -> bool {
    one.len().min(other.len()) >= 5 && likeness(one, other) >= 0.8
}

fn likeness(one: &str, other: &str) -> f64 {
    let by_sound = |name: &str| {
        name.to_lowercase().replace("ph", "f").replace(['z', 'x'], "s").replace('y', "i").replace('k', "c")
    };
    let (one, other) = (by_sound(one), by_sound(other));
    strsim::jaro_winkler(&one, &other).max(strsim::sorensen_dice(&one, &other) + 0.2)
}
