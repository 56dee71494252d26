//! A drug that is not on the chart, where a charted one was likely meant.
//!
//! Being off the list is no error by itself: notes name new, past, refused and considered drugs. A ward's orders
//! show what was meant by a like name and the same dose; elsewhere the model judges, as in the paper.

use std::collections::HashSet;

use notewright_chart::{DrugClass, DrugNames};
use notewright_model::ModelError;
use notewright_text::{Action, Aspect, Drug, Order, Standing, When, cased_like};

use super::{Finding, FindingKind, Reading, Review, Statement};

/// How many nats likelier the passage must become.
const THRESHOLD: f32 = 0.3;
// The model reads only up to the drug. These, in nats, stand for what the rest of the note says.
/// A drug that the note names again is most likely meant.
const NAMED_AGAIN: f32 = 4.0;
/// A charted drug that the note names elsewhere is less likely to be the one missing here.
const NAMED_ELSEWHERE: f32 = 5.0;
/// Each other drug of the note that the list lacks, up to a few, shows that the list is not whole.
const ANOTHER_UNLISTED: f32 = 1.0;
const MOST_UNLISTED: usize = 4;
/// Lists often leave out what needs no prescription, or was given during a procedure.
const SELDOM_LISTED: f32 = 4.0;
/// The model copies the list's generic names, but one who capitalized the word more likely meant a brand.
const BRAND_FOR_A_CAPITAL: f32 = 3.0;
/// The names that are likeliest by themselves are tried with the following words too.
const FINALISTS: usize = 5;
const FOLLOWING_WORDS: usize = 4;
/// A drug that is named within so many bytes is not the one missing from the list or the plan.
const NEAR_BYTES: usize = 400;
const FIXES: usize = 3;
/// Bounds the work on a long medication list.
const MOST_NAMES: usize = 48;
const NAMES_PER_ORDER: usize = 3;

struct Candidate<'a> {
    order: &'a Order,
    name: String,
    /// Counts against it as the drug that was meant.
    handicap: f32,
    /// Counts for it only as a way to spell that drug.
    favour: f32,
    nats: f32,
}

/// The drugs that the note gives the patient and that the chart has nowhere. An empty list means unknown.
fn off_the_chart<'a>(review: &'a Review) -> impl Iterator<Item = (&'a Statement<'a>, &'a Drug)> {
    let facts = &review.known.facts;
    let has_orders = facts.orders.iter().any(Order::is_active);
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
        let is_near = |other: &Statement| other.span().start.abs_diff(statement.span().start) <= NEAR_BYTES;
        let in_sentence = review
            .statements
            .iter()
            .filter(|it| it.start == statement.start && it.mention.sentence == statement.mention.sentence);
        let is_among_ordered = in_sentence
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
                && !is_named(review, order, |_| true);
            let same_dosing =
                if order.has_dosing_of(drug) { 1 + u8::from(has_schedule) } else { 2 * u8::from(are_drips) };
            let has_other_dose = drug.dosing.dose.is_some()
                && order.dosing.dose.is_some()
                && same_dosing == 0
                && !order.dosing.is_continuous();
            (2 * u8::from(is_alike)
                + u8::from(is_kin && !is_alike)
                + same_dosing
                + u8::from(!is_named(review, order, is_near)))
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

/// Those that the note says are being given, on a chart whose orders cannot settle it.
pub fn suspects<'a>(review: &'a Review) -> impl Iterator<Item = &'a Statement<'a>> {
    let facts = &review.known.facts;
    let is_given = |(statement, drug): &(&Statement, &Drug)| {
        let context = &statement.mention.context;
        let is_other = matches!(
            context.action,
            Some(Action::Starting | Action::Stopping | Action::Holding | Action::Resuming)
        ) || context.is_home;
        if facts.lists_every_drug() {
            facts.is_taken_now(drug, context) && context.action.is_some()
        } else {
            !is_other
        }
    };
    off_the_chart(review).filter(is_given).map(|(statement, _)| statement)
}

/// How many different drugs of the note the chart lacks.
pub fn count_unlisted(review: &Review) -> usize {
    off_the_chart(review).map(|(_, drug)| &drug.ingredients).collect::<HashSet<_>>().len()
}

pub fn by_likelihood(
    review: &Review,
    reading: &mut Reading,
    statement: &Statement,
    unlisted: usize,
) -> Result<Option<Finding>, ModelError> {
    let mut candidates = candidates(review, statement.written());
    let end = statement.span().end;
    rank(reading, statement, &mut candidates, end)?;
    candidates.truncate(FINALISTS);
    let as_written = rank(reading, statement, &mut candidates, review.end_of_words(end, FOLLOWING_WORDS))?;
    let Some(best) = candidates.iter().map(|it| it.nats + it.handicap).reduce(f32::min) else {
        return Ok(None);
    };
    let ingredients = |it: &Statement<'_>| {
        it.mention.drug().filter(|drug| !drug.is_further_dose).map(|drug| drug.ingredients.clone())
    };
    let is_named_again =
        review.statements.iter().filter(|it| ingredients(it) == ingredients(statement)).count() > 1;
    let is_seldom_listed = statement.mention.drug().is_some_and(|drug| is_among("seldom listed drugs", drug));
    let doubt = NAMED_AGAIN * f32::from(is_named_again)
        + ANOTHER_UNLISTED * unlisted.saturating_sub(1).min(MOST_UNLISTED) as f32
        + SELDOM_LISTED * f32::from(is_seldom_listed);
    let margin = as_written - best - THRESHOLD - doubt;
    let named = candidates.into_iter().map(|it| (it.order, it.name)).collect();
    Ok(Some(Finding { margin: Some(margin), ..finding(review, statement, named) }))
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

fn is_named(review: &Review, order: &Order, counts: impl Fn(&Statement) -> bool) -> bool {
    review
        .statements
        .iter()
        .filter(|it| counts(it))
        .filter_map(|it| it.mention.drug())
        .any(|drug| drug.class.is_none() && order.is_of(drug))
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

/// Every active order under its generic name first, and then under its brands.
fn candidates<'a>(review: &'a Review, written: &str) -> Vec<Candidate<'a>> {
    let mut ranked = Vec::new();
    for order in review.known.facts.orders.iter().filter(|it| it.is_active() && !it.ingredients.is_empty()) {
        let handicap = NAMED_ELSEWHERE * f32::from(is_named(review, order, |_| true));
        for (rank, name) in names_of(order).enumerate() {
            let is_favoured = name.starts_with(char::is_uppercase) && written.starts_with(char::is_uppercase);
            let favour = BRAND_FOR_A_CAPITAL * f32::from(is_favoured);
            ranked.push((
                rank,
                Candidate { order, name: cased_like(written, &name), handicap, favour, nats: 0.0 },
            ));
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    let mut names = HashSet::new();
    let candidates = ranked.into_iter().map(|(_, candidate)| candidate);
    candidates.filter(|candidate| names.insert(candidate.name.clone())).take(MOST_NAMES).collect()
}

/// Scores the candidates with the text up to `end`, and puts the best first. Returns the score as written.
fn rank(
    reading: &mut Reading,
    statement: &Statement,
    candidates: &mut [Candidate],
    end: usize,
) -> Result<f32, ModelError> {
    let names: Vec<_> =
        [statement.written()].into_iter().chain(candidates.iter().map(|it| it.name.as_str())).collect();
    let surprises = reading.try_out(statement.span(), &names, end)?;
    candidates.iter_mut().zip(&surprises[1..]).for_each(|(candidate, &nats)| candidate.nats = nats);
    let cost = |candidate: &Candidate| candidate.nats + candidate.handicap - candidate.favour;
    candidates.sort_by(|one, other| cost(one).total_cmp(&cost(other)));
    Ok(surprises[0])
}
